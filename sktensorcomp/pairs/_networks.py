"""The shipped networks that compare two arguments or two predicates.

``benchmarks/pretrained/pairs.py`` trains them, and docs/model.md describes them.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import as_file, files
from typing import Any

import numpy as np

from .._utils import unpacked, unprefixed
from ..core import Vocabulary, WordTable
from ..corpus import read_archive


class Networks:
    """Arrays and vocabularies by name.

    The networks ``encoder``, ``predicates`` and ``arguments`` have ``NAME.N.weights``
    and ``NAME.N.bias`` for each layer N. ``word_layer`` has a row for each of
    ``predicate_words``, and ``senses`` has WordNet's sense for each of ``nouns``.
    ``argument_axes`` reduces the word vectors, and ``first_noun`` is the first row of
    the table on which they were trained.
    """

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self.arrays = arrays

    def were_trained_on(self, table: WordTable) -> bool:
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


def networks_from_contents(contents: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the networks' arrays and vocabularies from those of a file."""
    items = unprefixed("networks", contents).items()
    return {name: Vocabulary(x) if isinstance(x, list) else x for name, x in items}


@cache
def load_networks() -> dict[str, Any]:
    """Load the shipped arrays."""
    resource = files("sktensorcomp.datasets") / "data" / "pairs.networks"
    with as_file(resource) as path, read_archive(path, "networks", 1) as contents:
        return networks_from_contents(unpacked(contents))
