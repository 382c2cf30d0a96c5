"""Whether resources level off over many distinct answers, and how soon killed work runs again."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks import workload
from gaugeblock import Client
from tests.support.processes import deployment, eventually, is_running, running_program
from tests.support.samples import marked

CACHE_SIZE = 2000  # so that the cache fills, and is seen to stop growing


def usage(server):
    processes = [
        psutil.Process(part.popen.pid) for part in (server, server.worker)
    ] + server.worker.descendants()
    return {
        "door MB": processes[0].memory_full_info().uss / 1e6,
        "workers MB": sum(process.memory_full_info().pss for process in processes[1:]) / 1e6,
        "descriptors": sum(process.num_fds() for process in processes),
        "scratch": len(list(server.worker.temp.rglob("*"))),
        "Redis keys": server.redis.connection.dbsize(),
        "Redis MB": server.redis.connection.info("memory")["used_memory"] / 1e6,
    }


def seconds_to_recover(server, client, part):
    eventually(lambda: server.info()["slots"] == 1)
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(client.score, marked(2))
        program = running_program(server.worker)
        {"program": program, "builder": program.parent(), "worker": program.parent().parent()}[part].kill()
        killed = time.perf_counter()
        eventually(lambda: not is_running(program) and running_program(server.worker) != program)
        seconds = time.perf_counter() - killed
        assert in_flight.result().reward == 1
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    step = parser.parse_args().count // 10
    with deployment("rq", cache_size=CACHE_SIZE) as server, Client(server.url) as client:
        print(*(f"{name:>12}" for name in ("answers", *usage(server))))
        for tenth in range(1, 11):
            for result in client.score_many(workload.submissions(workload.generated(step, seed=tenth))):
                result.raise_for_status()
            time.sleep(0.5)
            print(*(f"{value:12.0f}" for value in (tenth * step, *usage(server).values())), flush=True)
    # With one slot there is no other to step in, which is the slowest case.
    with deployment("rq", slots=1) as server, Client(server.url) as client:
        for part in ("program", "builder", "worker"):
            seconds = seconds_to_recover(server, client, part)
            print(f"After kill -9 of the {part}, running again in {seconds:.1f} s")


if __name__ == "__main__":
    main()
