"""The round-trip scorer: compression, paid only when the text comes back byte for byte."""

import unicodedata
import zlib

from rapidfuzz.distance import Levenshtein, Prefix

from gaugeblock.limits import MAX_MODEL_TEXT_BYTES, MAX_ORIGINAL_BYTES, MIB
from gaugeblock.results import Result
from gaugeblock.text import utf8
from gaugeblock_workers.jobs import RoundtripJob

SCORER = "1"
_GZIP_FRAMING_BYTES = 18
_MOST_COMPARED_PAIRS = MAX_ORIGINAL_BYTES**2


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
    distance = Levenshtein.distance(original, compared) + len(text) - len(compared)
    return 1 - distance / max(len(original), len(text))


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
