"""Which words make up a subject or an object, and whose subject a verb shares."""

from ._trees import Word
from ._word_lists import SUBJECT_CONTROL

SUBJECTS = "nsubj", "nsubjpass", "csubj", "csubjpass"
NOMINAL = "NOUN", "PROPN", "PRON", "NUM"
_JOINTS = {"conj", "cc", "preconj"}
_ASIDES = {"relcl", "appos", "parataxis", "discourse", "intj", "vocative"}


def conjuncts(word: Word) -> list[Word]:
    """The word and those joined to it, on the first (UD) or in a chain (spaCy)."""
    found = [word]
    for conjunct in found:
        found.extend(conjunct.dependents("conj"))
    return sorted(found)


def noun_phrase(head: Word, without: Word | None = None) -> list[Word]:
    """The head, then its dependents but for conjuncts, asides and one other."""
    words = [head]
    for word in words:
        for child in word.children:
            is_joint = word is head and child.label in _JOINTS
            if not (is_joint or child is without or _is_aside(child)):
                words.append(child)
    return words


def _is_aside(word: Word) -> bool:
    if word.label not in ("acl", "advcl", "prep", "amod") or not word.head:
        return word.label in _ASIDES
    # After a comma, which spaCy hangs on the head and UD on the dependent.
    marks = word.head.dependents("punct") + word.dependents("punct")
    return any(mark.form in ",(" and word.head < mark < word for mark in marks)


def antecedent(word: Word) -> tuple[Word, Word | None]:
    """For a relative pronoun, its noun and its clause; else the word and None."""
    verb = word.head
    while verb and verb.label in ("prep", "agent", "xcomp"):
        verb = verb.head
    if not (verb and word.is_relative and word < verb):
        return word, None
    if word.lemma == "that" and any(
        other < word for other in verb.dependents(*SUBJECTS, "mark", "advmod")
    ):
        return word, None  # a demonstrative, as in "the day when that happened"
    while verb.label == "conj" and verb.head:
        verb = verb.head
    is_relative = verb.label in ("relcl", "acl")
    return (verb.head, verb) if is_relative and verb.head else (word, None)


def subject_of(verb: Word) -> tuple[Word, Word | None] | None:
    """The head of the verb's own or understood subject, and what to leave out of it."""
    while not (subject := verb.first(*SUBJECTS)):
        if verb.first("expl") and (subject := verb.first("attr")):
            break
        parent = verb.head
        if parent is None:
            return None
        if verb.label in ("acl", "relcl"):
            # Not "a plan to leave", nor a clause before its noun, whose gap is unknown.
            is_marked = verb.first("mark") or is_infinitive(verb)
            return None if is_marked or verb < parent else (parent, verb)
        if verb.label == "xcomp" and (controller := object_controller(parent)):
            return antecedent(controller)
        if verb.label not in ("conj", "xcomp", "advcl", "acomp", "pcomp", "prep"):
            return None
        verb = parent
    return antecedent(subject)


def object_controller(verb: Word) -> Word | None:
    """The object that does what the verb's infinitive says, as in "ask him to go"."""
    return None if verb.lemma in SUBJECT_CONTROL else verb.first("dobj", "dative")


def is_infinitive(verb: Word) -> bool:
    return any(word.lemma == "to" for word in verb.dependents("aux", "mark"))
