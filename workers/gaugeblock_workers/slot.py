"""A slot scores one job at a time: job in, verdict out."""

import hashlib
import logging
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel

from gaugeblock import GaugeblockError, Result, __version__
from gaugeblock.references import Reference
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.sampler import spec_by_id
from gaugeblock_workers import roundtrip
from gaugeblock_workers.jobs import Job, Lane, PlateJob, RoundtripJob, ShapeJob
from gaugeblock_workers.plate import scoring as plate
from gaugeblock_workers.sandbox import selftest
from gaugeblock_workers.sandbox.faults import Fault
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.sandbox.selftest import Finding
from gaugeblock_workers.shape.scoring import ShapeScorer

log = logging.getLogger(__name__)

SandboxMode: TypeAlias = Literal["strict", "best-effort"]
Fetch: TypeAlias = Callable[[str], Reference]
_ATTEMPTS = 3


class SelfTestFailed(GaugeblockError):
    """This machine cannot score safely. The message says why, and how to mend it."""


class SlotStatus(BaseModel):
    lane: Lane
    ready: bool = False
    versions: dict[str, str] = {}
    layers: dict[str, bool] = {}


def fingerprint(versions: dict[str, str], limits: Limits | None) -> str:
    return hashlib.sha256(repr((__version__, sorted(versions.items()), limits)).encode()).hexdigest()[:12]


class Slot(ABC):
    def __init__(self, lane: Lane) -> None:
        self.events: Counter[str] = Counter()
        self.status = SlotStatus(lane=lane)

    def run(self, job: Job, fetch: Fetch | None = None) -> Result:
        """`fetch` finds a reference by its digest. Raises Fault where the service is at fault."""
        started = time.perf_counter()
        result = self._score(job, fetch)
        result.fingerprint = fingerprint(self.status.versions, getattr(job, "limits", None))
        result.timing.run_ms = round((time.perf_counter() - started) * 1000, 3)
        return result

    def mend(self) -> None:
        """Start whatever is not running. Raises SelfTestFailed."""
        self.status.ready = True

    def interrupt(self) -> None:  # noqa: B027
        """From any thread, end the job in hand and refuse all later ones."""

    def close(self) -> None:
        self.status.ready = False

    @abstractmethod
    def _score(self, job: Job, fetch: Fetch | None) -> Result: ...


class RoundtripSlot(Slot):
    """Needs no kernel and no jail, since it runs no model code."""

    def __init__(self) -> None:
        super().__init__("roundtrip")

    def _score(self, job: Job, fetch: Fetch | None) -> Result:
        assert isinstance(job, RoundtripJob)
        return roundtrip.score(job)


class CadSlot(Slot):
    def __init__(self, sandbox: SandboxMode = "strict", secrets: Iterable[Path] = (), nice: int = 0) -> None:
        super().__init__("cad")
        self.findings: list[Finding] = []
        self._sandbox = sandbox
        self._secrets = [Path.cwd(), *secrets]
        self._nice = nice
        self._shapes = ShapeScorer(self.events)
        self._jail: Jail | None = None
        self._interrupted = threading.Event()

    def mend(self) -> None:
        if self._jail and self._jail.builder.alive:
            return
        if self.status.versions:
            self.events["builder_restarts"] += 1
            log.warning("starting a new builder")
        self._drop_jail()
        try:
            self._start_jail()
        except BaseException:
            self.close()
            raise
        super().mend()

    def interrupt(self) -> None:
        self._interrupted.set()
        if jail := self._jail:
            jail.builder.kill()

    def close(self) -> None:
        super().close()
        self._drop_jail()

    def _score(self, job: Job, fetch: Fetch | None) -> Result:
        for _ in range(_ATTEMPTS):
            try:
                self.mend()
                assert self._jail
                if isinstance(job, PlateJob):
                    return plate.score(job, self._jail)
                assert isinstance(job, ShapeJob)
                assert fetch
                return self._shapes.score(job, fetch, self._jail)
            except (Fault, OSError, SelfTestFailed) as error:
                self._drop_jail()
                if self._interrupted.is_set():
                    raise Fault("the service is stopping") from error
                trouble = str(error)
                log.warning("the jail failed", extra={"trouble": trouble})
        raise Fault(trouble)

    def _start_jail(self) -> None:
        if sys.platform != "linux":
            raise SelfTestFailed("the jail needs Linux. On macOS or Windows, run the service in Docker.")
        for _ in range(_ATTEMPTS):  # a builder that is killed while it starts says nothing about the machine
            try:
                versions, layers, essentials = self._probe_new_jail()
                break
            except (Fault, OSError) as error:
                self._drop_jail()
                layers, essentials = [], [Finding("builder", str(error), selftest.remedy_for(str(error)))]
        self.findings = layers + essentials
        required = self.findings if self._sandbox == "strict" else essentials
        if problems := [f"{name}: {problem}. {remedy}" for name, problem, remedy in required if problem]:
            if not any(finding.problem for finding in essentials):
                problems.append("To run without that layer, pass --sandbox best-effort.")
            raise SelfTestFailed("the self-test failed.\n" + "\n".join(problems))
        for name, problem, _ in layers:
            if problem:
                log.warning("running without a jail layer", extra={"layer": name, "trouble": problem})
        self.status.versions = versions
        self.status.layers = {finding.name: finding.problem is None for finding in layers}

    def _probe_new_jail(self) -> tuple[dict[str, str], list[Finding], list[Finding]]:
        """The kernel's versions, a finding for each layer, and those that even best effort requires."""
        self._jail = jail = Jail(self._secrets, self.events)
        if self._interrupted.is_set():
            jail.builder.kill()
        greeting = jail.builder.greeting()
        layers = selftest.probe_layers(jail, greeting["missing"])
        essentials = [selftest.probe_libraries(jail), _probe_known_part(jail)]
        jail.builder.ask({"nice": self._nice})  # only now, so that a slot starts quickly on a busy machine
        return greeting["versions"], layers, essentials

    def _drop_jail(self) -> None:
        jail, self._jail = self._jail, None
        if jail:
            jail.close()


def slot_for(lane: Lane, sandbox: SandboxMode, secrets: Iterable[Path], nice: int = 0) -> Slot:
    return CadSlot(sandbox, secrets, nice) if lane == "cad" else RoundtripSlot()


def _probe_known_part(jail: Jail) -> Finding:
    spec = spec_by_id("plate-01")
    job = PlateJob(program=reference_program(spec), spec=spec, scorer="0.5.0", limits=Limits())
    result = plate.score(job, jail)
    problem = None if result.reward == 1 else f"a right plate scored {result.reward}: {result.detail}"
    return Finding("known part", problem, "Reinstall the service extra in a new virtual environment.")
