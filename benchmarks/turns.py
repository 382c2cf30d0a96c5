"""Timing contenders in turns, and printing their ratios."""

import operator
import statistics
import sys
import time

SLOTS = 2
# The tests' workers have a `nice` of their own, and the baseline has the system's allocator.
DEFAULTS = {"GAUGEBLOCK_NICE": "", "GAUGEBLOCK_ALLOCATOR": "system"}


def verdicts(client, submissions):
    results = client.score_many(submissions)
    return [(result.raise_for_status().reward, result.failed_checks) for result in results]


def take_turns(rounds, **contenders):
    """The seconds of each contender's turns, and what its last turn returned. The order alternates."""
    seconds, returned = {name: [] for name in contenders}, {}
    for turn in range(rounds):
        for name in list(contenders)[:: -1 if turn % 2 else 1]:
            started = time.perf_counter()
            returned[name] = contenders[name]()
            seconds[name].append(time.perf_counter() - started)
    return seconds, returned


def report(measure, above, below, *, at_least=None, at_most=None, per=1):
    """Prints the median and range of above / below, turn by turn."""
    ratios = [a / b for a, b in zip(above, below, strict=True)]
    ratio = statistics.median(ratios)
    target, met = (f">= {at_least}", ratio >= at_least) if at_least else (f"<= {at_most}", ratio <= at_most)
    times = " and ".join(f"{statistics.median(side) / per * 1000:.4g}" for side in (above, below))
    spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
    print(f"{measure:<50}{ratio:6.2f} {spread:<17}{target:<8}{'met' if met else 'MISSED':<7}{times} ms")


def require_same(first, second, same=operator.eq):
    if differing := [index for index, (a, b) in enumerate(zip(first, second, strict=True)) if not same(a, b)]:
        sys.exit(f"The verdicts differ for answers {differing}.")
