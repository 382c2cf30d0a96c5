"""Sets of plate tasks, as the environments and the export take them."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gaugeblock.tasks.files import BadTasks, read_prompt
from gaugeblock.tasks.prompts import CHEAT_SHEET, SYSTEM_PROMPT, TIERS, Tier, task_prompt
from gaugeblock.tasks.sampler import Split, specs
from gaugeblock.tasks.specs import CadScorer, PlateSpec

TEST_FINGERPRINT = "019d197efecedc079209fcb5900c7d5b2ff894481bc6cc85954826070c30c51b"


class PlateTask(NamedTuple):
    spec: PlateSpec
    tier: Tier
    prompt: str

    @property
    def id(self) -> str:
        return f"{self.tier}-{self.spec.id}"


def plate_tasks(tier: str | Iterable[str], split: Split, scorer: CadScorer = "0.4.0") -> list[PlateTask]:
    """Every spec of the split, tier by tier."""
    plates = specs(split)
    if split == "test" and fingerprint(plates) != TEST_FINGERPRINT:
        raise BadTasks("this Python draws another test split than the locked one")
    return [
        PlateTask(spec, level, task_prompt(spec, level, split, scorer))
        for level in parse_tiers(tier)
        for spec in plates
    ]


def parse_tiers(tier: str | Iterable[str]) -> list[Tier]:
    """The tiers named by "L1", "l1, L2", ["L1", "L2"] or "all"."""
    typed = tier if isinstance(tier, str) or not isinstance(tier, Iterable) else " ".join(map(str, tier))
    known: dict[str, tuple[Tier, ...]] = {"ALL": TIERS, **{level: (level,) for level in TIERS}}
    names = str(typed).replace(",", " ").upper().split()
    if not names or not set(names) <= set(known):
        raise BadTasks(f"tier should be all, or any of {', '.join(TIERS)}; got {typed!r}")
    return list(dict.fromkeys(level for name in names for level in known[name]))


def system_message(
    hints: bool = False, system_prompt: str | Path | None = None, cheat_sheet: str | Path | None = None
) -> str:
    """Each part is text or a file. A cheat-sheet of the user's own needs no `hints`."""
    parts = [SYSTEM_PROMPT if system_prompt is None else read_prompt(system_prompt)]
    if hints or cheat_sheet is not None:
        parts.append(CHEAT_SHEET if cheat_sheet is None else read_prompt(cheat_sheet))
    return "\n\n".join(parts)


def fingerprint(plates: Iterable[PlateSpec]) -> str:
    rows = [[spec.id, *spec.dimensions] for spec in plates]
    return hashlib.sha256(json.dumps(rows, separators=(",", ":")).encode()).hexdigest()
