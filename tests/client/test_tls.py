"""A service behind TLS, with a certificate that no public authority signed."""

import pytest

from gaugeblock import Client, TlsError
from gaugeblock.trainers import trl, verl
from tests.support.clients import with_each_client
from tests.support.commands import gaugeblock, words, write_rows
from tests.support.proxies import proxy, self_signed
from tests.support.samples import RIGHT, roundtrip


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    return self_signed(tmp_path_factory.mktemp("tls") / "service.pem")


@pytest.fixture
def url(embedded, pem, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    with proxy(embedded.url, pem=pem) as front:
        yield front.url


@with_each_client
def test_an_unknown_authority_is_named_without_waiting_for_the_deadline(connect, url):
    client = connect(url, on_unavailable="skip")
    for call in (lambda: client.score_many([roundtrip()]), lambda: client.job("a"), client.info):
        with pytest.raises(TlsError, match=r"certificate is not trusted \(self.signed.*SSL_CERT_FILE"):
            call()
    assert "certificate" in client.why_not_ready(wait=600)
    assert not client.ready(wait=600)


def test_the_clients_and_the_hooks_heed_ssl_cert_file(url, pem, monkeypatch):
    with pytest.raises(TlsError):
        trl.make_reward(url, deadline=599)([RIGHT], label=["plate-01"])
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    assert Client(url).score(roundtrip("abcd")).reward == 0.5
    assert trl.make_reward(url)([RIGHT], label=["plate-01"]) == [1]
    assert verl.compute_score("", RIGHT, "plate-01", url=url)["score"] == 1


def test_the_command_line_names_the_cause_and_heeds_the_remedy(url, pem, tmp_path, monkeypatch):
    answers = write_rows(tmp_path / "answers.jsonl", [roundtrip()])
    refused = gaugeblock("score", answers, "--url", url)
    assert refused.exit_code == 1
    assert "certificate is not trusted" in words(refused.stderr)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    assert "1 of 1 scored" in gaugeblock("score", answers, "--url", url).stderr


@pytest.mark.full
def test_a_models_server_with_an_unknown_authority_stops_an_eval(embedded, url, tmp_path):
    gaugeblock("tasks", "cad", "-o", tasks := tmp_path / "tasks.jsonl")
    where = ["--base-url", url, "--url", embedded.url, "--out", tmp_path / "out.jsonl"]
    refused = gaugeblock("eval", tasks, "--model", "any", *where)
    assert refused.exit_code == 1
    assert "the model's server: its certificate is not trusted" in words(refused.stderr)


def test_a_certificate_for_another_host(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(other := self_signed(tmp_path / "other.pem", "DNS:other.test")))
    with proxy(None, pem=other) as front, pytest.raises(TlsError, match="mismatch"):
        Client(front.url).score(roundtrip())


@with_each_client
def test_a_port_that_speaks_plain_http(connect, embedded):
    with pytest.raises(TlsError, match="Try http://"):
        connect(embedded.url.replace("http", "https")).score(roundtrip())


def test_a_stale_variable_is_named_but_stops_no_plain_connection(embedded, url, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(TlsError, match=r"SSL_CERT_FILE names .*gone\.pem"):
        Client(url).score(roundtrip())
    assert Client(embedded.url).ready()
