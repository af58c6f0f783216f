"""Read phrases as rows to learn from."""

from dataclasses import replace

import numpy as np

from ..core import Candidate, Phrases, Reading, Slots, Vocabulary, WordTable, compact
from ._lexicon import is_acronym
from ._reader import read_phrases


def as_training_rows(phrases: Phrases, known: Vocabulary) -> Phrases:
    """Prepare phrases for a verb step to learn from.

    A predicate keeps all its words, so "does not eat" teaches nothing about eating. Nor
    does "no cat eats hay", which is left out.
    """
    phrases = _with_own_nouns(
        phrases.with_candidates(lambda r: _full_predicate(r, known))
    )
    if not phrases.arguments.readings:
        return phrases
    return replace(phrases, counts=phrases.counts * ~phrases.negated)


def in_head_words(clauses: Phrases, table: WordTable, language: str) -> Phrases:
    """Read counted strings in a table's words, so that they can join its counts.

    Every row stays whole. A predicate loses its adverbs, and a new verb its inflection.
    An argument becomes its head, unless it is an identifier, an acronym or a denial.
    """

    def choose(reading: Reading) -> Candidate:
        spelt, lemma = reading.candidates[0], reading.word.partition("_")[0]
        own = [each for each in reading.candidates if not each.literal]
        if own[0].negated or own[0].agentless:
            return spelt._replace(swapped=False, agentless=False)
        if spelt.verb.isalpha() or not _is_new_label(reading, table.verbs):
            full = (each for each in own if each.rest == own[0].rest)
            return max(full, key=lambda each: each.verb.partition("_")[0] == lemma)
        return spelt

    strings = {"arguments": Slots(clauses.nouns), "predicates": Slots(clauses.verbs)}
    read = read_phrases(replace(clauses, **strings), table, language)  # type: ignore[arg-type]
    read = _with_own_nouns(read.with_candidates(choose))
    heads, slots = [], read.arguments
    denials = slots.flags("negated", np.arange(len(read.nouns)))
    for head, text, is_denial in zip(read.nouns, slots.written, denials, strict=True):
        is_word = text.isalpha() and (head == text or not is_acronym(text, language))
        heads.append(head if (is_word or " " in text) and not is_denial else text)
    return compact(replace(read, nouns=Vocabulary(heads)))


def _full_predicate(reading: Reading, known: Vocabulary) -> Candidate:
    fullest = next(each for each in reading.candidates if not each.literal)
    is_whole = not (fullest.negated or fullest.rest or _is_new_label(reading, known))
    return fullest if is_whole else reading.candidates[0]


def _is_new_label(reading: Reading, known: Vocabulary) -> bool:
    fullest = next(each for each in reading.candidates if not each.literal)
    return " " not in reading.candidates[0].verb and known.find(fullest.verb) < 0


def _with_own_nouns(phrases: Phrases) -> Phrases:
    """Drop false agents, and give no stand-in the counts of an unknown word."""
    if phrases.arguments.readings:
        phrases = replace(phrases, nouns=phrases.own_words("subject"))
    return phrases.without_false_agents()
