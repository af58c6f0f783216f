"""Find which clauses a sentence asserts, and which words negate the others."""

from typing import NamedTuple

import numpy as np

from . import _word_lists as lists
from ._conllu import FORM, NONE
from ._labels import (
    ADJECTIVE,
    ADJECTIVE_MODIFIER,
    ADPOSITION,
    ADVERBIAL,
    AGENT,
    ATTRIBUTE,
    AUXILIARY,
    BE,
    CASE,
    COMPOUND,
    CONJUNCT,
    CONNECTOR,
    COPULA,
    DETERMINER,
    FINITE,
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
    PASSIVE_MARKER,
    PASSIVE_SUBJECT,
    PREPOSITION,
    PUNCTUATION,
    RELATIVE_CLAUSE,
    SUBJECT,
    VERB,
)
from ._links import ACTIVE, Links
from ._parse import Parse, is_one_of

_AUXILIARIES = AUXILIARY, PASSIVE_MARKER, COPULA
_MODIFIERS = DETERMINER, ADJECTIVE_MODIFIER, COMPOUND
_SUBJECTS = [SUBJECT, PASSIVE_SUBJECT]


class Polarity(NamedTuple):
    """One entry per word."""

    negates: np.ndarray  # the word that this one negates, or NONE
    negated_with: np.ndarray  # itself, the conjunct whose negation it shares, or NONE
    is_asserted: np.ndarray
    is_suspended: np.ndarray  # not asserted, due to a condition or a governing clause


def find_polarity(parse: Parse, links: Links) -> Polarity:
    """Find the denials, questions and conditions, and follow them down the tree."""
    head, child = parse.head, links.child
    conjuncts = parse.with_relation(CONJUNCT)
    negates = _find_negations(parse, child)
    sharers = _read_conjunctions(parse, links, conjuncts, negates)

    # These arrays have a spare last entry, at the index NONE.
    negated_with = np.full(len(head) + 1, NONE, np.int32)

    def negate(words: np.ndarray) -> None:
        negated_with[words] = words
        others = sharers[negated_with[sharers] == NONE]
        negated_with[others] = negated_with[parse.climb(others)[others]]

    negate(np.append(negates[negates != NONE], _negative_words(parse)))
    is_empty = negated_with != NONE
    is_empty[head[conjuncts[~is_empty[conjuncts]]]] = False  # "no grass but mice"
    phrases, verbs = _denying_obliques(parse, child, is_empty)
    negates[phrases] = verbs
    negate(verbs[phrases < verbs])
    negated_with[verbs] = verbs
    is_empty[verbs] = True
    is_denied = negated_with != NONE
    for argument in (links.subject, links.object, links.agent, child[:-1, ATTRIBUTE]):
        is_denied[:-1] |= is_empty[argument]

    is_open, is_suspended = _questions_and_conditions(parse, child)
    is_suspended[_relative_clauses(parse, child, is_denied)] = True
    first = parse.climb(conjuncts)
    is_open |= is_open[first]
    is_suspended |= is_suspended[first]

    clauses, governors, is_reversed = _complements(parse, child, is_denied)
    is_false, is_doubtful = np.zeros((2, len(head) + 1), bool)
    above, is_unsure = first[governors], (is_open | is_suspended)[governors]
    while True:  # once for each level of embedding
        false = (is_denied[governors] | is_false[above]) != is_reversed
        doubtful = is_unsure | is_doubtful[above]
        if not ((false != is_false[clauses]) | (doubtful > is_doubtful[clauses])).any():
            break
        is_false[clauses], is_doubtful[clauses] = false, doubtful
    is_suspended |= (is_false | is_doubtful)[first]
    is_asserted = ~(is_denied | is_open | is_suspended)
    return Polarity(negates, negated_with[:-1], is_asserted[:-1], is_suspended[:-1])


def _last(child: np.ndarray, words: np.ndarray, *relations: int) -> np.ndarray:
    """Find each word's last dependent of these kinds, without copying whole rows."""
    return np.max([child[words, relation] for relation in relations], axis=0)


def _next(parse: Parse, words: np.ndarray) -> np.ndarray:
    """Find the word after each, or the word itself at the end of its sentence."""
    bounds = parse.sentences.bounds
    return np.minimum(words + 1, bounds[bounds.searchsorted(words, "right")] - 1)


def _find_negations(parse: Parse, child: np.ndarray) -> np.ndarray:
    """Find the word that each negation applies to."""
    head, relation, tag = parse.head, parse.relation, parse.tag
    words = parse.with_relation(ADVERBIAL, DETERMINER, MARKER, *_AUXILIARIES)
    is_marker = relation[words] == MARKER
    is_negation = parse.has_lemma(words, lists.NEGATIONS | lists.NEGATIVE_PRONOUNS)
    is_negation |= parse.has_feature(words, "prontype=neg", "polarity=neg")
    is_negation |= parse.has_label(words, "neg", "advmod:neg")
    # Czech marks "nedávno" (recently) as negative too.
    is_negation &= ~is_marker & ~parse.has_feature(words, "degree=pos")
    with_ne = head[words[parse.has_lemma(words, {"ne"})]]
    follows_ne = np.isin(head[words], with_ne)
    is_negation |= follows_ne & parse.has_lemma(words, lists.AFTER_NE)
    only = head[words[~is_marker & parse.has_lemma(words, {"que"})]]  # "ne ... que"
    is_negation &= ~np.isin(head[words], np.intersect1d(with_ne, [only, head[only]]))
    misses = words[parse.has_lemma(words, lists.NEAR_MISSES | {"yet"})]
    lacks = words[parse.has_lemma(words, lists.WITHOUT)]
    lacks = lacks[(relation[lacks] == MARKER) | (tag[head[lacks]] == ADPOSITION)]

    words = words[is_negation]
    after = _next(parse, words)
    is_limited = parse.has(FORM, after, lists.LIMITERS)
    is_compared = parse.has(FORM, after, ("more", "later"))
    is_limited |= is_compared & parse.has_lemma(_next(parse, after), {"than"})
    is_limited |= parse.has_lemma(after, {"-"}) & (tag[head[words]] != VERB)  # a prefix
    words = words[~is_limited]
    negates = np.full(len(head), NONE, np.int32)
    while len(words):
        heads = head[words]
        # spaCy hangs the "not" of "cats, not dogs" on the first noun.
        is_late = is_one_of(tag[heads], NOUN, NAME) & (child[heads, COPULA] == NONE)
        is_late &= (heads < words) & (relation[words] == ADVERBIAL)
        after = _next(parse, words)
        nouns = np.where(is_one_of(relation[after], *_MODIFIERS), head[after], after)
        negates[words] = np.where(is_late, nouns, heads)
        carries = parse.has_lemma(heads, lists.NEGATION_CARRIERS)
        carries &= (tag[heads] != VERB) & (child[heads, COPULA] == NONE)
        carries |= is_one_of(relation[heads], DETERMINER, *_AUXILIARIES)
        words = heads[carries & (head[heads] != NONE)]

    after = _next(parse, misses)
    is_yet = parse.has_lemma(misses, {"yet"})  # only in "has yet to sign"
    verbs = np.where(is_yet, head[after], head[misses])
    fits = (tag[verbs] == VERB) & (misses < verbs)
    fits &= ~is_yet | parse.has_lemma(after, {"to"})
    negates[misses[fits]], negates[lacks] = verbs[fits], head[lacks]
    return negates


def _negative_words(parse: Parse) -> np.ndarray:
    """Find pronouns like "nobody", and words with a negative affix."""
    words = np.flatnonzero(parse.tag != PUNCTUATION)
    is_negative = parse.has_feature(words, "prontype=neg", "polarity=neg")
    is_negative &= ~is_one_of(parse.tag[words], NOUN, NAME)
    is_negative |= parse.has_lemma(words, lists.NEGATIVE_PRONOUNS)
    no_tokens, words = words[parse.has_lemma(words, {"no"})], words[is_negative]
    ones = _next(parse, _next(parse, no_tokens))  # spaCy cuts "no-one" in three
    ones = ones[parse.has_lemma(ones, {"one"}) & parse.has_lemma(ones - 1, {"-"})]
    is_excepted = parse.has_lemma(_next(parse, words), {"but", "other", "less"})
    return np.append(words[~is_excepted], ones)


def _read_conjunctions(
    parse: Parse, links: Links, conjuncts: np.ndarray, negates: np.ndarray
) -> np.ndarray:
    """Add "nor" and "rather than" to `negates`; list conjuncts that share a negation.

    Parsers hang a conjunction on any word nearby, so it is found by position.
    """
    firsts, child = parse.head[conjuncts], links.child
    linkers = np.flatnonzero((parse.relation == CONNECTOR) & (parse.tag != PUNCTUATION))
    linker = np.append(linkers, NONE)[linkers.searchsorted(conjuncts) - 1]
    # In spaCy's labels, a preposition's noun counts as its conjunct.
    is_object = (parse.tag[firsts] == ADPOSITION) & (parse.tag[conjuncts] != ADPOSITION)
    linker[(linker <= firsts) | is_object] = NONE

    # "Did not sign and pay" denies both, but "never signed and paid" only the first.
    form, voice = parse.form, links.voice
    is_alike = (form[conjuncts] == form[firsts]) & (voice[conjuncts] == voice[firsts])
    is_finite = is_one_of(parse.tag[firsts], VERB, BE)
    is_finite &= (form[firsts] <= FINITE) & (child[firsts, AUXILIARY] == NONE)
    is_alike &= ~is_finite | (voice[firsts] != ACTIVE) | (linker == NONE)
    is_alike &= child[conjuncts, DETERMINER] == NONE
    is_alike &= ~parse.has_lemma(linker, lists.CONTRASTS)
    shares = is_alike | parse.has_lemma(linker, lists.ALTERNATIVES)
    shares &= _last(child, conjuncts, *_SUBJECTS, AUXILIARY, COPULA) == NONE

    openers = linkers[linkers < parse.head[linkers]]
    openers = openers[parse.has_lemma(openers, lists.NEGATIONS)]  # "Nor did he sign"
    negates[openers] = parse.head[openers]
    is_rejected = parse.has_lemma(linker, lists.NEGATIONS | lists.REJECTIONS)
    # If several conjuncts follow one conjunction, the first is written last.
    negates[linker[is_rejected][::-1]] = conjuncts[is_rejected][::-1]
    return conjuncts[shares | is_object]


def _denying_obliques(
    parse: Parse, child: np.ndarray, is_empty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """List the phrases like "at no time" or "to nobody", and the verb of each."""
    head, relation = parse.head, parse.relation
    nouns = np.flatnonzero(is_empty)
    is_spacy = (relation[nouns] == CONJUNCT) & (parse.tag[head[nouns]] == ADPOSITION)
    phrases = np.where(is_spacy, head[nouns], nouns)
    markers = np.where(is_spacy, phrases, child[nouns, CASE])
    fits = is_one_of(relation[phrases], PREPOSITION, OBLIQUE, AGENT, INDIRECT_OBJECT)
    fits &= is_spacy | (parse.tag[nouns] != ADPOSITION)
    # "Not for money" leaves the clause standing, and so does "with no delay".
    fits &= ~is_empty[markers]
    fits &= ~parse.has_lemma(child[nouns, ADVERBIAL], lists.NEGATIONS)
    for words in (nouns, markers):
        fits &= ~parse.has_lemma(words, lists.ACCOMPANIMENTS)
    verbs = head[phrases]
    verbs = np.where(is_one_of(relation[verbs], *_AUXILIARIES), head[verbs], verbs)
    is_manner = parse.has_lemma(nouns, {"way", "mean", "means"})  # hung on any word
    fits &= is_one_of(parse.tag[verbs], VERB, BE) | is_manner
    return phrases[fits], verbs[fits]


def _relative_clauses(
    parse: Parse, child: np.ndarray, is_denied: np.ndarray
) -> np.ndarray:
    """List the clauses on a noun like "no drug", or the last of "is not a drug"."""
    verbs = parse.with_relation(RELATIVE_CLAUSE, NOUN_CLAUSE)
    is_relative = parse.relation[verbs] == RELATIVE_CLAUSE
    verbs = verbs[is_relative | (child[verbs, MARKER] == NONE)]
    nouns = parse.head[verbs]
    is_within = parse.has_lemma(child[nouns, DETERMINER], {"a", "an", "any"})
    is_within |= parse.relation[nouns] == ATTRIBUTE
    is_within &= (parse.head[nouns] < nouns) & is_denied[parse.head[nouns]]
    return verbs[is_denied[nouns] | is_within]


def _questions_and_conditions(
    parse: Parse, child: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Mark questions and counterfactuals, then the clauses after "if" and the like."""
    head = parse.head
    is_open, is_condition = np.zeros((2, len(head) + 1), bool)
    marks = np.flatnonzero((parse.tag == PUNCTUATION) & (head != NONE))
    is_open[head[marks[parse.has_lemma(marks, lists.QUESTION_MARKS)]]] = True
    markers = parse.with_relation(MARKER)
    is_condition[head[markers[parse.has_lemma(markers, lists.CONDITIONS)]]] = True

    helpers = parse.with_relation(*_AUXILIARIES)
    modals = helpers[parse.has_lemma(helpers, {"would", "could", "should"})]
    perfects = helpers[parse.has_lemma(helpers, {"have"})]
    is_open[np.intersect1d(head[modals], head[perfects])] = True
    # "Had he signed it", and a question that lacks its mark.
    helpers = helpers[parse.has_lemma(helpers, {"do", "have", "be", "should", "can"})]
    verbs = head[helpers]
    subjects = _last(child, verbs, *_SUBJECTS)
    is_first = np.isin(helpers, parse.sentences.bounds)
    is_first |= parse.has_label(verbs, "advcl") & (child[verbs, ADVERBIAL] == NONE)
    is_open[verbs[is_first & (helpers < subjects) & (subjects < verbs)]] = True
    return is_open, is_condition


def _complements(
    parse: Parse, child: np.ndarray, is_denied: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List the clauses that hold only if their governor does, and those governors.

    The third array says which hold only if it does not, as after "refuse".
    """
    head, relation, tag = parse.head, parse.relation, parse.tag
    is_clause = is_one_of(tag, VERB, BE, ADJECTIVE) | (child[:-1, COPULA] != NONE)
    is_clause &= ~is_one_of(relation, CONJUNCT, *_MODIFIERS)
    clauses = np.flatnonzero(is_clause & (head != NONE))
    governors, kind, marker = head[clauses], relation[clauses], child[clauses, MARKER]
    is_gerund = parse.has_label(clauses, "pcomp")  # whose head is its preposition
    marker[is_gerund] = governors[is_gerund]
    governors[is_gerund] = head[marker[is_gerund]]
    has_subject = _last(child, clauses, *_SUBJECTS) != NONE
    is_whole = has_subject & (child[clauses, OBJECT] != NONE)  # so it is no relative
    fits = (kind == NOUN_CLAUSE) | ((kind == RELATIVE_CLAUSE) & is_whole)
    fits &= marker != NONE
    # To spaCy, the first of two main clauses is a complement of the second.
    fits |= (kind == FULL_COMPLEMENT) & ((governors < clauses) | (marker != NONE))
    fits |= is_one_of(kind, OPEN_COMPLEMENT, *_SUBJECTS)

    # "Do not find evidence that" depends on the verb too.
    nouns = governors.copy()
    is_argument = is_one_of(relation[nouns], OBJECT, ATTRIBUTE, *_SUBJECTS)
    is_argument &= (tag[nouns] == NOUN) & ~is_gerund
    governors[is_argument] = head[nouns[is_argument]]
    # spaCy hangs the clause of "it is false that" on the copula.
    attr = np.maximum(child[governors, OPEN_COMPLEMENT], child[governors, ATTRIBUTE])
    attr = np.where(attr == clauses, child[governors, ATTRIBUTE], attr)
    words = np.where((tag[governors] == BE) & (attr != NONE), attr, governors)
    is_reversed = parse.has_lemma(child[words, ADVERBIAL], {"too"})
    is_reversed &= (tag[words] == ADJECTIVE) & (parse.form[clauses] == INFINITIVE)
    for each in (nouns, words):
        is_reversed |= parse.has_lemma(each, lists.DENYING)
        is_factive = has_subject & parse.has_lemma(each, lists.FACTIVES)
        fits &= ~is_factive | (kind == OPEN_COMPLEMENT)
    fits |= is_reversed & parse.has_lemma(marker, {"from", "of", "de", "di", "zu"})
    is_lacking = is_denied[marker] | parse.has_lemma(marker, lists.WITHOUT)
    is_lacking &= is_gerund
    governors[is_lacking], fits[is_lacking], is_reversed[is_lacking] = NONE, True, True
    return clauses[fits], governors[fits], is_reversed[fits]
