"""Trying each draft's reference, and its solution, on a scorer."""

import dataclasses
import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from gaugeblock import InvalidSubmission, Result
from gaugeblock.kinds import registry
from gaugeblock.kinds.referenced import ReferenceKind
from gaugeblock.scorer import BlockingScorer
from gaugeblock.submissions import parse_submission
from gaugeblock.tasks.files import BadTasks
from gaugeblock_evaluation.answers import Answer
from gaugeblock_evaluation.own_parts.drafts import Draft, Found, Remark
from gaugeblock_evaluation.stream import score_in_order

KINDS = {name: kind for name, kind in registry.KINDS.items() if isinstance(kind, ReferenceKind)}


def checked_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """A label without its reference. Raises InvalidSubmission."""
    if not isinstance(name := given["kind"], str) or name not in KINDS:
        raise InvalidSubmission(f"kind: should be {' or '.join(KINDS)}")
    if foreign := [option for option in given if option not in ("kind", *KINDS[name].options)]:
        raise InvalidSubmission(f"{foreign[0]}: is not for the {name} kind")
    submission = parse_submission({**KINDS[name].example, **given})
    return {option: getattr(submission, option) for option in given}


def checked(
    found: Found,
    defaults: Mapping[str, Any],
    overrides: Mapping[str, Any],
    service: BlockingScorer,
    advance: Callable[[int], None],
) -> Iterator[Draft]:
    """The sound drafts, with their whole options. Adds to `found`'s remarks. Raises Unavailable."""
    drafts = []
    for draft in found.drafts:
        try:
            options = checked_options({**defaults, **draft.options, **overrides})
            drafts.append(dataclasses.replace(draft, options=options))
        except InvalidSubmission as error:
            found.left_out.append(Remark(draft.place, str(error)))
            advance(1)
    trials = (_trial(number, draft) for number, draft in enumerate(drafts, 1))
    for draft, (_, result) in zip(drafts, score_in_order(trials, service), strict=True):
        advance(1)
        try:
            yield _judged(draft, result, found)
        except BadTasks as error:
            found.left_out.append(Remark(draft.place, str(error)))


def _trial(number: int, draft: Draft) -> Answer:
    """Even an empty reply is scored only if its reference is sound."""
    submission = {**draft.options, "completion": draft.solution, "reference": draft.reference}
    return Answer(number, number, len(draft.reference.text), {}, submission, "", None, "reference")


def _judged(draft: Draft, result: Result, found: Found) -> Draft:
    if result.status != "scored":
        raise BadTasks(result.detail)
    if draft.solution is None or result.outcome == "pass":
        return draft
    detail = textwrap.shorten(result.detail, 120, placeholder=" ...")
    # A reference may be in the other library than the one that is asked for.
    if draft.solution == draft.reference.code and draft.options.get("language", "") in draft.solution:
        raise BadTasks(f"the program does not pass against itself ({result.outcome}): {detail}")
    found.notes.append(Remark(draft.place, f"its program does not pass, so it has no solution: {detail}"))
    return dataclasses.replace(draft, solution=None)
