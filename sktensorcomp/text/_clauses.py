"""One batch of sentences, reduced to what counting and extraction need."""

from typing import NamedTuple

import numpy as np

from ..corpus import ROLES
from ._conllu import Sentences
from ._labels import NAME, NONE, NOUN, PRONOUN, PUNCTUATION
from ._links import find_links
from ._parse import in_sound_sentence, is_one_of, read_parse
from ._polarity import find_polarity
from ._report import Report, report_on
from ._rules import expand, transitive_clauses
from ._spelling import capitalize_names, join_particles, name_heads
from ._wide_rules import find_modifiers, further_clauses

_INTRANSITIVE = ROLES.index("intransitive_subject")


class Clauses(NamedTuple):
    """Words and clauses of the sound sentences."""

    words: list[str]
    tokens: np.ndarray  # indices into `words`, without punctuation
    tags: np.ndarray  # one per token
    contexts: np.ndarray  # the tokens again, with names in lower case
    lengths: np.ndarray  # tokens per sentence
    triples: np.ndarray  # rows (subject, verb, object) of indices into `words`
    triple_positions: np.ndarray  # the line or text that each triple is from
    pairs: np.ndarray  # rows (verb, role, noun), with roles as in core.ROLES
    modifiers: np.ndarray  # rows (modifier, relation, noun)
    predicates: np.ndarray  # each use of one of several words


def analyse(
    sentences: Sentences, proper_nouns: bool, wide: bool
) -> tuple[Clauses, Report]:
    """Apply the extraction rules to every sentence that has no fault."""
    parse, fault = read_parse(sentences), sentences.fault.copy()
    links = find_links(parse)
    polarity = find_polarity(parse, links)
    is_negated = polarity.negated_with != NONE
    heads = name_heads(parse)
    join_particles(parse)
    tag, lemma, contexts = parse.tag, parse.lemma, parse.lemma.copy()
    is_noun = is_one_of(tag, NOUN, PRONOUN) | ((tag == NAME) & bool(proper_nouns))
    n_lemmas = len(parse.words)  # longer predicates come after them

    clauses = transitive_clauses(parse, links)
    verbs, modifiers = lemma[clauses[:, 1]], np.empty((0, 3), np.intp)
    is_intransitive = np.zeros(len(clauses), bool)
    if wide:
        more, predicates = further_clauses(parse, links)
        clauses, verbs = np.vstack([clauses, more]), np.append(verbs, predicates)
        is_intransitive = np.append(is_intransitive, more[:, 2] == NONE)
        if proper_nouns:
            capitalize_names(parse)
        modifiers = find_modifiers(parse, is_noun & (tag != PRONOUN))
    triples, pairs = expand(clauses, parse, links, is_noun & ~is_negated, fault)
    pairs[is_intransitive[pairs[:, 0]], 1] = _INTRANSITIVE

    is_sound = in_sound_sentence(sentences.bounds, fault)
    is_kept = (is_sound & polarity.is_asserted)[clauses[:, 1]]
    triples, pairs = triples[is_kept[triples[:, 1]]], pairs[is_kept[pairs[:, 0]]]
    modifiers = modifiers[(is_sound & ~is_negated)[modifiers[:, 0]]]
    tokens = np.flatnonzero(is_sound & (tag != PUNCTUATION))
    nouns = lemma[heads]
    found = Clauses(
        words=parse.words,
        tokens=lemma[tokens],
        tags=tag[tokens],
        contexts=contexts[tokens],
        lengths=np.diff(tokens.searchsorted(sentences.bounds)).astype(np.int32),
        triples=look_up(triples, nouns, verbs, nouns),
        triple_positions=sentences.position[triples[:, 0]],
        pairs=look_up(pairs, verbs, None, nouns),
        modifiers=look_up(modifiers, lemma, None, lemma),
        predicates=verbs[is_kept & (verbs >= n_lemmas)],
    )
    return found, report_on(parse, fault, len(triples))


def look_up(rows: np.ndarray, *tables: np.ndarray | None) -> np.ndarray:
    """Pass each column through its table, if it has one."""
    columns = (
        column if table is None else table[column]
        for column, table in zip(rows.T, tables, strict=True)
    )
    return np.stack(list(columns), axis=1, dtype=np.int32)
