"""The references of rows: given in the row, or in files that it names."""

from pathlib import Path

from cachetools import LRUCache

from gaugeblock import Reference
from gaugeblock.fields import read_reference
from gaugeblock.limits import KIB, MIB


class ReferenceReader:
    """Names are relative to `folder`. A file that rows share is read once."""

    def __init__(self, folder: Path) -> None:
        self.bytes_read = 0
        self._folder = folder
        self._recent = LRUCache[str, Reference](64 * MIB, lambda reference: len(reference.text) + KIB)

    def read(self, given: object) -> Reference:
        """Raises InvalidSubmission."""
        if not isinstance(given, str | Path):
            return read_reference(given)
        given = str(given)
        if given not in self._recent:
            self._recent[given] = read_reference(given, self._folder)
            self.bytes_read += len(self._recent[given].text)
        return self._recent[given]
