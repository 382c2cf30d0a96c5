"""A few GRPO steps on the CPU. Runs where TRL is installed: grpo_steps.py MODEL TASKS REPORT."""

import json
import sys
from pathlib import Path

from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from gaugeblock.trainers.trl import make_async_reward, make_reward

model, tasks, report = sys.argv[1:]
batches = []


def witness(completions, label, **_):
    batches.append({"completions": completions, "labels": label})
    return [0.0] * len(completions)


trainer = GRPOTrainer(
    model=model,
    reward_funcs=[make_reward(), make_async_reward(), witness],
    train_dataset=load_dataset("json", data_files=tasks, split="train"),
    args=GRPOConfig(
        output_dir="grpo",
        max_steps=3,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=128,
        temperature=0.7,
        reward_weights=[0.5, 0.5, 0.0],
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        save_strategy="no",
        report_to="none",
        seed=0,
    ),
)
trainer.train()
steps = [entry for entry in trainer.state.log_history if "reward" in entry]
Path(report).write_text(json.dumps([step | batch for step, batch in zip(steps, batches, strict=True)]))
