"""A bad request gets a 4xx that names the cause."""

import json

import pytest

from tests.support.samples import SPEC, cad, roundtrip

JSON = {"content-type": "application/json"}


def problem(response, status):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert response.json()["detail"].isprintable()
    return response.json()["detail"]


@pytest.mark.parametrize(
    ("submission", "named"),
    [
        ([], "kind"),
        ({}, "kind"),
        ({"kind": ["cad"]}, "kind"),
        ({"kind": "cad", "spec": "plate-01"}, "completion"),
        (cad(7), "completion"),
        (cad(["text"]), "completion"),
        (cad([{"role": "assistant", "content": 7}]), "completion"),
        (cad(colour="red"), "colour: unknown field"),
        (cad(**{"\x1b[31m\ud800": 1}), "unknown field"),
        (cad(scorer="0.6.0"), "scorer"),
        (cad(reward="\ud800"), "reward"),
        (cad(extraction=None), "extraction"),
        (cad(id=7), "id: "),
        (cad(id="x" * 2000), "id: "),
        (cad(metadata=[]), "metadata"),
        (cad(metadata={"loss": float("nan")}), "metadata"),
        (cad(metadata={"big": "x" * 20_000}), "metadata"),
        (cad(metadata=json.loads('{"a":' * 100 + "1" + "}" * 100)), "metadata"),
        (cad(spec="plate-\ud800"), "spec"),
        (cad(spec="{"), "spec"),
        (cad(spec=None), "spec"),
        *(
            (cad(spec={**SPEC, "length": bad}), "spec.length")
            for bad in (0, -1, 1e999, 10**400, True, "long")
        ),
        (cad(spec={**SPEC, "hole_count": 5}), "spec.hole_count"),
        (cad(spec={**SPEC, "depth": 1}), "spec.depth"),
        (cad(spec={**SPEC, "edge_margin": 3}), "cross an edge"),
        (cad(spec={**SPEC, "edge_margin": 27}), "overlap"),
        (roundtrip(""), "original"),
        (roundtrip("é" * 32_769), "original"),
        (roundtrip(scorer="2"), "scorer"),
        ({**roundtrip(), "code": "hw"}, "sender or code"),
        ({"kind": "roundtrip", "original": "a", "code": ""}, "receiver or text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_field_is_named(service, submission, named):
    assert named in problem(service.post("/score", submission), 422)
    [item] = service.batch([submission])
    assert (item["status"], item["reward"]) == ("invalid", None)
    assert named in item["detail"]


@pytest.mark.parametrize(
    ("body", "named"), [([], "items"), ({"items": 1}, "items"), ({"items": [], "x": 1}, "x")]
)
def test_a_wrong_batch_is_named(service, body, named):
    assert problem(service.post("/score/batch", body), 422).startswith(named)


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe{\x00", b"[" * 100_000, b"9" * 5000], ids=len)
def test_a_body_that_is_not_json(service, body):
    assert "body" in problem(service.http.post("/score", content=body, headers=JSON), 400)


def test_json_as_editors_save_it(service):
    body = "\ufeff" + json.dumps(roundtrip("a\nbc"), indent=2).replace("\n", "\r\n").replace("\\n", "\n")
    response = service.http.post(
        "/score", content=body, headers={"content-type": "Application/JSON; charset=UTF-8"}
    )
    assert response.json()["reward"] == 0.5


def test_a_body_not_sent_as_json(service):
    assert "Content-Type" in problem(service.http.post("/score", data={"kind": "cad"}), 415)


def test_a_batch_over_its_limit(service):
    assert "4096" in problem(service.post("/score/batch", {"items": [{}] * 4097}), 413)


def test_a_body_over_its_limit_with_or_without_a_length(service):
    chunks = [b" " * 2**20] * 33
    for content in (b"".join(chunks), iter(chunks)):
        assert "32 MiB" in problem(service.http.post("/score", content=content, headers=JSON), 413)


@pytest.mark.parametrize("unit", [b"{},", b'"",', b"[", b"0,"])
def test_a_body_of_countless_small_values(service, unit):
    body = b'{"items":[' + unit * (9 << 20)
    assert "JSON values" in problem(service.http.post("/score/batch", content=body, headers=JSON), 413)


def test_unknown_routes_and_methods(service):
    problem(service.http.get("/nope"), 404)
    problem(service.http.get("/score"), 405)
