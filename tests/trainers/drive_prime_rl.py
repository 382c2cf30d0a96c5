"""prime-rl's config classes, and the env server that they describe. Takes a model's URL and `rl`'s flags."""

import asyncio
import sys

import verifiers.v1 as vf
from prime_rl.configs.env_server import EnvServerConfig
from prime_rl.configs.rl import RLConfig
from prime_rl.utils.config import cli, dump_resolved_config
from scripted import report
from verifiers.v1.configs.client import EvalClientConfig
from verifiers.v1.serve import EnvClient, EnvServer

TASKS = 12


async def episodes(source, model_url):
    # As the launcher hands it over: through JSON.
    served = EnvServerConfig.model_validate({"env": dump_resolved_config(source)["env"]})
    assert {getattr(served.env, role).runtime.type for role in served.env.agent_harnesses()} == {"subprocess"}
    server = EnvServer(served.env, "tcp://127.0.0.1:0")
    serving, client = asyncio.create_task(server.run()), EnvClient(server.address)
    await client.wait_for_server_startup()
    model = EvalClientConfig(base_url=model_url, api_key_var="MODEL_API_KEY")
    played = await asyncio.gather(
        *(
            client.run(model, "scripted", vf.SamplingConfig(), task.data.model_dump(mode="json"))
            for task in vf.load_environment(source.env).taskset.take(TASKS)
        )
    )
    await client.close()
    serving.cancel()
    return [{"ok": each.ok, "rewards": [trace.reward for trace in each.traces]} for each in played]


[source] = cli(RLConfig, args=sys.argv[2:]).orchestrator.train.source
report(asyncio.run(episodes(source, sys.argv[1])))
