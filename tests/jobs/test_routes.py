"""The four routes, on each queue."""

import uuid

import pytest

from tests.support.processes import eventually
from tests.support.samples import cad, roundtrip, slow
from tests.support.shapes import CUBE, HALF


def submit(service, items, key=None, **body):
    response = service.post("/jobs", {"items": items, **body}, **({"idempotency-key": key} if key else {}))
    assert response.status_code == 202, response.text
    return response.headers["location"]


def ended(service, path):
    return service.http.get(path, params={"wait": 120}).json()


def test_a_job_gives_what_a_batch_would_in_finishing_order(service):
    shape = {"kind": "shape", "reference": "cube", "completion": HALF}
    items = [slow(0.2), roundtrip("abcd", metadata={"odd": "\ud800é"}), cad(spec="plate-99"), 7, shape]
    response = service.post("/jobs", {"items": items, "references": {"cube": {"code": CUBE}}})
    job = response.json()
    path = f"/jobs/{job['id']}"
    assert (response.status_code, response.headers["location"]) == (202, path)
    assert job == {"id": job["id"], "state": "running", "total": 5, "done": 0}
    assert ended(service, path) == {**job, "state": "done", "done": 5}

    page = service.http.get(f"{path}/results").json()
    order = [result["index"] for result in page["results"]]
    assert order.index(3) < order.index(0)
    results = sorted(page["results"], key=lambda result: result["index"])
    assert [result["reward"] for result in results] == [1, 0.5, None, None, 0.5]
    assert (results[1]["metadata"], results[2]["status"]) == ({"odd": "\ud800é"}, "invalid")
    assert service.http.get(f"{path}/results?after=3").json() == {"results": page["results"][3:], "next": 5}
    assert service.http.get(f"{path}/results?after=9").json() == {"results": [], "next": 9}
    assert service.http.delete(path).json()["state"] == "done"


def test_an_empty_job_is_done(service):
    assert ended(service, submit(service, []))["state"] == "done"


def test_a_key_gives_the_same_job_for_the_same_body_alone(service):
    key, item = uuid.uuid4().hex, roundtrip()
    path = submit(service, [item], key)
    assert submit(service, [dict(reversed(item.items()))], key) == path != submit(service, [item])
    other = service.post("/jobs", {"items": [roundtrip("other")]}, **{"idempotency-key": key})
    assert (other.status_code, other.json()["errors"][0]["field"]) == (422, "Idempotency-Key")


def test_cancelling_empties_the_queue_but_for_what_another_awaits(service):
    items = [slow(0.2) for _ in range(1000)]
    path = submit(service, items)
    eventually(lambda: service.info()["queues"]["program"]["jobs"] > 900)
    other = submit(service, items[-1:])
    assert service.http.get(path, params={"wait": 0.05}).json()["state"] == "running"
    cancelled = service.http.delete(path).json()
    assert cancelled["state"] == "cancelled"
    assert ended(service, other)["state"] == "done"
    assert service.http.get(f"{other}/results").json()["results"][0]["reward"] == 1
    eventually(lambda: not service.info()["queues"]["program"]["jobs"], 12)  # sooner than abandon_after
    assert ended(service, path) == cancelled
    assert service.http.get(f"{path}/results").json()["next"] == cancelled["done"]
    assert service.http.delete(path, params={"forget": True}).json() == cancelled
    assert service.http.get(path).status_code == 404


@pytest.mark.parametrize("id", ["0" * 32, "nope", "%00%ff*"])
def test_an_unknown_job(service, id):
    for method, path in [("GET", f"/jobs/{id}"), ("GET", f"/jobs/{id}/results"), ("DELETE", f"/jobs/{id}")]:
        response = service.http.request(method, path)
        assert (response.status_code, response.headers["content-type"]) == (404, "application/problem+json")
        assert "job_ttl" in response.json()["detail"]


@pytest.mark.parametrize(
    "query", ["?wait=-1", "?wait=nan", "?wait=5s", "/results?after=-1", "/results?after=a"]
)
def test_a_wrong_parameter_is_named(embedded, query):
    response = embedded.http.get(submit(embedded, []) + query)
    assert response.status_code == 422
    assert f"?{response.json()['errors'][0]['field']}=" in query


@pytest.mark.parametrize(
    ("body", "status"), [([], 422), ({"items": [{}] * 4097}, 413)], ids=["shape", "size"]
)
def test_a_body_is_refused_as_a_batchs_is(embedded, body, status):
    refused = embedded.post("/jobs", body)
    assert (refused.status_code, refused.json()) == (status, embedded.post("/score/batch", body).json())
