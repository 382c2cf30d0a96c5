"""The service against forking inside the trainer. Every figure is a ratio of turns taken in one run."""

import argparse
import itertools
import math
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks import designs, job_per_item, shape_baseline, shares, workload
from benchmarks.baseline import Baseline, score_here
from benchmarks.turns import DEFAULTS, SLOTS, report, require_same, take_turns, verdicts
from gaugeblock import Client
from gaugeblock.tasks.parts import part_tasks
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.sampler import spec_by_id
from tests.support.processes import Process, Server, deployment, eventually
from tests.support.samples import ROOT

PLATE = spec_by_id("plate-01")


def compare_answers(answers, rounds, baseline, client, one_slot):
    seconds, got = take_turns(
        rounds,
        baseline=lambda: baseline.verdicts(workload.submissions(answers)),
        service=lambda: verdicts(client, workload.submissions(answers)),
        unguarded=lambda: baseline.verdicts(workload.submissions(answers), score_here),
        strict=lambda: verdicts(client, workload.submissions(answers, scorer="0.5.0")),
        one_slot=lambda: verdicts(one_slot, workload.submissions(answers)),
    )
    require_same(got["baseline"], got["service"])
    count = len(answers)
    report(
        "Answers a second, against the baseline",
        seconds["baseline"],
        seconds["service"],
        at_least=2.4,
        per=count,
    )
    require_same(got["unguarded"], got["service"])
    report(
        "The same, against stock CadQuery with no isolation",
        seconds["unguarded"],
        seconds["service"],
        at_least=1,
        per=count,
    )
    report(
        "Time of scorer 0.5.0, against 0.4.0", seconds["strict"], seconds["service"], at_most=1.15, per=count
    )
    report(
        "Answers a second of 2 slots, against 1",
        seconds["one_slot"],
        seconds["service"],
        at_least=1.7,
        per=count,
    )


def compare_reuse(answers, rounds, one_slot, never_reusing):
    # An import that the guard does not know is enough to need a fresh fork.
    for measure, some, target in (
        ("Time of plain programs, against reuse off", answers[::3], 1),
        (
            "Time of programs that are not plain, the same",
            [(f"{code}\nimport os", spec) for code, spec in answers[::3]],
            1,
        ),
    ):
        seconds, got = take_turns(
            rounds,
            on=lambda some=some: verdicts(one_slot, workload.submissions(some)),
            off=lambda some=some: verdicts(never_reusing, workload.submissions(some)),
        )
        require_same(got["on"], got["off"])
        report(measure, seconds["on"], seconds["off"], at_most=target, per=len(some))


def compare_groups(answers, rounds, baseline, caching):
    def groups():
        # Each program takes each place in a group equally often, so both sides meet the same mix.
        distinct = workload.submissions(answers[:: max(1, len(answers) // 36)])
        return [distinct[(3 * g + (n + g) % 3)] for g in range(len(distinct) // 3) for n in range(8)]

    seconds, got = take_turns(
        rounds, baseline=lambda: baseline.verdicts(groups()), service=lambda: verdicts(caching, groups())
    )
    require_same(got["baseline"], got["service"])
    measure = "Groups of 8 with 3 programs, against the baseline"
    report(measure, seconds["baseline"], seconds["service"], at_least=4, per=len(got["service"]))


def shape_pairs(path, baseline):
    if path:
        return workload.recorded_pairs(path)
    programs, references = zip(*workload.generated_pairs(54), strict=True)
    return list(zip(programs, baseline.map(shape_baseline.export, references), strict=True))


def compare_shapes(pairs, rounds, baseline, client, undiagnosed):
    def compare(measure, pairs, rollouts, target):
        def groups():
            return workload.shape_submissions(pairs, rollouts)

        seconds, got = take_turns(
            rounds,
            baseline=lambda: baseline.verdicts(groups(), shape_baseline.score),
            service=lambda: [reward for reward, _ in verdicts(client, groups())],
            undiagnosed=lambda: [reward for reward, _ in verdicts(undiagnosed, groups())],
        )
        for name, title in (("service", measure), ("undiagnosed", "The same, with --no-diagnose")):
            require_same(got["baseline"], got[name], lambda a, b: math.isclose(a, b, abs_tol=0.01))
            report(title, seconds["baseline"], seconds[name], at_least=target, per=len(got[name]))

    baseline.verdicts(workload.shape_submissions(pairs[:2], 4), shape_baseline.score)
    for each in (client, undiagnosed):
        verdicts(each, workload.shape_submissions(pairs[:2], 4))
    compare(
        "Shapes in groups of 8, against the baseline",
        random.Random(0).sample(pairs, min(len(pairs), 18)),
        8,
        3,
    )
    compare("Shapes with a new reference for every answer", pairs, 1, 1.5)


def compare_parts(pairs, rounds, baseline, client):
    def groups(kind, pairs, rollouts=8):
        return lambda: verdicts(client, workload.shape_submissions(pairs, rollouts, kind))

    chosen = random.Random(0).sample(pairs, min(len(pairs), 18))
    for kind in ("shape", "part"):
        groups(kind, chosen[:2], 4)()
    right = [
        (code, step)
        for (code, _), step in zip(
            chosen, baseline.map(shape_baseline.export, [code for code, _ in chosen]), strict=True
        )
    ]
    for name, answers in (("answers that differ", chosen), ("right answers", right)):
        seconds, got = take_turns(rounds, shape=groups("shape", answers), part=groups("part", answers))
        measure = f"Time of parts against shapes, {name}"
        report(measure, seconds["part"], seconds["shape"], at_most=1.25, per=len(got["part"]))

    for faces, cell, small, large in (
        ("20 and 200 round holes", ".circle(1.5)", (5, 4), (20, 10)),
        ("200 and 2,000 flat faces", ".polygon(6, 4)", (8, 4), (21, 16)),
    ):
        programs = [workload.grille(*size, cell) for size in (small, large)]
        few, many = zip(programs, baseline.map(shape_baseline.export, programs), strict=True)
        seconds, got = take_turns(rounds, few=groups("part", [few]), many=groups("part", [many]))
        require_same(got["few"] + got["many"], [(1, [])] * 16)
        report(f"Time of parts with {faces}", seconds["many"], seconds["few"], at_most=15, per=8)


def compare_designs(pairs, rounds, client):
    generated = [task.solution for task in itertools.islice(part_tasks(), 25)]
    for name, programs in (("pairs", [code for code, _ in pairs]), ("generated parts", generated)):
        built, gated, measured = designs.median_seconds(programs, rounds, client)
        report(f"Ten requirements on {name}, against the gates", measured, gated, at_most=1.6)
        report("The same, against the program's run alone", measured, built, at_most=1.6)


def idle_latency(call, count=25):
    seconds = []
    for _ in range(count):
        time.sleep(0.05)
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def compare_latency(rounds, baseline, client):
    def plate():
        return workload.submissions([(reference_program(PLATE), PLATE)])

    turns = [
        (idle_latency(lambda: client.score(*plate())), idle_latency(lambda: baseline.verdicts(plate())))
        for _ in range(rounds)
    ]
    report("Latency of one right plate, against the baseline", *zip(*turns, strict=True), at_most=1)


def compare_plates(answers, rounds, baseline, server, client):
    with deployment("rq", 1, DEFAULTS, cache=False) as small, Server(redis_url=server.redis.url) as door:
        one_slot, caching = Client(small.url), Client(door.wait_for().url)
        baseline.verdicts(workload.submissions(answers[:24]))
        for warming in (client, one_slot):
            verdicts(warming, workload.submissions(answers[:12]))
        compare_answers(answers, rounds, baseline, client, one_slot)
        with deployment("rq", 1, DEFAULTS | {"GAUGEBLOCK_REUSE": "off"}, cache=False) as forking:
            verdicts(never_reusing := Client(forking.url), workload.submissions(answers[:12]))
            compare_reuse(answers, rounds, one_slot, never_reusing)
        compare_groups(answers, rounds, baseline, caching)
        compare_latency(rounds, baseline, client)


def compare_roundtrips(rounds, server, client):
    command = [sys.executable, "-m", "benchmarks.job_per_item", server.redis.url]
    with Process(command, {"PYTHONPATH": str(ROOT)}):
        eventually(lambda: server.redis.connection.exists(f"rq:workers:{job_per_item.QUEUE}"))
        seconds, got = take_turns(
            rounds,
            plain=lambda: job_per_item.rewards(server.redis.connection, workload.roundtrips(400)),
            small=lambda: [result.reward for result in client.score_many(workload.roundtrips(400))],
            large=lambda: client.score_many(workload.roundtrips(4000)),
        )
    require_same(got["plain"], got["small"])
    report(
        "Round trips a second, against a job for each",
        seconds["plain"],
        seconds["small"],
        at_least=10,
        per=400,
    )
    report("Time of 4,000 round trips, against 400", seconds["large"], seconds["small"], at_most=11)


def compare_roundtrip_latency(answers, rounds, server, client):
    def one_trip():
        client.score(*workload.roundtrips(1))

    def behind(backlog, count):
        with ThreadPoolExecutor() as pool:
            scoring = pool.submit(client.score_many, workload.submissions((backlog * count)[:count]))
            eventually(lambda: server.info()["queued"]["cad"])
            seconds = idle_latency(one_trip)
            assert not scoring.done(), "the CAD queue ran dry too soon"
        return seconds

    # Sleeping programs fill the queue and leave the cores free, which tells queueing from crowding.
    sleepers = [("import time\ntime.sleep(0.1)", PLATE)]
    idle, queued, crowded = zip(
        *((idle_latency(one_trip), behind(sleepers, 70), behind(answers, 200)) for _ in range(rounds)),
        strict=True,
    )
    report("Round-trip latency, CAD queue full, against idle", queued, idle, at_most=1.25)
    report("The same with both cores busy", crowded, idle, at_most=1.25)


def compare_cad_batches(client):
    def batch(count):
        # Programs that fail at once, so that any cost which grows with the batch stands out.
        return lambda: verdicts(client, workload.submissions([("1 / 0", PLATE)] * count))

    seconds, _ = take_turns(1, before=batch(400), large=batch(4000), after=batch(400))
    small = statistics.mean(seconds["before"] + seconds["after"])
    report("Time of 4,000 CAD answers, against 400", seconds["large"], [small], at_most=11)


def report_memory(answers, pairs, server, client):
    def megabytes(*processes):
        return sum(process.memory_full_info().pss for process in processes) / 1e6

    verdicts(client, workload.submissions(answers[:48]))
    for kind in ("shape", "part"):
        verdicts(client, workload.shape_submissions(pairs[:8], 2, kind))
    designs.median_seconds([code for code, _ in pairs[:8]], 1, client)
    slot = max(
        megabytes(worker, *worker.children(recursive=True)) for worker in server.worker.parts("worker")
    )
    door = megabytes(psutil.Process(server.popen.pid))
    for part, used, most in (("a slot", slot, 600), ("the front door", door, 150)):
        verdict = "met" if used <= most else "MISSED"
        print(f"{'PSS of ' + part + ', MB':<50}{used:6.0f} {'':<17}<= {most:<5}{verdict}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", help="JSONL with `completion`, and `spec` or `spec_id`")
    parser.add_argument("--pairs", help="JSONL, gzipped or not, with a program in `code` and a `step` text")
    parser.add_argument(
        "--only",
        choices=["plates", "shapes", "parts", "designs", "queues", "shares"],
        help="Run one part of the benchmark",
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--backlog", type=int, default=4000, help="Answers queued in `shares`; all of it scales"
    )
    arguments = parser.parse_args()
    answers = list(workload.recorded(arguments.answers) if arguments.answers else workload.generated(96))
    rounds = arguments.rounds
    this = psutil.Process()
    this.cpu_affinity(this.cpu_affinity()[:SLOTS])  # inherited, so both sides share the same two cores

    if arguments.only in (None, "shares"):
        for queue in ("rq", "embedded"):
            shares.compare(queue, answers, rounds, arguments.backlog)
    if arguments.only == "shares":
        return
    with deployment("rq", SLOTS, DEFAULTS, cache=False) as server, Client(server.url) as client:
        print(f"{len(answers)} answers, {rounds} rounds, CadQuery {server.info()['versions']['cadquery']}")
        with Baseline(SLOTS) as baseline:
            pairs = shape_pairs(arguments.pairs, baseline)
            if arguments.only in (None, "plates"):
                compare_plates(answers, rounds, baseline, server, client)
            if arguments.only in (None, "shapes"):
                other = deployment("rq", SLOTS, DEFAULTS, cache=False, diagnose=False)
                with other as second, Client(second.url) as undiagnosed:
                    compare_shapes(pairs, rounds, baseline, client, undiagnosed)
            if arguments.only in (None, "parts"):
                compare_parts(pairs, rounds, baseline, client)
            if arguments.only in (None, "designs"):
                compare_designs(pairs, rounds, client)
        if arguments.only in (None, "queues"):
            compare_roundtrips(rounds, server, client)
            compare_roundtrip_latency(answers, rounds, server, client)
            compare_cad_batches(client)
        # Last, when no other CadQuery is left to share its pages.
        report_memory(answers, pairs, server, client)
    print("The service and the baseline gave the same verdicts.")


if __name__ == "__main__":
    main()
