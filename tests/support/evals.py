"""Runs of the real `vf-eval`, with uploads off and every endpoint on loopback."""

import contextlib
import json
import socket
import sys
from pathlib import Path

from tests.support.processes import Process
from tests.support.samples import ROOT

CURRENT, LEGACY = Path(sys.executable).parent, ROOT / ".venv-legacy/bin"


class Eval(Process):
    """Starts at once, so that several can run side by side."""

    def __init__(self, scripts, arguments, home, **variables):
        assert (scripts / "vf-eval").exists(), f"no verifiers in {scripts.parent}: `make test` installs it"
        env = {"HOME": str(home), "HF_HUB_OFFLINE": "1", "HF_HOME": str(home / "hf"), **variables}
        super().__init__([scripts / "vf-eval", *map(str, arguments)], env)

    def rows(self, name="traces.jsonl"):
        """What the run wrote: its exit code is 0 even if every rollout failed."""
        assert self.popen.wait(300) == 0, self.log[-4000:]
        [path] = self.cwd.rglob(name)
        return [json.loads(line) for line in path.read_bytes().splitlines()]


def current_eval(config, model, home, *flags, **variables):
    arguments = ["@", ROOT / "configs" / config, "--no-push", "--no-rich", "--client.base-url", model.url]
    return Eval(CURRENT, [*arguments, *flags], home, **variables)


def legacy_eval(model, home, examples, rollouts=1, **settings):
    flags = f"-m scripted -b {model.url} -k MODEL_API_KEY -n {examples} -r {rollouts} -s -C advantage"
    arguments = ["gaugeblock-cad", *flags.split(), "--disable-tui", "--disable-env-server"]
    return Eval(LEGACY, [*arguments, "-a", json.dumps(settings)], home, MODEL_API_KEY="none")


@contextlib.contextmanager
def dead_service(hangs=False):
    """The URL of a service that has stopped, or one that accepts and never answers."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if hangs:
            port.listen()
        yield f"http://127.0.0.1:{port.getsockname()[1]}"
