"""Labels for the networks that compare slots: the teacher's answers, and WordNet.

A row has two strings, how likely the first implies the second (``forward``) and the
reverse (``backward``); predicates also have ``crossed`` and ``opposed``.
Null is unknown.
"""

import re

import numpy as np
import polars as pl
from rapidfuzz import distance
from scipy.special import expit

from sktensorcomp import RoleVectorBuilder, SVOVectorizer
from sktensorcomp.datasets import load_wordnet
from sktensorcomp.models import view_of
from sktensorcomp.verbs import ask_teacher

from ..wikipedia import WORDNET
from .argument_pairs import argument_questions, asked_pairs, labelled_pairs
from .counts import united_corpus
from .predicate_pairs import (
    PROBES,
    predicate_pairs,
    questions,
    quotas,
    read_verbs,
    symmetry_questions,
)

_TEMPERATURE = 1.7
# Leads in logits. The teacher finds unrelated events contradictory too, but less so.
_OPPOSED, _OPPOSED_SPREAD, _SYMMETRIC = 8.7, 0.5, 6.0
_VERBS_IMPLY, _NOUNS_IMPLY = 1.5, 3.0  # it also lets a chemical be a chemist
_N_RANDOM = 60_000
_LABELS = "forward", "backward", "opposed"
# How many pairs of each kind are drawn, which sets how readily arguments are merged.
SIZES = {
    "aliases": 25_000,
    "synonyms": 25_000,
    "kinds": 15_000,
    "siblings": 20_000,
    "siblings names": 25_000,
    "sharing a word": 20_000,
    "sharing a word names": 12_000,
    "longer nouns": 15_000,
    "longer names": 5_000,
    "spelt alike": 14_000,
    "like names": 15_000,
    "antonyms": 4_000,
    "other things": 8_000,
    "respelt": 5_000,
    "people": 20_000,
    "other people": 24_000,
    "firms": 12_000,
    "other firms": 10_000,
    "initials": 3_000,
    "other initials": 3_000,
    "asked": 45_000,
}


def _leads(logits: np.ndarray) -> np.ndarray:
    """Return how far entailment leads contradiction and neutrality."""
    return logits[:, 1] - logits[:, ::2].max(axis=1)


def _implies(logits: np.ndarray, even: float) -> list[np.ndarray]:
    return np.split(expit((_leads(logits) - even) / _TEMPERATURE), 2)


def _opposed(logits: np.ndarray) -> np.ndarray:
    return expit(
        (logits[:, 0] - logits[:, 1:].max(axis=1) - _OPPOSED) / _OPPOSED_SPREAD
    )


def _labelled(rows, **labels) -> pl.DataFrame:
    frame = pl.DataFrame(rows, ["first", "second", "crossed"], orient="row")
    labels = {name: labels.get(name, pl.lit(None)) for name in _LABELS}
    return frame.with_columns(**labels).cast(dict.fromkeys(_LABELS, pl.Float32))


def _asked_before(teacher) -> pl.DataFrame:
    """Ask again what the pretrained model asked: each rarer verb of a commoner one."""
    read, said, _ = read_verbs()
    texts = dict(zip(read.verb_model.verbs, said, strict=True))
    clauses = view_of(SVOVectorizer().fit()).read(united_corpus().counts.clauses)
    found = ask_teacher(teacher, clauses, RoleVectorBuilder().n_pairs, False)
    found = [
        row for row in found if row.first != row.second and {*row[:2]} <= texts.keys()
    ]
    return _labelled(
        [(texts[a], texts[b], crossed) for a, b, crossed, _ in found],
        forward=np.clip([row.similarity for row in found], 0.02, 0.85),
    )


def predicate_labels(teacher) -> pl.DataFrame:
    """Label pairs of predicates, each predicate against itself, and random pairs."""
    rng, (_, said, counts) = np.random.default_rng(0), read_verbs()
    probes = teacher.predict(symmetry_questions())
    leads = [*PROBES.values()] @ _leads(probes).reshape(len(PROBES), -1)
    symmetry = expit(leads - _SYMMETRIC)
    own = _labelled(
        [(text, text, True) for text in said],
        forward=symmetry,
        backward=symmetry,
        opposed=(1 - symmetry) * _opposed(probes[: len(said)]),
    )
    own = own[np.repeat(np.arange(len(said)), (quotas(100_000) // 3).clip(2, 12))]

    pairs = predicate_pairs()
    asked = questions(pairs)
    logits = teacher.predict(asked + [each[::-1] for each in asked])
    forward, backward = _implies(logits, _VERBS_IMPLY)
    taught = _labelled(
        pairs[:, :3].rows(),
        forward=forward,
        backward=backward,
        opposed=_opposed(np.mean(np.split(logits, 2), axis=0)),
    )
    listed = load_wordnet(WORDNET)
    is_alike = listed["similarity"].to_numpy() > 0
    alike = np.where(is_alike, 0.8, 0)
    listed = _labelled(
        listed[:, :3].rows(), forward=alike, backward=alike, opposed=~is_alike
    )
    both = pl.concat([taught, listed, _asked_before(teacher)])

    # A symmetric predicate relates alike in both orders, and any other in at most one.
    symmetric = [text for text, p in zip(said, symmetry, strict=True) if p > 0.5]
    ends = pl.col("first", "second").is_in(symmetric)
    is_symmetric = pl.any_horizontal(ends)
    implies = pl.max_horizontal("forward", "backward") > 0.7
    both = both.remove(is_symmetric & pl.col("crossed") & ~implies)
    turned = both.with_columns(~pl.col("crossed"))
    is_asked_once = pl.col("backward").is_not_null()  # the others were asked both ways
    others = turned.filter(~is_symmetric & implies & is_asked_once)[:, :3].rows()
    others = _labelled(others, forward=0.02, backward=0.02)

    shares = counts**0.3 / (counts**0.3).sum()
    drawn = rng.choice(len(said), (_N_RANDOM, 2), p=shares).tolist()
    drawn = [(said[u], said[v], u % 3 == 0) for u, v in drawn if u != v]
    drawn = _labelled(drawn, forward=0.02, backward=0.02, opposed=0)
    others = others.join(both, both.columns[:3], how="anti", maintain_order="left")
    return pl.concat(
        [
            both,
            turned.filter(pl.all_horizontal(ends) | (is_symmetric & ~implies)),
            others,
            own,
            drawn,
        ]
    )


def argument_labels(teacher) -> pl.DataFrame:
    """Label pairs of arguments, in the proportions of ``SIZES``."""
    rng, kinds = np.random.default_rng(0), labelled_pairs()
    implies = _implies(teacher.predict(argument_questions()), _NOUNS_IMPLY)
    kinds["asked"] = list(zip(*zip(*asked_pairs(), strict=True), *implies, strict=True))
    rows = [
        (*kinds[kind][i][:2], *map(float, kinds[kind][i][2:]), kind)
        for kind, size in SIZES.items()
        for i in rng.permutation(max(size, len(kinds[kind])))[:size] % len(kinds[kind])
    ]
    rows = [(*row, _is_guess(*row[:2], kind)) for *row, kind in rows]
    return pl.DataFrame(rows, ["first", "second", *_LABELS[:2], "guess"], orient="row")


def _is_guess(first: str, second: str, kind: str) -> bool:
    """Tell whether only WordNet could vouch for a pair, like *Bombay* and *Mumbai*."""
    a, b = sorted(
        (re.findall(r"\w+", each.lower()) for each in (first, second)), key=len
    )
    is_plain = {*a} <= {*b} or "".join(a) in ("".join(b), "".join(w[0] for w in b))
    x, y = "".join(a), "".join(b)
    edits = distance.Levenshtein.distance(x, y)
    is_plain |= x[:2] == y[:2] and 6 * edits <= len(x) and edits < 3
    return not is_plain and (kind in ("aliases", "synonyms") or len(b) == 1)
