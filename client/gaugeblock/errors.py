"""Why there is no reward. Nothing a model writes raises one of these."""

from typing import NamedTuple


class GaugeblockError(Exception):
    """The root of every error that this project raises."""


class InvalidSubmission(GaugeblockError):
    """The caller's request is wrong. The message names the field."""


class FieldError(NamedTuple):
    field: str
    """A dotted path into the submission. Empty if the fault is in no one field."""
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class InvalidFields(InvalidSubmission):
    def __init__(self, *errors: FieldError) -> None:
        super().__init__(*errors)
        self.errors = errors

    def __str__(self) -> str:
        return "; ".join(map(str, self.errors))


class Unauthorized(GaugeblockError):
    """The service wants a token that it did not get."""


class Unavailable(GaugeblockError):
    """The service could not score in time. The answer has no reward, which is not a reward of 0."""


class TlsError(Unavailable):
    """No secure connection can be made, and no retry would mend it. The message says why."""


class NoRoom(Unavailable):
    """The service cannot keep another job now. The message names the limit."""


class UnknownJob(GaugeblockError):
    """The service has no such job for this caller. It may have expired."""
