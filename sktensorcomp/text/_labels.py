"""What the tags and dependency labels of UD and of spaCy mean to the rules."""

from collections.abc import Callable

import numpy as np

from ..core import normalize_word
from ._conllu import Sentences

# Plain integers, so that kernels can use them.
OTHER, PUNCTUATION, RELATIVE, PRONOUN, NOUN, NAME, VERB, MODIFIER = range(8)
# Whether a token with some tag counts as a noun, as a verb and as a context.
SERVES: np.ndarray = np.array(
    [
        np.isin(np.arange(MODIFIER + 1), tags)
        for tags in ((NOUN, PRONOUN), (VERB,), (NOUN, NAME, VERB, MODIFIER))
    ]
)
N_RELATIONS = 13
(
    SUBJECT,
    PASSIVE_SUBJECT,
    OBJECT,
    INDIRECT_OBJECT,
    AGENT,
    PASSIVE_MARKER,
    CONJUNCT,
    RELATIVE_CLAUSE,
    NOUN_CLAUSE,
    OPEN_COMPLEMENT,
    FULL_COMPLEMENT,
    PARTICLE,
) = range(1, N_RELATIONS)

_TAGS = {
    "punct": PUNCTUATION,
    "space": PUNCTUATION,
    "pron": PRONOUN,
    "noun": NOUN,
    "propn": NAME,
    "verb": VERB,
    "adj": MODIFIER,
    "adv": MODIFIER,
}
_LABELS = {
    SUBJECT: ("nsubj", "csubj"),
    PASSIVE_SUBJECT: ("nsubj:pass", "csubj:pass", "nsubjpass", "csubjpass"),
    OBJECT: ("obj", "dobj"),
    INDIRECT_OBJECT: ("iobj",),
    AGENT: ("obl:agent", "nmod:agent", "agent"),
    PASSIVE_MARKER: ("aux:pass", "auxpass"),
    # spaCy's agent is the word "by". With its noun as a conjunct, both share the role.
    CONJUNCT: ("conj", "pobj"),
    RELATIVE_CLAUSE: ("acl:relcl", "relcl"),
    NOUN_CLAUSE: ("acl",),
    OPEN_COMPLEMENT: ("xcomp", "acomp"),
    FULL_COMPLEMENT: ("ccomp",),
    PARTICLE: ("compound:prt", "prt"),
    OTHER: ("nsubj:outer", "csubj:outer"),  # the subject of an enclosing copula
}
_RELATIONS = {label: code for code, labels in _LABELS.items() for label in labels}

# For English without the FEATS column, which marks these in any language.
_ENGLISH_PRONOUNS = {
    **dict.fromkeys(("he", "she", "it", "they", "we", "i", "you"), PRONOUN),
    **dict.fromkeys(("that", "which", "who", "whom"), RELATIVE),
}


def relations_of(sentences: Sentences) -> np.ndarray:
    """Each word's relation to its head; an unknown subtype counts as its type."""

    def relation(label: str) -> int:
        return _RELATIONS.get(label, _RELATIONS.get(label.partition(":")[0], OTHER))

    return _translate(sentences.deprel, sentences.strings, relation)


def tags_of(sentences: Sentences) -> np.ndarray:
    """Each word's class. PRONOUN is a personal pronoun, and *be* is no VERB."""
    strings, lemma = sentences.strings, sentences.lemma
    tag = _translate(sentences.upos, strings, lambda upos: _TAGS.get(upos, OTHER))

    pronouns = np.flatnonzero(tag == PRONOUN)
    marked = _translate(sentences.feats[pronouns], strings, _pronoun_type)
    english = _translate(
        lemma[pronouns], strings, lambda word: _ENGLISH_PRONOUNS.get(word, OTHER)
    )
    tag[pronouns] = np.where(marked != OTHER, marked, english)

    verbs = np.flatnonzero(tag == VERB)
    tag[verbs] = _translate(
        lemma[verbs], strings, lambda word: OTHER if word == "be" else VERB
    )
    return tag


def _pronoun_type(feats: str) -> int:
    features = dict(feature.partition("=")[::2] for feature in feats.split("|"))
    types = features.get("prontype", "").split(",")
    if "rel" in types:
        return RELATIVE
    is_plain = "poss" not in features and "reflex" not in features
    return PRONOUN if "prs" in types and is_plain else OTHER


def _translate(
    ids: np.ndarray, strings: list[str], code_of: Callable[[str], int]
) -> np.ndarray:
    """Apply `code_of` once per distinct string."""
    used = np.flatnonzero(np.bincount(ids))
    codes = np.zeros(len(strings), np.int8)
    codes[used] = [code_of(normalize_word(strings[index])) for index in used.tolist()]
    return codes[ids]
