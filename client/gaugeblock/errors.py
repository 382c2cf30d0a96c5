"""Why there is no reward. Nothing a model writes raises one of these."""


class GaugeblockError(Exception):
    """The root of every error that this project raises."""


class InvalidSubmission(GaugeblockError):
    """The caller's request is wrong. The message names the field."""


class Unauthorized(GaugeblockError):
    """The service wants a token that it did not get."""


class Unavailable(GaugeblockError):
    """The service could not score in time. The answer has no reward, which is not a reward of 0."""
