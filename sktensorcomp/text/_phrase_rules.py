"""The rules that find a sentence's phrases, as lists of words."""

from collections.abc import Iterator

from ._arguments import (
    NOMINAL,
    SUBJECTS,
    antecedent,
    conjuncts,
    noun_phrase,
    object_controller,
    subject_of,
)
from ._trees import Word

Words = list[Word]
# A clause's subjects, and its predicates, each with an object. No words is no filler.
Clause = tuple[list[Words], list[tuple[Words, Words]]]

_AUXILIARIES = "aux", "auxpass"
_OBJECTS = "dobj", "attr", "acomp", "oprd"
_NOT_CLAUSES = {*_AUXILIARIES, "amod", "compound", "prep", "case", "fixed", "cop"}
_MAX_WORDS_IN_PREDICATE = 4  # of an object that joins it, as in "take part in"


def find_clauses(words: Words) -> Iterator[Clause]:
    """The clauses in reading order. That of an apposition has no words as predicate."""
    for word in words:
        if word.label == "appos" and word.head and _is_apposition(word.head, word):
            yield [noun_phrase(word.head)], [([], noun_phrase(word))]
        elif _is_verb(word) and not _continues_predicate(word):
            subjects = _subjects(word)
            predications = list(_predications(word))
            if subjects:
                yield subjects, predications
            elif word.label in ("root", "conj", "parataxis", "ccomp"):  # imperatives
                yield [[]], [pair for pair in predications if pair[1]]


def _is_apposition(noun: Word, other: Word) -> bool:
    kinds = {noun.upos, other.upos}
    return "NOUN" in kinds and kinds <= {"NOUN", "PROPN"}


def _is_verb(word: Word) -> bool:
    if word.label in _NOT_CLAUSES:
        return False
    return word.upos in ("VERB", "AUX") or bool(word.first(*SUBJECTS))


def _continues_predicate(verb: Word) -> bool:
    """Whether it is the "chase" of "try to chase" or "are able to chase"."""
    while verb.label == "conj" and verb.head and not verb.first(*SUBJECTS):
        verb = verb.head
    parent = verb.head
    if verb.label != "xcomp" or parent is None or verb.first(*SUBJECTS):
        return False
    is_led = parent.label == "acomp" or _is_verb(parent)
    return is_led and not object_controller(parent)


def _subjects(verb: Word) -> list[Words]:
    if not (found := subject_of(verb)):
        return []
    head, clause = found
    return [noun_phrase(head, clause)] if clause else _fillers(head)


def _fillers(head: Word) -> list[Words]:
    """One phrase for each conjunct, or for a relative pronoun's noun."""
    noun, clause = antecedent(head)
    if clause:
        return [noun_phrase(noun, clause)]
    return [
        noun_phrase(w) for w in conjuncts(head) if w is head or not w.first(*SUBJECTS)
    ]


def _verb_group(verb: Word) -> Words:
    """The verb with its auxiliaries, negation and particles."""
    helpers = verb.dependents(*_AUXILIARIES)
    first = verb
    while first.label == "conj" and first.head and not first.first(*SUBJECTS):
        first = first.head
    if not helpers and first is not verb and first.tense == verb.tense:
        helpers = first.dependents(*_AUXILIARIES)  # "was repaired and painted"
        if helpers and not any(
            w.lemma == "but" for w in first.dependents("cc") + verb.dependents("cc")
        ):
            helpers += first.dependents("neg")
    if verb.label == "xcomp":
        helpers += [word for word in verb.dependents("mark") if word.lemma == "to"]
    reflexives = [
        word for word in verb.dependents("expl") if word.lemma not in ("there", "it")
    ]
    return [verb, *helpers, *verb.dependents("neg", "prt"), *reflexives]


def _predications(first: Word) -> Iterator[tuple[Words, Words]]:
    """Each predicate that starts at this verb, with one object."""
    pending = [(first, [word for word in _verb_group(first) if word.lemma != "to"])]
    for verb, predicate in pending:
        found: list[tuple[Words, Words]] = []
        n_pending = len(pending)
        objects = _objects(verb)
        for head in objects:
            if (
                head.upos == "ADJ"
                and head.first("prep", "xcomp")
                and head.label != "dobj"
            ):
                degree = head.dependents("advmod", "neg")
                pending.append((head, [*predicate, head, *degree]))
                found += [(predicate, noun_phrase(w)) for w in conjuncts(head)[1:]]
            else:
                found += [(predicate, words) for words in _fillers(head)]
        for complement in verb.dependents("xcomp"):
            for other in conjuncts(complement):
                if _is_verb(other) and _continues_predicate(other):
                    pending.append((other, predicate + _verb_group(other)))
        for clause in verb.dependents("ccomp"):
            found.append((predicate, clause.subtree()))

        inner = noun_phrase(objects[0]) if objects and len(pending) == n_pending else []
        if len(inner) > _MAX_WORDS_IN_PREDICATE:
            inner = [objects[0], *objects[0].dependents("det", "poss", "compound")]
        for preposition, words in _prepositional_objects(verb):
            found.append((predicate + inner + preposition, words))

        if not found and len(pending) == n_pending:
            rest = verb.dependents("npadvmod", "obl", "advmod")
            rest = [word for word in rest if verb < word]
            found.append((predicate, noun_phrase(rest[0]) if rest else []))
        yield from found


def _objects(verb: Word) -> Words:
    objects = verb.dependents(*_OBJECTS)
    objects += [word for word in verb.dependents("xcomp") if not _is_verb(word)]
    if verb.first("expl") and not verb.first(*SUBJECTS):
        objects = [word for word in objects if word.label != "attr"]
    return objects or [w for w in verb.dependents("dative") if w.upos in NOMINAL]


def _prepositional_objects(verb: Word) -> Iterator[tuple[Words, Words]]:
    for first in verb.dependents("prep", "agent", "dative"):
        for last in conjuncts(first):
            words = [last]
            while not last.first("pobj") and (inner := last.first("prep")):
                words.append(last := inner)  # "out of"
            if noun := last.first("pobj"):
                words += last.dependents("fixed", "case", "pcomp")
                for filler in _fillers(noun):
                    yield words, filler
            elif clause := last.first("pcomp"):
                yield words, clause.subtree()
