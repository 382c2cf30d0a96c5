"""Exporting tasks for other trainers."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from gaugeblock.submissions import CadScorer, RewardMode
from gaugeblock.tasks import rows
from gaugeblock.tasks.cad_tasks import CadTask, TaskSplit
from gaugeblock.tasks.codebook import Codebook
from gaugeblock.tasks.corpus import TEST_SHARE, TEXT_FIELD, load_messages
from gaugeblock.tasks.demonstrations import demonstrations
from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.files import BadTasks, read_prompt
from gaugeblock.tasks.languages import in_language, system_prompt_for
from gaugeblock.tasks.messages import MessageSplit
from gaugeblock.tasks.parts import part_tasks
from gaugeblock.tasks.plates import plate_tasks, system_message
from gaugeblock.tasks.streams import parse_forms, parse_levels
from gaugeblock_service.cli.task_output import LanguageFlag, Output, reporting, tell, write_rows

commands = typer.Typer()
tasks = typer.Typer(
    no_args_is_help=True, help="Export tasks as JSONL or Parquet for TRL, verl, OpenRLHF or slime."
)
commands.add_typer(tasks, name="tasks")

Corpus = Annotated[Path | None, typer.Option(help="Your own messages, one a line, as text or JSONL.")]
TextField = Annotated[str, typer.Option(help="The field of a JSONL corpus that holds the message.")]
TestShare = Annotated[float, typer.Option(help="The share of a corpus that is held out.")]
Messages = Annotated[MessageSplit, typer.Option(case_sensitive=False, help="Which messages.")]


@tasks.command("cad")
def export_plates(
    tier: Annotated[
        list[str] | None, typer.Option(help="L0 to L4, or all; repeat it or use commas. Default: L0.")
    ] = None,
    split: Annotated[
        Literal["train", "eval", "test", "replication"],
        typer.Option(case_sensitive=False, help="Keep test for one final comparison."),
    ] = "train",
    scorer: Annotated[
        CadScorer, typer.Option(help="Sets both prompts and labels. Train on 0.5.0.")
    ] = "0.4.0",
    reward: Annotated[RewardMode, typer.Option(help="What the labels ask for.")] = "continuous",
    hints: Annotated[bool, typer.Option("--hints", help="Add the cheat-sheet.")] = False,
    system_prompt: Annotated[Path | None, typer.Option(help="A file with your own system prompt.")] = None,
    cheat_sheet: Annotated[Path | None, typer.Option(help="A file with your own cheat-sheet.")] = None,
    output: Output = None,
) -> None:
    """Plate tasks: a prompt and a label a row."""
    with reporting(output, system_prompt, cheat_sheet):
        system = system_message(hints, system_prompt, cheat_sheet)
        write_rows(rows.plate_rows(plate_tasks(tier or "L0", split, scorer), system, scorer, reward), output)


def _generating(generate: Callable[..., Iterator[CadTask]]) -> Callable[..., None]:
    def export(
        split: Annotated[
            TaskSplit,
            typer.Option(case_sensitive=False, help="Test has combinations and wordings that train lacks."),
        ] = "train",
        level: Annotated[
            list[str] | None, typer.Option(help="1 to 5, as in 3, 1,2 or 2-4. Default: all, in turn.")
        ] = None,
        form: Annotated[
            list[str] | None, typer.Option(help="describe, edit, repair or all. Default: describe.")
        ] = None,
        count: Annotated[
            int, typer.Option("--count", "-n", min=1, max=100_000, help="How many tasks.")
        ] = 100,
        seed: Annotated[int, typer.Option(help="The same seed gives the same tasks.")] = 0,
        generator: Annotated[Literal["1"], typer.Option(help="The generator's version.")] = "1",
        system_prompt: Annotated[
            Path | None, typer.Option(help="A file with your own system prompt.")
        ] = None,
        output: Output = None,
        language: LanguageFlag = None,
    ) -> None:
        with reporting(output, system_prompt):
            forms = parse_forms(form or "describe")
            stream = in_language(generate(split, parse_levels(level or "all"), seed, forms), language, forms)
            system = read_prompt(system_prompt) if system_prompt else system_prompt_for(language)
            write_rows(rows.cad_rows(itertools.islice(stream, count), system), output)

    return export


tasks.command("part", help="Generated parts: a prompt, a label and a solution a row.")(
    _generating(part_tasks)
)
tasks.command("design", help="Generated requirements: a prompt, a label and a solution a row.")(
    _generating(design_tasks)
)


@tasks.command("messages")
def export_messages(
    split: Messages = "train",
    corpus: Corpus = None,
    text_field: TextField = TEXT_FIELD,
    test_share: TestShare = TEST_SHARE,
    output: Output = None,
) -> None:
    """Round-trip messages, each with the sender's prompt."""
    with reporting(output, corpus):
        write_rows(rows.message_rows(load_messages(split, corpus, text_field, test_share), split), output)


@tasks.command("demonstrations")
def export_demonstrations(
    split: Messages = "train",
    corpus: Corpus = None,
    text_field: TextField = TEXT_FIELD,
    test_share: TestShare = TEST_SHARE,
    layout: Annotated[
        rows.ChatLayout, typer.Option(help="With prompt-completion, TRL trains on the replies alone.")
    ] = "messages",
    output: Output = None,
) -> None:
    """Warm-up chats for both roles, from a codebook fitted on the train split."""
    with reporting(output, corpus):
        codebook = Codebook.fit(load_messages("train", corpus, text_field, test_share))
        messages = load_messages(split, corpus, text_field, test_share)
        examples = list(demonstrations(messages, codebook))
        if not examples:
            raise BadTasks("the codebook shortens no message: the train split needs more recurring phrases")
        if left_out := len(messages) - len(examples):
            tell(f"left out {left_out} of {len(messages)} messages: no shorter, or holding <code> or <text>")
        write_rows(rows.demonstration_rows(examples, layout), output)
