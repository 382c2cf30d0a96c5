"""What the clients, answer files, trainer hooks and reports ask of a kind."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from gaugeblock.fields import BaseSubmission
from gaugeblock.kinds.feedback import Feedback
from gaugeblock.replies import Extraction
from gaugeblock.tasks.chat import Chat

Fields: TypeAlias = dict[str, Any]


class Kind:
    """The defaults suit one reply in `completion`, with no attachment."""

    submission: ClassVar[type[BaseSubmission]]
    example: ClassVar[Fields]
    """A whole submission, for the API's description."""
    feedback: ClassVar[Feedback] = Feedback()
    replies: ClassVar[tuple[str, ...]] = ("completion",)
    """The fields that hold model text."""
    options: ClassVar[tuple[str, ...]] = ()
    """The fields that a command's flags and a hook's options overrule."""
    aliases: ClassVar[Mapping[str, str]] = {}
    """Columns that stand for a field."""
    yields: ClassVar[bool] = True
    """Whether a row that also fits an earlier kind is of that kind. If not, the row must say."""
    attachment: ClassVar[str | None] = None
    """The field that holds references, which travel apart from their submissions."""
    bare_label: ClassVar[str | None] = None
    """In words, what `read_label` takes besides an object with the kind's fields."""
    correctable: ClassVar[bool] = True
    """Whether a model can be told what is wrong with its program, and try again."""

    @property
    def name(self) -> str:
        return str(self.submission.model_fields["kind"].default)

    @property
    def needs(self) -> list[str]:
        return [name for name, field in self.submission.model_fields.items() if field.is_required()]

    @property
    def drawable(self) -> bool:
        return "drawing" in self.submission.model_fields

    def fits(self, row: Mapping[str, Any]) -> bool:
        return all(name in row for name in self.needs)

    def read_label(self, label: object) -> Fields | None:
        """The submission, less its replies, that a trainer's label stands for. None if it is not one."""
        if isinstance(label, Mapping) and self.fits({**label, **dict.fromkeys(self.replies)}):
            return dict(label)
        return None

    def extraction(self, fields: Mapping[str, Any]) -> Extraction:
        """The rules by which the reply to this submission, or label, is read."""
        field = self.submission.model_fields.get("extraction")
        return (fields.get("extraction") or field.default) if field else "auto"

    def reply_fields(self, reply: str, receiver: str | None) -> Fields:
        """Where a trainer's replies go. Raises InvalidSubmission."""
        return {self.replies[0]: reply}

    def receiver_prompt(self, reply: str) -> Chat | None:
        """What a second role is asked about `reply`, if the kind has one."""
        return None

    def least_for_a_pass(self, fields: Mapping[str, Any]) -> float:
        """The lowest reward that a right answer to this task can earn."""
        return 1.0

    def read_files(self, fields: Mapping[str, Any], folder: Path = Path()) -> Fields:
        """For a client: with the content of any file but a reference that they name. Raises InvalidFields."""
        return dict(fields)

    def map_references(self, fields: Mapping[str, Any], replace: Callable[[object], object]) -> Fields:
        """A copy of `fields` in which each reference, however it is given, has been through `replace`."""
        return {name: replace(value) if name == self.attachment else value for name, value in fields.items()}

    def recorded(self, fields: Mapping[str, Any]) -> Fields:
        """What else a results file keeps of how a row was scored. A resume notices a change in these."""
        return {}


def named_language(fields: Mapping[str, Any]) -> Fields:
    """Nothing unless one is named, so that results from before the field can be resumed."""
    return {"language": fields["language"]} if fields.get("language") else {}
