"""Round trips to warm a model up on, since the exact gate pays an untrained model nothing."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gaugeblock.replies import between_tags
from gaugeblock.tasks.codebook import Codebook
from gaugeblock.text import utf8


class Demonstration(NamedTuple):
    original: str
    code: str
    sender: str
    receiver: str


def demonstrations(messages: Iterable[str], codebook: Codebook) -> Iterator[Demonstration]:
    """One for each message that would earn a reward: shorter, and unharmed by the tags around it."""
    for original in messages:
        code = codebook.encode(original)
        sender, receiver = f"<code>{code}</code>", f"<text>{codebook.decode(code)}</text>"
        intact = between_tags(sender, "code") == code and between_tags(receiver, "text") == original
        if intact and len(utf8(code)) < len(utf8(original)):
            yield Demonstration(original, code, sender, receiver)
