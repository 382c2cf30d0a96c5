"""What the verifiers plugins share: the service's settings, and a harness that is one chat request."""

import asyncio
import functools
import random
import ssl
from typing import Any

import httpx
import verifiers.v1 as vf
from pydantic import Field
from verifiers.v1.runtimes import ProgramResult

from gaugeblock.async_client import AsyncClient
from gaugeblock.results import Result
from gaugeblock.text import printable
from gaugeblock.trainers.connections import clients
from gaugeblock.turns import REFUSALS

# The default runtime is a hosted sandbox, and one chat request needs none.
LOCAL_AGENT = vf.AgentConfig(runtime={"type": "subprocess"}, max_turns=1)

_RETRY_PAUSES = (0.5, 2.0)


class ServiceConfig(vf.TaskConfig):
    """It has no token, because a config is saved with its run. Set GAUGEBLOCK_TOKEN instead."""

    url: str | None = None
    """The scoring service. Defaults to GAUGEBLOCK_URL, then to this machine's port 8000."""
    deadline: float | None = Field(None, gt=0)
    """Seconds to retry for before an outage becomes an error. Defaults to GAUGEBLOCK_DEADLINE, then 600."""

    def client(self) -> AsyncClient:
        return clients(self.url, deadline=self.deadline).awaitable


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """Runs in this process: nothing to install or spawn, no tools, and any bytes pass unchanged."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> ProgramResult:
        body = {"model": ctx.model, "messages": self._messages(data)}
        # No timeout: verifiers bounds the model call and the rollout by its own settings.
        async with httpx.AsyncClient(
            headers={"authorization": f"Bearer {secret}"}, timeout=None, trust_env=False, verify=_tls()
        ) as http:
            for pause in (*_RETRY_PAUSES, None):
                response = await http.post(f"{endpoint}/chat/completions", json=body)
                if pause is None or not (response.is_server_error or response.status_code in (408, 429)):
                    break
                await asyncio.sleep(random.SystemRandom().uniform(pause / 2, pause))
        # A conversation that outgrew the context ends there. As an error, it would dodge its low reward.
        if response.is_success or (trace.num_turns and response.status_code in REFUSALS):
            return ProgramResult(exit_code=0, stdout="", stderr="")
        return ProgramResult(exit_code=1, stdout="", stderr=printable(response.text))

    def _messages(self, data: vf.TaskData) -> list[dict[str, Any]]:
        system, prompt = self.resolve_prompt(data)
        messages = [vf.UserMessage(content=prompt)] if isinstance(prompt, str) else list(prompt)
        if system is not None:
            messages.insert(0, vf.SystemMessage(content=system))
        # Servers refuse a message with no content, which is how an empty reply is kept.
        return [{"content": ""} | message.model_dump(mode="json", exclude_none=True) for message in messages]


def raw_reply(trace: vf.Trace) -> str:
    """Not `trace.last_reply`, which strips whitespace."""
    if trace.stop_condition == "setup_timeout":  # verifiers goes on to score it, as an empty reply
        raise vf.TaskError("the rollout's setup timed out, so the model was never asked")
    replies = trace.assistant_messages
    return (replies[-1].content or "") if replies else ""


def record_verdict(trace: vf.Trace, result: Result) -> None:
    trace.info["gaugeblock"] = result.model_dump(
        include={"outcome", "detail", "scorer", "fingerprint", "timing"}
    )


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context(trust_env=False)
