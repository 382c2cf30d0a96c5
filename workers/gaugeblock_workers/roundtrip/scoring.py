"""From a round trip to its verdict: compression, paid only when the text comes back byte for byte."""

import unicodedata
import zlib
from typing import Literal

from pydantic import Field
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein, Prefix

from gaugeblock.kinds.roundtrip.submission import RoundtripSubmission
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES, MAX_ORIGINAL_BYTES, MIB
from gaugeblock.replies import between_tags, is_oversize, reply_text
from gaugeblock.results import Result
from gaugeblock.text import utf8
from gaugeblock_workers.jobs import TextJob
from gaugeblock_workers.judges import KnownAnswer, TextJudge
from gaugeblock_workers.sandbox.jail import Limits

SCORER = "1"
_GZIP_FRAMING_BYTES = 18
_MOST_COMPARED_PAIRS = MAX_ORIGINAL_BYTES**2
_QUICKLY_COMPARED_PAIRS = 4096**2
_ROLES: dict[str, Literal["code", "text"]] = {"sender": "code", "receiver": "text"}


class RoundtripJob(TextJob):
    kind: Literal["roundtrip"] = "roundtrip"
    original: str
    code_bytes: int | None
    text: str | None
    errored: bool = False
    oversize: str | None = Field(
        default=None, description="The field that was over its limit, and so left out."
    )


class RoundtripJudge(TextJudge[RoundtripSubmission, RoundtripJob]):
    job = RoundtripJob
    scorers = (SCORER,)
    known_answers = (
        KnownAnswer({"kind": "roundtrip", "original": "abcd", "code": "a", "text": "abcd"}, 0.75),
        KnownAnswer({"kind": "roundtrip", "original": "abcd", "code": "a", "text": "abce"}, 0),
    )

    @classmethod
    def job_for(cls, submission: RoundtripSubmission, limits: Limits) -> RoundtripJob:
        payloads: dict[str, str] = {}
        oversize = None
        for role, tag in _ROLES.items():
            bare, reply = getattr(submission, tag), getattr(submission, role)
            if submission.errored and bare is None and reply is None:
                continue
            given = reply_text(reply) if bare is None else bare
            if is_oversize(given):
                oversize = role if bare is None else tag
            else:
                payloads[tag] = between_tags(given, tag) if bare is None else bare
        return RoundtripJob(
            original=submission.original,
            code_bytes=len(utf8(payloads["code"])) if "code" in payloads else None,
            text=payloads.get("text"),
            errored=submission.errored,
            oversize=oversize,
        )

    def score(self, job: RoundtripJob) -> Result:
        return score(job)


def score(job: RoundtripJob) -> Result:
    original = utf8(job.original)
    exact = job.text == job.original
    code_bytes = len(original) if job.code_bytes is None else job.code_bytes
    compression = max(0.0, 1 - code_bytes / len(original))
    deflate_bytes = len(zlib.compress(original, 9, wbits=-zlib.MAX_WBITS))
    gzip_bytes = deflate_bytes + _GZIP_FRAMING_BYTES
    comparable = exact and job.code_bytes is not None

    if job.errored:
        outcome, detail = "errored", "a role's rollout failed"
    elif job.oversize:
        outcome, detail = "too_large", f"{job.oversize} is over {MAX_MODEL_TEXT_BYTES // MIB} MiB"
    elif not exact:
        outcome, detail = "mismatch", _difference(job.original, job.text or "")
    else:
        outcome = "compressed" if compression > 0 else "not_shorter"
        detail = f"exact, with {code_bytes} bytes of code for {len(original)} bytes of text"
    return Result(
        kind="roundtrip",
        status="scored",
        scorer=SCORER,
        reward=compression if outcome == "compressed" else 0.0,
        outcome=outcome,
        detail=detail,
        metrics={
            "exact": float(exact),
            "compression": compression,
            "similarity": 1.0 if exact else _similarity(job.original, job.text or ""),
            "original_bytes": len(original),
            "code_bytes": job.code_bytes or 0,
            "gzip_ratio": gzip_bytes / len(original),
            "beats_gzip": float(comparable and code_bytes < gzip_bytes),
            "deflate_ratio": deflate_bytes / len(original),
            "beats_deflate": float(comparable and code_bytes < deflate_bytes),
        },
    )


def _similarity(original: str, text: str) -> float:
    """The work is bounded: what a huge text has beyond the compared part counts as inserted."""
    compared = text[: _MOST_COMPARED_PAIRS // len(original)]
    distance = _distance(original, compared) + len(text) - len(compared)
    return 1 - distance / max(len(original), len(text))


def _distance(first: str, second: str) -> int:
    if len(first) * len(second) <= _QUICKLY_COMPARED_PAIRS:
        return Levenshtein.distance(first, second)
    # Unlike the plain call, this lets go of the GIL, which the embedded queue shares with the front door.
    return int(process.cpdist([first], [second], scorer=Levenshtein.distance)[0])


def _difference(original: str, text: str) -> str:
    wanted, got = utf8(original), utf8(text)
    at = Prefix.similarity(wanted, got)

    def byte(data: bytes) -> str:
        return f"0x{data[at]:02x}" if at < len(data) else "the end"

    detail = f"the text first differs at byte {at}: got {byte(got)}, wanted {byte(wanted)}"
    if "".join(original.split()) == "".join(text.split()):
        return f"{detail}; only whitespace differs"
    if _decomposed(original) == _decomposed(text):
        return f"{detail}; only the Unicode form differs"
    return detail


def _decomposed(text: str) -> str:
    """Character by character, since normalising a long run of combining marks takes quadratic time."""
    return text.translate(
        {ord(character): unicodedata.normalize("NFKD", character) for character in set(text)}
    )
