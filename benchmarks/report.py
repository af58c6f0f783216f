"""Putting measured tables into the docs."""

import re
from collections.abc import Iterable, Sequence

from .wikipedia import ROOT


def short(value: float, digits: int = 2) -> str:
    """A correlation as the papers print it: .32."""
    return f"{value:.{digits}f}".replace("0.", ".", 1)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *others = (f"| {' | '.join(line)} |" for line in (header, *rows))
    return "\n".join([first, "|---" * len(header) + "|", *others])


def publish(page: str, name: str, text: str) -> None:
    """Print ``text``, and put it between the page's comments of that name."""
    print(text, end="\n\n", flush=True)
    path = ROOT / "docs" / page
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->"
    updated, n_found = re.subn(
        f"{start}.*?{end}",
        lambda _: f"{start}\n{text}\n\n{end}",
        path.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    if n_found != 1:
        raise ValueError(f"{path} must hold the comments {start!r} and {end!r}, once.")
    path.write_text(updated, encoding="utf-8")
