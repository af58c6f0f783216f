"""Unwrap raw text, parse it with spaCy, and pass the documents on as CoNLL-U."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress, count, pairwise
from statistics import median
from typing import Any

import numpy as np

from .._utils import import_extra
from ..reading import is_in_dictionary
from ._conllu import MAX_BYTES, Sentences, encode, parse_conllu

AGENT_LABEL = "obl:agent"
_NOT_TEXT = re.compile(b"\0|\xed[\xa0-\xbf]")  # a zero or a surrogate
_HIDDEN = re.compile("\x1b\\[[0-9;]*m|\ufeff")  # terminal colours, byte-order marks
_SEPARATORS_TO_SPACES = str.maketrans("\t\n", "  ")

_STOP = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\b(?:Mrs|e\.g|i\.e))"
    r"[.!?\u2026\u3002\uff01\uff1f\u0964\u061f]\W{0,4}$"
)
_OPENERS = {"The", "A", "An", "This", "There", "It", "He", "She", "They", "We", "In"}
_UNFINISHED = re.compile(r"(?:,| (?:an?|the|of|and|or|to|by|with|from))$")
_ITEM = re.compile(r"(?:[-*\u2022]|\d\d?[.)]) ")
# Across a break after a hyphen, or within Chinese or Japanese.
_NO_SPACE = re.compile(r"\w-.|[\u3000-\u9fff\uff00-\uffef]{2}$")
_WIDTHS = range(30, 200)  # at which text is wrapped
_PASSAGE = 20_000  # characters; not tied to the batches, so no result depends on them


def is_document(item: object) -> bool:
    """Tell whether `item` is a spaCy Doc or Span, without importing spaCy."""
    return hasattr(item, "vocab") and hasattr(item, "sents")


@lru_cache(maxsize=2)
def _load_by_name(name: str) -> Any:
    spacy = import_extra("spacy", "spacy")
    try:
        return spacy.load(name, exclude=["ner"])
    except OSError as error:
        raise ValueError(
            f"spaCy cannot load the pipeline {name!r}. Check the name, or install it "
            f"with `python -m spacy download {name}`."
        ) from error


def document_to_conllu(document: Any) -> str:
    """Write a parsed Doc or Span as CoNLL-U."""
    doc = document.as_doc() if hasattr(document, "as_doc") else document
    if doc.text.isspace():
        return ""
    if not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
        raise ValueError(
            "A spaCy document has no dependency parse or no parts of speech. Use a "
            "pipeline with a tagger and a parser, such as 'en_core_web_sm'."
        )
    lines = []
    for sentence in doc.sents:
        offset = sentence.start - 1
        for token in sentence:
            form, lemma = token.text, token.lemma_
            if not (form + lemma).isprintable():
                form, lemma = (
                    s.translate(_SEPARATORS_TO_SPACES) for s in (form, lemma)
                )
            number, head = token.i - offset, token.head.i - offset
            lines.append(
                f"{number}\t{form}\t{lemma}\t{token.pos_}\t{token.tag_}\t{token.morph}"
                f"\t{0 if head == number else head}\t{token.dep_}\t_"
                f"\t{'_' if token.whitespace_ else 'SpaceAfter=No'}\n"
            )
        lines.append("\n")
    return "".join(lines)


def parse_documents(documents: list[bytes], first: int) -> Sentences:
    """Read documents in CoNLL-U, with their numbers from `first` as positions."""
    sentences = parse_conllu(b"".join(documents), first_line=0)
    n_lines = [document.count(b"\n") for document in documents]
    sentences.positions = first + np.repeat(np.arange(len(documents)), n_lines)
    return sentences


def parse_texts(texts: list[bytes], first: int, nlp: Any) -> Sentences:
    """Parse raw texts, with their numbers from `first` as positions."""
    is_valid = [len(t) <= MAX_BYTES and not _NOT_TEXT.search(t) for t in texts]
    if isinstance(nlp, str | os.PathLike):
        nlp = _load_by_name(os.fspath(nlp))
    if not hasattr(nlp, "pipe"):
        raise TypeError(
            "Raw text needs nlp to be a spaCy pipeline or the name of one, such as "
            f"'en_core_web_sm'; got {nlp!r}."
        )
    # Runs of white space and decomposed accents would mislead the parser.
    docs = nlp.pipe(
        unicodedata.normalize("NFC", " ".join(_HIDDEN.sub("", text.decode()).split()))
        for text in compress(texts, is_valid)
    )
    # An invalid text becomes a comment line, which parse_conllu then refuses.
    documents = [
        encode(document_to_conllu(next(docs)))
        if valid
        else b"# %b\n\n" % text[: MAX_BYTES + 1].replace(b"\n", b" ")
        for text, valid in zip(texts, is_valid, strict=True)
    ]
    labels = getattr(nlp, "pipe_labels", {}).get("parser", ())
    sentences = parse_documents(documents, first)
    sentences.marks_agents = AGENT_LABEL in labels
    return sentences


def passages(
    blocks: Iterable[tuple[bytes, int, int]],
) -> Iterator[tuple[list[str], int, int]]:
    """Regroup the lines of blocks, if possible between paragraphs."""
    lines: list[str] = []
    first, length, size = 1, 0, 0
    for block, _, n_bytes in blocks:
        size += n_bytes
        text = block.decode(errors="surrogatepass")
        for line in text.removesuffix("\n").split("\n") if text else ():
            lines.append(line := line.rstrip())
            length += len(line) + 1
            factor = 1 if not line else 5 if _STOP.search(line) else 10
            if length > factor * _PASSAGE:
                yield lines, first, size
                lines, first, length, size = [], first + len(lines), 0, 0
    yield lines, first, size


def unwrap(lines: list[str]) -> list[str]:
    """Join hard-wrapped lines. Continuations become empty, to keep line numbers."""
    texts = lines.copy()
    for at in sorted(_soft_breaks(lines), reverse=True):
        rest = texts[at + 1].lstrip()
        space = "" if _NO_SPACE.search(lines[at][-2:] + rest[0]) else " "
        start = lines[at]
        # A typesetter's hyphen, as in "com-" and "pany", is no part of the word.
        halves = re.fullmatch(r".*?([A-Za-z]+)-\n([a-z]+).*", f"{start}\n{rest}")
        if halves and _is_split_word(*halves.groups()):
            start = start[:-1]
        texts[at : at + 2] = start + space + rest, ""
    return texts


def _is_split_word(*halves: str) -> bool:
    *own, joined = (is_in_dictionary(w, "en") for w in (*halves, "".join(halves)))
    return joined and not all(own)


def _soft_breaks(lines: list[str]) -> set[int]:
    """Find the lines that end only because the text was wrapped."""
    extended = {  # each line's length if it took the next word
        at: len(line) + 1 + len(after.split()[0])
        for at, (line, after) in enumerate(pairwise(lines))
        if line and after and len(line) < _WIDTHS.stop
    }
    inside = {at for at in extended if not _STOP.search(lines[at])}
    longest = max((len(line) for line in lines if " " in line), default=0)
    cut, full = set(), set()  # by the evidence of their words, and of their length
    for first in inside - {at + 1 for at in inside}:
        last = next(at for at in count(first) if at not in inside)
        has_capital = not lines[first].lstrip()[0].islower()
        words = {at: lines[at + 1].split()[0] for at in range(first, last)}
        cut |= {
            at
            for at, word in words.items()
            if (has_capital and word.islower()) or _UNFINISHED.search(lines[at])
        }
        # A name may begin a line, but not every line, as capitals do in headlines.
        is_list = all(map(str.istitle, words.values())) and (
            len(words) > 2 or not _OPENERS.isdisjoint(words.values())
        )
        is_wide = longest in _WIDTHS or words[last - 1] == lines[last]
        if is_wide and not is_list and _STOP.search(lines[last]):
            full |= {at for at in words if extended[at] > longest}
    if not inside or (len(cut) < 0.5 * len(inside) and len(full) < 0.9 * len(inside)):
        return cut & full

    lengths = [len(lines[at]) for at in cut | full]
    usual, width = median(lengths), min(max(lengths), longest)
    soft = cut | {at for at in inside if extended[at] > 0.8 * usual}  # it may be ragged
    # A full line with a stop may end its paragraph, if no blank line would say so.
    ends = {at for at in extended.keys() - inside if extended[at] > width}
    if "" in lines[1:-1] or 2 * len(ends) >= len(extended) - len(inside):
        soft |= ends
    items = {at for at, line in enumerate(lines) if _ITEM.match(line)}
    return soft - {at - 1 for at in items if len(items) > 1 and at - 1 not in full}
