"""What stands in for the model, the GPU and Ray's remote calls, inside a trainer's environment."""

import itertools
import json
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock


class Replies:
    """Gives each prompt's replies in turn."""

    def __init__(self, tokenizer):
        self.tokenizer = tokenizer
        written = json.loads(Path("replies.json").read_text())
        self._replies = {prompt: itertools.cycle(replies) for prompt, replies in written.items()}

    def tokens(self, prompt_tokens):
        shown = self.tokenizer.decode(prompt_tokens)
        [replies] = [replies for prompt, replies in self._replies.items() if prompt in shown]
        return [*self.tokenizer.encode(next(replies), add_special_tokens=False), self.tokenizer.eos_token_id]


def actor(**methods):
    """Like the handle of a Ray actor, but its calls run in this process."""
    return SimpleNamespace(**{name: SimpleNamespace(remote=method) for name, method in methods.items()})


def without(*modules):
    """Lets modules that need a GPU be imported."""
    for name in modules:
        sys.modules[name] = mock.MagicMock(name=name, __spec__=mock.Mock())


def report(document):
    Path("report.json").write_text(json.dumps(document))
