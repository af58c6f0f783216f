"""Write and read the versioned zip of JSON and arrays for corpora and models."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from .._migrations.files import upgrade_file
from .._utils import StrPath, atomic_write
from ..core import PARTS, SLOTS, Part, Phrases, Vocabulary, WordTable, compact, table_of

_MANIFEST = "manifest.json"
_OPENERS = {"corpus": "Corpus.load", "model": "load_model"}
_CSR_PARTS = ("data", "indices", "indptr")


def write_archive(
    path: StrPath, kind: str, version: int, contents: Mapping[str, Any]
) -> None:
    """Store arrays as ``.npy`` members, and everything else in the manifest."""
    manifest = {"format": f"sktensorcomp.{kind}", "version": version}
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.compresslevel = 1
        for name, value in contents.items():
            if not isinstance(value, np.ndarray):
                manifest[name] = value
                continue
            # Counts and ids shrink severalfold; floats hardly at all, and slowly.
            is_ids = kind == "corpus" or name.startswith("modifiers.")
            archive.compression = zipfile.ZIP_DEFLATED if is_ids else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
        archive.writestr(_MANIFEST, json.dumps(manifest), zipfile.ZIP_DEFLATED)


class WrongFile(Exception):
    """An undamaged archive of the wrong kind or version."""


@contextmanager
def read_archive(path: StrPath, kind: str, newest: int) -> Iterator[dict[str, Any]]:
    """Yield what ``write_archive`` stored. Errors in using it become a ValueError."""
    with Path(path).expanduser().open("rb") as file:
        try:
            whole = file if file.seekable() else io.BytesIO(file.read())
            yield _read_contents(zipfile.ZipFile(whole), kind, newest)
        except WrongFile as error:
            raise ValueError(f"{path} {error}") from None
        except (MemoryError, Warning):
            raise
        except Exception as error:  # zipfile and NumPy raise a dozen kinds on bad bytes
            raise ValueError(
                f"{path} is truncated, damaged or not a sktensorcomp {kind} file "
                f"({error!s:.200}). Check the path, or save the {kind} again with "
                "save_model or Corpus.save, which write no pickle."
            ) from error


def _read_contents(archive: zipfile.ZipFile, kind: str, newest: int) -> dict[str, Any]:
    # No CRC covers the directory, where a wrong length hides the next member.
    infos = archive.infolist()
    if len({info.header_offset for info in infos if not info.comment}) < len(infos):
        raise zipfile.BadZipFile("its directory has a wrong length or offset")
    contents = json.loads(archive.read(_MANIFEST))
    if (found := str(contents["format"]).removeprefix("sktensorcomp.")) != kind:
        raise WrongFile(f"holds a {found}, not a {kind}. Use {_OPENERS[found]}.")
    if contents["version"] > newest:
        raise WrongFile(
            f"has the newer format version {contents['version']}; this release reads "
            f"up to version {newest}. Upgrade sktensorcomp."
        )
    for info in infos:
        data = io.BytesIO(archive.read(info))  # any member: its name may be the damage
        if info.filename.endswith(".npy"):
            contents[info.filename[:-4]] = np.load(data, allow_pickle=False)
    upgrade_file(kind, contents)
    return contents


def table_to_contents(table: WordTable) -> dict[str, Any]:
    """Convert a word table to JSON values and dense arrays, under these names.

    - ``nouns``, ``verbs`` and ``adjectives`` are lists of words. A name has one
      capital, and other words have none.
    - ``noun_rows``, ``verb_rows`` and ``adjective_rows`` are each a dense array, or
      CSR arrays with the suffixes ``.data``, ``.indices`` and ``.indptr``.
    - ``noun_frequencies`` and the like are each an array or null.
    - ``columns`` has the contexts' names or is null, and ``width`` is a row's length.
    - ``modifiers`` has counts of modifier, relation and noun, in the layout of
      `phrases_to_contents`.
    - ``pieces`` lists subwords, with ``##`` before those that start no word, and
      ``piece_rows`` has a row for each. They are new in model version 5.

    Adjectives, modifiers and pieces are left out if there are none. The verbs and
    their rows are left out if the nouns' serve for both.
    """
    contents = {**table.fields, **table.subwords, "width": table.n_columns}
    if table.verb_rows is table.noun_rows:
        del contents["verbs"], contents["verb_rows"]
    if not table.adjectives:
        del contents["adjectives"], contents["adjective_rows"]
    if table.modifiers is not None:
        contents |= phrases_to_contents("modifiers", table.modifiers)
    for name in (f"{part}_rows" for part in PARTS):
        if sparse.issparse(contents.get(name)):
            rows = contents.pop(name)
            contents.update({f"{name}.{key}": getattr(rows, key) for key in _CSR_PARTS})
    return contents


def table_from_contents(contents: Mapping[str, Any]) -> WordTable:
    """Undo ``table_to_contents``."""
    parts: list[Part] = []
    for part in PARTS:
        name, frequencies = f"{part}_rows", contents.get(f"{part}_frequencies")
        if f"{part}s" not in contents:
            words, rows = parts[0][:2] if part == "verb" else (Vocabulary(), None)
        else:
            words, rows = Vocabulary(contents[f"{part}s"]), contents.get(name)
            if not all(isinstance(word, str) for word in words):
                raise TypeError(f"its {part}s are not all strings")
            if rows is None:
                arrays = tuple(contents[f"{name}.{key}"] for key in _CSR_PARTS)
                rows = sparse.csr_array(arrays, shape=(len(words), contents["width"]))
                rows.check_format(full_check=True)
        parts.append(Part(words, rows, frequencies))
    table = table_of(parts, contents["columns"])
    if "modifiers.ids" in contents:
        table = table.with_modifiers(phrases_from_contents("modifiers", contents))
    if "pieces" in contents:
        table = table.with_subwords(contents["pieces"], contents["piece_rows"])
    return table


def phrases_to_contents(name: str, phrases: Phrases) -> dict[str, Any]:
    """Convert counted phrases to two lists of words and two arrays.

    ``NAME.nouns`` and ``NAME.verbs`` list the words. ``NAME.ids`` has n x 3 positions
    in them, for subject, verb and object, where -1 is an absent argument.
    ``NAME.counts`` has the n counts.
    """
    return {
        f"{name}.nouns": phrases.nouns,
        f"{name}.verbs": phrases.verbs,
        f"{name}.ids": np.stack([phrases.codes[slot] for slot in SLOTS], axis=1),
        f"{name}.counts": phrases.counts,
    }


def phrases_from_contents(name: str, contents: Mapping[str, Any]) -> Phrases:
    """Undo ``phrases_to_contents``."""
    nouns, verbs = (Vocabulary(contents[f"{name}.{f}"]) for f in ("nouns", "verbs"))
    ids = np.ascontiguousarray(contents[f"{name}.ids"].T)
    codes = dict(zip(SLOTS, ids, strict=True))
    return compact(Phrases(nouns, verbs, codes, contents[f"{name}.counts"]))
