"""One agent, one reply."""

import verifiers.v1 as vf

from gaugeblock.trainers.verifiers import LOCAL_AGENT


class CadEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = LOCAL_AGENT


class CadEnv(vf.Env[CadEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        trace = await agents.agent.run(task)
        # verifiers 0.4 calls this a success, and a trainer would read the missing reward as 0.
        if trace.ok and trace.stop_condition == "scoring_timeout":
            trace.record_error(vf.TaskError("timeout.scoring expired before the service gave a reward"))
