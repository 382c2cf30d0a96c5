"""An episode: a task, then answers until one passes or the turns run out."""

import functools
import uuid
from typing import Any

from openenv.core import env_server
from openenv.core.env_server.types import EnvironmentMetadata

from gaugeblock.errors import GaugeblockError
from gaugeblock.results import Result
from gaugeblock.trainers.core import Rewarder, Sample
from gaugeblock.trainers.openenv.models import CadAction, CadObservation, CadState
from gaugeblock.trainers.supply import Supply, Task
from gaugeblock.turns import Turns
from gaugeblock.version import __version__

MAX_SESSIONS = 1024


class CadEnvironment(env_server.Environment[CadAction, CadObservation, CadState]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, tasks: Supply, turns: Turns, rewarder: Rewarder) -> None:
        super().__init__()
        self._tasks, self._turns, self._rewarder = tasks, turns, rewarder
        self._open_task: Task | None = None
        self._state = CadState()

    @property
    def state(self) -> CadState:
        return self._state

    def get_metadata(self) -> EnvironmentMetadata:
        description = "Write a CAD program, learn what is wrong with its part, and try again."
        return EnvironmentMetadata(name="gaugeblock", description=description, version=__version__)

    def reset(self, seed: int | None = None, episode_id: str | None = None, **choices: Any) -> CadObservation:
        self._open_task = None  # or after a refused reset, the next answer would meet the last task
        self._open_task = task = self._tasks.pick(seed, **choices)
        self._state = CadState(episode_id=episode_id or str(uuid.uuid4()), task_id=task.id)
        return CadObservation(messages=task.prompt, task_id=task.id)

    def step(self, action: CadAction, timeout_s: float | None = None, **_: Any) -> CadObservation:
        task = self._task()
        return self._observe(task, *self._rewarder.score([Sample(action.reply, task.label)]))

    async def step_async(self, action: CadAction, timeout_s: float | None = None, **_: Any) -> CadObservation:
        task = self._task()
        return self._observe(task, *await self._rewarder.score_async([Sample(action.reply, task.label)]))

    def _task(self) -> Task:
        if self._open_task is None:
            raise GaugeblockError("no episode is open: call reset first, on the same WebSocket connection")
        return self._open_task

    def _observe(self, task: Task, result: Result) -> CadObservation:
        results = self._state.results
        results.append(result)
        self._state.step_count = len(results)
        if result.status != "scored":
            self._open_task = None
            return CadObservation(messages=[], task_id=task.id, done=True, reward=None)
        paid = self._turns.paid(results, task.label)
        if (follow_up := self._turns.follow_up(results)) is None:
            self._open_task = None
            return CadObservation(messages=[], task_id=task.id, paid=paid, done=True, reward=paid)
        # OpenEnv's harness pays an episode its last number, which a masked episode must not have.
        may_mask = "skip" in (self._rewarder.on_unavailable, self._rewarder.on_bad_reference)
        messages = [{"role": "user", "content": follow_up}]
        return CadObservation(messages=messages, task_id=task.id, paid=paid, reward=None if may_mask else 0.0)


def create_app(tasks: Supply, turns: Turns, rewarder: Rewarder, max_sessions: int = MAX_SESSIONS) -> Any:
    """OpenEnv's FastAPI application, with an environment for each connection."""
    return env_server.create_app(
        functools.partial(CadEnvironment, tasks, turns, rewarder),
        CadAction,
        CadObservation,
        env_name="gaugeblock",
        max_concurrent_envs=max_sessions,
        state_cls=CadState,
    )
