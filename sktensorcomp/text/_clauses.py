"""Reduce a parse to rows of lemmas: triples, pairs and modifiers."""

from typing import NamedTuple

import numpy as np

from .._utils import kernel
from . import _word_lists as lists
from ._conllu import FORM, MAX_TRIPLES, MAX_WORDS, NONE, UPOS, XPOS
from ._labels import (
    ADJECTIVE,
    ADJECTIVE_MODIFIER,
    ADPOSITION,
    ATTRIBUTE,
    BE,
    CASE,
    COMPOUND,
    CONJUNCT,
    COPULA,
    FULL_COMPLEMENT,
    NAME,
    NOUN,
    NOUN_CLAUSE,
    OBLIQUE,
    OPEN_COMPLEMENT,
    OTHER,
    PARTICLE,
    PREPOSITION,
    PRONOUN,
    PUNCTUATION,
    RELATIVE_CLAUSE,
    VERB,
)
from ._links import ACTIVE, CAUSATIVE, PASSIVE, Links, find_links
from ._parse import Parse, is_one_of, is_prefix
from ._polarity import find_polarity

# The kinds of row. The first three are (subject, verb, object), in which a pair and an
# intransitive have one NONE. The others are (modifier, NONE, noun).
N_KINDS = 5
TRIPLE, PAIR, INTRANSITIVE, WITH_ADJECTIVE, WITH_NOUN = range(N_KINDS)
# The columns of a clause: three word indices, a lemma id, and the kind of its pairs.
_SUBJECT, _HEAD, _OBJECT, _PREDICATE, _KIND = range(5)
_PREFIX_TAGS = "ptkvz", "vz|fin", "upw"  # in German, Dutch and Afrikaans treebanks


class Clauses(NamedTuple):
    """A batch's tokens and clauses, as indices of `words`."""

    words: list[str]
    tokens: np.ndarray  # the ids of the running text, without punctuation
    contexts: np.ndarray  # the same, with names in lower case
    tags: np.ndarray  # per token
    lengths: np.ndarray  # tokens per sentence
    rows: np.ndarray  # of three ids
    kinds: np.ndarray  # per row
    positions: np.ndarray  # per triple: the line or text that it is from
    predicates: np.ndarray  # the id for each use of a predicate of several words


def find_clauses(
    parse: Parse, proper_nouns: bool, wide: bool
) -> tuple[Clauses, int, np.ndarray]:
    """Return the asserted clauses, the number of triples, and verbs over the limit."""
    links = find_links(parse)
    polarity = find_polarity(parse, links)
    is_affirmed = polarity.negated_with == NONE
    name_heads = _name_heads(parse)
    _join_particles(parse)
    tag, lemma, contexts = parse.tag, parse.lemma, parse.lemma.copy()
    is_noun = is_one_of(tag, NOUN, PRONOUN) | ((tag == NAME) & bool(proper_nouns))

    clauses = _transitive_clauses(parse, links)
    predicates, modifiers = np.empty((2, 0), np.intp)
    if wide:
        simple, prepositional = _other_clauses(parse, links)
        clauses = np.vstack([clauses, simple, prepositional])
        is_kept = polarity.is_asserted[prepositional[:, _HEAD]]
        predicates = prepositional[is_kept, _PREDICATE]
        if proper_nouns:
            _capitalize_names(parse)
        modifiers = _modifiers(parse, is_noun & (tag != PRONOUN))
        modifiers = modifiers[is_affirmed[modifiers]]

    first = parse.climb(parse.with_relation(CONJUNCT))
    tree = parse.head, parse.relation, first, links.antecedent
    found, oversized = _expand_arguments(clauses, *tree, is_noun & is_affirmed)
    is_kept = polarity.is_asserted[clauses[:, _HEAD]]
    subject, clause, object_ = found[is_kept[found[:, 1]]].T
    is_triple = (subject != NONE) & (object_ != NONE)
    nouns = np.append(lemma[name_heads], NONE)  # NONE picks the last
    rows = (
        [nouns[subject], clauses[clause, _PREDICATE], nouns[object_]],
        [lemma[modifiers], np.full_like(modifiers, NONE), lemma[parse.head[modifiers]]],
    )
    kinds = (
        np.where(is_triple, TRIPLE, clauses[clause, _KIND]),
        np.where(parse.relation[modifiers] == COMPOUND, WITH_NOUN, WITH_ADJECTIVE),
    )
    tokens, sentences = np.flatnonzero(tag != PUNCTUATION), parse.sentences
    result = Clauses(
        words=list(parse.words),
        tokens=lemma[tokens],
        contexts=contexts[tokens],
        tags=tag[tokens],
        lengths=np.diff(tokens.searchsorted(sentences.bounds)),
        rows=np.hstack(rows).T,
        kinds=np.concatenate(kinds).astype(np.int8),
        positions=sentences.positions[sentences.lines[subject[is_triple]]],
        predicates=predicates,
    )
    return result, int(is_triple.sum()), clauses[oversized, _HEAD]


def _transitive_clauses(parse: Parse, links: Links) -> np.ndarray:
    """List the clauses that have an object, with passives turned active."""
    has_object = links.object != NONE
    is_passive = links.voice == PASSIVE
    verbs = np.flatnonzero((parse.tag == VERB) & (has_object | is_passive))
    surface = links.subject[verbs]
    subject = np.where(links.voice[verbs] == ACTIVE, surface, links.agent[verbs])
    object_ = np.where(has_object[verbs], links.object[verbs], surface)
    kinds = np.full(len(verbs), PAIR)
    return np.stack([subject, verbs, object_, parse.lemma[verbs], kinds], axis=1)


@kernel
def _expand_arguments(
    clauses: np.ndarray,
    head: np.ndarray,
    relation: np.ndarray,
    first_conjunct: np.ndarray,
    antecedent: np.ndarray,
    is_noun: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each argument by its nouns: conjuncts, and relatives' antecedents.

    Return rows (subject, clause, object), with one NONE for a pair, and a mask of
    the clauses that were left out for having too many triples.
    """
    # UD hangs conjuncts on the first and spaCy on the previous: list both alike.
    next_conjunct = np.full(len(head), NONE, np.int32)
    for word in range(len(head) - 1, -1, -1):
        first = first_conjunct[word]
        if first != word:
            next_conjunct[word], next_conjunct[first] = next_conjunct[first], word

    rows = [0][:0]  # empty, with a type that numba can infer
    is_oversized = np.zeros(len(clauses), np.bool_)
    nouns, n_nouns = np.full((2, MAX_WORDS + 1), NONE), np.zeros(2, np.int64)
    for clause in range(len(clauses)):
        verb = clauses[clause, _HEAD]
        for role, column in enumerate((_SUBJECT, _OBJECT)):
            word, n_nouns[role] = clauses[clause, column], 0
            # A clause that modifies a later conjunct is about that one alone.
            is_alone = word != NONE and relation[word] == CONJUNCT
            # Nor is "cats chasing mice, and dogs" about dogs.
            is_modified = relation[verb] == NOUN_CLAUSE or role == 1
            is_modified &= word == head[verb] < verb
            while word != NONE and not (is_modified and word > verb):
                noun = word if antecedent[word] == NONE else antecedent[word]
                if is_noun[noun]:
                    nouns[role, n_nouns[role]] = noun
                    n_nouns[role] += 1
                word = NONE if is_alone else next_conjunct[word]
            nouns[role, n_nouns[role]] = NONE
        is_oversized[clause] = n_nouns[0] * n_nouns[1] > MAX_TRIPLES
        if not is_oversized[clause]:
            for subject in nouns[0, : n_nouns[0] + 1]:
                for object_ in nouns[1, : n_nouns[1] + 1]:
                    if max(subject, object_) != NONE:
                        rows.extend((subject, clause, object_))
    return np.array(rows).reshape(-1, 3), is_oversized


def _other_clauses(parse: Parse, links: Links) -> tuple[np.ndarray, np.ndarray]:
    """List the copular and intransitive clauses, and those with a preposition."""
    _split_conjoined_prepositions(parse, links.child)
    verb, complement = _predicates(parse, links)
    tag = np.append(parse.tag, OTHER)  # NONE picks the last
    own = links.child[:-1]

    is_nominal = (complement != NONE) & (tag[complement] != ADJECTIVE)
    is_copular = (verb != NONE) & is_nominal & (links.voice == ACTIVE)
    is_copular &= (tag[verb] == BE) | (links.object == NONE)  # or it is transitive
    prepositional = _prepositional(parse, links, verb, complement)
    is_bare = (parse.tag == VERB) & (links.voice == ACTIVE) & (complement == NONE)
    is_bare &= np.maximum(own[:, OPEN_COMPLEMENT], own[:, FULL_COMPLEMENT]) == NONE
    # In "the mice cats chase", the object is the gap.
    has_gap = parse.relation == RELATIVE_CLAUSE
    has_gap &= links.antecedent[links.subject] == NONE
    is_bare &= (verb != NONE) & ~has_gap
    is_bare[prepositional[:, _HEAD]] = False

    heads = np.flatnonzero(is_copular | is_bare)
    kinds = np.where(complement[heads] == NONE, INTRANSITIVE, PAIR)
    lemmas = parse.lemma[verb[heads]]
    simple = np.stack(
        [links.subject[heads], heads, complement[heads], lemmas, kinds], 1
    )
    return simple, prepositional


def _modifiers(parse: Parse, is_noun: np.ndarray) -> np.ndarray:
    """List the adjectives and nouns that modify a noun."""
    is_amod = (parse.relation == ADJECTIVE_MODIFIER) & (parse.tag == ADJECTIVE)
    is_compound = (parse.relation == COMPOUND) & is_noun
    return np.flatnonzero((is_amod | is_compound) & is_noun[parse.head])


def _split_conjoined_prepositions(parse: Parse, child: np.ndarray) -> None:
    """Attach both conjuncts of "in barns and on posts" to the verb."""
    head, relation = parse.head, parse.relation
    is_marked, is_leading = child[:-1, CASE] != NONE, parse.tag == ADPOSITION
    tokens = np.flatnonzero((relation == CONJUNCT) & (is_marked | is_leading))
    while True:
        first = head[tokens]
        kind = np.where(is_leading[tokens], PREPOSITION, OBLIQUE)
        moves = relation[first] == kind
        if not moves.any():
            return
        relation[tokens[moves]], head[tokens[moves]] = kind[moves], head[first[moves]]
        tokens = tokens[~moves]


def _predicates(parse: Parse, links: Links) -> tuple[np.ndarray, np.ndarray]:
    """Find for each head of a clause its verb, and its object or predicative."""
    own, tag = links.child[:-1], np.append(parse.tag, OTHER)
    tokens = np.arange(len(own))
    is_verb = (parse.tag == VERB) | (parse.tag == BE)
    is_function_word = is_one_of(parse.relation, PREPOSITION, CASE)  # "according to"
    heads_clause = is_verb & ~is_function_word & (links.voice != CAUSATIVE)
    verb = np.where(heads_clause, tokens, NONE)
    open_ = own[:, OPEN_COMPLEMENT]
    xcomp = np.where(is_one_of(tag[open_], NOUN, NAME, ADJECTIVE), open_, NONE)
    complement = np.where(own[:, ATTRIBUTE] != NONE, own[:, ATTRIBUTE], xcomp)
    complement = np.where(links.object != NONE, links.object, complement)

    # In UD the copula depends on the predicative, unless that is a whole clause.
    has_cop = (tag[own[:, COPULA]] == BE) & ~is_verb
    verb[has_cop] = own[has_cop, COPULA]
    complement[has_cop] = np.where(own[has_cop, CASE] == NONE, tokens[has_cop], NONE)
    return verb, complement


def _prepositional(
    parse: Parse, links: Links, verb: np.ndarray, complement: np.ndarray
) -> np.ndarray:
    """List the clauses with a preposition, with predicates such as "take_part_in"."""
    relation, own = parse.relation, links.child[:-1]
    is_spacy = (relation == PREPOSITION) & (own[:, CONJUNCT] != NONE)
    has_case = own[:, CASE] != NONE
    is_place = has_case & (own[:, COPULA] != NONE) & (verb != NONE)  # "is in Rome"
    objects = np.flatnonzero(is_spacy | (has_case & (relation == OBLIQUE)) | is_place)
    markers = np.where(is_spacy[objects], objects, own[objects, CASE])
    heads = np.where(is_place[objects], objects, parse.head[objects])
    # Parsers hang the "in" of "take part in" on either word.
    above = parse.head[heads]
    is_inner = (verb[heads] == NONE) & (above != NONE) & (complement[above] == heads)
    heads = np.where(is_inner, above, heads)

    inner, is_passive = complement[heads], links.voice[heads] != ACTIVE
    fits = is_one_of(parse.tag[inner], NOUN, ADJECTIVE) & ~is_passive
    fits |= inner == NONE
    fits &= (verb[heads] != NONE) & (objects != links.agent[heads])
    fits &= parse.tag[markers] == ADPOSITION
    # These belong to a noun: "cures ills such as flu", "is in the north of Spain".
    fits &= own[markers, ADJECTIVE_MODIFIER] == NONE
    fits &= ~is_place[heads] | (objects == heads) | parse.has_label(objects, "obl")

    lemma = np.append(parse.lemma, parse.words[""])  # NONE picks the last
    auxiliary = np.where(is_passive, parse.words["be"], lemma[NONE])
    parts = auxiliary, lemma[verb[heads]], lemma[inner], lemma[markers]
    spellings = zip(*(parse.words.spell(part[fits]) for part in parts), strict=True)
    predicates = parse.words.add("_".join(filter(None, each)) for each in spellings)
    heads, kinds = heads[fits], np.full_like(predicates, PAIR)
    return np.stack([links.subject[heads], heads, objects[fits], predicates, kinds], 1)


def _join_particles(parse: Parse) -> None:
    """Make each particle part of its verb's lemma: "lay_off", but "anbauen"."""
    words, lemma = list(parse.words), parse.lemma
    particles = parse.with_relation(PARTICLE)
    # Some treebanks give this label to reflexive clitics, as in "se pone".
    is_pronoun = parse.has(UPOS, particles, ("pron", "prp"))
    is_pronoun |= parse.has_feature(particles, "reflex=yes", "prontype=prs")
    is_pronoun |= parse.test(FORM, particles, lists.is_reflexive_or_partitive)
    particles = particles[(parse.tag[parse.head[particles]] == VERB) & ~is_pronoun]
    is_marked = parse.has(XPOS, particles, _PREFIX_TAGS)
    is_marked |= parse.has_label(particles, "compound:preverb")
    is_light = parse.has_label(particles, "compound", "compound:lvc", "compound:lv")
    forms = parse.values(FORM, parse.head[particles])
    joined: dict[int, str] = {}
    for token, form, marked, light in zip(
        particles.tolist(), forms, is_marked.tolist(), is_light.tolist(), strict=True
    ):
        head = parse.head[token]
        verb, particle = joined.get(head, words[lemma[head]]), words[lemma[token]]
        if "_" in verb and particle in verb.split("_"):  # already joined
            continue
        is_german = verb.endswith(("en", "eln", "ern"))  # as in "kennenlernen"
        is_german &= particle not in lists.ENGLISH_PARTICLES
        if light and not marked:
            verb = f"{particle}_{verb}"  # Turkish "tercih_et"
        elif marked or is_prefix(particle, verb) or is_german:
            # Some treebanks have it in the lemma, but "beszél be" is "bebeszél".
            is_own = form != verb and form.startswith(particle)
            verb = particle * (is_own or not verb.startswith(particle)) + verb
        else:
            verb = f"{verb}_{particle}"
        joined[head] = verb
    lemma[list(joined)] = parse.words.add(joined.values())


def _capitalize_names(parse: Parse) -> None:
    """Give names a capital, or make them nouns in a script that has none."""
    names = parse.with_tag(NAME)
    used, ids = np.unique(parse.lemma[names], return_inverse=True)
    lemmas = parse.words.spell(used)
    keys = list(map(str.capitalize, lemmas))  # as `name_key`, on normalised words
    is_caseless = np.array(list(map(str.__eq__, lemmas, keys)), bool)
    parse.tag[names[is_caseless[ids]]] = NOUN
    parse.lemma[names] = parse.words.add(keys)[ids]


def _name_heads(parse: Parse) -> np.ndarray:
    """Find the word that stands for each argument: for a name, its last part.

    UD would head "Mr. Smith" with its title, and spaCy "Henry II" with its number.
    """
    heads, is_name = np.arange(len(parse.head)), parse.tag == NAME
    names = np.flatnonzero(is_name & (parse.head != NONE))
    parts = names[parse.has_label(names, "flat", "flat:name", "name", "compound")]
    parts = parts[is_name[parse.head[parts]]]
    parts = parts[~parse.has_lemma(parts, lists.NAME_SUFFIXES)]
    parts = parts[~np.isin(parts, parse.head[parse.relation == CASE])]
    last = parse.last_dependent(parts)
    names = np.flatnonzero(last != NONE)
    names = names[(names < last[names]) | parse.has_lemma(names, lists.NAME_SUFFIXES)]
    heads[names] = last[names]
    return heads
