"""A program's working folder. Nothing here recurses or trusts a mode: the program chose both."""

import contextlib
import os
import uuid
from pathlib import Path

MAX_ENTRIES = 1000
MAX_BYTES = 64 << 20


def over_quota(folder: Path) -> bool:
    entries = size = 0
    unvisited = [str(folder)]
    while unvisited:
        try:
            with os.scandir(unvisited.pop()) as listing:
                for entry in listing:
                    entries += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entries > MAX_ENTRIES or size > MAX_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        unvisited.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # too deep or too locked to be counted
            return True
    return False


def empty(folder: Path) -> None:
    """Subfolders are lifted to the top one by one, so no path ever grows long."""
    while entries := list(folder.iterdir()):
        for entry in entries:
            if not _is_folder(entry):
                entry.unlink()
                continue
            entry.chmod(0o700)
            for child in list(entry.iterdir()):
                if _is_folder(child):
                    child.chmod(0o700)
                    child.rename(folder / uuid.uuid4().hex)
                else:
                    child.unlink()
            entry.rmdir()


def remove(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        empty(folder)
        folder.rmdir()


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()
