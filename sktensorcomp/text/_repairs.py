"""Give arguments the label and the head that their meaning calls for."""

import numpy as np

from . import _word_lists as lists
from ._labels import (
    ADPOSITION,
    AUXILIARY,
    CAUSATIVE_MARKER,
    ECHO,
    INDIRECT_OBJECT,
    NAME,
    NONE,
    NOUN,
    OBJECT,
    OPEN_COMPLEMENT,
    PASSIVE_MARKER,
    PREPOSITION,
    PRONOUN,
    SUBJECT,
    VERB,
)
from ._parse import Parse


def repair(parse: Parse) -> None:
    """Change the heads and relations in place. No cycle can come of it."""
    _mark_voices(parse)
    _lower_clitics(parse)
    _mark_echoes(parse)
    _mark_datives(parse)


def _mark_voices(parse: Parse) -> None:
    tokens = np.flatnonzero(parse.relation == AUXILIARY)
    for lemmas, relation in (
        (lists.PASSIVE_AUXILIARIES, PASSIVE_MARKER),
        (lists.CAUSATIVE_AUXILIARIES, CAUSATIVE_MARKER),
    ):
        parse.relation[tokens[parse.is_among(tokens, lemmas)]] = relation


def _mark_echoes(parse: Parse) -> None:
    """In "a los ratones los persigue", the noun is the object and not the pronoun."""
    is_noun = (parse.tag == NOUN) | (parse.tag == NAME)
    for role in (SUBJECT, OBJECT):
        fills = parse.relation == role
        pronouns = np.flatnonzero(fills & (parse.tag == PRONOUN))
        pronouns = pronouns[~parse.is_among(pronouns, lists.PERSONAL_PRONOUNS)]
        is_echo = np.isin(parse.head[pronouns], parse.head[fills & is_noun])
        parse.relation[pronouns[is_echo]] = ECHO


def _lower_clitics(parse: Parse) -> None:
    """In "lo quiere comer", the pronoun is the object of the infinitive."""
    head, relation = parse.head, parse.relation
    verbs = np.flatnonzero((relation == OPEN_COMPLEMENT) & (parse.tag == VERB))
    verbs = verbs[parse.is_among(head[verbs], lists.CLITIC_HOSTS)]
    infinitive = np.full(len(head), NONE)
    infinitive[head[verbs]] = verbs
    is_object = (relation == OBJECT) | (relation == INDIRECT_OBJECT)
    clitics = np.flatnonzero(is_object & (parse.tag == PRONOUN))
    clitics = clitics[infinitive[head[clitics]] != NONE]
    head[clitics] = infinitive[head[clitics]]


def _mark_datives(parse: Parse) -> None:
    """spaCy gives the label of "him" in "give him" to the "to" of "give to him"."""
    is_dative = parse.relation == INDIRECT_OBJECT
    parse.relation[is_dative & (parse.tag == ADPOSITION)] = PREPOSITION
