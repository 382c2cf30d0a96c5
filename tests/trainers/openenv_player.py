"""Runs under OpenEnv's Python. Plays each script in a session of its own, and prints what it saw."""

import asyncio
import json
import sys
from pathlib import Path

from openenv.core.generic_client import GenericEnvClient

from gaugeblock.trainers.openenv import CadAction, CadEnv


async def play(url, script, typed):
    """A move is ["reset", choices], ["step", reply], ["state", None], or ["wait", a named pipe]."""
    seen = []
    async with CadEnv(url) if typed else GenericEnvClient(url, message_timeout_s=600) as env:
        for move, argument in script:
            try:
                seen.append(await make(env, move, argument, typed))
            except RuntimeError as error:
                seen.append({"error": str(error)})
    return seen


async def make(env, move, argument, typed):
    if move == "wait":
        return await asyncio.to_thread(Path(argument).read_text)
    if move == "state":
        state = await env.state()
        return state.model_dump() if typed else state
    if move == "reset":
        result = await env.reset(**argument)
    else:
        result = await env.step(CadAction(reply=argument) if typed else {"reply": argument})
    return dict(result.observation) | {"reward": result.reward, "done": result.done}


async def main(url, scripts, typed):
    print(json.dumps(await asyncio.gather(*(play(url, script, typed) for script in scripts))))


asyncio.run(main(**json.load(sys.stdin)))
