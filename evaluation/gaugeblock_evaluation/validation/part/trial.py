"""Running cases through the service, and counting where its rewards and the known truth disagree."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence

from gaugeblock import Result
from gaugeblock.scorer import BlockingScorer
from gaugeblock_evaluation.validation.part.claims import Variant
from gaugeblock_evaluation.validation.part.findings import Error, Findings, Mistake, Scored
from gaugeblock_evaluation.validation.part.suite import Case

IOU_PASS = 0.99
_MOST_FOR_PARTIAL = 0.9
_BATCH = 32


def variants(cases: Iterable[Case]) -> list[Variant]:
    """Each once."""
    return list(dict.fromkeys(variant for case in cases for variant in case.claim.variants))


def run_trial(
    cases: Sequence[Case], service: BlockingScorer, advance: Callable[[int], object] = lambda _: None
) -> Findings:
    """Raises Unavailable: a variant that was not scored proves nothing either way."""
    findings = Findings()
    for name, group in itertools.groupby(cases, key=lambda case: case.claim.subject.part.name):
        of_part = list(group)
        findings.parts.append(name)
        results = _score(variants(of_part), service, advance)
        unjudged = set(results)
        for case in of_part:
            for variant in case.claim.variants:
                if variant in unjudged:
                    unjudged.remove(variant)
                    _judge_variant(findings, case, variant, results)
            if case.claim.relation:
                _judge_ordering(findings, case, results)
    return findings


def _score(
    unscored: Sequence[Variant], service: BlockingScorer, advance: Callable[[int], object]
) -> dict[Variant, Result]:
    results = {}
    for start in range(0, len(unscored), _BATCH):
        batch = unscored[start : start + _BATCH]
        answers = service.score_many([variant.submission() for variant in batch])
        for variant, result in zip(batch, answers, strict=True):
            # A refused reference is the scorer's mistake on one part, and no reason to stop.
            results[variant] = result if result.status == "invalid" else result.raise_for_status()
        advance(len(batch))
    return results


def _built(result: Result) -> bool:
    return result.outcome in ("pass", "partial")


def _judge_variant(
    findings: Findings, case: Case, variant: Variant, results: Mapping[Variant, Result]
) -> None:
    result, right = results[variant], variant.right
    rows = findings.rows(case.property, case.claim.family)
    if not _built(result):
        for counts in rows:
            counts.variants += 1
            counts.not_built += 1
        findings.mistakes.append(_mistake("not built", "a valid solid", case, [variant], results))
        return
    passed, reward = result.outcome == "pass", result.reward or 0
    mistaken = not (passed and reward == 1) if right else passed or reward > _MOST_FOR_PARTIAL
    iou_mistaken = (result.metrics["iou"] >= IOU_PASS) != right
    for counts in rows:
        counts.variants += 1
        counts.right += right
        counts.wrong += not right
        for errors, erred in ((counts.reward, mistaken), (counts.iou, iou_mistaken)):
            errors.false_rejection += erred and right
            errors.false_pass += erred and not right
    if mistaken and right:
        findings.mistakes.append(_mistake("false rejection", "a pass", case, [variant], results))
    elif mistaken:
        wanted = f"no pass, and at most {_MOST_FOR_PARTIAL}"
        findings.mistakes.append(_mistake("false pass", wanted, case, [variant], results))


def _judge_ordering(findings: Findings, case: Case, results: Mapping[Variant, Result]) -> None:
    claim = case.claim
    compared = [results[variant] for variant in claim.variants]
    if not all(map(_built, compared)):
        return
    held = claim.holds([result.reward or 0 for result in compared])
    held_by_iou = claim.holds([result.metrics["iou"] for result in compared])
    for counts in findings.rows(case.property, claim.family):
        counts.pairs += 1
        counts.reward.misordered += not held
        counts.iou.misordered += not held_by_iou
    if not held:
        findings.mistakes.append(_mistake("misordered", str(claim.relation), case, claim.variants, results))


def _mistake(
    error: Error, wanted: str, case: Case, involved: Sequence[Variant], results: Mapping[Variant, Result]
) -> Mistake:
    sent = involved[0].submission()
    return Mistake(
        error=error,
        part=involved[0].part.name,
        family=case.claim.family,
        wanted=wanted,
        scored=[_scored(variant, results[variant]) for variant in involved],
        tolerance=sent.get("tolerance"),
        reference=sent["reference"]["code"],
    )


def _scored(variant: Variant, result: Result) -> Scored:
    return Scored(
        variant=variant.name,
        align=variant.align,
        outcome=result.outcome or result.status,
        reward=result.reward,
        iou=result.metrics.get("iou"),
        detail=result.detail,
        program=variant.program,
    )
