"""The parts of a string, such as its numbers, that another must match exactly."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._utils import number_distinct
from ..reading import Argument, Grammar, weight_matrix

# What is left of a probability if one string lacks a part of the other; if both do.
ONE_LACKS, _BOTH_LACK = 0.2, 0.02
_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|[^\W\d_]+|[$€£¥%<>=]")
_GRADED = re.compile(r"\b(?:\w{2,}(?:er|est)|best|worst|worse)\b(?! than)")
_NAMESPACE = re.compile(r"<?(?:\w+://)?(?:www\.)?(/?[^\W\d]\S*)[:/#][^\s:/#]+/?")


class ExactParts(NamedTuple):
    """The exact parts of one string."""

    contrasts: str  # such as "without", which another string must share exactly
    details: tuple[str, ...]  # such as numbers, which a vaguer string may lack
    namespace: str  # of an identifier; it counts only beside another


class ExactMatcher:
    """The exact parts of many strings, ready to compare."""

    def __init__(self, rows: list[ExactParts]) -> None:
        self._sets = set_matrix([f"+{row.contrasts}", *row.details] for row in rows)
        self._spaces = number_distinct(["", *(row.namespace for row in rows)])[1][1:]

    def factors(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Say how far a may imply b and b may imply a; and where neither may."""
        sets, first, second = self._sets, self._spaces[a], self._spaces[b]
        lacks = np.stack([share_within(sets, a, b), share_within(sets, b, a)]) < 1
        differ = lacks.all(axis=0) | ((first != second) & (first * second > 0))
        return np.where(differ, _BOTH_LACK, np.where(lacks, ONE_LACKS, 1)), differ


def set_matrix(rows: Iterable[Iterable[str]]) -> sparse.csr_array:
    """Give each row a one for each of its distinct strings."""
    return weight_matrix([[(each, 1) for each in sorted({*row})] for row in rows])[1]


def share_within(sets: sparse.csr_array, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the share of each set ``b`` that is in the set ``a``."""
    return (sets[a] * sets[b]).sum(axis=1) / np.diff(sets.indptr)[b]


def quantities(argument: Argument, grammar: Grammar) -> list[str]:
    """List an argument's numbers, and the month of a date."""
    if not any(word.is_number for word in argument.words):
        return []
    return [w.key for w in argument.words if w.is_number or w.key in grammar.months]


def argument_parts(
    argument: Argument, written: str, opening: str, grammar: Grammar
) -> ExactParts:
    """Find an argument's; ``opening`` is any preposition or denial of its own."""
    numbers = quantities(argument, grammar)
    features, text = argument.exact_features, argument.text
    contrasts = [opening, *(key for key, _, kind in features if kind == "contrast")]
    contrasts.append(text * (text in grammar.pronouns))
    if not grammar.negations:  # so that any word may be one
        contrasts += [word.key for word in argument.words]
    elif numbers:  # beside which an unknown word is part of an identifier
        contrasts += [word.key for word in argument.words if word.part < 0]
    links = [key for key, _, kind in features if kind == "link"]
    return _parts(contrasts, numbers, links, written, text, grammar)


def predicate_parts(
    written: str, words: list[str], unknown: list[str], grammar: Grammar
) -> ExactParts:
    """Find those of a predicate, which is read as these words."""
    tokens = _TOKEN.findall(written.lower())
    numbers = [
        word
        for word in tokens
        if word in grammar.numerals or word in grammar.ordinals or not word.isalpha()
    ]
    contrasts = grammar.contrasts.intersection(tokens)
    contrasts -= grammar.prepositions | grammar.negations
    denials = [word for word in tokens if word in grammar.negations]
    required = [*contrasts, *(denials if grammar.negations else words)[1:]]
    return _parts(required, numbers, unknown, written, "".join(words), grammar)


def _parts(
    contrasts: list[str],
    numbers: list[str],
    details: list[str],
    written: str,
    lemmas: str,
    grammar: Grammar,
) -> ExactParts:
    details = [*details, *numbers, *map(" ".join, pairwise(numbers))]
    contrasts = [*contrasts, *["0"] * (numbers == ["0"])]
    # "The largest city" and "a larger city" have the lemmas of "a large city".
    for word in _GRADED.findall(written := written.lower()):
        is_listed = word in grammar.class_of or word in grammar.adverbs
        if not (word in lemmas or is_listed or word in grammar.negations):
            (details if word.endswith("st") else contrasts).append("<graded>")
    found = " " not in written and _NAMESPACE.fullmatch(written)
    joined = " ".join(sorted(filter(None, contrasts)))
    return ExactParts(joined, tuple(details), found[1] if found else "")
