"""Finding parts in a folder, each with the files that share its name."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaugeblock import InvalidSubmission
from gaugeblock.fields import read_reference
from gaugeblock.tasks.files import BadTasks, read_prompt
from gaugeblock_evaluation import tables
from gaugeblock_evaluation.own_parts import pictures
from gaugeblock_evaluation.own_parts.drafts import Draft, Found, Remark

PROMPTS = (".txt", ".md")
# The most exact first.
_PARTS = (".step", ".stp", ".py", ".stl")
_OTHER_CAD = (".igs", ".iges", ".brep", ".sldprt", ".ipt", ".fcstd", ".f3d", ".x_t", ".obj", ".3mf", ".scad")
# In a folder that holds one part, these need not have its name.
_GENERAL_NAMES = ("prompt", "picture", "image")
_LITTER = ("__MACOSX", "__pycache__")


def read_folder(root: Path) -> Found:
    found = Found()
    for files in _groups(root, found):
        part, prompt, picture = (first(files, each) for each in (_PARTS, PROMPTS, pictures.SUFFIXES))
        program = first(files, (".py",))
        found.files.update(file for file in files if file.suffix.lower() not in tables.SUFFIXES)
        for file in files:
            if why := _unused(file, part, {part, prompt, picture, program}):
                (found.notes if part else found.left_out).append(Remark(_name(file, root), why))
        if part:
            try:
                found.drafts.append(_draft(root, part, prompt, picture, program))
            except (BadTasks, InvalidSubmission) as error:
                found.left_out.append(Remark(_name(part, root), str(error)))
    return found


def first(files: Sequence[Path], suffixes: Sequence[str]) -> Path | None:
    return next((file for suffix in suffixes for file in files if file.suffix.lower() == suffix), None)


def _draft(root: Path, part: Path, prompt: Path | None, picture: Path | None, program: Path | None) -> Draft:
    if not prompt and not picture:
        raise BadTasks(f"no prompt or picture is beside it, such as {part.stem}.txt or {part.stem}.png")
    return Draft(
        id=_name(part.with_suffix(""), root),
        place=_name(part, root),
        reference=read_reference(part),
        file=part,
        prompt=read_prompt(prompt) if prompt else None,
        picture=pictures.from_file(picture) if picture else None,
        solution=read_reference(program).code if program else None,
    )


def _unused(file: Path, part: Path | None, used: set[Path | None]) -> str | None:
    suffix = file.suffix.lower()
    if part:
        spare = file not in used and suffix in (".step", ".stp", ".py", *PROMPTS, *pictures.SUFFIXES)
        return "not used, since another file of that name and sort is" if spare else None
    if suffix in _OTHER_CAD:
        return "this format cannot be read: export it as STEP"
    if suffix in (*PROMPTS, *pictures.SUFFIXES):
        return "no .step, .stp, .py or .stl file has its name"
    return None


def _groups(root: Path, found: Found) -> Iterator[list[Path]]:
    def unreadable(error: OSError) -> None:
        found.left_out.append(Remark(_name(Path(error.filename), root), f"cannot be read: {error.strerror}"))

    seen = set()
    for folder, below, names in os.walk(root, onerror=unreadable, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            below.clear()
            continue
        seen.add(real)
        below[:] = sorted(name for name in below if not name.startswith(".") and name not in _LITTER)
        groups = defaultdict(list)
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            # Windows and macOS take these spellings for one name.
            groups[unicodedata.normalize("NFC", file.stem).casefold()].append(file)
        if len(parts := [stem for stem, files in groups.items() if first(files, _PARTS)]) == 1:
            for stem in (stem for stem in _GENERAL_NAMES if stem not in parts):
                groups[parts[0]] += groups.pop(stem, [])
        yield from groups.values()


def _name(path: Path, root: Path) -> str:
    """A name that is not UTF-8 would make an id that no loader takes."""
    return os.fsencode(path.relative_to(root).as_posix()).decode(errors="backslashreplace")
