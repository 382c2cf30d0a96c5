"""From the text that a trainer decoded to the reply that the model meant."""

import itertools
import re

from gaugeblock.errors import InvalidSubmission
from gaugeblock.replies import Reply, between_tags, check_reply, reply_text
from gaugeblock.tasks.chat import Chat, chat
from gaugeblock.tasks.roles import RECEIVER_PROMPT

_BAR = r"[|\uff5c]"  # DeepSeek's tokens have a full-width bar
_FINAL_TOKEN = re.compile(
    rf"(?:<{_BAR}[\w\u2581]{{1,40}}{_BAR}>|</s>|<(?:eos|pad|end_of_turn|turn\|)>|\[PAD\])\s{{0,8}}\Z"
)
_TOKEN_WINDOW = 64
_ANCHOR_CHARACTERS = 48


def clean_reply(reply: Reply, *, final: bool = False) -> str:
    """The reply's text up to its trailing special tokens. Whitespace before them is the model's own."""
    try:
        text = reply_text(check_reply(reply), "final" if final else "auto")
    except ValueError as error:
        raise InvalidSubmission(f"a reply {error}") from None
    end = len(text)
    while token := _FINAL_TOKEN.search(text, max(0, end - _TOKEN_WINDOW), end):
        end = token.start()
    return text[:end]


def without_prompt(query: str, prompt: str) -> str:
    """The reply in prompt-plus-reply text. A program in the prompt must never be scored as the answer."""
    if query.startswith(prompt):
        return query[len(prompt) :]
    # Tokenizers add a first token and move spaces, and trainers cut long prompts from the left.
    anchor = re.compile(r"\s*+".join(map(re.escape, "".join(prompt.split())[-_ANCHOR_CHARACTERS:])))
    ends = [match.end() for match in itertools.islice(anchor.finditer(query), len(anchor.findall(prompt)))]
    if not ends:
        raise InvalidSubmission("the query does not hold the end of its prompt, so its reply cannot be found")
    return query[ends[-1] :].removeprefix(prompt[len(prompt.rstrip()) :])


def receiver_prompt(sender: Reply) -> Chat:
    """For a custom rollout: the receiver's messages, with exactly the code that the reward charges for."""
    return chat(RECEIVER_PROMPT, between_tags(clean_reply(sender), "code"))
