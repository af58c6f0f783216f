"""A model as an archive of arrays and JSON."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from .._migrations import define_verb_models
from .._utils import StrPath, packed, prefixed, quantized, unpacked, unprefixed
from ..base import KINDS, VerbModel
from ..core import WordTable
from ..corpus import (
    WrongFile,
    read_archive,
    table_from_contents,
    table_to_contents,
    write_archive,
)

_FORMAT_VERSION = 5
_LARGE = 200_000  # values


def write_model(
    path: StrPath,
    table: WordTable,
    verbs: VerbModel | None,
    settings: dict[str, Any],
    quantize: bool = False,
) -> None:
    """Store the words, the verb model and settings that JSON can hold.

    ``verb_model`` has the model's ``kind`` and ``verbs``, and ``verb_model.NAME`` each
    of the arrays that its class describes. With ``quantize``, large arrays of floats
    are rounded to a byte for each value.
    """
    contents = table_to_contents(table) | settings
    if verbs is not None:
        if verbs.kind is None:
            raise ValueError(
                f"A saved model holds no code, and would lose {type(verbs).__name__}. "
                "Use pickle, return VerbMatrices, or give that class a `kind` and "
                "define it wherever the model is loaded."
            )
        for name in vars(verbs).keys() - {"verbs", "n_components", "arrays"}:
            derived = isinstance(getattr(type(verbs), name, None), cached_property)
            if not derived and vars(verbs)[name] is not verbs.arrays.get(name):
                raise ValueError(
                    f"A saved model would lose {type(verbs).__name__}.{name}. Pass it "
                    "to VerbModel.__init__ as one of the arrays."
                )
        contents["verb_model"] = {"kind": verbs.kind, "verbs": verbs.verbs}
        contents |= prefixed("verb_model", verbs.arrays)
    for name, array in contents.items() if quantize else ():
        is_float = getattr(array, "dtype", None) in (np.float16, np.float32)
        if is_float and array.size >= _LARGE:
            contents[name] = quantized(array)
    write_archive(path, "model", _FORMAT_VERSION, packed(contents))


@contextmanager
def read_model(
    path: StrPath,
) -> Iterator[tuple[WordTable, VerbModel | None, dict[str, Any]]]:
    """Yield what ``write_model`` stored; faults in using it become one error."""
    with read_archive(path, "model", _FORMAT_VERSION) as stored:
        contents = unpacked(stored)
        table = table_from_contents(contents)
        yield table, _read_verbs(contents, table.n_columns), contents


def _read_verbs(contents: dict[str, Any], n_components: int) -> VerbModel | None:
    if (header := contents.get("verb_model")) is None:
        return None
    define_verb_models()
    if header["kind"] not in KINDS:
        raise WrongFile(
            f"holds a verb model of the kind {header['kind']!r:.60}. Import the module "
            "that defines it before loading, or upgrade sktensorcomp."
        )
    arrays = unprefixed("verb_model", contents)
    return VerbModel.from_arrays(header["kind"], header["verbs"], n_components, arrays)
