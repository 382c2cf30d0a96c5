"""A slot scores one job at a time: job in, verdict out."""

import functools
import hashlib
import json
import logging
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel

from gaugeblock import GaugeblockError, Reference, Result, __version__
from gaugeblock.text import printable
from gaugeblock_workers import explanations, libraries
from gaugeblock_workers.drawing import drafting
from gaugeblock_workers.drawing.scene import Scene
from gaugeblock_workers.jobs import Job, Lane, ProgramJob
from gaugeblock_workers.judges import Fetch, Judge, ProgramJudge, TextJudge
from gaugeblock_workers.kernel import allocator
from gaugeblock_workers.kinds import JUDGES
from gaugeblock_workers.known_answers import try_known_answers
from gaugeblock_workers.references import bad_reference
from gaugeblock_workers.sandbox import selftest
from gaugeblock_workers.sandbox.faults import Fault
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.sandbox.selftest import Finding
from gaugeblock_workers.spot_checks import Reuse

log = logging.getLogger(__name__)

SandboxMode: TypeAlias = Literal["strict", "best-effort"]
SCORING_FAILED = "scoring failed; the service's log says why"
_ATTEMPTS = 3


class SelfTestFailed(GaugeblockError):
    """This machine cannot score safely. The message says why, and how to mend it."""


class SlotStatus(BaseModel):
    lane: Lane
    ready: bool = False
    versions: dict[str, str] = {}
    layers: dict[str, bool] = {}
    reuse: bool = False


def fingerprint(versions: dict[str, str], limits: Limits | None) -> str:
    return hashlib.sha256(repr((__version__, sorted(versions.items()), limits)).encode()).hexdigest()[:12]


class Slot(ABC):
    def __init__(self, lane: Lane) -> None:
        self.events: Counter[str] = Counter()
        self.status = SlotStatus(lane=lane)
        self.findings: list[Finding] = []
        self._judges = self._new_judges()

    def run(self, job: Job, fetch: Fetch | None = None, caller: str = "") -> Result:
        """Raises Fault where another slot may do better, and gives `unavailable` where none would."""
        started = time.perf_counter()
        result = self._score(job, fetch or _no_reference, caller)
        if not _is_sound(result):
            log.error(
                "a verdict's numbers are not finite, or its reward is out of range", extra={"kind": job.kind}
            )
            result = Result.unscored({"kind": job.kind}, "unavailable", SCORING_FAILED)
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

    def _new_judges(self) -> dict[str, Judge[Any, Any]]:
        lane = self.status.lane
        return {kind: judge(self.events) for kind, judge in JUDGES.items() if judge.job.lane == lane}

    @abstractmethod
    def _score(self, job: Job, fetch: Fetch, caller: str) -> Result: ...


class TextSlot(Slot):
    """Needs no kernel and no jail, since it runs no model code."""

    def __init__(self) -> None:
        super().__init__("text")

    def mend(self) -> None:
        if not self.status.ready:
            self.findings = [try_known_answers(kind, _score_text, Limits()) for kind in self._judges]
            _require(self.findings)
        super().mend()

    def _score(self, job: Job, fetch: Fetch, caller: str) -> Result:
        return _score_text(self._judges[job.kind], job, fetch)


class ProgramSlot(Slot):
    def __init__(
        self,
        sandbox: SandboxMode = "strict",
        secrets: Iterable[Path] = (),
        nice: int = 0,
        reuse: Reuse | None = None,
    ) -> None:
        super().__init__("program")
        self.reuse = reuse or Reuse()
        self._can_reuse = False
        self._sandbox = sandbox
        self._secrets = [Path.cwd(), *secrets]
        self._nice = nice
        self._jail: Jail | None = None
        self._proven: dict[str, int] = {}
        self._interrupted = threading.Event()

    def mend(self) -> None:
        self.status.reuse = self.reuse.on and self._can_reuse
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
        self.status.reuse = self.reuse.on and self._can_reuse
        super().mend()

    def jail(self) -> Jail:
        """Self-tested, for work that is no job. Raises SelfTestFailed."""
        self.mend()
        assert self._jail
        return self._jail

    def interrupt(self) -> None:
        self._interrupted.set()
        if jail := self._jail:
            jail.builder.kill()

    def close(self) -> None:
        super().close()
        self._drop_jail()

    def _score(self, job: Job, fetch: Fetch, caller: str) -> Result:
        assert isinstance(job, ProgramJob)
        verdict, explain = explanations.detached(self._verdict(job, fetch, caller))
        verdict, scene = drafting.detached(verdict)
        if scene:
            verdict.drawing = self._draw(scene, job)
        if explain and job.limits.diagnose and self._jail:
            return self._explained(verdict, explain, job)
        return verdict

    def _explained(self, verdict: Result, explain: explanations.Explain, job: ProgramJob) -> Result:
        """The verdict is final, so whatever goes wrong here costs only the explanation."""
        assert self._jail
        try:
            return explanations.explained(verdict, explain, job.limits, self._jail)
        except Exception as error:
            if isinstance(error, Fault | OSError):
                self._drop_jail()
            self.events["failed_explanations"] += 1
            log.warning(
                "a verdict was not explained", extra={"kind": job.kind, "trouble": printable(str(error))}
            )
            return verdict

    def _draw(self, scene: Scene, job: ProgramJob) -> str | None:
        """The verdict is final, so whatever goes wrong here costs only the drawing."""
        assert self._jail
        try:
            drawing = drafting.draw(scene, job.limits, self._jail)
        except Exception as error:
            if isinstance(error, Fault | OSError):
                self._drop_jail()
            self.events["failed_drawings"] += 1
            # The jail knows every inspector's budget by the one name.
            trouble = printable(str(error)).replace("measure_timeout", "draw_timeout")
            log.warning("a part was not drawn", extra={"kind": job.kind, "trouble": trouble})
            return None
        self.events["drawings"] += 1
        return drawing

    def _verdict(self, job: ProgramJob, fetch: Fetch, caller: str) -> Result:
        for _ in range(_ATTEMPTS):
            try:
                return self._judge(job, fetch, self.jail(), caller)
            except (Fault, OSError, SelfTestFailed) as error:
                self._drop_jail()
                if self._interrupted.is_set():
                    raise Fault("the service is stopping") from error
                trouble = str(error)
                log.warning("the jail failed", extra={"trouble": trouble})
        raise Fault(trouble)

    def _judge(self, job: ProgramJob, fetch: Fetch, jail: Jail, caller: str) -> Result:
        """A failed inspection counts against an answer or a reference only if known answers still pass."""
        failures = jail.failed_inspections
        score = functools.partial(_score_program, jail, self._judges[job.kind], job, fetch)

        def score_reusing() -> Result:
            with jail.reusing(caller if self.status.reuse else None):
                return score()

        reused = self.events["reuse_ran"]
        result = score_reusing()
        if self.events["reuse_ran"] > reused:
            result = self.reuse.spot_checked(result, score_reusing, score, self.events)
        if jail.failed_inspections > failures and self._proven.get(job.kind) != jail.generation:
            if problem := _try_known_answers(jail, job.kind, _for_known_answers(job.limits)).problem:
                raise Fault(f"the service cannot measure its own {job.kind} answers: {problem}")
            self._proven[job.kind] = jail.generation
        return result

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
        _require(essentials)
        if self._sandbox == "strict":
            _require(layers, "To run without that layer, pass --sandbox best-effort.")
        for name, problem, _ in layers:
            if problem:
                log.warning("running without a jail layer", extra={"layer": name, "trouble": problem})
        self.status.versions = versions
        self.status.layers = {finding.name: finding.problem is None for finding in layers}

    def _probe_new_jail(self) -> tuple[dict[str, str], list[Finding], list[Finding]]:
        """The kernel's versions, a finding for each layer, and those that even best effort requires."""
        self._jail = jail = Jail(self._secrets, self.events, environment=allocator.environment())
        if self._interrupted.is_set():
            jail.builder.kill()
        greeting = jail.builder.greeting()
        self._can_reuse = "plain" in greeting["roles"]
        if libraries.BUILD123D in greeting["versions"]:
            libraries.start_build123d(jail)
        essentials = [selftest.probe_libraries(jail)]
        for kind in self._judges:
            essentials.append(_try_known_answers(jail, kind, Limits()))
        if jail.branches:
            essentials.append(libraries.probe_build123d(jail))
        layers = selftest.probe_layers(jail, greeting["missing"])
        jail.end_inspectors()  # most slots serve one kind, and need not hold the others' libraries
        jail.builder.ask({"nice": self._nice})  # only now, so that a slot starts quickly on a busy machine
        return greeting["versions"], layers, essentials

    def _drop_jail(self) -> None:
        jail, self._jail = self._jail, None
        # What the judges kept, such as that a reference is bad, may be the failing jail's doing.
        self._judges, self._proven = self._new_judges(), {}
        if jail:
            jail.close()


def slot_for(
    lane: str, sandbox: SandboxMode, secrets: Iterable[Path], nice: int = 0, reuse: Reuse | None = None
) -> Slot:
    """The lanes were released as "cad" and "roundtrip"."""
    return TextSlot() if lane in ("text", "roundtrip") else ProgramSlot(sandbox, secrets, nice, reuse)


def _score_text(judge: Judge[Any, Any], job: Job, fetch: Fetch) -> Result:
    """These jobs travel many at a time, and one that fails must not take the others with it."""
    assert isinstance(judge, TextJudge)
    try:
        return judge.score(job)
    except Exception:
        log.exception("scoring failed", extra={"kind": job.kind})
        return Result.unscored({"kind": job.kind}, "unavailable", SCORING_FAILED)


def _score_program(jail: Jail, judge: Judge[Any, Any], job: Job, fetch: Fetch) -> Result:
    assert isinstance(judge, ProgramJudge)
    if getattr(job, "language", None) == libraries.BUILD123D and libraries.BUILD123D not in jail.branches:
        return bad_reference(job.kind, libraries.NO_EXTRA, "language")
    return judge.score(job, fetch, jail)


def _try_known_answers(jail: Jail, kind: str, limits: Limits) -> Finding:
    return try_known_answers(kind, functools.partial(_score_program, jail), limits)


def _for_known_answers(limits: Limits) -> Limits:
    """Never less time than the default, or a hasty setting would look like a broken service."""
    exec_timeout = max(limits.exec_timeout, Limits.exec_timeout)
    return Limits(exec_timeout, max(limits.measure_timeout, Limits.measure_timeout), limits.mem_mb)


def _require(findings: list[Finding], *advice: str) -> None:
    if problems := [f"{name}: {problem}. {remedy}" for name, problem, remedy in findings if problem]:
        raise SelfTestFailed("\n".join(["the self-test failed.", *problems, *advice]))


def _is_sound(result: Result) -> bool:
    try:
        json.dumps([result.metrics, result.measured], allow_nan=False)
    except ValueError:
        return False
    return result.status != "scored" or (result.reward is not None and 0 <= result.reward <= 1)


def _no_reference(digest: str) -> Reference:
    raise Fault("the job came without its reference")
