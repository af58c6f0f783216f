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
    CAUSATIVE_FORM,
    CAUSATIVE_MARKER,
    CONJUNCT,
    COPULA,
    FULL_COMPLEMENT,
    HELPING_VERB,
    INDIRECT_OBJECT,
    INFINITIVE,
    JOINT,
    MARKER,
    NONE,
    NOUN_CLAUSE,
    OBJECT,
    OBLIQUE,
    OPEN_COMPLEMENT,
    PASSIVE_FORM,
    PASSIVE_MARKER,
    PASSIVE_SUBJECT,
    PAST_PARTICIPLE,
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

# A BARE_PASSIVE has neither auxiliary nor agent, as in "a town founded in 1900".
ACTIVE, PASSIVE, BARE_PASSIVE, CAUSATIVE = range(4)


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

    def flags(tokens: np.ndarray, lemmas: frozenset[str]) -> np.ndarray:
        is_listed = np.zeros(len(head), bool)
        is_listed[tokens] = parse.is_among(tokens, lemmas)
        return is_listed

    tree = head, relation, form, child
    voice, object_, agent = _find_voices(
        predicates, *tree, _plain_agents(parse), flags(predicates, lists.TWO_OBJECTS)
    )
    subject = _find_subjects(
        *(predicates, *tree, voice, agent),
        flags(predicates, lists.SUBJECT_CONTROL),
        flags(head[relation == NOUN_CLAUSE], lists.NOT_DOERS),
        bare_passives,
    )
    antecedent = _find_antecedents(head, relation, tag, subject)
    return Links(voice, subject, object_, agent, antecedent, child)


def _plain_agents(parse: Parse) -> np.ndarray:
    """For each word, an oblique with "by": its agent, should it be passive."""
    markers = np.flatnonzero(parse.relation == CASE)
    nouns = parse.head[markers[parse.is_among(markers, lists.AGENT_PREPOSITIONS)]]
    nouns = nouns[parse.relation[nouns] == OBLIQUE]
    nouns = nouns[~parse.is_among(nouns, lists.CIRCUMSTANCES)]
    agent = np.full(len(parse.head), NONE)
    np.maximum.at(agent, parse.head[nouns], nouns)
    return agent


@kernel
def _find_voices(
    predicates: np.ndarray,
    head: np.ndarray,
    relation: np.ndarray,
    form: np.ndarray,
    child: np.ndarray,
    plain_agent: np.ndarray,
    takes_two: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each predicate's voice, object and agent."""
    voice = np.full(len(head), ACTIVE, np.int8)

    def shared(verb: int, role: np.ndarray) -> int:
        """UD hangs what follows "chase and eat" on the first verb."""
        if role[verb] == NONE and relation[verb] == CONJUNCT:
            return role[head[verb]] if role[head[verb]] > verb else NONE
        return role[verb]

    def implied_voice(verb: int, has_object: bool, has_by_phrase: bool) -> int:
        """The voice of a verb that no label marks."""
        own, link = child[verb], relation[verb]
        is_unhelped = max(own[SUBJECT], own[AUXILIARY], own[COPULA]) == NONE
        first = voice[head[verb]] if link == CONJUNCT and is_unhelped else ACTIVE
        if form[verb] == PASSIVE_FORM:
            is_participle = True
        elif form[verb] not in (PAST_PARTICIPLE, UNKNOWN_FORM) or not is_unhelped:
            is_participle = False
        elif has_object:  # taggers see two participles in "was born and studied law"
            is_participle = takes_two[verb]
        else:
            is_participle = form[verb] == PAST_PARTICIPLE or has_by_phrase

        if first == CAUSATIVE and form[verb] == INFINITIVE:
            return CAUSATIVE
        if first in (PASSIVE, BARE_PASSIVE) and is_participle:
            return first
        if link == NOUN_CLAUSE and is_unhelped:
            return BARE_PASSIVE if is_participle else ACTIVE
        # With an object, a passive form is that of a deponent, such as Latin "sequor".
        is_sure = form[verb] == PASSIVE_FORM or (
            form[verb] == PAST_PARTICIPLE and link != CONJUNCT
        )
        return BARE_PASSIVE if is_participle and is_sure and not has_object else ACTIVE

    objects, agents = np.full(len(head), NONE), np.full(len(head), NONE)
    for verb in predicates:
        own, link = child[verb], relation[verb]
        object_, agent = shared(verb, child[:, OBJECT]), shared(verb, child[:, AGENT])
        by_phrase = shared(verb, plain_agent)
        if own[CAUSATIVE_MARKER] != NONE or form[verb] == CAUSATIVE_FORM:
            voice[verb] = CAUSATIVE
        elif max(agent, own[PASSIVE_SUBJECT], own[PASSIVE_MARKER]) != NONE:
            voice[verb] = PASSIVE
        else:
            voice[verb] = implied_voice(verb, object_ != NONE, by_phrase != NONE)
        if agent == NONE != by_phrase and voice[verb] in (PASSIVE, BARE_PASSIVE):
            voice[verb], agent = PASSIVE, by_phrase

        if own[OBJECT] == NONE and own[INDIRECT_OBJECT] != NONE:
            has_clause = max(own[OPEN_COMPLEMENT], own[FULL_COMPLEMENT]) != NONE
            # In "the book she gave him", the object is the gap.
            has_gap = link == RELATIVE_CLAUSE and own[SUBJECT] > head[verb] + 1
            is_only = object_ == NONE and voice[verb] == ACTIVE and not has_gap
            if has_clause or is_only:
                object_ = own[INDIRECT_OBJECT]
        objects[verb], agents[verb] = object_, agent
    return voice, objects, agents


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
