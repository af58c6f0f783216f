"""Who does what: the subject, object, agent and voice that each predicate implies.

Triples, wide counts and phrases all start from these links.
"""

from typing import NamedTuple

import numpy as np

from .._utils import kernel
from . import _word_lists as lists
from ._labels import (
    ACTIVE_PARTICIPLE,
    AGENT,
    AUXILIARY,
    BE,
    CASE,
    CONJUNCT,
    COPULA,
    HELPING_VERB,
    INDIRECT_OBJECT,
    JOINT,
    MARKER,
    NONE,
    NOUN_CLAUSE,
    OBJECT,
    OPEN_COMPLEMENT,
    PASSIVE_SUBJECT,
    PREPOSITION,
    RELATIVE,
    RELATIVE_CLAUSE,
    RELATIVE_MARKER,
    RELATIVE_OR_DEMONSTRATIVE,
    SUBJECT,
    UNKNOWN_FORM,
    VERB,
)
from ._parse import Parse
from ._repairs import repair
from ._voices import ACTIVE, PASSIVE, find_voices


class Links(NamedTuple):
    """One entry per word. All but `voice` hold a word's index, or NONE."""

    voice: np.ndarray
    subject: np.ndarray  # as the voice has it, whether stated or understood
    object: np.ndarray
    agent: np.ndarray
    antecedent: np.ndarray  # of a relative pronoun
    child: np.ndarray  # as from Parse.children


def find_links(parse: Parse, bare_passives: bool) -> Links:
    """Repair the parse, and link its words.

    With `bare_passives`, the noun that such a verb follows is its subject.
    """
    repair(parse)
    head, relation, tag, form = parse.head, parse.relation, parse.tag, parse.form
    child = parse.children()
    is_verb = (tag == VERB) | (tag == BE) | (tag == HELPING_VERB)
    predicates = np.flatnonzero(is_verb | (child[:-1, COPULA] != NONE))
    voice, object_, agent = find_voices(parse, child, predicates)
    listed = map(parse.has_lemma, (lists.SUBJECT_CONTROL, lists.NOT_DOERS))
    subject = _find_subjects(
        predicates, head, relation, form, child, voice, agent, *listed, bare_passives
    )
    antecedent = _find_antecedents(head, relation, tag, subject)
    return Links(voice, subject, object_, agent, antecedent, child)


@kernel
def _find_subjects(
    predicates: np.ndarray,
    head: np.ndarray,
    relation: np.ndarray,
    form: np.ndarray,
    child: np.ndarray,
    voice: np.ndarray,
    agent: np.ndarray,
    controls: np.ndarray,
    is_no_doer: np.ndarray,
    bare_passives: bool,
) -> np.ndarray:
    """Each predicate's own subject, or the one that it shares or modifies."""

    def is_about_its_noun(verb: int) -> bool:
        own = child[verb]
        if voice[verb] == PASSIVE and agent[verb] != NONE:
            return True
        if verb < head[verb]:
            # Korean leaves the noun's role open. Chinese has a marker, as a pronoun.
            return relation[verb] == RELATIVE_CLAUSE and own[RELATIVE_MARKER] != NONE
        if max(own[MARKER], own[AUXILIARY], own[CASE]) != NONE:
            return False  # "a plan to leave", "a way of chasing mice"
        if voice[verb] != ACTIVE:
            return bare_passives
        is_guessed = form[verb] == UNKNOWN_FORM and relation[verb] == NOUN_CLAUSE
        is_participle = form[verb] == ACTIVE_PARTICIPLE or is_guessed
        return is_participle and not is_no_doer[head[verb]]

    subjects = np.full(len(head), NONE)
    for verb in predicates:
        node = verb
        while True:
            found = max(child[node, SUBJECT], child[node, PASSIVE_SUBJECT])
            parent, link = head[node], relation[node]
            if found != NONE or parent == NONE:
                break
            if link == OPEN_COMPLEMENT and controls[parent]:
                if voice[parent] == PASSIVE:  # not the one who was promised
                    found = agent[parent]
                    break
            elif link == OPEN_COMPLEMENT:
                found = child[parent, OBJECT]
                if found == NONE:
                    found = child[parent, INDIRECT_OBJECT]  # UD's "ask them to go"
            elif link in (RELATIVE_CLAUSE, NOUN_CLAUSE) and is_about_its_noun(node):
                found = parent
            if found != NONE or link not in (CONJUNCT, OPEN_COMPLEMENT):
                break
            node = parent
        subjects[verb] = found
    return subjects


@kernel
def _find_antecedents(
    head: np.ndarray, relation: np.ndarray, tag: np.ndarray, subject: np.ndarray
) -> np.ndarray:
    """The noun that each relative pronoun stands for."""
    opening = np.arange(len(head))  # the first of each word and its dependents
    for word in range(len(head)):
        if head[word] != NONE and relation[word] != JOINT:
            opening[head[word]] = min(opening[head[word]], word)

    antecedents = np.full(len(head), NONE)
    for word in range(len(head)):
        if tag[word] not in (RELATIVE, RELATIVE_OR_DEMONSTRATIVE) or head[word] == NONE:
            continue
        node = head[word]
        # Only a relative opens its clause: not the "that" of "cats which ate that".
        opens = opening[node] == word and not NONE < subject[node] < word
        while relation[node] in (CONJUNCT, AGENT, PREPOSITION, OPEN_COMPLEMENT):
            if relation[node] != CONJUNCT:
                opens = opens and opening[head[node]] >= word
            node = head[node]
        is_in_clause = relation[node] in (RELATIVE_CLAUSE, NOUN_CLAUSE)
        if is_in_clause and (opens or tag[word] == RELATIVE):
            antecedents[word] = head[node]
    return antecedents
