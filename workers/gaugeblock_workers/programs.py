"""What the kinds that run a program share: finding it in a reply, and the verdict if it builds nothing."""

from collections.abc import Mapping

from pydantic import Field

from gaugeblock.languages import Language
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES, MIB
from gaugeblock.replies import Extraction, Reply, extract_code, is_oversize, reply_text
from gaugeblock.results import Result
from gaugeblock.text import printable
from gaugeblock_workers import libraries
from gaugeblock_workers.jobs import ProgramJob
from gaugeblock_workers.sandbox.faults import Cause, Failure, NotBuilt
from gaugeblock_workers.sandbox.jail import Jail

BUILT_FLOOR = 0.05


class ScriptJob(ProgramJob):
    """A program in any dialect, with references that are checked even if there is nothing to run."""

    program: str = ""
    failure: tuple[Failure, str, Cause | None] | tuple[Failure, str] | None = Field(
        default=None, description="Why there is nothing to run."
    )
    variable: str | None
    language: Language | None = None

    def take_program(self, completion: Reply, extraction: Extraction = "auto") -> None:
        try:
            self.program = program_in(completion, extraction, self.variable)
        except NotBuilt as failure:
            self.failure = failure.outcome, failure.detail, failure.cause

    def build(self, jail: Jail) -> bytes:
        """The BREP of its part. Raises NotBuilt."""
        if self.failure:
            raise NotBuilt(*self.failure)
        return libraries.build_answer(self.program, self.variable, self.language, self.limits, jail)


def program_in(completion: Reply, extraction: Extraction = "auto", variable: str | None = None) -> str:
    """Raises NotBuilt."""
    text = reply_text(completion, extraction)
    if is_oversize(text):
        raise NotBuilt("too_large", f"the reply is over {MAX_MODEL_TEXT_BYTES // MIB} MiB")
    if not (found := extract_code(text, extraction, variable)).code:
        raise NotBuilt("no_code", found.why_empty, "cut_off" if found.cut_off else None)
    return found.code


def unbuilt(failure: NotBuilt, kind: str, scorer: str, metrics: Mapping[str, float]) -> Result:
    return Result(
        kind=kind,
        status="scored",
        scorer=scorer,
        reward=0.0,
        outcome=failure.outcome,
        cause=failure.cause,
        detail=printable(failure.detail),
        metrics=dict(metrics),
    )
