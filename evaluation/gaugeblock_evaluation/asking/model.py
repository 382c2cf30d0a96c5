"""A model behind an OpenAI-compatible server."""

import email.utils
import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import openai
import tenacity

from gaugeblock import GaugeblockError, tls
from gaugeblock.replies import check_reply, reply_text
from gaugeblock.text import printable
from gaugeblock.turns import REFUSALS

_HINTS = {401: "Check OPENAI_API_KEY", 404: "Check --model, and --base-url, which usually ends in /v1"}
_LONG_PAUSE = 10
_WITHHELD = ("error", "abort", "content_filter")


class Said(NamedTuple):
    text: str
    finish_reason: str | None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Stopped(Exception):
    """The run is ending, so nothing more is started."""


class CallFailed(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def refused(self) -> bool:
        """For what this request holds. The server may well answer others."""
        return self.status in REFUSALS

    @property
    def passing(self) -> bool:
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500


class ModelUnusable(GaugeblockError):
    """No other call would fare better."""


class Model:
    """Safe to share between threads."""

    def __init__(
        self, name: str, base_url: str, key: str, sampling: Mapping[str, Any], retries: int, timeout: float
    ) -> None:
        self.name, self.sampling = name, dict(sampling)
        self.stopping = threading.Event()
        self.on_pause: Callable[[float], None] = lambda _: None
        self._key, self._retries, self._not_before = key, retries, 0.0
        # The client's own retries give up on a Retry-After of over two minutes, and hold back one call only.
        self._client = openai.OpenAI(
            base_url=base_url, api_key=key or "EMPTY", max_retries=0, timeout=timeout
        )

    @property
    def _paused_for(self) -> float:
        return max(0.0, self._not_before - time.monotonic())

    def ask(self, messages: Sequence[Mapping[str, Any]], sample: int) -> Said:
        """Raises CallFailed, ModelUnusable or Stopped."""
        sampling = dict(self.sampling)
        if isinstance(sampling.get("seed"), int):
            sampling["seed"] += sample  # or every sample would be the same
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, CallFailed) and error.passing),
            stop=tenacity.stop_after_attempt(self._retries + 1),
            wait=tenacity.wait_random_exponential(min=0.5, max=30),
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._call, messages, sampling)

    def close(self) -> None:
        self._client.close()

    def _sleep(self, seconds: float) -> None:
        if self.stopping.wait(min(seconds, threading.TIMEOUT_MAX)):
            raise Stopped

    def _call(self, messages: Any, sampling: dict[str, Any]) -> Said:
        self._sleep(0)
        while pause := self._paused_for:
            self._sleep(pause)
        try:
            completion = self._client.chat.completions.create(
                model=self.name, messages=messages, extra_body=sampling
            )
        except openai.APIStatusError as error:
            status, pause = error.status_code, _seconds(error.response.headers.get("retry-after", ""))
            if pause > self._paused_for + _LONG_PAUSE:
                self.on_pause(pause)
            self._not_before = max(self._not_before, time.monotonic() + pause)
            said = f"HTTP {status}: {self._shown(error.body or error.response.reason_phrase)}"
            if status in _HINTS:
                raise ModelUnusable(f"the model's server answered {said}. {_HINTS[status]}") from None
            raise CallFailed(said, status) from None
        except openai.APIError as error:
            if why := tls.lasting_failure(error):
                raise ModelUnusable(f"no secure connection to the model's server: {why}") from None
            raise CallFailed(self._shown(f"{error} {error.__cause__ or ''}".strip())) from None
        except UnicodeError:
            raise CallFailed("the prompt or the key holds characters that cannot be sent", 400) from None
        except ValueError:
            raise CallFailed("the server's answer is not JSON") from None
        return self._read(completion)

    def _read(self, completion: Any) -> Said:
        """The client checks nothing, and gateways report some failures with a 200."""
        try:
            choice = completion.choices[0]
            text = reply_text(check_reply([{"role": "assistant", "content": choice.message.content}]))
        except (AttributeError, LookupError, TypeError, ValueError):
            said = self._shown(getattr(completion, "error", None) or completion)
            raise CallFailed(f"the server's answer holds no reply: {said}") from None
        if choice.finish_reason in _WITHHELD:
            status = 400 if choice.finish_reason == "content_filter" else None
            raise CallFailed(f"the server ended the reply with {choice.finish_reason}", status)
        tokens = (getattr(completion.usage, name, None) for name in ("prompt_tokens", "completion_tokens"))
        return Said(text, choice.finish_reason, *tokens)

    def _shown(self, said: object) -> str:
        """Some servers repeat the key, and results files get shared."""
        text = str(said.get("message", said) if isinstance(said, Mapping) else said)
        return printable(text.replace(self._key, "[key]") if len(self._key) >= 8 else text)


def _seconds(retry_after: str) -> float:
    try:
        seconds = float(retry_after)
    except ValueError:
        date = email.utils.parsedate_tz(retry_after)
        seconds = email.utils.mktime_tz(date) - time.time() if date else 0
    return seconds if math.isfinite(seconds) else 0
