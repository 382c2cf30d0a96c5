"""Serve Gaugeblock's part or design environment to OpenEnv clients."""

import argparse
from pathlib import Path
from typing import get_args

import uvicorn

from gaugeblock.errors import GaugeblockError
from gaugeblock.languages import LANGUAGES
from gaugeblock.modes import RewardMode
from gaugeblock.trainers.core import OnBadReference, OnUnavailable, Rewarder
from gaugeblock.trainers.openenv.environment import MAX_SESSIONS, create_app
from gaugeblock.trainers.supply import GENERATORS, Generated, Stored, Supply
from gaugeblock.turns import PENALTY, Disclosure, Turns

_REWARDERS_OPTIONS = ("url", "deadline", "on_unavailable", "on_bad_reference")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m gaugeblock.trainers.openenv", description=__doc__)
    add = parser.add_argument
    add("tasks", help="part or design, to generate tasks; or a file that `gaugeblock tasks` wrote")
    add("--split", help="train or test. Default: train, or all of a file")
    add("--level", help="1 to 5, as in 3, 1,2 or 2-4. Default: all")
    add("--form", help="describe, edit, repair or all. Default: describe, or all of a file")
    add("--language", choices=LANGUAGES, help="the library that generated tasks ask for")
    add("--reward", choices=get_args(RewardMode), help="with binary, only a pass is paid")
    add("--max-turns", type=int, default=3, help="the most answers in an episode. Default: %(default)s")
    add("--turn-penalty", type=float, default=PENALTY, help="for each later answer. Default: %(default)s")
    add("--feedback", choices=get_args(Disclosure), default="names", help="Default: %(default)s")
    add("--url", help="the scoring service. Default: GAUGEBLOCK_URL")
    add("--deadline", type=float, help="seconds to retry through an outage. Default: GAUGEBLOCK_DEADLINE")
    add("--on-unavailable", choices=get_args(OnUnavailable), help="with skip, end the episode unpaid")
    add("--on-bad-reference", choices=get_args(OnBadReference), help="with skip, end the episode unpaid")
    add("--host", default="127.0.0.1", help="Default: %(default)s")
    add("--port", type=int, default=8100, help="Default: %(default)s")
    add("--max-sessions", type=int, default=MAX_SESSIONS, help="episodes at once. Default: %(default)s")
    return parser


def _supply(flags: argparse.Namespace) -> Supply:
    choices = {"split": flags.split, "level": flags.level, "form": flags.form, "reward": flags.reward}
    if flags.tasks in GENERATORS:
        return Generated(flags.tasks, flags.language, **choices)
    if flags.language:
        raise ValueError("a file's prompts name their own language: give --language to `gaugeblock tasks`")
    return Stored(Path(flags.tasks), **choices)


def main() -> None:
    parser = _parser()
    flags = parser.parse_args()
    options = {name: value for name in _REWARDERS_OPTIONS if (value := getattr(flags, name)) is not None}
    try:
        turns = Turns(flags.max_turns, flags.turn_penalty, flags.feedback)
        # Every label names its kind, which GAUGEBLOCK_KIND must not overrule: the turns go by the label.
        app = create_app(_supply(flags), turns, Rewarder(kind=None, **options), flags.max_sessions)
    except (GaugeblockError, ValueError) as error:
        parser.error(str(error))
    uvicorn.run(app, host=flags.host, port=flags.port, timeout_graceful_shutdown=5)


if __name__ == "__main__":
    main()
