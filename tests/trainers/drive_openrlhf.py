"""OpenRLHF's flags, data loader, executor and sampler. Takes the flags of `train_ppo_ray`."""

import asyncio
import contextlib
import runpy
from types import SimpleNamespace
from unittest import mock

import ray
import transformers
from scripted import Replies, actor, report, without

without("vllm", "vllm.inputs", "vllm.utils", "flash_attn.bert_padding", "flash_attn.utils.distributed")

from openrlhf.trainer.ppo_trainer import prepare_datasets  # noqa: E402
from openrlhf.trainer.ppo_utils import samples_generator  # noqa: E402
from openrlhf.trainer.ppo_utils.experience import Experience  # noqa: E402
from openrlhf.utils import get_strategy  # noqa: E402
from openrlhf.utils.agent import SingleTurnAgentExecutor  # noqa: E402


class Parsed(Exception):
    pass


class Model(Replies):
    async def generate(self, prompt_tokens, *_, **__):
        reply = SimpleNamespace(token_ids=self.tokens(prompt_tokens), finish_reason="stop", logprobs=None)
        return SimpleNamespace(outputs=[reply])


def parsed_flags():
    """The command parses and checks them, and is stopped as it begins to train."""
    with (
        mock.patch("ray.init"),
        mock.patch("openrlhf.utils.get_strategy", side_effect=Parsed) as first_step,
        contextlib.suppress(Parsed),
    ):
        runpy.run_module("openrlhf.cli.train_ppo_ray", run_name="__main__")
    return first_step.call_args.args[0]


def generate_responses(num_samples, **request):
    return [asyncio.run(executor.execute(llm_engine=model, **request)) for _ in range(num_samples)]


def generate(filtering):
    args.algo.dynamic_filtering_enable = filtering
    generator = samples_generator.SamplesGenerator(strategy, prompts, None, tokenizer, [engine])
    return generator.generate_samples(max_len=args.data.max_len)[0]


args = parsed_flags()
strategy, tokenizer = (
    get_strategy(args),
    transformers.AutoTokenizer.from_pretrained(args.actor.model_name_or_path),
)
prompts, *_ = prepare_datasets(strategy, tokenizer)
executor, model = SingleTurnAgentExecutor(args.reward.remote_url), Model(tokenizer)
engine = actor(generate_responses=generate_responses, get_num_unfinished_requests=lambda: 0)
samples_generator.SamplingParams = SimpleNamespace
ray.get, ray.wait = lambda value: value, lambda values, **_: (values[:1], values[1:])

experiences = generate(filtering=False)
batch = Experience.concat_experiences(experiences, tokenizer.pad_token_id)
samples = [
    {
        "label": label,
        "reply": tokenizer.decode(batch.sequences[row, 1:][batch.action_mask[row].bool()]),
        "reward": batch.rewards[row].item(),
        "metrics": {name: values[row].item() for name, values in batch.info.items()},
    }
    for row, label in enumerate(batch.labels)
]
report({"samples": samples, "kept": [{"label": each.labels[0]} for each in generate(filtering=True)]})
