"""verl's config, data loader, agent loop and reward loop. Takes the overrides of `main_ppo`."""

import asyncio
import sys

import hydra
from scripted import Replies, actor, report
from torch.utils.data import DataLoader
from verl import DataProto
from verl.experimental.agent_loop import AgentLoopWorker
from verl.experimental.reward_loop import migrate_legacy_reward_impl
from verl.experimental.reward_loop.reward_loop import RewardLoopWorker
from verl.trainer.ppo.metric_utils import process_validation_metrics
from verl.trainer.ppo.reward import extract_reward
from verl.trainer.ppo.utils import create_rl_dataset, need_critic, need_reference_policy
from verl.utils.config import validate_config
from verl.utils.dataset.rl_dataset import collate_fn
from verl.workers.rollout.replica import TokenOutput


class Model(Replies):
    async def generate(self, prompt_ids, **_):
        return TokenOutput(token_ids=self.tokens(prompt_ids))


async def step(config):
    rewards = RewardLoopWorker(config)
    tokenizer = rewards.input_tokenizer
    tasks = create_rl_dataset(config.data.train_files, config.data, tokenizer, None)
    [rows] = DataLoader(tasks, len(tasks), collate_fn=collate_fn)
    batch = DataProto.from_single_dict(rows).repeat(config.actor_rollout_ref.rollout.n)
    agents = AgentLoopWorker(config, Model(tokenizer), None, [actor(compute_score=rewards.compute_score)])
    rollouts = await agents.generate_sequences(batch)
    scores, metrics = extract_reward(rollouts)

    labels = [each["ground_truth"] for each in batch.non_tensor_batch["reward_model"]]
    summary = process_validation_metrics(batch.non_tensor_batch["data_source"], labels, metrics)
    samples = [
        {
            "label": label,
            "reply": tokenizer.decode(rollouts.batch["responses"][row], skip_special_tokens=True),
            "reward": scores[row].sum().item(),
            "metrics": {name: values[row].item() for name, values in metrics.items()},
        }
        for row, label in enumerate(labels)
    ]
    return {
        "samples": samples,
        "built": {source: each["built"]["mean@2"] for source, each in summary.items()},
    }


with hydra.initialize_config_module("verl.trainer.config", version_base=None):
    config = migrate_legacy_reward_impl(hydra.compose("ppo_trainer", sys.argv[1:]))
validate_config(config, need_reference_policy(config), need_critic(config))
report(asyncio.run(step(config)))
