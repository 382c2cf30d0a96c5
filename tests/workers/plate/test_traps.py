import pytest

from gaugeblock import Client
from tests.support.samples import cad
from tests.workers.plate.traps import SPECS, TRAPS, program

REQUIREMENTS = {"0.4.0": 9, "0.5.0": 10}
GATES = {
    "gate:single_solid": "single",
    "gate:clean_solid": "clean",
    "gate:simple_through_holes": "through",
    "gate:hole_count_sane": "sane",
    "gate:is_plate": "plate",
}


@pytest.fixture(scope="module")
def results(rq):
    cases = [(name, scorer) for name in TRAPS for scorer in REQUIREMENTS]
    items = [cad(program(name), scorer=scorer, spec=SPECS.get(name, "plate-01")) for name, scorer in cases]
    with Client(rq.url) as client:
        return dict(zip(cases, client.score_many(items), strict=True))


@pytest.mark.parametrize("scorer", REQUIREMENTS)
@pytest.mark.parametrize("name", TRAPS)
def test_trap_gets_its_verdict(results, name, scorer):
    result, wanted = results[name, scorer], TRAPS[name][1 if scorer == "0.4.0" else 2]
    if wanted is None:
        assert (result.reward, result.checks, result.metrics["built"]) == (0, [], 0)
        return
    assert len(result.checks) == len(GATES) + REQUIREMENTS[scorer], result.detail
    failed_gates = [GATES[check] for check in result.failed_checks if check in GATES]
    failed = failed_gates or [check.partition(":")[0] for check in result.failed_checks]
    assert failed == wanted.split(), result.detail
    assert result.reward == (0.05 if failed_gates else round(1 - len(failed) / REQUIREMENTS[scorer], 4))
