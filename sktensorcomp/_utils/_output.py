"""Writing files atomically, and showing progress and users' words."""

import errno
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]

# Byte-order marks, zero-width spaces, soft hyphens and marks of direction. The joiners
# U+200C and U+200D stay, since they are part of Persian spelling and of emoji.
INVISIBLE = "[\ufeff\u200b\u2060\xad\u200e\u200f\u202a-\u202e\u2066-\u2069]"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ILLEGAL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces ``path`` only once it is complete.

    As with ``open``, a link is followed and an old file keeps its permissions.
    """
    target = writable_target(path)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    way_out = f"Free some space there, or write {Path(path).name} to another disk."
    try:
        with naming_full_folder(target.parent, way_out):
            partial.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        with naming_full_folder(target.parent, way_out), partial.open("wb") as file:
            # With no old file, or a group that we may not set, the mode stays as it is.
            with suppress(OSError, AttributeError):  # the second is for Windows
                old = target.stat()
                os.chown(partial, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: StrPath, own_files: str) -> Iterator[Path]:
    """Yield a folder that replaces ``path`` only once it is complete.

    An old one may hold only files whose names match the pattern ``own_files``.
    """
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target == Path.cwd() or str(path) == "-":
        raise ValueError(f"{path} cannot be the output. Give the name of a new folder.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder of {path} does not exist. Create it.")
    partial = writable_target(target.with_name(f".{uuid.uuid4().hex}.partial"))

    def old_files() -> list[Path]:
        if target.exists() and not target.is_dir():
            raise FileExistsError(f"{path} is a file. Give the name of a folder.")
        for file in (files := list(target.iterdir()) if target.exists() else []):
            if not (re.fullmatch(own_files, file.name) and file.is_file()):
                raise FileExistsError(f"{path} holds {file.name}. Give a new folder.")
        return files

    old_files()
    partial.mkdir()
    try:
        if target.exists():
            shutil.copymode(target, partial)
        yield partial
        for file in [*partial.glob(".*.partial"), *old_files()]:  # from killed writers
            file.unlink()
        with suppress(FileNotFoundError):
            target.rmdir()
        partial.replace(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def writable_target(path: StrPath) -> Path:
    """Return the file that ``atomic_write`` would replace, or say why it cannot."""
    given = Path(path).expanduser()
    target = Path(os.path.realpath(given))
    if given.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    if given.exists() and not given.is_file():
        raise OSError(f"{path} is a device or a pipe. Give the name of a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder of {path} does not exist. Create it.")
    for needed in (target, target.parent):
        if needed.exists() and not os.access(needed, os.W_OK):
            raise PermissionError(
                f"{needed} is read-only. Make it writable, or give another path."
            )
    return target


@contextmanager
def naming_full_folder(folder: StrPath, way_out: str) -> Iterator[None]:
    """Say where the room ran out, which a failed write does not."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM or isinstance(error.__cause__, OSError):
            raise  # another fault, or one whose folder has been named
        message = f"Could not write in {folder}: {error.strerror}. {way_out}"
        raise OSError(error.errno, message) from error


def escape_controls(text: str) -> str:
    """Spell out the controls and other characters that XML or UTF-8 cannot hold."""
    return _ILLEGAL.sub(lambda match: ascii(match[0])[1:-1], text)


@contextmanager
def progress(
    description: str, total: float | None, verbose: bool | int
) -> Iterator[Callable[[float], None]]:
    """Yield ``advance(n)``, which moves a bar if ``verbose`` is set."""
    if not verbose:
        yield lambda n: None
        return

    from rich import progress as bars
    from rich.console import Console

    # In a notebook rich would need ipywidgets, so draw as on a terminal instead.
    in_notebook = Console().is_jupyter
    console = Console(
        stderr=True, force_jupyter=False, force_terminal=in_notebook or None
    )
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        redirect_stdout=False,
    ) as display:
        task = display.add_task(description, total=total)
        yield lambda n: display.advance(task, n)
        display.update(task, total=1, completed=1)  # a solver may converge early
