"""A reversible code that a model can learn from examples: frequent phrases become two or three bytes."""

import itertools
import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Self

from gaugeblock.text import utf8

_SYMBOLS = string.ascii_letters + string.digits
# No code begins another, and the two marks are escaped wherever a text holds them.
_CODES = [*(f"~{a}" for a in _SYMBOLS), *(f"^{a}{b}" for a in _SYMBOLS for b in _SYMBOLS)]
_ESCAPES = {"~": "~~", "^": "~^"}
_CODE = re.compile(r"~.|\^..")
_PIECE = re.compile(r" ?[A-Za-z]{1,24}|.", re.DOTALL)
# Longer phrases fit the training texts better, and new texts worse.
_MOST_PIECES = 2
_SAMPLE_CHARACTERS = 500_000


class Codebook:
    def __init__(self, phrases: Sequence[str]) -> None:
        """The earliest phrases get the shortest codes."""
        self.codes = dict(zip(phrases, _CODES[: len(phrases)], strict=True)) | _ESCAPES
        self._phrases = {code: phrase for phrase, code in self.codes.items()}
        self._longest_phrase = re.compile("|".join(map(re.escape, sorted(self.codes, key=len, reverse=True))))

    @classmethod
    def fit(cls, texts: Sequence[str], size: int = 256) -> Self:
        """The `size` phrases that save most on `texts`, or on an even sample if they are many."""
        sample = texts[:: 1 + sum(map(len, texts)) // _SAMPLE_CHARACTERS]
        uses = Counter(itertools.chain.from_iterable(map(_phrases, sample)))
        # Overlapping phrases each claim the same saving, so recount by real use while narrowing down.
        for keep in (8 * size, 2 * size):
            draft = cls(_most_saving(uses, keep))
            uses = Counter(phrase for text in sample for phrase in draft._longest_phrase.findall(text))
        return cls(_most_saving(uses, size))

    def encode(self, text: str) -> str:
        return self._longest_phrase.sub(lambda match: self.codes[match[0]], text)

    def decode(self, code: str) -> str:
        """Raises KeyError for a code that this book does not have."""
        return _CODE.sub(lambda match: self._phrases[match[0]], code)


def _phrases(text: str) -> Iterator[str]:
    pieces = _PIECE.findall(text)
    for length in range(1, _MOST_PIECES + 1):
        for start in range(len(pieces) - length + 1):
            yield "".join(pieces[start : start + length])


def _most_saving(uses: Counter[str], keep: int) -> list[str]:
    longest_code = len(_CODES[-1])
    savings = {phrase: (len(utf8(phrase)) - longest_code) * n for phrase, n in uses.items() if n > 1}
    worthwhile = (phrase for phrase, saving in savings.items() if saving > 0)
    best = sorted(worthwhile, key=lambda phrase: (-savings[phrase], phrase))[: min(keep, len(_CODES))]
    return sorted(best, key=lambda phrase: -uses[phrase])
