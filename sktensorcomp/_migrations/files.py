"""Upgrading saved corpora and models, and removing the fits of an older cache."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

# Release 0.1.0 had these built in, and so did not store them.
ROLE_WEIGHTS = {
    **{"topic": 1.0, "subject_role": 0.7, "object_role": 1.0},
    **{"subject": 0.5, "object": 0.5, "subject_fit": 0.3, "object_fit": 0.3},
}


def upgrade_file(kind: str, contents: dict[str, Any]) -> None:
    """Add what an older format lacks, in place."""
    if kind == "model":
        contents["lookup"] = {"handle_unknown": "mean", **contents.get("lookup", {})}
        if contents["version"] < 5 and contents["lookup"]["handle_unknown"] != "mean":
            contents["lookup"]["handle_unknown"] = "spelling"
        if contents["version"] == 1 and contents["composer"]["method"] == "roles":
            contents["composer"]["block_weights"] = dict(ROLE_WEIGHTS)
    elif contents["version"] == 1:
        empty = (), (), np.empty((0, 3), np.int32), np.empty(0)
        for name, value in zip(("nouns", "verbs", "ids", "counts"), empty, strict=True):
            contents[f"intransitives.{name}"] = value


def remove_old_cache(folder: Path) -> None:
    """Delete the entries that release 0.2.0 kept in the cache's folder."""
    for path in folder.glob("*.sktensorcomp"):
        with suppress(OSError):  # another user's
            path.unlink()
