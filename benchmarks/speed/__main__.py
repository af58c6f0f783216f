"""Regenerate the tables of docs/speed.md: ``python -m benchmarks.speed [PART ...]``."""

import os
import sys
from importlib import import_module

# Each table, and the modules that give its rows.
PARTS = {
    "phrases": ["phrases"],
    "klnmf": ["klnmf"],
    "others": [
        "verbs",
        "completion",
        "search",
        "counting",
        "tables",
        "startup",
        "bootstrap",
    ],
}


def main(parts: list[str]) -> None:
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # before NumPy loads
        os.environ.pop(name, None)
    os.environ["SKTENSORCOMP_CACHE_MB"] = "0"  # or a timed fit might only be read
    from ..report import markdown_table, publish
    from ..wikipedia import full_corpus

    for part in parts:
        rows = []
        for name in PARTS[part]:
            for row in import_module(f".{name}", __package__).comparisons(
                full_corpus()
            ):
                print(row, file=sys.stderr)  # with its seconds
                ratio = row.peer_seconds / row.seconds
                digits = 0 if ratio >= 10 else 1 if ratio >= 2 else 2
                rows.append([row.work, row.loss or row.peer, f"{ratio:,.{digits}f}"])
        header = ["Work", "Our loss" if part == "klnmf" else "Peer", "Ratio"]
        publish("speed.md", part, markdown_table(header, rows))


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No part {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    main(sys.argv[1:] or list(PARTS))
