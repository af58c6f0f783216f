"""Find the voice, subject, object and agent of each predicate, stated or understood.

Triples, wide counts and phrases all start from these links.
"""

from typing import Any, NamedTuple

import numpy as np

from .._utils import kernel
from . import _word_lists as lists
from ._conllu import DEPS, FORM, NONE, XPOS
from ._labels import (
    ACTIVE_PARTICIPLE,
    ADJECTIVE,
    ADPOSITION,
    AGENT,
    AUX,
    AUXILIARY,
    BE,
    CASE,
    CAUSATIVE_FORM,
    CAUSATIVE_MARKER,
    CONJUNCT,
    CONNECTOR,
    COPULA,
    DUMMY_SUBJECT,
    FULL_COMPLEMENT,
    INDIRECT_OBJECT,
    INFINITIVE,
    MARKER,
    NAME,
    NOUN,
    NOUN_CLAUSE,
    OBJECT,
    OBLIQUE,
    OPEN_COMPLEMENT,
    PASSIVE_FORM,
    PASSIVE_MARKER,
    PASSIVE_SUBJECT,
    PAST_PARTICIPLE,
    PREPOSITION,
    PRONOUN,
    RELATIONS,
    RELATIVE,
    RELATIVE_CLAUSE,
    RELATIVE_MARKER,
    RELATIVE_OR_DEMONSTRATIVE,
    SUBJECT,
    THIRD_PERSON,
    UNKNOWN_FORM,
    VERB,
)
from ._parse import Parse, is_one_of

# A BARE_PASSIVE has neither auxiliary nor agent, as in "a town founded in 1900".
ACTIVE, PASSIVE, BARE_PASSIVE, CAUSATIVE = range(4)
_SHARED = -2  # in place of a word's index: the subject of the word's head


class Links(NamedTuple):
    """One entry per word. All but `voice` hold a word's index, or NONE."""

    child: np.ndarray  # at [word, relation], the last such dependent; NONE has a row
    leftmost: np.ndarray  # the leftmost of the word and its dependents
    voice: np.ndarray
    object: np.ndarray
    agent: np.ndarray
    subject: np.ndarray  # the grammatical one, so a passive's patient
    antecedent: np.ndarray  # of a relative pronoun


def find_links(parse: Parse) -> Links:
    head, relation, tag = parse.head, parse.relation, parse.tag
    tokens = np.arange(len(head))
    # Stored by column, since most rules ask about one relation for every word.
    child = np.full((len(head) + 1, RELATIONS.n_codes), NONE, np.int32, order="F")
    child[head, relation] = tokens
    leftmost = tokens.copy()
    dependents = np.flatnonzero((head > tokens) & (relation != CONNECTOR))
    np.minimum.at(leftmost, head[dependents], dependents)

    is_verb = is_one_of(tag, VERB, BE, AUX)
    predicates = np.flatnonzero(is_verb | (child[:-1, COPULA] != NONE))
    hints = _unlabelled_agents(parse, child), _keep_objects(parse, child)
    roles = _find_voices(predicates, head, relation, tag, parse.form, child, *hints)
    links = Links(child, leftmost, *roles, *np.full((2, len(head)), NONE))
    links.subject[predicates] = _find_subjects(parse, links)[predicates]
    _find_antecedents(head, relation, tag, links)
    verbs = _with_gaps(parse, links)
    links.object[verbs] = head[verbs]
    return links


def _unlabelled_agents(parse: Parse, child: np.ndarray) -> np.ndarray:
    """Find each word's one oblique with "by", which is its agent if it is passive."""
    if parse.sentences.marks_agents:
        return np.full(len(parse.head), NONE)
    nouns = parse.with_relation(OBLIQUE)
    markers = child[nouns, CASE]
    # Slavic agents are in the instrumental, which on an inanimate noun means "with".
    animate = parse.has_feature(nouns, "animacy=anim") | (parse.tag[nouns] == PRONOUN)
    is_bare = (markers == NONE) & animate & parse.has_feature(nouns, "case=ins")
    nouns = nouns[is_bare | parse.has_lemma(markers, lists.AGENT_PREPOSITIONS)]
    nouns = nouns[~parse.has_lemma(nouns, lists.CIRCUMSTANCES)]
    nouns = nouns[~parse.has_label(nouns, "obl:mod")]
    verbs = parse.head[nouns]
    fits = np.bincount(verbs)[verbs] == 1
    fits &= ~parse.has_lemma(verbs, lists.NO_PLAIN_AGENT)
    marker = child[verbs, PASSIVE_MARKER]  # "se venden casas por dinero"
    fits &= (marker == NONE) | ~parse.has_label(marker, "expl:pass")
    return parse.last_dependent(nouns[fits])


def _keep_objects(parse: Parse, child: np.ndarray) -> np.ndarray:
    """Mark the verbs that may be passive participles though they have an object.

    English taggers see two participles in "was born and studied law".
    """
    verbs = np.flatnonzero(child[:-1, OBJECT] != NONE)
    keeps = np.zeros(len(parse.head), bool)
    keeps[verbs] = parse.has_lemma(verbs, lists.TWO_OBJECTS)
    verbs = verbs[parse.form[verbs] == PAST_PARTICIPLE]
    is_english = parse.has(XPOS, verbs, {"vbn"})
    is_english |= parse.test(FORM, verbs, lambda form: form.endswith("ed"))
    keeps[verbs[~is_english]] = True
    return keeps


@kernel
def _find_voices(
    predicates: np.ndarray,
    head: np.ndarray,
    relation: np.ndarray,
    tag: np.ndarray,
    form: np.ndarray,
    child: np.ndarray,
    by_phrases: np.ndarray,
    keeps_object: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find each predicate's voice, object and agent."""
    voice = np.full(len(head), ACTIVE, np.int8)

    def shared(verb: int, role: np.ndarray) -> int:
        """Take a role from the first verb, where UD hangs it in "chase and eat"."""
        if role[verb] == NONE and relation[verb] == CONJUNCT:
            return role[head[verb]] if role[head[verb]] > verb else NONE
        return role[verb]

    def implied_voice(verb: int, has_object: bool, has_by_phrase: bool) -> int:
        """Infer the voice of a verb that no label marks."""
        own, link = child[verb], relation[verb]
        is_alone = max(own[SUBJECT], own[AUXILIARY], own[COPULA]) == NONE
        first = voice[head[verb]] if link == CONJUNCT and is_alone else ACTIVE
        if form[verb] == PASSIVE_FORM:
            is_participle = True
        elif form[verb] not in (PAST_PARTICIPLE, UNKNOWN_FORM) or not is_alone:
            is_participle = False
        elif has_object:
            is_participle = keeps_object[verb]
        else:
            is_participle = form[verb] == PAST_PARTICIPLE or has_by_phrase

        if first == CAUSATIVE and form[verb] == INFINITIVE:
            return CAUSATIVE
        if first in (PASSIVE, BARE_PASSIVE) and is_participle:
            return first
        if link == NOUN_CLAUSE and is_alone:
            return BARE_PASSIVE if is_participle else ACTIVE
        if form[verb] == PASSIVE_FORM:
            return BARE_PASSIVE
        if not is_participle or form[verb] != PAST_PARTICIPLE:
            return ACTIVE
        if has_object:  # "was old and given engines", "bekommt ein Buch geschenkt"
            after_be = link == CONJUNCT and child[head[verb], COPULA] != NONE
            return BARE_PASSIVE if after_be or link == OPEN_COMPLEMENT else ACTIVE
        return ACTIVE if link == CONJUNCT else BARE_PASSIVE

    objects, agents = np.full(len(head), NONE), np.full(len(head), NONE)
    for verb in predicates:
        own, link = child[verb], relation[verb]
        object_, agent = shared(verb, child[:, OBJECT]), shared(verb, child[:, AGENT])
        by_phrase = shared(verb, by_phrases)
        if NONE < own[PASSIVE_SUBJECT] < own[PASSIVE_MARKER] < own[SUBJECT] < verb:
            agent = own[SUBJECT]  # Chinese "鱼被猫吃了"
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
            has_gap = link == RELATIVE_CLAUSE and own[SUBJECT] != NONE
            has_gap &= tag[own[SUBJECT]] not in (RELATIVE, RELATIVE_OR_DEMONSTRATIVE)
            is_only = object_ == NONE and voice[verb] == ACTIVE and not has_gap
            if has_clause or is_only:
                object_ = own[INDIRECT_OBJECT]
        objects[verb], agents[verb] = object_, agent
    return voice, objects, agents


def _find_subjects(parse: Parse, links: Links) -> np.ndarray:
    """Find each word's own subject, or the one that it shares or modifies."""
    child, subject = links.child, np.full(len(parse.head), NONE)
    conjuncts = parse.with_relation(CONJUNCT)
    # Not in "el gato duerme y comemos pan", where the verb's ending is its subject.
    common = parse.agreement[conjuncts] & parse.agreement[parse.head[conjuncts]]
    subjects = child[parse.head[conjuncts], SUBJECT]
    is_noun = (subjects != NONE) & is_one_of(parse.tag[subjects], NOUN, NAME)
    common[is_noun & (child[subjects, CONJUNCT] == NONE)] &= THIRD_PERSON
    subject[conjuncts[common != 0]] = _SHARED
    verbs = parse.with_relation(OPEN_COMPLEMENT)
    subject[verbs] = _controllers(parse, links, verbs)
    verbs = parse.with_relation(RELATIVE_CLAUSE, NOUN_CLAUSE)
    verbs = verbs[_has_head_as_subject(parse, links, verbs)]
    subject[verbs] = parse.head[verbs]
    subject[child[:-1, DUMMY_SUBJECT] != NONE] = NONE

    stated = np.where(child[:-1, SUBJECT] != links.agent, child[:-1, SUBJECT], NONE)
    stated = np.maximum(stated, child[:-1, PASSIVE_SUBJECT])
    subject = np.where(stated != NONE, stated, subject)
    return subject[parse.climb(np.flatnonzero(subject == _SHARED))[:-1]]


def _decide(rules: tuple[tuple[np.ndarray, Any], ...], default: int) -> np.ndarray:
    """Return for each word the outcome of the first condition that holds."""
    conditions, outcomes = zip(*rules, strict=True)
    return np.select(conditions, outcomes, default)


def _controllers(parse: Parse, links: Links, verbs: np.ndarray) -> np.ndarray:
    """Find the understood subject of each open complement, or _SHARED or NONE."""
    child, voice = links.child, links.voice
    parents = parse.head[verbs]
    own, is_active = child[parents], voice[parents] == ACTIVE
    subject = np.maximum(own[:, SUBJECT], own[:, PASSIVE_SUBJECT])
    object_, addressee = own[:, OBJECT], _addressees(parse, child, parents)
    by_subject = parse.has_lemma(parents, lists.SUBJECT_CONTROL)
    by_object = parse.has_lemma(parents, lists.CAUSATIVE_VERBS | lists.PERCEPTION_VERBS)
    by_object &= child[verbs, MARKER] == NONE
    by_object |= parse.has_lemma(parents, lists.OBJECT_CONTROL)
    has_object = (object_ != NONE) & ~parse.has_label(object_, "obj:lvc") & is_active
    # "The aim is to win", and in spaCy's labels, "it is good to win".
    has_adjective = parse.last_dependent(verbs[parse.tag[verbs] == ADJECTIVE]) != NONE
    is_equated = (parse.tag[parents] == BE) & (voice[verbs] == ACTIVE)
    is_equated &= parse.tag[verbs] == VERB
    is_equated &= parse.has_lemma(subject, lists.PURPOSES) | (
        parse.has_lemma(subject, {"it"}) & has_adjective[parents]
    )
    # Taggers miss the passive in "was sacked and told to go".
    first = parse.head[parents]
    follows_be = (parse.tag[first] == BE) | (voice[first] == PASSIVE)
    is_conjunct = parse.relation[parents] == CONJUNCT
    by_object &= ~(follows_be & is_conjunct & (subject == NONE))
    rules = (
        (parse.has_label(verbs, "xcomp:ds") | is_equated, NONE),  # "different subject"
        (by_subject & is_active, _SHARED),
        (by_subject | (voice[parents] == CAUSATIVE), links.agent[parents]),
        (~by_object & _is_enhanced_subject(parse, subject, verbs), _SHARED),
        (has_object, object_),
        (addressee != NONE, addressee),
        (by_object & is_active, NONE),
    )
    return _decide(rules, _SHARED)


def _has_head_as_subject(parse: Parse, links: Links, verbs: np.ndarray) -> np.ndarray:
    """Mark the clauses whose subject can be the noun that they modify."""
    voice, leftmost = links.voice[verbs], links.leftmost[verbs]
    own, nouns, form = links.child[verbs], parse.head[verbs], parse.form[verbs]
    has_agent = (voice == PASSIVE) & (links.agent[verbs] != NONE)
    is_relative = parse.relation[verbs] == RELATIVE_CLAUSE
    can_be_subject = ~parse.has_lemma(nouns, lists.NON_AGENTS)
    marker = own[:, [MARKER, AUXILIARY, CASE]].max(axis=1)
    marker[has_agent & parse.has_lemma(marker, {"as"})] = NONE
    # The "donde" of "la casa donde compró pan" stands for the noun.
    has_opener = (leftmost < verbs) & ~is_one_of(
        parse.relation[leftmost], MARKER, AUXILIARY, PASSIVE_MARKER
    )
    is_guessed = (form == UNKNOWN_FORM) & ~is_relative & ~has_opener
    # A verb with features or a fine tag is a participle only if they say so.
    is_guessed &= parse.has_feature(verbs, "_")
    is_guessed &= parse.has(XPOS, verbs, {"_"})
    # Korean leaves the noun's role open. Chinese has a marker, as a pronoun.
    is_marked = is_relative & can_be_subject & (own[:, RELATIVE_MARKER] != NONE)
    is_purpose = parse.has_lemma(nouns, lists.PURPOSES)
    rules = (
        (verbs < nouns, has_agent | is_marked),
        (has_agent & parse.has_lemma(marker, {"to"}), ~is_purpose),
        (
            has_agent & (is_relative | (marker == NONE)),
            ~has_opener | (own[:, PASSIVE_MARKER] == NONE),
        ),
        (marker != NONE, False),  # "a plan to leave", "the risk of being eaten by cats"
        (voice == ACTIVE, can_be_subject & ((form == ACTIVE_PARTICIPLE) | is_guessed)),
    )
    return _decide(rules, True)


def _addressees(parse: Parse, child: np.ndarray, verbs: np.ndarray) -> np.ndarray:
    """Find each verb's indirect object, or an oblique as in "demande à Paul"."""
    nouns = parse.with_relation(OBLIQUE)
    nouns = nouns[child[parse.head[nouns], OPEN_COMPLEMENT] != NONE]
    markers, is_argument = child[nouns, CASE], parse.has_label(nouns, "obl:arg")
    is_addressee = np.where(
        markers == NONE,
        is_argument | parse.has_feature(nouns, "case=dat"),
        is_argument & parse.has_lemma(markers, {"à", "a"}),
    )
    indirect = child[verbs, INDIRECT_OBJECT]
    oblique = parse.last_dependent(nouns[is_addressee])[verbs]
    return np.where(indirect != NONE, indirect, oblique)


def _is_enhanced_subject(
    parse: Parse, nouns: np.ndarray, verbs: np.ndarray
) -> np.ndarray:
    """Tell whether the DEPS column makes each noun, or NONE, its verb's subject."""
    ids = parse.sentences.ids[parse.sentences.lines[verbs]]
    edges = parse.values(DEPS, np.where(nouns == NONE, verbs, nouns))
    pairs = zip(ids.tolist(), edges, strict=True)
    return np.array([f"|{id_}:nsubj" in f"|{each}" for id_, each in pairs], bool)


def _with_gaps(parse: Parse, links: Links) -> np.ndarray:
    """List the verbs whose object is the noun above, as in "the mice cats chase"."""
    child, leftmost = links.child, links.leftmost
    verbs = np.flatnonzero((parse.relation == RELATIVE_CLAUSE) & (parse.tag == VERB))
    own, nouns = child[verbs], parse.head[verbs]
    fits = (nouns < verbs) & (leftmost[verbs] == own[:, SUBJECT])
    fits &= is_one_of(parse.tag[own[:, SUBJECT]], NOUN, NAME, PRONOUN)
    fits &= leftmost[own[:, SUBJECT]] == nouns + 1
    fits &= ~parse.has_lemma(leftmost[own[:, SUBJECT]], {"whose"})
    fits &= ~parse.has_lemma(nouns, lists.SETTINGS)
    fits &= (links.voice[verbs] == ACTIVE) & (links.object[verbs] == NONE)
    fits &= own[:, [OPEN_COMPLEMENT, FULL_COMPLEMENT]].max(axis=1) == NONE
    last = own[:, [PREPOSITION, OBLIQUE]].max(axis=1)  # "the man she spoke to"
    fits &= (
        (last == NONE) | (parse.tag[last] != ADPOSITION) | (child[last, CONJUNCT] >= 0)
    )
    return verbs[fits]


@kernel
def _find_antecedents(
    head: np.ndarray, relation: np.ndarray, tag: np.ndarray, links: Links
) -> None:
    """Enter in the links the noun that each relative pronoun stands for."""
    child, leftmost, subject = links.child, links.leftmost, links.subject
    for word in range(len(head)):
        if tag[word] not in (RELATIVE, RELATIVE_OR_DEMONSTRATIVE) or head[word] == NONE:
            continue
        if child[word, RELATIVE_CLAUSE] != NONE:  # "cats that eat what they catch"
            continue
        node = head[word]
        # Only a relative opens its clause: not the "that" of "cats which ate that".
        opens = leftmost[node] == word and not NONE < subject[node] < word
        while relation[node] in (CONJUNCT, AGENT, PREPOSITION, OPEN_COMPLEMENT):
            if relation[node] != CONJUNCT:
                opens = opens and leftmost[head[node]] >= word
            node = head[node]
        is_in_clause = relation[node] in (RELATIVE_CLAUSE, NOUN_CLAUSE)
        if is_in_clause and (opens or tag[word] == RELATIVE):
            links.antecedent[word] = head[node]
