"""Regenerate the tables of docs/speed.md: ``python -m benchmarks.speed [PART ...]``."""

import os
import sys
from importlib import import_module

PARTS = (
    "klnmf",
    "verbs",
    "phrases",
    "search",
    "counting",
    "tables",
    "startup",
    "bootstrap",
)


def main(parts: list[str]) -> None:
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # before NumPy loads
        os.environ.pop(name, None)
    os.environ["SKTENSORCOMP_CACHE_MB"] = "0"  # or a timed fit might only be read
    from ..report import markdown_table, publish
    from ..wikipedia import full_corpus

    header = ["Work", "Peer", "Ratio", "Seconds", "Peak MB", "Note"]
    for part in parts:
        rows = []
        for row in import_module(f".{part}", __package__).comparisons(full_corpus()):
            ratio = row.peer_seconds / row.seconds
            memory = (row.megabytes, row.peer_megabytes)
            rows.append(
                [
                    row.work,
                    row.peer,
                    f"**{ratio:,.{0 if ratio >= 20 else 1 if ratio >= 2 else 2}f}**",
                    f"{row.seconds:.3g} / {row.peer_seconds:.3g}",
                    " / ".join(f"{size:,.0f}" for size in memory if size is not None),
                    row.note,
                ]
            )
            print(*rows[-1], sep=" | ", file=sys.stderr)
        publish("speed.md", part, markdown_table(header, rows))


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No part {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    main(sys.argv[1:] or list(PARTS))
