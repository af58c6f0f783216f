"""The rules that find each verb's subjects and objects in a dependency tree."""

import numpy as np

from .._utils import kernel
from ._faults import MAX_TRIPLES, TOO_MANY_TRIPLES
from ._labels import (
    AGENT,
    CONJUNCT,
    FULL_COMPLEMENT,
    INDIRECT_OBJECT,
    N_RELATIONS,
    NOUN_CLAUSE,
    OBJECT,
    OPEN_COMPLEMENT,
    PASSIVE_MARKER,
    PASSIVE_SUBJECT,
    RELATIVE,
    RELATIVE_CLAUSE,
    SUBJECT,
    VERB,
)

NONE = -1


def find_arguments(
    head: np.ndarray,
    relation: np.ndarray,
    tag: np.ndarray,
    is_noun: np.ndarray,
    fault: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Rows (subject, verb, object) and (verb, role, noun) of word indices.

    Role 0 is the subject and 1 the object. `head` must be free of cycles. A verb
    with too many triples gives none and has its `fault` set.
    """
    # child[word, relation] is the last such dependent. Roots go to a spare row.
    child = np.full((len(head) + 1, N_RELATIONS), NONE, np.int32)
    np.maximum.at(child, (head, relation), np.arange(len(head), dtype=np.int32))
    clauses = _find_clauses(head, relation, tag, child)
    triples, pairs = _expand_clauses(clauses, head, relation, tag, is_noun, fault)
    return triples.reshape(-1, 3), pairs.reshape(-1, 3)


@kernel
def _find_clauses(
    head: np.ndarray, relation: np.ndarray, tag: np.ndarray, child: np.ndarray
) -> np.ndarray:
    """Rows (verb, subject, object) of the transitive clauses, turned active."""

    def own_object(verb: int) -> int:
        complement = max(child[verb, OPEN_COMPLEMENT], child[verb, FULL_COMPLEMENT])
        if child[verb, OBJECT] == NONE and complement != NONE:
            return child[verb, INDIRECT_OBJECT]  # UD's "ask them to go"
        return child[verb, OBJECT]

    def surface_subject(verb: int) -> int:
        node, found = verb, NONE
        while found == NONE:
            found = max(child[node, SUBJECT], child[node, PASSIVE_SUBJECT])
            parent, link = head[node], relation[node]
            if found != NONE or parent == NONE:
                break
            if link == OPEN_COMPLEMENT:
                found = own_object(parent)
            elif link in (RELATIVE_CLAUSE, NOUN_CLAUSE):
                # With no pronoun: "mice chased by cats", or a clause before its noun.
                precedes = link == RELATIVE_CLAUSE and node < parent
                if precedes or child[node, AGENT] != NONE:
                    found = parent
                break
            elif link != CONJUNCT:
                break
            node = parent
        return found

    def shared(verb: int, role: int) -> int:
        """UD hangs what follows "chase and eat" on the first verb."""
        if child[verb, role] == NONE and relation[verb] == CONJUNCT:
            candidate = child[head[verb], role]
            return candidate if candidate > verb else NONE
        return child[verb, role]

    clauses = np.empty((len(head), 3), np.int64)
    n_clauses = 0
    for verb in range(len(head)):
        if tag[verb] != VERB:
            continue
        subject, agent = surface_subject(verb), shared(verb, AGENT)
        object_ = own_object(verb)
        if object_ == NONE:
            object_ = shared(verb, OBJECT)
        if max(agent, child[verb, PASSIVE_SUBJECT], child[verb, PASSIVE_MARKER]) >= 0:
            subject, object_ = agent, subject if object_ == NONE else object_
        elif object_ == NONE:
            continue
        clauses[n_clauses, 0] = verb
        clauses[n_clauses, 1] = subject
        clauses[n_clauses, 2] = object_
        n_clauses += 1
    return clauses[:n_clauses]


@kernel
def _expand_clauses(
    clauses: np.ndarray,
    head: np.ndarray,
    relation: np.ndarray,
    tag: np.ndarray,
    is_noun: np.ndarray,
    fault: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each argument by its nouns: conjuncts, and relatives' antecedents."""
    # UD hangs conjuncts on the first and spaCy on the previous: list both alike.
    next_conjunct = np.full(len(head), NONE, np.int32)
    for word in range(len(head) - 1, -1, -1):
        first = word
        while relation[first] == CONJUNCT and head[first] != NONE:
            first = head[first]
        if first != word:
            next_conjunct[word], next_conjunct[first] = next_conjunct[first], word

    def antecedent(pronoun: int) -> int:
        node = head[pronoun]
        while node != NONE and relation[node] in (CONJUNCT, AGENT, OPEN_COMPLEMENT):
            node = head[node]
        is_relative = node != NONE and relation[node] in (RELATIVE_CLAUSE, NOUN_CLAUSE)
        return head[node] if is_relative else NONE

    triples, pairs = [0][:0], [0][:0]  # empty, with a type that numba can infer
    nouns, n_nouns = np.empty((2, len(head)), np.int64), np.zeros(2, np.int64)
    for clause in range(len(clauses)):
        verb = clauses[clause, 0]
        for role in range(2):
            word, n_nouns[role] = clauses[clause, 1 + role], 0
            # A clause that modifies a later conjunct is about that one alone.
            is_alone = word != NONE and relation[word] == CONJUNCT
            while word != NONE:
                noun = antecedent(word) if tag[word] == RELATIVE else word
                if noun != NONE and is_noun[noun]:
                    nouns[role, n_nouns[role]] = noun
                    n_nouns[role] += 1
                word = NONE if is_alone else next_conjunct[word]
        if n_nouns[0] * n_nouns[1] > MAX_TRIPLES:
            fault[verb] = TOO_MANY_TRIPLES
            continue
        for role in range(2):
            for noun in nouns[role, : n_nouns[role]]:
                pairs.extend((verb, role, noun))
        for subject in nouns[0, : n_nouns[0]]:
            for object_ in nouns[1, : n_nouns[1]]:
                triples.extend((subject, verb, object_))
    return np.array(triples), np.array(pairs)
