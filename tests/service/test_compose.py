"""The shipped compose file against what the docs promise."""

import re

from gaugeblock_service.settings import Settings
from tests.support.samples import ROOT


def test_containers_get_as_long_to_drain_as_the_docs_ask():
    settings, docs = Settings(), " ".join((ROOT / "docs/deployment.md").read_text().split())
    sums = re.findall(r"allow an? (front door|worker) `([^`]+)`", docs)
    needed = {part: eval(formula.replace("×", "*"), settings.model_dump()) for part, formula in sums}
    door, worker = map(int, re.findall(r"stop_grace_period: (\d+)s", (ROOT / "compose.yaml").read_text()))
    assert door > needed["front door"]
    assert worker > needed["worker"]
