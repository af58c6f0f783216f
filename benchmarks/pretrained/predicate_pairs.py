"""Pairs of predicates to ask the teacher about, from the counts and from WordNet."""

from calendar import month_name
from functools import cache

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.preprocessing import normalize

from sktensorcomp import ABSENT, SVOVectorizer
from sktensorcomp._utils import batches, projected, unit_rows
from sktensorcomp.base import PREDICATE_AXES, SYMMETRIC_AXES
from sktensorcomp.models import view_of
from sktensorcomp.reading import inflected, make_grammar, participle

from ..tasks import PRONOUNS
from ..wikipedia import DATA

NAMES = "Kerlin", "Dorma"  # arguments of which the teacher knows nothing
COLUMNS = "first", "second", "crossed", "subject", "object"
_COMMON_FRAME, _N_GENERAL = 200, 220  # predicates
_ADVERBS = "also once still often first later then always now just almost"
_OPENERS = "began continued helped tried wanted ceased managed used went_on"
# With their weights. The teacher denies most swaps, and grants "contained each other".
PROBES = {
    ("Kerlin {} Dorma.", "Dorma {} Kerlin."): 0.25,
    ("Kerlin {} Dorma.", "Dorma {} someone."): 0.8,
    ("Alex {} Kim", "Alex and Kim {} each other"): 1.0,
    ("France {} Spain", "France and Spain {} each other"): 1.0,
}


@cache
def read_verbs():
    """Read each predicate of the pretrained model; the commonest come first."""
    view = view_of(SVOVectorizer().fit())
    verbs = view.read([("it", "be", "it")]).verb_model.verbs
    read = view.read([(ABSENT, verb, ABSENT) for verb in verbs])
    table = read.word_table
    counts = table.verb_frequencies[table.verbs.ids(verbs)]
    said = [inflected(verb, table, "en", past=True) for verb in verbs]
    return read, said, counts.astype(float)


@cache
def _triples() -> pl.DataFrame:
    """The counted triples, with each predicate's position as ``verb``."""
    verbs = read_verbs()[0].verb_model.verbs
    folders = DATA / "wikipedia", DATA / "wikipedia/wide"
    both = pl.concat(
        [pl.read_parquet(folder / "triples.parquet") for folder in folders],
        how="vertical_relaxed",
    )
    vague = pl.col("subject", "object").is_in([*PRONOUNS, *month_name])
    both = both.remove(pl.any_horizontal(vague))
    both = both.remove(pl.col("subject") == pl.col("object"))
    both = both.group_by("subject", "verb", "object").agg(pl.max("count"))
    both = both.sort("subject", "verb", "object")
    return both.with_columns(verb=verbs.ids(both["verb"])).filter(pl.col("verb") >= 0)


def quotas(n_pairs: int) -> np.ndarray:
    _, said, counts = read_verbs()
    # Relations that a noun names are rare in text, and common in knowledge graphs.
    is_noun = [text.startswith("was the ") and text.endswith(" of") for text in said]
    shares = counts**0.42 * np.where(is_noun, 3, 1)
    return np.ceil(n_pairs * shares / shares.sum()).astype(int)


def _nearest(scores, n_pairs: int) -> list[tuple[int, int, bool]]:
    """Take each predicate's best others; ``scores`` gives straight and crossed rows."""
    read, _, counts = read_verbs()
    n, limits, bonus = len(counts), quotas(n_pairs), 0.04 * np.log1p(counts)
    stems = [max(verb.split("_"), key=len) for verb in read.verb_model.verbs]
    found = {}
    for rows in batches(n, 2 * n):
        both = np.hstack([each + bonus for each in scores(rows)])
        shortlists = np.argpartition(-both, 150)[:, :150]
        for u, (row, top) in enumerate(zip(both, shortlists, strict=True), rows.start):
            taken = []
            for cell in top[np.argsort(-row[top], kind="stable")].tolist():
                crossed, v = divmod(cell, n)
                key = min(u, v), max(u, v), bool(crossed)
                is_new = v != u and key not in found and taken.count(stems[v]) < 2
                if is_new and len(taken) < limits[u]:
                    taken.append(stems[v])
                    found[key] = None
    return list(found)


@cache
def _neighbors(general: bool = False) -> list[tuple[int, int, bool]]:
    """Pair predicates that the model finds alike, converse or opposed.

    If ``general``, the second is one of those that take the most pairs of arguments.
    """
    read = read_verbs()[0]
    words = unit_rows(read.vectors("verb"))
    own = projected(words, "predicates", PREDICATE_AXES)
    own = unit_rows(read.verb_model.predicate_vectors(read, own))
    halves = np.split(own, [SYMMETRIC_AXES], axis=1)

    def cosines(rows):
        symmetric, directed = (half[rows] @ half.T for half in halves)
        return symmetric + directed, symmetric - directed

    if general:
        frames = np.bincount(_triples()["verb"], minlength=len(words))
        is_broad = np.array(["_" in verb for verb in read.verb_model.verbs])
        ranks = np.argsort(
            np.argsort(-frames * np.where(is_broad, 4, 1), kind="stable")
        )
        bonus = np.where(ranks < _N_GENERAL, -0.04 * np.log1p(ranks), -9)
        return _nearest(
            lambda rows: [
                0.5 * words[rows] @ words.T + each + bonus for each in cosines(rows)
            ],
            28_000,
        )

    def alike_words(rows):
        return [words[rows] @ words.T + 0.1 * abs(each) for each in cosines(rows)]

    return [*dict.fromkeys(_nearest(cosines, 52_000) + _nearest(alike_words, 20_000))]


def _general() -> list[tuple[int, int, bool]]:
    known = {*_neighbors()}
    return [each for each in _neighbors(general=True) if each not in known]


def _sharing_arguments(rng) -> pl.DataFrame:
    """Pair predicates that are said of the same two nouns, with those nouns."""
    triples, n = _triples(), len(read_verbs()[2])
    turned = pl.col("subject") > pl.col("object")
    frame = pl.concat_list("subject", "object").list.sort().list.join(" ").rank("dense")
    triples = triples.with_columns(turned=turned, frame=frame)
    triples = triples.with_columns(size=pl.len().over("frame"))
    triples = triples.filter(pl.col("size").is_between(2, _COMMON_FRAME - 1))
    weight = pl.col("count").log1p() * (_COMMON_FRAME / pl.col("size")).log()
    triples = triples.with_columns(weight=weight)
    verbs, frames, turned, weights = (
        triples[name].to_numpy() for name in ("verb", "frame", "turned", "weight")
    )
    shape = n, 2 * frames.max() + 2
    straight, crossed = (
        normalize(sparse.csr_array((weights, (verbs, 2 * frames + side)), shape))
        for side in (turned, ~turned)
    )
    others = straight.T.tocsr(), crossed.T.tocsr()
    best = _nearest(
        lambda rows: [
            np.where((x := (straight[rows] @ each).toarray()) > 0, 8 * x, -9)
            for each in others
        ],
        52_000,
    )
    best = pl.DataFrame(best, ["verb", "verb_right", "crossed"], orient="row")
    pairs = triples.join(triples, "frame", maintain_order="left_right")
    pairs = pairs.filter(pl.col("verb") < pl.col("verb_right")).with_columns(
        crossed=pl.col("turned") != pl.col("turned_right"),
        weight=pl.col("weight") * pl.col("weight_right"),
    )
    keys = best.columns
    typical = pairs.join(best, keys, how="semi", maintain_order="left")
    typical = typical.sort("weight", descending=True, maintain_order=True)
    # Pairs at random are what a table of extracted triples holds.
    chances = (pairs["weight"] / pairs["size"]).to_numpy()
    drawn = pairs[rng.choice(len(pairs), 28_000, p=chances / chances.sum())]
    both = pl.concat([typical, drawn]).unique(keys, keep="first", maintain_order=True)
    said = pl.Series(read_verbs()[1])
    return both.select(
        first=said.gather(both["verb"]),
        second=said.gather(both["verb_right"]),
        crossed="crossed",
        subject=_with_article("subject"),
        object=_with_article("object"),
    )


def _with_article(column: str) -> pl.Expr:
    noun = pl.col(column)
    return pl.when(noun == noun.str.to_lowercase()).then("the " + noun).otherwise(noun)


def _longer(rng) -> list[tuple[str, str, bool]]:
    """Pair predicates that the model must compose with plainer ones."""
    read, said, _ = read_verbs()
    table, verbs, grammar = read.word_table, read.verb_model.verbs, make_grammar("en")
    modifiers = pl.read_parquet(DATA / "wikipedia/wide/modifiers.parquet")
    modifiers = modifiers.filter(pl.col("count") > 2).sort("modifier", "noun")
    modifiers = modifiers.partition_by("noun", as_dict=True)
    objects = _triples().filter(pl.col("count") > 1).partition_by("verb", as_dict=True)
    adverbs = [word for word in table.adjectives if word.endswith("ly")][:150]
    adverbs += _ADVERBS.split()
    near: dict[int, list] = {}
    for u, v, crossed in _neighbors():
        near.setdefault(u, []).append((v, crossed))
        near.setdefault(v, []).append((u, crossed))

    def drawn(rows: pl.DataFrame, column: str) -> str:
        shares = rows["count"].to_numpy() ** 0.75
        return rows[column][int(rng.choice(len(rows), p=shares / shares.sum()))]

    found, shares = [], quotas(10**7)
    for u in rng.choice(len(said), 30_000, p=shares / shares.sum()).tolist():
        first, *rest = said[u].split()
        nouns = [w for w in rest if w not in grammar.class_of and (w,) in modifiers]
        bases, kind = [u], rng.random()
        if nouns and kind < 0.75:  # "was the former capital of"
            modifier = drawn(modifiers[nouns[-1],], "modifier")
            text = said[u].replace(f" {nouns[-1]}", f" {modifier} {nouns[-1]}")
        elif not rest and (u,) in objects and kind < 0.65:  # "violated the law of"
            noun = drawn(objects[u,], "object")
            own = [v for v in verbs.ids([f"be_{noun}_of", f"have_{noun}_in"]) if v >= 0]
            word = rng.choice(["of", "of", "of", "in", "in", "to", "with", "for", "on"])
            text = f"{first} {'the ' * (word == 'of')}{noun} {word}"
            bases += [
                v for v in verbs.ids([noun, f"{verbs[u]}_{word}"]) if v >= 0
            ] + own
        elif not rest and kind < 0.85:
            found += [
                (f"was {participle(verbs[u])} by", said[v], not crossed)
                for v, crossed in near.get(u, [])[: rng.integers(4)][-1:]
            ]
            continue
        elif kind > 0.95:
            opener = rng.choice(_OPENERS.split()).replace("_", " ")
            text = f"{opener} {inflected(verbs[u], table, 'en', past=False)}"
        else:
            adverb = rng.choice(adverbs)
            words = [first, adverb] if first == "was" else [adverb, first]
            text = " ".join([*words, *rest])
        base = int(rng.choice(bases))
        if rng.random() < 0.65 or base not in near:
            found.append((text, said[base], base != u and rng.random() < 0.3))
        else:
            v, crossed = near[base][rng.integers(len(near[base]))]
            found.append((text, said[v], crossed))
    return found


def predicate_pairs() -> pl.DataFrame:
    """List pairs of predicates, and the arguments with which to ask about them."""
    rng, said = np.random.default_rng(0), read_verbs()[1]
    named = [(said[u], said[v], crossed) for u, v, crossed in _neighbors()]
    named += [(said[u], said[v], crossed) for u, v, crossed in _general()]
    named = [(a, b, bool(crossed), *NAMES) for a, b, crossed in named + _longer(rng)]
    named = pl.DataFrame(named, COLUMNS, orient="row")
    return pl.concat([_sharing_arguments(rng), named]).unique(maintain_order=True)


def questions(pairs: pl.DataFrame) -> list[tuple[str, str]]:
    """Word each pair as a premise and a hypothesis."""

    def sentence(*words: str) -> str:
        return (text := " ".join(words))[0].upper() + text[1:] + "."

    return [
        (sentence(s, a, o), sentence(o, b, s) if crossed else sentence(s, b, o))
        for a, b, crossed, s, o in pairs.select(COLUMNS).rows()
    ]


def symmetry_questions() -> list[tuple[str, str]]:
    """Ask of each predicate whether it is symmetric, in each of ``PROBES``."""
    return [(a.format(v), b.format(v)) for a, b in PROBES for v in read_verbs()[1]]
