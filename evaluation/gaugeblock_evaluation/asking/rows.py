"""An episode as a row of a results file."""

from typing import Any

from gaugeblock.kinds import registry
from gaugeblock.turns import Turns
from gaugeblock_evaluation.answers import Answer
from gaugeblock_evaluation.asking.episodes import Played
from gaugeblock_evaluation.rows import dump_row

# Copies of the label, and a right answer.
_LEFT_OUT = ("data_source", "reward_model", "extra_info", "solution")


def episode_row(played: Played, model: str, turns: Turns, row: int, rows: int) -> bytes:
    """It holds the label's fields and the last answer, so `gaugeblock score` can score it again."""
    episode, results = played.episode, played.results
    kind = registry.named(episode.label["kind"])
    result = (played.unscored or results[-1]).model_copy(update={"id": episode.task.id})
    of_the_answer = played.calls[max(len(results) - 1, 0) :]
    reasons = [call.finish_reason for call in of_the_answer]
    left_out = {*_LEFT_OUT, *kind.submission.model_fields, "api_error"}
    columns: dict[str, Any] = {
        **{name: value for name, value in episode.task.columns.items() if name not in left_out},
        **episode.label,
        **played.replies,
        "model": model,
        "task_id": episode.task.id,
        "sample": episode.sample,
        "finish_reason": "length" if "length" in reasons else next(reversed(reasons), None),
        "turns": len(results),
        "turn_outcomes": [each.outcome for each in results],
        "turn_rewards": [each.reward for each in results],
        "paid": None if played.unscored else turns.paid(results, episode.label),
        "earlier_turns": played.earlier,
        "prompt_tokens": _total([call.prompt_tokens for call in played.calls]),
        "completion_tokens": _total([call.completion_tokens for call in played.calls]),
    }
    if played.failure:
        columns["api_error" if played.unscored else "ended_by"] = str(played.failure)
    fields = kind.submission.model_fields
    submission = {name: fields[name].default for name in kind.options} | played.submission
    return dump_row(
        Answer(row, episode.task.line, 0, columns, submission, episode.key[:16], None), result, rows
    )


def _total(counts: list[Any]) -> int | None:
    return sum(counts) if all(isinstance(count, int) for count in counts) else None
