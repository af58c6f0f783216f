"""Sentences as trees of words that keep their written form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ._conllu import Sentences
from ._word_lists import ENGLISH_RELATIVES

_VERB_FORM = re.compile(r"VerbForm=\w+")
_RELATIVE = re.compile(r"PronType=[\w,]*Rel")


@dataclass(eq=False, slots=True)
class Word:
    """A node of a dependency tree. Words sort in reading order."""

    index: int
    form: str
    lemma: str
    upos: str
    label: str
    tense: str  # whatever the tags say of a verb's form, only ever compared
    is_relative: bool
    space: str  # what follows it in the text
    contraction: tuple[str, range] | None = None  # its multiword token, and its words
    head: "Word | None" = None
    children: list["Word"] = field(default_factory=list)

    def __lt__(self, other: "Word") -> bool:
        return self.index < other.index

    def dependents(self, *labels: str) -> list["Word"]:
        return sorted(child for child in self.children if child.label in labels)

    def first(self, *labels: str) -> "Word | None":
        return min(self.dependents(*labels), default=None)

    def attach(self, head: "Word | None", label: str) -> None:
        if self.head:
            self.head.children.remove(self)
        if head:
            head.children.append(self)
        self.head, self.label = head, label

    def subtree(self) -> list["Word"]:
        words = [self]
        for word in words:
            words.extend(word.children)
        return words


def read_trees(sentences: Sentences) -> Iterator[tuple[int, list[Word]]]:
    """The number in the batch and the words of each sentence that has no fault."""
    lines = sentences.block.decode(errors="surrogatepass").split("\n")
    bounds = sentences.bounds.tolist()
    for number, (start, stop) in enumerate(pairwise(bounds)):
        if sentences.fault[start:stop].any():
            continue
        rows = sentences.line[start:stop].tolist()
        words = [_word(index, lines[row]) for index, row in enumerate(rows)]
        heads = sentences.head[start:stop].tolist()
        for word, head, row in zip(words, heads, rows, strict=True):
            if head >= 0:
                word.attach(words[head - start], word.label)
            if row and lines[row - 1].startswith(f"{word.index + 1}-"):
                _contract(words, word.index, lines[row - 1])
        yield number, words


def _word(index: int, line: str) -> Word:
    _, form, lemma, upos, xpos, feats, _, label, _, misc, *_ = line.split("\t")
    form = (lemma if form == "_" else form).strip()
    lemma = (form if lemma in ("_", "") else lemma).lower()
    upos, label = upos.strip().upper(), label.strip().lower()
    tense = xpos if xpos.startswith("V") else str(_VERB_FORM.findall(feats))
    is_relative = lemma in ENGLISH_RELATIVES or bool(_RELATIVE.search(feats))
    space = _space(misc) if form else " "
    return Word(index, form, lemma, upos, label, tense, is_relative, space)


def _space(misc: str) -> str:
    return "" if "spaceafter=no" in misc.lower() else " "


def _contract(words: list[Word], first: int, line: str) -> None:
    ids, form, *_, misc = line.split("\t")[:10]
    last = ids.partition("-")[2]
    if last.isdecimal() and len(last) < 5 and (parts := words[first : int(last)]):
        parts[0].contraction = form.strip(), range(first, first + len(parts))
        is_cut_up = "".join(part.form for part in parts) == form  # not French "du"
        for part in parts:
            part.space = "" if is_cut_up else " "
        parts[-1].space = _space(misc)
