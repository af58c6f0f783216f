"""Find the phrases of a sentence: whole subjects, predicates and objects."""

from collections.abc import Iterator

from ..core import ABSENT
from ._conllu import MAX_TRIPLES
from ._labels import ADPOSITION, BE, FINITE, NAME, NOUN, VERB
from ._links import ACTIVE, PASSIVE
from ._trees import MAX_CHARACTERS, VERBAL, Word, promote_function_words, to_text
from ._word_lists import CONTRASTS, NEGATIONS

Words = list[Word]
Phrase = tuple[str, str, str]
# The parts of a predicate, which need not be in the order of the text, and one object.
Predication = tuple[list[Words], Words]

_ABSENT = str(ABSENT)
SUBJECTS = "nsubj", "nsubjpass", "csubj", "csubjpass"
_OBJECTS = {"dobj", "attr", "acomp", "prep"}
_COORDINATION = {"conj", "cc", "preconj"}
_ASIDES = {"relcl", "parataxis", "discourse", "intj", "vocative"}
_MODIFIERS = {"appos", "acl", "advcl", "prep", "amod"}
_SHARES_SUBJECT = {"conj", "xcomp", "advcl", "pcomp", "prep"}
_OPENERS = {",", "(", ":", ";", "--"}
_AUXILIARIES = "aux", "auxpass"
_NOT_CLAUSES = {*_AUXILIARIES, "amod", "compound", "prep", "case", "fixed", "cop"}


def find_phrases(words: Words) -> list[Phrase] | None:
    """List the distinct phrases in reading order; None if a clause has too many."""
    promote_function_words(words)
    mark_asides(words)
    leaders = {word: leader for word in words if (leader := leader_of(word))}
    followers: dict[Word, Words] = {}
    for word, leader in leaders.items():
        followers.setdefault(leader, []).append(word)

    phrases = []
    for word in words:
        if pair := _apposition(word):
            name, kind = (to_text(each) or _ABSENT for each in pair)
            phrases.append((name, "is", kind))
        elif is_verb(word) and not (word in leaders or word.is_suspended):
            subjects = subjects_of(word) or [[]] * _is_main(word)
            found = list(predications(word, followers))
            if len(subjects) * len(found) > MAX_TRIPLES:
                return None
            texts = [to_text(subject) or _ABSENT for subject in subjects]
            for predicate, object_ in map(_predication_text, found):
                phrases += [(subject, predicate, object_) for subject in texts]
    return list(filter(_is_well_formed, dict.fromkeys(phrases)))


def _is_well_formed(phrase: Phrase) -> bool:
    """Reject empty slots, as when the hyphen of "re-elected" is parsed as a verb."""
    has_words = all(slot.strip("-\u2010\u2013\u2014 ") for slot in phrase)
    no_subject, no_verb, no_object = (slot.lower() == _ABSENT for slot in phrase)
    return has_words and not (no_verb or (no_subject and no_object))


def sentence_as_phrase(words: Words) -> list[Phrase]:
    """Make the sentence the subject of "be", if it has a letter or a digit."""
    start = next((w.index for w in words if any(map(str.isalnum, w.text))), None)
    return [] if start is None else [(to_text(words[start:]), "be", _ABSENT)]


def _apposition(word: Word) -> tuple[Words, Words] | None:
    """Find the name and the description in "Ada, a writer" or "the writer Ada"."""
    head = word.head
    if head is None or NOUN not in (head.tag, word.tag) or word.negated_with:
        return None
    if word.label == "appos" and {head.tag, word.tag} <= {NOUN, NAME}:
        first, second = noun_phrase(head, word), noun_phrase(word)
        return (second, first) if word.tag == NAME else (first, second)
    if word.label == "compound" and head.tag == NAME and head.label != "compound":
        words = noun_phrase(head)
        name = [each for each in words if word < each]
        if word < head and min(name).tag == NAME:
            return name, [each for each in words if not word < each]
    return None


def _is_main(verb: Word) -> bool:
    """Tell whether a verb may lack a subject, as an imperative does."""
    links = [word.label for word in (verb, *verb.ancestors()) if word.head]
    return set(links) <= {"conj", "parataxis", "ccomp"}


def _predication_text(predication: Predication) -> tuple[str, str]:
    groups, object_ = predication
    parts: list[Words] = []
    later = set(object_)
    for part in reversed(groups):  # a negation may be in two of them
        parts.insert(0, [word for word in part if word not in later])
        later.update(part)
    predicate = " ".join(filter(None, map(to_text, parts)))
    return predicate[:MAX_CHARACTERS].rstrip(), to_text(object_) or _ABSENT


def conjuncts(word: Word) -> Words:
    """List a word and its conjuncts, hung on the first (UD) or in a chain (spaCy)."""
    found = [word]
    members = word, *word.dependents("conj")
    linkers = [linker for each in members for linker in each.dependents("cc")]
    is_contrast = any(linker.lemma in CONTRASTS for linker in linkers)
    if is_contrast and word.head and word.head.negators and word.label in _OBJECTS:
        return found  # "did not buy cars but bikes" denies only the first
    for conjunct in found:
        found.extend(conjunct.dependents("conj"))
    return [word, *sorted(found[1:])]


def noun_phrase(head: Word, *without: Word) -> Words:
    """List the head, then its dependents except conjuncts, asides and `without`."""
    words = [head]
    for word in words:
        for child in word.children:
            is_coordination = word is head and child.label in _COORDINATION
            is_stray = child.label == "neg" and child.negates not in (None, word)
            if not (is_coordination or is_stray or child in without or child.is_aside):
                words.append(child)
    return words


def mark_asides(words: Words) -> None:
    """Mark relative clauses, and what a comma or a bracket sets off."""

    def marks(word: Word) -> Words:
        return [mark for mark in word.dependents("punct") if mark.text in _OPENERS]

    for head in words:
        outer = marks(head)  # spaCy hangs the mark on the head, and UD on the dependent
        for word in head.children:
            word.is_aside = word.label in _ASIDES or (
                word.label in _MODIFIERS
                and any(head < mark < word for mark in outer + marks(word))
            )
            if word.label == "relcl" and word.is_suspended:  # "no drug that cures it"
                word.is_aside = False


def fillers(head: Word) -> list[Words]:
    """List one phrase for each conjunct, or that of a relative pronoun's noun."""
    if head.antecedent:
        return [_without_clause(head.antecedent, head)]
    nouns = [head, *(w for w in conjuncts(head)[1:] if not w.first(*SUBJECTS))]
    linkers = [linker for noun in nouns for linker in noun.dependents("cc", "preconj")]
    # "Neither cats nor owls" stays one phrase.
    if nouns[1:] and any(w.negates and w.lemma in NEGATIONS for w in linkers):
        return [[word for noun in nouns for word in noun_phrase(noun)] + linkers]
    if head.negated_with is head.head is not None:  # the preposition has the negation
        return [noun_phrase(noun) for noun in nouns]
    return [noun_phrase(noun) + noun.negation() for noun in nouns]


def subjects_of(verb: Word) -> list[Words]:
    """List the phrases of the verb's own or understood subject."""
    subject = _subject(verb)
    if subject is None:
        return []
    if subject in verb.ancestors():
        return [_without_clause(_preferred_name(subject), verb)]
    if subject.antecedent:
        return [_without_clause(_preferred_name(subject.antecedent), verb)]
    names = [w for w in subject.dependents("appos") if w.tag == NAME and w.is_aside]
    return fillers(subject) + [noun_phrase(name) for name in names]


def _without_clause(noun: Word, inside: Word) -> Words:
    """List a noun's phrase without the clause that holds the other word."""
    clause = [w for w in (inside, *inside.ancestors()) if w.head is noun]
    return noun_phrase(noun, *clause)


def _preferred_name(noun: Word) -> Word:
    """Prefer a name to its description: Ada in "Ada was a writer who built it"."""
    if noun.label == "appos" and noun.head and noun.tag == NOUN and noun.is_aside:
        return noun.head
    copula = noun.head
    if noun.label == "attr" and copula and copula.tag == BE and not copula.first("neg"):
        subject = copula.first("nsubj")
        if subject and subject.tag == NAME and not subject.first("conj"):
            return subject
    return noun


def _subject(verb: Word) -> Word | None:
    """Find a verb's subject, which an adverbial clause takes from the one above."""
    is_adverbial = False
    while True:
        if verb.first("expl") and not verb.first(*SUBJECTS) and verb.first("attr"):
            return verb.first("attr")
        if subject := verb.first(*SUBJECTS) or verb.subject:
            return subject
        is_adverbial = is_adverbial or verb.label in ("advcl", "pcomp")
        if not verb.head or verb.label not in _SHARES_SUBJECT:
            return None
        verb = verb.head
        if not is_adverbial and verb.subject:
            return None  # the links have ruled it out


def is_verb(word: Word) -> bool:
    return word.tag in VERBAL and word.label not in _NOT_CLAUSES


def leader_of(verb: Word) -> Word | None:
    """Find the word whose predicate the verb continues.

    For "chase", it is the first of "try to chase", "able to chase", "stop to chase"
    and "refrain from chasing".
    """
    first = _first_conjunct(verb)
    leader = first.head
    if leader is None or first.first(*SUBJECTS) or not is_verb(verb):
        return None
    if first.label == "pcomp":
        leader = leader.head if leader.label in ("prep", "agent") else None
    elif first.label != "xcomp" and not (first.label == "advcl" and _markers(first)):
        return None
    if leader is None or (first.label != "xcomp" and first < leader):
        return None
    main = leader.head if leader.label == "acomp" else leader
    is_same = main and is_verb(main) and verb.subject in (None, main.subject)
    # Alone, the end of "did not force him to sign" would say that he signed.
    return leader if is_same or (is_verb(leader) and verb.is_suspended) else None


def verb_group(verb: Word) -> Words:
    """List the verb, its auxiliaries, negation, particles and reflexive clitics."""
    helpers = verb.dependents(*_AUXILIARIES) or _shared_auxiliaries(verb)
    helpers = [word for word in helpers if word.lemma != "to"]
    helpers += [w for w in verb.dependents("expl") if w.lemma not in ("there", "it")]
    return [verb, *helpers, *verb.negation(), *verb.dependents("prt")]


def continuation(verb: Word) -> Words:
    """List the group of a verb that has a leader, with any "to" or "from"."""
    first = _first_conjunct(verb)
    if first.label == "pcomp" and first.head:
        return [first.head, *first.head.negation(), *verb_group(verb)]
    return (_markers(verb) or _markers(first)) + verb_group(verb)


def _markers(verb: Word) -> Words:
    to = [word for word in verb.dependents("aux") if word.lemma == "to"]
    return verb.dependents("mark") + to


def _first_conjunct(verb: Word) -> Word:
    while verb.label == "conj" and verb.head and not verb.first(*SUBJECTS):
        verb = verb.head
    return verb


def _shared_auxiliaries(verb: Word) -> Words:
    """Find the "was" of "was repaired and painted", not "was repaired and sank"."""
    first = _first_conjunct(verb)
    helpers = first.dependents(*_AUXILIARIES)
    if first is verb or not helpers or verb.form == FINITE:
        return []
    if (verb.voice == PASSIVE) != (first.voice == PASSIVE):
        return []
    return helpers if verb.voice == PASSIVE or verb.form == first.form else []


def predications(first: Word, followers: dict[Word, Words]) -> Iterator[Predication]:
    """Yield the predicates that start at a verb and go on through its followers."""
    pending = [(first, [verb_group(first)])]
    for verb, parts in pending:
        n_pending, objects = len(pending), _objects(verb)
        # An object joins the predicate of what follows it: "took part in".
        inner = [_premodified(word) for word in objects[:1] if not word.antecedent]
        found = []
        for head in objects:
            phrases = fillers(head)
            if head.label == "acomp" and (head.first("prep") or head in followers):
                pending.append((head, [*parts, _premodified(head)]))
                phrases = phrases[1:]
            is_second = head is not objects[0] and objects[0].label != "acomp"
            found += [(parts + inner * is_second, each) for each in phrases]
        for other in followers.get(verb, ()):
            before = inner if objects and verb < objects[0] < other else []
            pending.append((other, [*parts, *before, continuation(other)]))
        reporting = parts + inner * (verb.tag == BE)  # "it is false that"
        found += [(reporting, each.subtree()) for each in _clauses(verb, objects)]
        is_last = len(pending) == n_pending
        if not found and is_last and (gap := _gap(verb, first)):
            found.append((parts, noun_phrase(gap, first)))
        for link, words in _adjuncts(verb, objects):
            found.append(([*parts, *inner, link], words))
        if not found and is_last:
            found.append((parts, _adverbial(verb)))
        yield from found


def _objects(verb: Word) -> Words:
    """List the direct object and then the predicatives, or else the recipient."""
    objects = verb.dependents("dobj")
    if not objects and verb.label == "conj" and verb.head and verb.voice == ACTIVE:
        # UD hangs what follows "chase and eat" on the first verb.
        objects = [word for word in verb.head.dependents("dobj") if verb < word]
    if not verb.first("expl") or verb.first(*SUBJECTS):  # or else it is the subject
        objects += verb.dependents("attr")
    objects += verb.dependents("acomp", "oprd")
    objects += [word for word in verb.dependents("xcomp") if not is_verb(word)]
    datives = [word for word in verb.dependents("dative") if word.tag != ADPOSITION]
    return objects or datives


def _premodified(head: Word) -> Words:
    """List a noun or an adjective with its premodifiers."""
    return [word for word in noun_phrase(head) if not head < word] + head.negation()


def _clauses(verb: Word, objects: Words) -> Iterator[Word]:
    """Yield reported clauses. spaCy labels the first of two main clauses alike."""
    may_report = verb.tag == VERB and verb.voice == ACTIVE and not verb.first("xcomp")
    for clause in verb.dependents("ccomp"):
        marks = [mark.text for mark in verb.dependents("punct") if clause < mark < verb]
        if verb < clause or (may_report and not objects and ";" not in marks):
            yield clause


def _gap(verb: Word, first: Word) -> Word | None:
    """Find the noun that is the object in "the mice cats chase"."""
    subject = first.first("nsubj")
    if first.label != "relcl" or not first.head or not subject or subject.antecedent:
        return None
    is_bare = min(first.subtree()) is min(subject.subtree()) and first.head < first
    is_stranded = any(not word.children for word in verb.dependents("prep"))
    return first.head if is_bare and verb.tag == VERB and not is_stranded else None


def _adjuncts(verb: Word, objects: Words) -> Iterator[tuple[Words, Words]]:
    """Yield each preposition or conjunction, with what it introduces."""
    prepositions = verb.dependents("prep", "agent", "dative")
    for noun in objects[:1]:
        if noun.tag == NOUN:  # parsers hang the "in" of "take part in" on either word
            prepositions += [w for w in noun.dependents("prep") if not w.is_aside]
    for first in sorted(prepositions):
        for preposition in conjuncts(first):
            yield from _prepositional_objects(preposition)
    for clause in verb.dependents("advcl"):
        if (marks := clause.dependents("mark")) and clause.first(*SUBJECTS):
            yield marks, [word for word in clause.subtree() if word not in marks]


def _prepositional_objects(last: Word) -> Iterator[tuple[Words, Words]]:
    words = [last]
    while not last.first("pobj") and (inner := last.first("prep")):
        words.append(last := inner)  # "out of"
    if noun := last.first("pobj"):
        words += last.dependents("fixed", "case", "pcomp", "amod") + last.negation()
        for filler in fillers(noun):
            yield words, filler
    elif (clause := last.first("pcomp")) and not leader_of(clause):
        yield words, clause.subtree()


def _adverbial(verb: Word) -> Words:
    """Find the "last week" of "left last week", as the object if there is no other."""
    rest = verb.dependents("npadvmod", "obl", "advmod", "advcl")
    return next((w.subtree() for w in rest if verb < w and not w.is_aside), [])
