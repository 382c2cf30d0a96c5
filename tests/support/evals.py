"""Runs of the real `vf-eval`, with uploads off and every endpoint on loopback."""

import contextlib
import json
import socket
import sys
from pathlib import Path

from tests.support.processes import Process
from tests.support.samples import ROOT

CURRENT, LEGACY = Path(sys.executable).parent, Path(f"{sys.prefix}-legacy/bin")


class Evals(Process):
    """Starts every named run at once, under the verifiers whose commands are in `scripts`."""

    def __init__(self, scripts, home, **runs):
        assert (scripts / "vf-eval").exists(), f"no verifiers in {scripts.parent}: `make test` installs it"
        env = {"HOME": str(home), "HF_HUB_OFFLINE": "1", "HF_HOME": str(home / "hf")}
        launcher = Path(__file__).with_name("forking_launcher.py")
        super().__init__([scripts / "python", "-P", launcher, json.dumps(runs)], env)

    def written(self, run, name):
        assert self.popen.wait(600) == 0, self.log[-4000:]
        [path] = (self.cwd / run).rglob(name)
        return path.read_bytes()

    def rows(self, run, name="traces.jsonl"):
        """What a run recorded: vf-eval exits with 0 even if every rollout failed."""
        return [json.loads(line) for line in self.written(run, name).splitlines()]


def script(*command, **variables):
    return {"command": [str(word) for word in command], "variables": variables}


def current_eval(config, model, url, flags=""):
    offline = ["--no-push", "--no-rich", "--client.base-url", model.url]
    config = ROOT / "configs" / config
    return script(CURRENT / "vf-eval", "@", config, *offline, *flags.split(), GAUGEBLOCK_URL=url)


def legacy_eval(model, examples, rollouts=1, **settings):
    flags = f"-m scripted -b {model.url} -k MODEL_API_KEY -n {examples} -r {rollouts} -s -C advantage"
    arguments = ["gaugeblock-cad", *flags.split(), "--disable-tui", "--disable-env-server"]
    return script(LEGACY / "vf-eval", *arguments, "-a", json.dumps(settings), MODEL_API_KEY="none")


@contextlib.contextmanager
def dead_service(hangs=False):
    """The URL of a service that has stopped, or one that accepts and never answers."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if hangs:
            port.listen()
        yield f"http://127.0.0.1:{port.getsockname()[1]}"
