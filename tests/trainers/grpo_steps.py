"""A few GRPO steps on the CPU. Runs where TRL is installed: grpo_steps.py MODEL TASKS REPORT."""

import json
import sys
from pathlib import Path

from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from gaugeblock import PlateSpec
from gaugeblock.trainers.trl import make_async_reward, make_reward

EXAMPLE = 'result = cq.Workplane().box(80, 60, 6).faces(">Z").workplane().rect(60, 40).vertices().hole(7)'

model, tasks, report = sys.argv[1:]
batches = []


def one_shot(row):
    """On the real prompts a tiny model rambles and earns only 0, which shows no learning."""
    spec = PlateSpec(**json.loads(row["label"])["spec"])
    numbers = (*spec.dimensions[:3], *spec.pitches, spec.hole_diameter)
    turns = [
        ("system", "Write CadQuery."),
        ("user", "box 80, 60, 6; rect 60, 40; hole 7"),
        ("assistant", EXAMPLE),
        ("user", "box {:g}, {:g}, {:g}; rect {:g}, {:g}; hole {:g}".format(*numbers)),
    ]
    return {"prompt": [{"role": role, "content": content} for role, content in turns]}


def witness(completions, label, **_):
    batches.append({"completions": completions, "labels": label})
    return [0.0] * len(completions)


trainer = GRPOTrainer(
    model=model,
    reward_funcs=[make_reward(), make_async_reward(), witness],
    train_dataset=load_dataset("json", data_files=tasks, split="train").map(one_shot),
    args=GRPOConfig(
        output_dir="grpo",
        max_steps=3,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=72,
        temperature=0.6,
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
