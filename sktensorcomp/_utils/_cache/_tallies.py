"""Counts that processes share about an entry, each as the length of a file."""

from contextlib import suppress
from pathlib import Path

from ._entries import open_private


class Tally:
    """Nothing but time depends on one, so a failure to add or to read is ignored."""

    def __init__(self, entry: Path, name: str) -> None:
        self.path = entry.with_name(f"{entry.name}.{name}")

    def add(self, n: int) -> None:
        with suppress(OSError), open_private(self.path, "ab") as file:
            file.write(b"." * n)

    def total(self) -> int:
        try:
            return self.path.stat().st_size
        except OSError:
            return 0
