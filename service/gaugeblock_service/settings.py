"""Every setting. Each comes from a flag, a GAUGEBLOCK_* variable or a TOML file, in that order."""

import contextlib
import math
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict
from pydantic_settings import PydanticBaseSettingsSource as Source

from gaugeblock import GaugeblockError
from gaugeblock.submissions import field_errors
from gaugeblock_workers import redis_faults
from gaugeblock_workers.logs import LogFormat, LogLevel
from gaugeblock_workers.sandbox.jail import Limits
from gaugeblock_workers.slot import SandboxMode
from gaugeblock_workers.spot_checks import ReuseMode

PREFIX = "GAUGEBLOCK_"

# Kubernetes sets these in every pod, for a Service named gaugeblock, gaugeblock-redis or the like.
_LINK_NAME = re.compile(r"\w+_(SERVICE_(HOST|PORT(_\w+)?)|PORT_\d+_(TCP|UDP|SCTP)(_\w+)?)")
_LINK_VALUE = re.compile(r"(tcp|udp|sctp)://")
_TOKEN = re.compile(r"(?:(?P<name>[\w.-]{1,64}):)?(?P<secret>[!-~]+)(?<!:)", re.ASCII)
_WEIGHT_ENTRY = re.compile(r"\s*([\w.-]+)\s*[=:]\s*(\S+)\s*", re.ASCII)
_Weight = Annotated[float, Field(ge=0.01, le=100)]


class BadSettings(GaugeblockError):
    pass


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # no container, or one without a CPU quota
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def is_service_link(variable: str, value: str) -> bool:
    return bool(_LINK_NAME.fullmatch(variable) or (variable.endswith("_PORT") and _LINK_VALUE.match(value)))


class _Variables(EnvSettingsSource):
    def __call__(self) -> dict[str, Any]:
        found = super().__call__().items()
        return {
            name: value for name, value in found if not is_service_link(PREFIX + name.upper(), str(value))
        }


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, extra="forbid", allow_inf_nan=False
    )

    host: str = Field("127.0.0.1", description="Address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="Port to listen on; 0 picks a free one.")
    tokens: Annotated[list[SecretStr], NoDecode] = Field(
        [], description="Bearer tokens, comma-separated; name:token labels a caller."
    )
    weights: Annotated[dict[str, _Weight], NoDecode] = Field(
        {}, description="Shares of slot time, as name=weight, comma-separated. A caller's default is 1."
    )
    allow_anonymous: bool = Field(False, description="Listen beyond loopback without tokens.")
    redis_url: SecretStr | None = Field(None, description="Use RQ on this Redis, not the embedded queue.")
    slots: int = Field(
        default_factory=usable_cores, ge=1, description="CAD answers scored at once. Default: usable cores."
    )
    sandbox: SandboxMode = Field("strict", description="With best-effort, run even if a jail layer fails.")
    nice: int = Field(0, ge=0, le=19, description="How far CAD work gives way to others; 10 in a worker.")
    reuse: ReuseMode = Field("on", description="With off, even a plain program gets a fresh fork.")
    exec_timeout: float = Field(10.0, ge=0.2, le=3600, description="Seconds of its own that a program gets.")
    measure_timeout: float = Field(10.0, ge=0.2, le=3600, description="Seconds to measure a part in.")
    draw_timeout: float = Field(10.0, ge=0.01, le=3600, description="Seconds for each step of a drawing.")
    diagnose: bool = Field(True, description="Spend time on saying why a shape or part failed.")
    mem_mb: int = Field(2048, ge=128, le=1 << 20, description="MiB that a program or inspector may take.")
    max_queued: int = Field(20_000, ge=1, description="One caller's items waiting in one queue before 429.")
    max_wait: float = Field(100.0, gt=0, description="Seconds that a request waits before 503.")
    abandon_after: float = Field(
        15.0, ge=0, description="Seconds that queued work is kept once nobody awaits it."
    )
    max_batch: int = Field(4096, ge=1, description="Items in a batch.")
    max_body_mb: int = Field(32, ge=1, description="MiB in a request body.")
    body_timeout: float = Field(
        30.0, gt=0, description="Seconds for a request's head, for its body, and for a reader to stall."
    )
    job_ttl: int = Field(86_400, ge=1, le=10**9, description="Seconds that a job is kept once it has ended.")
    job_storage_mb: int = Field(1024, ge=1, le=1 << 20, description="MiB that one caller's jobs may take.")
    cache: bool = Field(True, description="Reuse finished verdicts.")
    cache_size: int = Field(20_000, ge=1, description="Verdicts kept for reuse.")
    cache_ttl: int = Field(3600, ge=1, description="Seconds that a verdict is kept.")
    page: bool = Field(True, description="Serve the page at /.")
    recent_answers: int = Field(
        200, ge=0, le=2000, description="Answers that the page keeps for each caller."
    )
    recent_mb: int = Field(16, ge=1, le=1024, description="MiB that one caller's recent answers may take.")
    alive_file: Path | None = Field(None, description="A worker touches this each second that it is ready.")
    log_level: LogLevel = Field("info", description="The least important events to log.")
    log_format: LogFormat = Field("auto", description="With auto, text at a terminal and JSON elsewhere.")

    _config: Path | None = PrivateAttr(None)
    _flagged: frozenset[str] = PrivateAttr(frozenset())

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, settings_cls: type[BaseSettings], init_settings: Source, dotenv_settings: Source, **_: Source
    ) -> tuple[Source, ...]:
        return init_settings, _Variables(settings_cls), dotenv_settings

    @classmethod
    def load(cls, config: Path | None = None, **flags: Any) -> Self:
        given = {name: value for name, value in flags.items() if value is not None}
        try:
            stored = tomllib.loads(config.read_text("utf-8-sig")) if config else {}
        except (OSError, ValueError) as error:
            raise BadSettings(f"cannot read {config} as UTF-8 TOML: {error}") from None
        stored = {name.replace("-", "_"): value for name, value in stored.items()}
        if unknown := sorted({*stored, *given} - set(cls.model_fields)):
            raise BadSettings(f"no such setting: {', '.join(map(repr, unknown))}")
        try:
            settings = cls(**{**stored, **_Variables(cls)(), **given})
        except ValidationError as error:
            raise BadSettings("; ".join(map(str, field_errors(error)))) from None
        settings._config, settings._flagged = config, frozenset(given)
        return settings

    @field_validator("tokens", mode="before")
    @classmethod
    def _split_tokens(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return [entry.strip() for entry in value.split(",") if entry.strip()]

    @field_validator("tokens")
    @classmethod
    def _check_tokens(cls, tokens: list[SecretStr]) -> list[SecretStr]:
        if not all(_TOKEN.fullmatch(token.get_secret_value()) for token in tokens):
            raise ValueError("each should be token or name:token, in ASCII without spaces")
        return tokens

    @field_validator("weights", mode="before")
    @classmethod
    def _split_weights(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        entries = [_WEIGHT_ENTRY.fullmatch(entry) for entry in value.split(",") if entry.strip()]
        if not all(entries):
            raise ValueError("should look like trainer=3,evals=0.5")
        return {entry[1]: entry[2] for entry in entries if entry}

    @field_validator("redis_url")
    @classmethod
    def _check_redis_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            redis_faults.check_url(url.get_secret_value())
        return url

    @field_validator("log_level", "log_format", "sandbox", "reuse", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @property
    def flagged(self) -> frozenset[str]:
        """Those that were given as flags."""
        return self._flagged

    @property
    def limits(self) -> Limits:
        return Limits(self.exec_timeout, self.measure_timeout, self.mem_mb, self.draw_timeout, self.diagnose)

    @property
    def callers(self) -> dict[bytes, str]:
        """The name of each token's caller."""
        entries = (_TOKEN.fullmatch(token.get_secret_value()) for token in self.tokens)
        return {entry["secret"].encode(): entry["name"] or "unnamed" for entry in entries if entry}

    @property
    def secret_files(self) -> list[Path]:
        """Kept from programs even if they lie inside the Python install."""
        return [self._config.resolve()] if self._config else []
