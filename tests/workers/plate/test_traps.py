import pytest

from gaugeblock import Client
from tests.support.samples import cad
from tests.support.sampling import sampled
from tests.workers.plate.traps import SPECS, TRAPS, program

REQUIREMENTS = {"0.4.0": 9, "0.5.0": 10}
GATES = {
    "gate:single_solid": "single",
    "gate:clean_solid": "clean",
    "gate:simple_through_holes": "through",
    "gate:hole_count_sane": "sane",
    "gate:is_plate": "plate",
}
# Every trap meets the strict scorer, which alone sees most of them. The older one meets each of its verdicts.
CASES = [
    *((name, "0.4.0") for name in sampled(TRAPS, 30, family=lambda name: TRAPS[name][1])),
    *((name, "0.5.0") for name in TRAPS),
]


@pytest.fixture(scope="module")
def results(rq):
    items = [cad(program(name), scorer=scorer, spec=SPECS.get(name, "plate-01")) for name, scorer in CASES]
    with Client(rq.url) as client:
        return dict(zip(CASES, client.score_many(items), strict=True))


@pytest.mark.parametrize(("name", "scorer"), CASES)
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
