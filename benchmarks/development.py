"""The project's own development sets, which are model-labelled or made by rule."""

import numpy as np

from sktensorcomp.datasets import load_wikipedia
from sktensorcomp.reading import participle

from .tasks import PRONOUNS
from .wikipedia import ROOT


def _lines(name: str) -> list[list[str]]:
    lines = (ROOT / f"benchmarks/data/{name}.txt").read_text().splitlines()[1:]
    return [[part.strip() for part in line.split("|")] for line in lines]


def other_verbs() -> tuple[np.ndarray, np.ndarray]:
    """Each phrase beside both paraphrases of its verb, of which one fits."""
    pairs, labels = [], []
    for verb, *groups in _lines("other_verbs"):
        senses = dict(group.split(":") for group in groups)
        for fitting, frames in senses.items():
            for s, o in map(str.split, frames.split(",")):
                pairs += [(s, verb, o, s, landmark, o) for landmark in senses]
                labels += [landmark == fitting for landmark in senses]
    return np.array(pairs), np.array(labels)


def senses() -> tuple[np.ndarray, np.ndarray]:
    """The same with adjectives, and with a rating for each paraphrase."""
    pairs, ratings = [], []
    for verbs, frames in _lines("senses"):
        verb, *landmarks = verbs.split()
        for frame in frames.split(", "):
            arguments, *own = frame.rsplit(maxsplit=2)
            s, o = arguments.split("/")
            pairs += [(s, verb, o, s, landmark, o) for landmark in landmarks]
            ratings += map(float, own)
    return np.array(pairs), np.array(ratings)


def voices(n: int = 1000) -> np.ndarray:
    """Contrasts: a clause and its passive, then it and its roles swapped."""
    triples = load_wikipedia().triples.head(100 * n).iter_rows()
    rows = []
    for s, verb, o, count in triples:
        if count > 2 and s != o and verb != "have" and not {s, o} & {*PRONOUNS}:
            s, o, done = f"the {s}", f"the {o}", participle(verb)
            clause, passive = (s, f"has {done}", o), (o, f"has been {done} by", s)
            rows.append((*clause, *passive, *clause, *clause[::-1]))
    return np.array(rows[:n])
