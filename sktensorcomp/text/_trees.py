"""Build trees of word forms, in the shape of spaCy's English parses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ._conllu import DEPREL, FORM, ID, LEMMA, MISC, NONE
from ._labels import (
    ADJECTIVE,
    ADPOSITION,
    AUX,
    BE,
    DOUBLED_CLITIC,
    PARTICLE,
    PUNCTUATION,
    VERB,
)
from ._links import find_links
from ._parse import Parse
from ._polarity import find_polarity

MAX_CHARACTERS = 1_000
VERBAL = VERB, BE, AUX
_CORRECTED = {DOUBLED_CLITIC: "dep", PARTICLE: "prt"}
_RENAMED = {
    "nsubj:pass": "nsubjpass",
    "csubj:pass": "csubjpass",
    "aux:pass": "auxpass",
    "acl:relcl": "relcl",
    "advcl:relcl": "relcl",
    "nmod:poss": "poss",
    "nsubj:outer": "outer",
    "csubj:outer": "outer",
    "rcmod": "relcl",
    "obj": "dobj",
    "iobj": "dative",
}
_CLAUSE_LABELS = {
    *("nsubj", "csubj", "expl", "aux", "auxpass", "neg", "mark", "cc", "cop"),
    *("advcl", "parataxis", "discourse", "vocative", "dislocated"),
}
# A comma or a bracket is kept only with its neighbours on these sides.
_SIDES = {",": (-1, 1), "(": (1,), ")": (-1,)}
_PAIRED = {*'"“”„«»‘’`()[]{}', "'", "``", "''"}  # noqa: RUF001


@dataclass(eq=False, slots=True)
class Word:
    """A node of a dependency tree. Words sort in reading order."""

    index: int
    text: str
    space: str  # what follows it
    label: str
    lemma: str
    tag: int
    form: int
    voice: int
    is_suspended: bool
    contraction: tuple[str, range] | None = None  # its multiword token, and its words
    is_aside: bool = False  # parenthetical, so left out of its head's phrase
    head: "Word | None" = None
    subject: "Word | None" = None
    antecedent: "Word | None" = None
    negates: "Word | None" = None
    negated_with: "Word | None" = None
    negators: list["Word"] = field(default_factory=list)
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

    def negation(self) -> list["Word"]:
        """List the words that negate it, or the conjunct whose negation it shares."""
        negators = (self.negated_with or self).negators
        return [word for negator in negators for word in negator.subtree()]

    def ancestors(self) -> Iterator["Word"]:
        word = self
        while word.head:
            yield (word := word.head)


def read_trees(parse: Parse) -> Iterator[tuple[int, list[Word]]]:
    """Yield the index of each sentence's first word, and its words."""
    sentences, links = parse.sentences, find_links(parse)
    negates, negated_with, _, is_suspended = find_polarity(parse, links)
    lines = sentences.block.decode(errors="replace").split("\n")
    lemmas = list(parse.words)
    codes = sentences.lines, parse.lemma, parse.relation, parse.tag, parse.form
    pointers = parse.head, links.subject, links.antecedent, negates, negated_with
    table = np.stack([*codes, links.voice, is_suspended, *pointers], axis=1)
    for start, stop in pairwise(sentences.bounds.tolist()):
        rows, words = table[start:stop].tolist(), []
        for index, (line, lemma, relation, *grammar) in enumerate(rows):
            fields = lines[line].split("\t")
            text = fields[LEMMA if fields[FORM] == "_" else FORM].strip()
            label = _CORRECTED.get(relation) or fields[DEPREL].strip().lower()
            space = _space(fields) if text else " "
            words.append(Word(index, text, space, label, lemmas[lemma], *grammar[:4]))
        for word, row in zip(words, rows, strict=True):
            targets = row[-len(pointers) :]
            head, *found = [None if at == NONE else words[at - start] for at in targets]
            word.attach(head, word.label)
            word.subject, word.antecedent, word.negates, word.negated_with = found
            if word.negates:
                word.negates.negators.append(word)
            if (before := lines[row[0] - 1]).startswith(f"{word.index + 1}-"):
                _mark_contraction(words, word.index, before.split("\t"))
        yield start, words


def _space(fields: list[str]) -> str:
    return "" if "spaceafter=no" in fields[MISC].lower() else " "


def _mark_contraction(words: list[Word], first: int, fields: list[str]) -> None:
    if len(fields) < 10:  # refused with the sentence before it
        return
    text, last = fields[FORM], fields[ID].partition("-")[2]
    if last.isdecimal() and len(last) < 5 and (parts := words[first : int(last)]):
        parts[0].contraction = text.strip(), range(first, first + len(parts))
        is_cut_up = "".join(part.text for part in parts) == text  # not French "du"
        for part in parts:
            part.space = "" if is_cut_up else " "
        parts[-1].space = _space(fields)


def promote_function_words(words: list[Word]) -> None:
    """Make copulas and prepositions the heads of a UD tree, as spaCy's are."""
    for word in words:
        kind = word.label.partition(":")[0]
        word.label = _RENAMED.get(word.label) or _RENAMED.get(kind, kind)
        if word.label == "advmod" and word.negates:
            word.label = "neg"
    for word in words:
        if copula := word.first("cop"):
            _promote_copula(word, copula)
    for word in words:
        if word.label in ("obl", "nmod", "attr", "conj"):
            _promote_preposition(word)


def _promote_copula(predicate: Word, copula: Word) -> None:
    outer = predicate.first("outer")  # "the trouble is that cats chase mice"
    copula.attach(predicate.head, predicate.label)
    copula.subject = outer or predicate.subject
    copula.is_suspended = predicate.is_suspended
    if predicate.negated_with is not predicate:
        copula.negated_with = predicate.negated_with
    for child in list(predicate.children):
        if outer:
            moves = child < copula
        elif child.label == "conj":
            moves = child.tag in VERBAL or bool(child.first("cop", "nsubj"))
        elif child.label in ("obl", "advmod", "punct"):
            is_adjective = predicate.tag == ADJECTIVE
            moves = child < copula or (child.label == "obl" and not is_adjective)
        else:
            moves = child.label in _CLAUSE_LABELS
        if moves:
            child.attach(copula, "nsubj" if child is outer else child.label)
            if child.negated_with is predicate:
                child.negated_with = copula
            if child.negates is predicate:
                predicate.negators.remove(child)
                copula.negators.append(child)
    label = "ccomp" if outer else "acomp" if predicate.tag == ADJECTIVE else "attr"
    predicate.attach(copula, label)


def _promote_preposition(noun: Word) -> None:
    markers = [word for word in noun.dependents("case") if word.tag == ADPOSITION]
    head, label = noun.head, "prep"
    if not (markers and head):
        return
    if noun.label == "conj":  # "in barns and on posts"
        if head.label != "pobj":
            return
        head, label = head.head, "conj"
    preposition = markers[0]
    preposition.attach(head, label)
    for word in markers[1:] + noun.dependents("cc") * (label == "conj"):
        word.attach(preposition, word.label)
    noun.attach(preposition, "pobj")


def to_text(words: Iterable[Word]) -> str:
    """Join the words as they are written, with one space for each gap.

    If it is too long, the words farthest from the first one given are left out.
    """
    words = list(dict.fromkeys(words))
    text = _join(_trim(sorted(words)))
    if len(text) > MAX_CHARACTERS:
        head, room = words[0].index, MAX_CHARACTERS + 1
        kept: list[Word] = []
        for word in sorted(words, key=lambda word: abs(word.index - head)):
            room -= len(word.text) + 1
            if room < 0 and kept:
                break
            kept.append(word)
        text = _join(_trim(sorted(kept)))[:MAX_CHARACTERS]
    return text


def _trim(words: list[Word]) -> list[Word]:
    """Drop outer punctuation, except a quote or bracket whose partner is inside."""
    present = {word.index for word in words}
    words = [
        word
        for word in words
        if word.text
        and all(word.index + side in present for side in _SIDES.get(word.text, ()))
    ]
    inner = [at for at, word in enumerate(words) if not _is_punctuation(word)]
    if not inner:
        return []
    start, stop = inner[0], inner[-1] + 1
    marks = [w for w in words[start:stop] if w.text in _PAIRED and w.tag == PUNCTUATION]
    if len(marks) % 2:
        closers = [at for at in range(stop, len(words)) if words[at].text in _PAIRED]
        if start and words[start - 1].text in _PAIRED:
            start -= 1
        elif closers:
            stop = closers[0] + 1
    return words[start:stop]


def _is_punctuation(word: Word) -> bool:
    return word.tag == PUNCTUATION and not any(map(str.isalnum, word.text))


def _join(words: list[Word]) -> str:
    pieces, at = [], 0
    while at < len(words):
        text, size = words[at].text, 1
        if contraction := words[at].contraction:
            token, parts = contraction
            if [word.index for word in words[at : at + len(parts)]] == list(parts):
                text, size = token or text, len(parts)
        at += size
        last = words[at - 1]
        is_adjacent = at < len(words) and words[at].index == last.index + 1
        pieces += [text, last.space if is_adjacent else " "]
    return "".join(pieces[:-1])
