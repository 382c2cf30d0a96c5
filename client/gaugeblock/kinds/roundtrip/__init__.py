"""The `roundtrip` kind: one role shortens a text, and another restores it."""

from typing import ClassVar

from gaugeblock.errors import InvalidSubmission
from gaugeblock.kinds.base import Fields, Kind
from gaugeblock.kinds.roundtrip.feedback import RoundtripFeedback
from gaugeblock.kinds.roundtrip.submission import RoundtripSubmission
from gaugeblock.replies import between_tags
from gaugeblock.tasks.chat import Chat, chat
from gaugeblock.tasks.roles import RECEIVER_PROMPT


class RoundtripKind(Kind):
    submission = RoundtripSubmission
    example: ClassVar[Fields] = {
        "kind": "roundtrip",
        "original": "hello world",
        "sender": "<code>hw</code>",
        "receiver": "<text>hello world</text>",
    }
    feedback = RoundtripFeedback()
    replies = ("sender", "receiver", "code", "text")
    yields = False
    correctable = False

    def receiver_prompt(self, reply: str) -> Chat:
        return chat(RECEIVER_PROMPT, between_tags(reply, "code"))

    def reply_fields(self, reply: str, receiver: str | None) -> Fields:
        if receiver is None:
            raise InvalidSubmission(
                "a round trip needs the receiver's reply: have the rollout pass it as `receiver`, "
                'or "" if the receiver failed'
            )
        return {"sender": reply, "receiver": receiver}


KIND = RoundtripKind()
