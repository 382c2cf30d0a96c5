"""Real servers, workers and Redis, each on a loopback port of its own."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import weakref
from pathlib import Path

import httpx
import psutil
import redis

GAUGEBLOCK = (sys.executable, "-m", "gaugeblock_service")


def eventually(condition, seconds=90):
    """The first true value of `condition`. The limit only keeps a broken test from hanging."""
    expires = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < expires, f"still not true after {seconds} s"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def clean_environment(**variables):
    return {
        name: value for name, value in os.environ.items() if not name.startswith("GAUGEBLOCK_")
    } | variables


def flags(settings):
    for name, value in settings.items():
        name = name.replace("_", "-")
        yield f"--{name}" if value is True else f"--no-{name}" if value is False else f"--{name}={value}"


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _part(process):
    with contextlib.suppress(psutil.Error, OSError, StopIteration):
        command = process.cmdline()
        if command[-2:] == ["gaugeblock_workers.rq_worker", "program"]:
            return "worker"
        if "gaugeblock_workers.sandbox.builder" in command:
            if process.pid == os.getsid(process.pid):
                return "builder"
            return process.name()
    return None


class Process:
    """Runs in a folder of its own, with `temp` as its temporary folder."""

    live = weakref.WeakSet()  # noqa: RUF012

    def __init__(self, command, env=None, **options):
        self._folder = tempfile.TemporaryDirectory(prefix="test-")
        self.cwd, self.temp = Path(self._folder.name, "cwd"), Path(self._folder.name, "temp")
        self.cwd.mkdir()
        self.temp.mkdir()
        for folder in (self.cwd.parent, self.cwd, self.temp):
            folder.chmod(0o777)  # it may run as another user
        self._log = Path(self._folder.name, "log")
        self.command = list(command)
        self.live.add(self)
        self._options = {"env": clean_environment(TMPDIR=str(self.temp), **(env or {})), **options}
        self.start()

    def start(self):
        with self._log.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command, cwd=self.cwd, stdout=log, stderr=log, start_new_session=True, **self._options
            )

    @property
    def log(self):
        return self._log.read_text()

    def events(self, name):
        lines = [json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if line["event"] == name]

    def descendants(self):
        return psutil.Process(self.popen.pid).children(recursive=True)

    def parts(self, part):
        """Its live "worker", "builder", "inspector", "program" or "plain" processes, for CAD."""
        return [process for process in self.descendants() if _part(process) == part]

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.popen.wait(120)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            self.popen.send_signal(signal.SIGCONT)
            self.stop()
        finally:
            self.popen.kill()
            if failure:
                print(self.log[-6000:])
            self.live.discard(self)
            self._folder.cleanup()


class RedisServer(Process):
    def __init__(self, password="redis-password-canary"):
        port = free_port()
        self.url = f"redis://:{password}@127.0.0.1:{port}/0"
        self.connection = redis.Redis.from_url(self.url)
        settings = {"port": port, "bind": "127.0.0.1", "save": "", "requirepass": password}
        super().__init__(["redis-server", *(str(x) for k, v in settings.items() for x in (f"--{k}", v))])

    def start(self):
        super().start()

        def answers():
            with contextlib.suppress(redis.ConnectionError):
                return self.connection.ping()

        eventually(answers)

    def __exit__(self, *failure):
        self.connection.close()
        super().__exit__(*failure)


class Worker(Process):
    def __init__(self, redis_url, slots=2, env=None):
        # Not the default, under which the other tests' processes would starve it.
        env = {"GAUGEBLOCK_REDIS_URL": redis_url, "GAUGEBLOCK_NICE": "1", **(env or {})}
        super().__init__([*GAUGEBLOCK, "worker", f"--slots={slots}"], env)


class LaneWorker(Process):
    """One of the processes that `gaugeblock worker` supervises."""

    def __init__(self, redis_url, lane, module="gaugeblock_workers.rq_worker", env=None, **settings):
        super().__init__([sys.executable, "-m", module, lane], env, stdin=subprocess.PIPE, bufsize=0)
        settings |= {"lane": lane, "redis_url": redis_url, "sandbox": "strict", "secrets": []}
        settings |= {"alive_file": None, "log_level": "info", "log_format": "json"}
        self.popen.stdin.write(json.dumps(settings).encode() + b"\n")

    def __exit__(self, *failure):
        self.popen.stdin.close()
        super().__exit__(*failure)


class Server(Process):
    def __init__(self, command=GAUGEBLOCK, env=None, options=None, **settings):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, timeout=150, trust_env=False)
        super().__init__([*command, "serve", *flags({"port": port, **settings})], env, **(options or {}))

    def wait_for(self, route="/readyz", status=200):
        def answers():
            assert self.popen.poll() is None, self.log
            with contextlib.suppress(httpx.TransportError):
                return self.http.get(route).status_code == status

        eventually(answers)
        return self

    def post(self, route, document, **headers):
        """As ASCII-escaped JSON, which httpx's own `json=` is not."""
        headers = {"content-type": "application/json", **headers}
        return self.http.post(route, content=json.dumps(document), headers=headers)

    def score(self, submission):
        response = self.post("/score", submission)
        assert response.status_code == 200, response.text
        return response.json()

    def batch(self, items):
        response = self.post("/score/batch", {"items": items})
        assert response.status_code == 200, response.text
        return response.json()["results"]

    def info(self):
        return self.http.get("/info").json()

    def metric(self, prefix):
        lines = self.http.get("/metrics").text.splitlines()
        return sum(
            float(line.rpartition(" ")[2]) for line in lines if line.startswith(f"gaugeblock_{prefix}")
        )

    def __exit__(self, *failure):
        self.http.close()
        super().__exit__(*failure)


@contextlib.contextmanager
def deployment(queue, slots=2, env=None, **settings):
    """A ready front door on the "embedded" or the "rq" queue. The latter has `.redis` and `.worker`."""
    with contextlib.ExitStack() as stack:
        if queue == "embedded":
            yield stack.enter_context(Server(slots=slots, env=env, **settings)).wait_for()
            return
        broker = stack.enter_context(RedisServer())
        worker = stack.enter_context(Worker(broker.url, slots, env))
        server = stack.enter_context(
            Server(env={"GAUGEBLOCK_REDIS_URL": broker.url, **(env or {})}, **settings)
        )
        server.redis, server.worker = broker, worker
        server.wait_for()
        eventually(lambda: server.info().get("slots", slots) == slots)
        yield server


def running_program(owner):
    """Waits for the process of a `marked` answer."""

    def find():
        with contextlib.suppress(psutil.Error):
            programs = owner.parts("program")
            return next(
                (p for p in programs if any(f.path.endswith("/running") for f in p.open_files())), None
            )

    return eventually(find)
