"""Turn paths, strings and spaCy documents into tasks that each parse one batch."""

import glob
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..io import open_stream
from ._conllu import (
    MAX_BYTES,
    STANDARD,
    Sentences,
    encode,
    find_headers,
    parse_conllu_plus,
)
from ._raw_text import (
    AGENT_LABEL,
    document_to_conllu,
    is_document,
    parse_documents,
    parse_texts,
    passages,
    unwrap,
)

# Bytes per batch. Results do not depend on n_jobs because batches do not.
CONLLU_BATCH = 4_000_000
TEXT_BATCH = 50_000
_N_HELD = 8  # batches kept in memory while searching for an agent label
_N_PEEKED = 100  # items that decide between paths and texts
_MAX_PATH = 4096
_DECODE_LENGTH = 50_000  # characters
_STOPS = tuple(".!?\u3002\uff01\uff1f")
# A folder stands for the first kind that it has, since treebanks keep further
# annotation, their licence and their raw sentences beside the parsed ones.
_KINDS = (".conllu", ".conll"), (".conllup", ".cupt"), (".txt",)
_SUFFIXES = tuple(chain(*_KINDS))
_COMPRESSIONS = ".gz", ".bz2", ".xz", ".zst", ".zip"


class File(NamedTuple):
    number: int  # among the source's files, which may repeat
    name: str


class Task(NamedTuple):
    """One batch with its input, so that a worker needs no access to the files."""

    parse: Callable[[], Sentences]
    size: int  # bytes or texts, for the progress bar
    marks_agents: bool = False  # as known before parsing
    file: File | None = None


def plan(source: Any, nlp: Any, encoding: str) -> tuple[Iterator[Task], int | None]:
    """Return the tasks for files, documents or texts, and their total size if known."""
    is_single = isinstance(source, str | os.PathLike) or is_document(source)
    items = iterate([source] if is_single else source)
    start = list(islice(items, 1))
    if start and isinstance(start[0], str):
        start += islice(items, _N_PEEKED)
    items = chain(start, items)
    if not (start and _are_paths(start, nlp)):
        is_sized = not is_single and hasattr(source, "__len__")
        return text_tasks(items, nlp), len(source) if is_sized else None

    find = find_files
    if nlp is not None:
        find = partial(find_files, advice="parse it first and pass the spaCy document")
    files: list[Path] = []
    for item in items:
        if not isinstance(item, str | os.PathLike):
            raise TypeError(
                f"The source starts with a path but also holds a {type(item).__name__}."
                " Pass either paths, or texts and documents."
            )
        files += find(item)
    for file in files:
        if nlp is None and _suffix(file) == ".txt":
            raise ValueError(
                f"{file} is named as raw text, which needs a spaCy pipeline: pass "
                "nlp='en_core_web_sm'. If it holds CoNLL-U, rename it to .conllu."
            )
    tasks = (
        task
        for number, file in enumerate(files)
        for task in _file_tasks(file, File(number, str(file)), nlp, encoding)
    )
    return tasks, sum(file.stat().st_size for file in files)


def iterate(collection: Any) -> Iterator[Any]:
    """Iterate over texts or paths, refusing tables, mappings, bytes and files."""
    is_table = len(getattr(collection, "shape", ())) > 1
    is_other = isinstance(collection, bytes | Mapping) or hasattr(collection, "read")
    if is_table or is_other or not isinstance(collection, Iterable):
        raise TypeError(
            "Expected paths, strings or spaCy documents in a list or a single column; "
            f"got {type(collection).__name__}"
            + (f" of shape {collection.shape}." if is_table else ".")
        )
    return iter(
        collection.to_pylist() if hasattr(collection, "to_pylist") else collection
    )


def _are_paths(items: list[Any], nlp: Any) -> bool:
    """Decide by the first item, unless it only resembles a path and text follows."""
    first, *others = items
    if not _is_path(first, nlp):
        return False
    if nlp is None or not isinstance(first, str):
        return True
    is_corpus = _suffix(first) in _SUFFIXES and os.path.isfile(first)
    return is_corpus or not any(_is_text(item, nlp) for item in others)


def _is_text(item: object, nlp: Any) -> bool:
    """Tell whether an item is surely a text, and not even a mistyped path."""
    if not isinstance(item, str):
        return is_document(item)
    is_name = _is_one_word(item) or _suffix(item) in _SUFFIXES
    is_name = is_name or (os.path.isabs(item) and not item.endswith(_STOPS))
    return not (is_name or _matches(item) or _is_path(item, nlp))


def _is_path(item: object, nlp: Any) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if nlp is None or _matches(item, as_pattern=False):
        return True
    # A mistyped file name must give an error, not be parsed as a sentence.
    is_one_word = _is_one_word(item)
    if _suffix(item) in _SUFFIXES:
        return is_one_word or os.path.isabs(item) or bool(_matches(item))
    return is_one_word and ("/" in item or os.sep in item) and "://" not in item


def _is_one_word(text: str) -> bool:
    """Tell a word from a sentence, even in a script that has no spaces."""
    return len(text.split()) == 1 and not text.endswith(_STOPS)


def _suffix(path: str | Path) -> str:
    """Return the suffix in lower case, ignoring that of a compression."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in _COMPRESSIONS else suffix


def find_files(
    name: str | os.PathLike[str], advice: str = "pass a spaCy pipeline as nlp"
) -> list[Path]:
    """List the files that a path, a folder or a glob pattern stands for, sorted."""
    path = os.fspath(name)
    if not (found := _matches(path, recursive=True)):
        is_conllu = "\t" in path and "\n" in path
        raise FileNotFoundError(
            f"No file or folder matches {path[:200]!r}. "
            + (
                "If it is CoNLL-U, write it to a file and pass the path."
                if is_conllu
                else f"Check the path; or, if it is text to parse, {advice}."
            )
        )
    files: set[Path] = set()  # "**" matches a folder and also the files in it
    for match in map(Path, found):
        files.update(_files_in(match) if match.is_dir() else [match])
    if not files:
        raise FileNotFoundError(f"There is no .conllu, .conll or .txt file in {path}.")
    return sorted(files)


def _matches(name: str, as_pattern: bool = True, recursive: bool = False) -> list[str]:
    """List the paths that a string names; none if it could not be a path."""
    try:
        if os.path.exists(path := os.path.expanduser(name)):
            return [path]
        as_pattern = as_pattern and len(path) <= _MAX_PATH
        return glob.glob(path, recursive=recursive) if as_pattern else []
    except (ValueError, RecursionError):  # a zero, a surrogate or endless slashes
        return []


def _files_in(folder: Path) -> list[Path]:
    # Unlike pathlib's, this glob leaves out hidden files.
    names = glob.glob("**", root_dir=folder, recursive=True)
    # unzip and unzstd leave the archive beside its contents, which would count twice.
    names = [name for name in names if not name.lower().endswith((".zip", ".zst"))]
    files = [folder / name for name in names if (folder / name).is_file()]
    kinds = ([file for file in files if _suffix(file) in k] for k in _KINDS)
    return next(filter(None, kinds), [])


def text_tasks(items: Iterable[Any], nlp: Any) -> Iterator[Task]:
    """Yield the tasks for strings and spaCy documents, which are numbered from 0."""

    def task() -> Task:
        parse = partial(parse_texts, nlp=nlp) if is_raw else parse_documents
        return Task(partial(parse, batch, first), len(batch), marks_agents)

    batch: list[bytes] = []
    first, n_bytes, is_raw, marks_agents = 0, 0, False, False
    for index, item in enumerate(items):
        if not (isinstance(item, str) or is_document(item)):
            raise TypeError(
                f"Text {index} is {item!r:.60}, not a string or a spaCy document. "
                "Drop missing texts, or replace them by empty strings."
            )
        is_full = n_bytes >= (TEXT_BATCH if is_raw else CONLLU_BATCH)
        # A document's vocabulary holds the labels of its parser.
        labels = getattr(getattr(item, "vocab", None), "strings", ())
        kind = isinstance(item, str), AGENT_LABEL in labels
        if batch and (is_full or kind != (is_raw, marks_agents)):
            yield task()
            batch, first, n_bytes = [], index, 0
        is_raw, marks_agents = kind
        batch.append(encode(item if is_raw else document_to_conllu(item)))
        n_bytes += len(batch[-1]) + 1
    if batch:
        yield task()


def _file_tasks(path: Path, file: File, nlp: Any, encoding: str) -> Iterator[Task]:
    if _suffix(path) == ".txt":
        blocks = _read_blocks(path, encoding, TEXT_BATCH, (b"\n",))
        for lines, line, size in passages(blocks):
            texts = list(map(encode, unwrap(lines)))
            yield Task(partial(parse_texts, texts, line, nlp), size, file=file)
        return

    # Whether agents are labelled is decided for the whole file. A long file with no
    # such label at its start is read twice; a pipe is judged by its start.
    read = partial(_read_blocks, path, encoding, CONLLU_BATCH, (b"\n\n", b"\n1\t"))
    blocks, marks_agents = read(), False
    held: list[tuple[bytes, int, int]] = []
    while not marks_agents and len(held) < _N_HELD and (batch := next(blocks, None)):
        held.append(batch)
        marks_agents = _has_agent(batch[0])
    is_pipe = not path.is_file() or path.is_relative_to("/dev")
    if len(held) == _N_HELD and not (marks_agents or is_pipe):
        marks_agents = any(_has_agent(block) for block, *_ in blocks)
        blocks, held = read(), []

    columns = STANDARD
    for block, line, size in chain(held, blocks):
        headers = [(0, columns), *find_headers(block, path)]
        columns = headers[-1][1]
        parse = partial(parse_conllu_plus, block, line, headers)
        yield Task(parse, size, marks_agents, file)


def _has_agent(block: bytes) -> bool:
    """Look for UD's label, or for spaCy's scheme, which always marks agents."""
    labels = b"\tobl:agent\t", b"\tnmod:agent\t", b"\tpobj\t"
    return any(map(block.lower().__contains__, labels))


def _read_blocks(
    path: Path, encoding: str, size: int, boundaries: tuple[bytes, ...]
) -> Iterator[tuple[bytes, int, int]]:
    """Yield (block, its first line's number, bytes read from disk for it).

    A block holds about `size` bytes and ends after the line feed that opens
    one of `boundaries`, the earlier ones preferred. A stretch with no boundary is
    cut short once it is well over the limit, for the parser to refuse.
    """
    pending, line, is_overlong = b"", 1, False
    for chunk, n_bytes in _read_chunks(path, size, encoding):
        pending += chunk
        block, first_line = b"", line
        if is_overlong:
            ends = [at + 1 for b in boundaries if (at := pending.find(b)) >= 0]
            # The last bytes may be the start of a boundary.
            end, is_overlong = min(ends, default=len(pending) - 2), not ends
            line += pending.count(b"\n", 0, end)
            pending, first_line = pending[end:], line
        if not is_overlong:
            end = next((at + 1 for b in boundaries if (at := pending.rfind(b)) >= 0), 0)
            if not end and len(pending) > 2 * MAX_BYTES:
                end, is_overlong = len(pending) - 2, True
            block, pending = pending[:end], pending[end:]
            line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        yield block, first_line, n_bytes
    if pending and not is_overlong:
        yield pending, line, 0


def _read_chunks(path: Path, size: int, encoding: str) -> Iterator[tuple[bytes, int]]:
    with open_stream(path, "the corpus") as stream:
        # Undecodable bytes are kept, so that the parser can name their line.
        text, done = io.TextIOWrapper(stream.file, encoding, "surrogateescape"), 0
        # Decoding is several times as fast in pieces that fit the processor's cache.
        pieces = iter(partial(text.read, min(size, _DECODE_LENGTH)), "")
        while chunk := list(islice(pieces, max(size // _DECODE_LENGTH, 1))):
            position = stream.raw.tell() if stream.raw.seekable() else 0
            # Joined files have byte-order marks in the middle too.
            data = b"".join(encode(piece.replace("\ufeff", "")) for piece in chunk)
            yield data, position - done
            done = position
