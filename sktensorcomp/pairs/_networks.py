"""The shipped networks that compare two arguments or two predicates.

``benchmarks/pretrained/pairs.py`` trains them, and docs/facts.md describes them.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import as_file, files
from typing import Any

import numpy as np

from .._utils import unpacked
from ..core import Vocabulary, WordTable
from ..corpus import read_archive

_PREFIX = "networks."


class Networks:
    """Arrays and vocabularies by name, as docs/formats.md lists them."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self.arrays = arrays

    def suit(self, table: WordTable) -> bool:
        """Tell whether a table has the word vectors on which they were trained."""
        first = table.noun_vectors(np.zeros(1, int))
        return np.array_equal(first, self.arrays["first_noun"])

    def apply(self, name: str, *columns: np.ndarray, added: Any = 0) -> np.ndarray:
        """Run one network on blocks of columns; its first layer may get more added."""
        layers, inputs, n = self.arrays, np.hstack(columns, dtype=np.float32), 0
        while f"{name}.{n}.weights" in layers:
            inputs = np.maximum(inputs, 0) if n else inputs
            inputs = inputs @ layers[f"{name}.{n}.weights"] + layers[f"{name}.{n}.bias"]
            inputs += 0 if n else added
            n += 1
        return inputs


def networks_to_contents(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Name the arrays as a model's file does."""
    return {_PREFIX + name: array for name, array in arrays.items()}


def networks_from_contents(contents: Mapping[str, Any]) -> dict[str, Any]:
    """Undo ``networks_to_contents``."""
    return {
        name.removeprefix(_PREFIX): Vocabulary(each) if isinstance(each, list) else each
        for name, each in contents.items()
        if name.startswith(_PREFIX)
    }


@cache
def load_networks() -> dict[str, Any]:
    """Load the shipped arrays."""
    resource = files("sktensorcomp.datasets") / "data" / "pairs.networks"
    with as_file(resource) as path, read_archive(path, "networks", 1) as contents:
        return networks_from_contents(unpacked(contents))
