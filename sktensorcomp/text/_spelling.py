"""How the counts spell verbs with particles, names, and predicates of several words."""

import numpy as np

from ..core import ABSENT, name_key
from ._conllu import XPOS
from ._labels import NAME, NOUN, OTHER, PARTICLE, VERB
from ._parse import Parse, translate
from ._word_lists import SEPARABLE_PREFIXES

_PREFIX_TAGS = "ptkvz", "vz|fin"  # in German and Dutch treebanks


def drop_blanks(parse: Parse) -> None:
    """A word with neither lemma nor form is not counted."""
    parse.tag[parse.has_lemma({"", "_", ABSENT})] = OTHER


def join_particles(parse: Parse) -> None:
    """Make each particle part of its verb's lemma: "lay_off", but "anbauen"."""
    words, lemma = parse.words, parse.lemma
    particles = np.flatnonzero(parse.relation == PARTICLE)
    particles = particles[parse.tag[parse.head[particles]] == VERB]
    labels = parse.sentences.deprel[particles]
    is_prefix = parse.from_field(XPOS, particles, _PREFIX_TAGS.__contains__)
    is_prefix |= translate(labels, words, "compound:preverb".__eq__)
    for token, is_marked in zip(particles.tolist(), is_prefix.tolist(), strict=True):
        head = parse.head[token]
        verb, particle = words[lemma[head]], words[lemma[token]]
        if is_marked or (particle in SEPARABLE_PREFIXES and verb.endswith("n")):
            # Some treebanks have it in the lemma already.
            words.append(particle * (not verb.startswith(particle)) + verb)
        else:
            words.append(f"{verb}_{particle}")
        lemma[head] = len(words) - 1


def capitalize_names(parse: Parse) -> None:
    """A name that no capital can tell from a noun, as in Chinese, becomes a noun."""
    names = np.flatnonzero(parse.tag == NAME)
    used, ids = np.unique(parse.lemma[names], return_inverse=True)
    lemmas = [parse.words[index] for index in used.tolist()]
    keys = list(map(name_key, lemmas))
    is_caseless = np.array(list(map(str.__eq__, lemmas, keys)), bool)
    parse.tag[names[is_caseless[ids]]] = NOUN
    parse.lemma[names] = len(parse.words) + ids
    parse.words += keys


def join_predicates(words: list[str], parts: np.ndarray) -> np.ndarray:
    """Add to `words` each row of indices, without its NONEs; return where they are."""
    spellings = [*words, ""]  # NONE picks the last
    columns = [[spellings[index] for index in part] for part in parts.T.tolist()]
    words += ["_".join(filter(None, row)) for row in zip(*columns, strict=True)]
    return np.arange(len(words) - len(parts), len(words))
