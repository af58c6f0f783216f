"""A predicate: its verb, voice and negation, and its candidates in a verb model."""

from functools import lru_cache
from itertools import filterfalse, pairwise
from typing import NamedTuple

from ..core import REMEMBERED_WORDS, Candidate, Reading
from ._arguments import Parse
from ._grammar import Grammar
from ._lexicon import Backoff, Lexicon, Token, other_spellings

_TAIL_WEIGHT = 0.75  # "part" in "took part in"
_ASIDE_WEIGHT = 0.3
_FAR_COMMONER = 8


class VerbGroup(NamedTuple):
    """*Has not yet been laid off by* is a negated passive of *lay*, then *off by*."""

    form: str  # the verb as written; empty for a relation that a noun names
    verbs: tuple[str, ...]  # what it may be a form of
    tail: list[str]
    asides: list[str]  # adverbs, and the verbs before an infinitive
    passive: bool
    negated: bool
    modality: str = ""


def read_predicate(
    spelt: str,
    tokens: list[str],
    path: list[str],
    words: Backoff,
    is_label: bool,
    is_identifier: bool,
) -> Parse:
    """Read a predicate's tokens; ``path`` is the words that qualify a label."""
    lexicon, grammar = words.lexicon, words.grammar
    group = _parse(tokens, lexicon, is_label, is_identifier)
    if path:
        group.asides.extend(dict.fromkeys(w.lower() for w in path if len(w) > 2))
    candidates = (_candidates if group.form else _candidates_of_noun)(group, lexicon)
    known = lexicon.table.verbs.positions
    in_table = next((each for each in candidates if each.verb in known), None)
    fallback = group.verbs[0] if group.form else candidates[0].verb
    verb = in_table.verb if in_table else fallback
    content = [w for w in (*group.tail, *group.asides) if w not in grammar.class_of]
    rest = (in_table or candidates[-1 if group.form else 0]).rest
    left_over = [w for w in content if lexicon.base(w) in rest] if rest else []
    others, unknown = _read_words(left_over, group, words)

    # Without stand-ins an unknown verb is not listed, since the verb model may have it.
    is_light = group.verbs[0] in (*grammar.be[:1], *grammar.have[:1])
    head: Token = ()
    other = None
    if words.has_stand_ins and not (in_table or is_light):
        other, head = _stand_in(group.form, verb, words)
        unknown.insert(0, group.form if other else verb)
        if other:
            candidates += _candidates(group._replace(verbs=(other,)), lexicon)
    elif in_table is None or (is_light and len(left_over) == len(content)):
        # In "is the capital of", the noun says more than the verb.
        leader = next((word for word in group.tail[::-1] if word in others), "")
        head = others.pop(leader, ())
    if words.has_stand_ins and not (in_table or head):
        head = lexicon.hashed(verb, "verb")
    weights = [_TAIL_WEIGHT if w in group.tail else _ASIDE_WEIGHT for w in others]
    n_words = len(content) + (not is_light or not content)
    fields = verb, n_words, tuple(unknown), verb if other else "", "", group.passive
    spellings = _with_spellings(candidates, spelt, group, lexicon)
    reading = Reading(*fields, group.modality, spellings)
    return reading, head, tuple(others.values()), weights


def _read_words(
    left_over: list[str], group: VerbGroup, words: Backoff
) -> tuple[dict[str, Token], list[str]]:
    """Return the rows of the words beside the verb, and the words that are unknown."""
    others, unknown = {}, []
    for word in left_over:
        if word in words.grammar.verb_prefixes:
            continue
        rows, is_known = _modifier(word, word in group.asides, words)
        if rows:
            others[word] = rows
        if not is_known and word not in words.grammar.adverbs:
            unknown.append(word)
    return others, unknown


def _stand_in(form: str, lemma: str, words: Backoff) -> tuple[str | None, Token]:
    """Find a known verb that it may stand for, or else its meaning as a noun."""
    verb, rows = words.stand_in(form, "verb")
    nouns = filter(words.lexicon.weights, (form, lemma))
    if verb is None and (noun := next(nouns, "")):
        rows = words.modifier(noun)
    return verb, rows


def _modifier(word: str, is_aside: bool, words: Backoff) -> tuple[Token, bool]:
    lexicon = words.lexicon
    if is_aside and (verb := lexicon.verb(word)):  # "refused" in "refused to sign"
        return ((lexicon.row("verb", verb), 1.0),), True
    return words.modifier(word), bool(words.known_modifier(word))


def _candidates(group: VerbGroup, lexicon: Lexicon) -> list[Candidate]:
    """List the fullest first: *be_bring_up_in*, *be_bring_in*, *bring_up*, *bring*."""
    grammar, passive, negated = lexicon.grammar, group.passive, group.negated
    tail, asides = (
        (*map(lexicon.base, group.tail),),
        (*map(lexicon.base, group.asides),),
    )
    has_agent = passive and bool(tail) and tail[-1] in grammar.agent
    tail = tail[:-1] if has_agent else tail
    # A parser may have taken the participle for an adjective: be_satisfied_with.
    is_state = passive and not has_agent and tail and tail[-1] in grammar.prepositions
    agentless, states, events = passive and not has_agent, [], []
    for ending, dropped, ends_alike in _shorter_tails(tail, grammar):
        rest = dropped + asides
        if not (is_state and grammar.be and ends_alike):
            for verb in group.verbs:
                events.append(
                    Candidate(verb + ending, passive, agentless, negated, rest)
                )
            continue
        for form in dict.fromkeys((*group.verbs, group.form)):
            verb = f"{grammar.be[0]}_{form}{ending}"
            states.append(Candidate(verb, False, False, negated, rest))
        # "Was elected mayor of" leaves its subject the mayor.
        n_function_words = sum(word in grammar.class_of for word in tail)
        if tail[1:] and n_function_words == 1 and tail[-1] in grammar.of:
            verb, rest = grammar.be[0] + ending, (*rest, group.verbs[0])
            states.append(Candidate(verb, False, False, negated, rest))
    return states + events


def _candidates_of_noun(group: VerbGroup, lexicon: Lexicon) -> list[Candidate]:
    """List the candidates of *capital*: the object is the capital of the subject.

    They do not end in *have*, whose objects are mostly problems and effects. The last
    is a verb that no model knows, so the noun's vector says which objects suit it.
    """
    grammar, negated = lexicon.grammar, group.negated
    nouns = [*map(lexicon.base, group.tail)]
    asides = tuple(map(lexicon.base, group.asides))
    name = "_".join([*group.verbs, *nouns])
    converse = "_".join([*grammar.be[:1], *nouns, *sorted(grammar.of)[:1]])
    return [
        Candidate(name, False, False, negated, (*nouns, *asides)),
        Candidate(converse, True, False, negated, asides),
    ]


@lru_cache(REMEMBERED_WORDS)
def _shorter_tails(
    tail: tuple[str, ...], grammar: Grammar
) -> list[tuple[str, tuple[str, ...], bool]]:
    """Keep the words after the verb, then ever fewer of them, then none.

    Give each as a verb's ending, with the words that it drops, and whether it keeps the
    last one.
    """
    tails = [tail]
    if tail[1:]:
        last = tail[-1:] if tail[-1] in grammar.prepositions else ()
        content = tuple(word for word in tail if word not in grammar.class_of)
        first = tail[:1] if tail[0] in grammar.class_of else ()
        particle = first if tail[0] in grammar.particles else ()
        ends = (i for i, word in enumerate(tail, 1) if word in grammar.prepositions)
        start = tail[: next(ends, 0)]  # "capable of" in "is capable of killing"
        tails += content[-1:] + last, particle + last, particle, last, start, first
    return [
        (
            "_".join(["", *kept]),
            (*filterfalse(kept.__contains__, tail),),
            kept[-1:] == tail[-1:],
        )
        for kept in (*dict.fromkeys(filter(None, tails)), ())
    ]


def _with_spellings(
    candidates: list[Candidate], spelt: str, group: VerbGroup, lexicon: Lexicon
) -> tuple[Candidate, ...]:
    """Add the very string and its lemmas, which a model may have as verbs."""
    own = {candidate.verb: candidate for candidate in reversed(candidates)}
    joined, *by_lemmas = other_spellings(spelt, lexicon.language)
    verbs, sizes = [c.verb for c in candidates], [len(c.rest) for c in candidates]
    n_full = sizes.count(sizes[0])
    first = spelt, joined, *verbs[:n_full]
    if lexicon.is_past_tense(group.form) and lexicon.table.verbs.find(joined) >= 0:
        first = *verbs[:n_full], spelt, joined  # the table's found_in is "founded in"
    elif not group.form and is_relation_noun(spelt, lexicon):
        first = *verbs, spelt
    order = dict.fromkeys((*first, *by_lemmas, *verbs[n_full:]))
    if group.passive:  # but "run by" is not run_by
        for verb in group.verbs:
            active = "_".join([verb, *group.tail])
            if active != spelt and active not in own:
                order.pop(active, None)
    return tuple([own.get(verb) or Candidate(verb, literal=True) for verb in order])


# Finding the verb, its voice and its negation.


def _parse(
    tokens: list[str], lexicon: Lexicon, is_label: bool, is_identifier: bool = False
) -> VerbGroup:
    """Parse a predicate. A label, such as *birthPlace*, need not have a verb.

    An identifier, such as *dbo:award*, is a noun if its word mostly is.
    """
    grammar, written = lexicon.grammar, [token.lower() for token in tokens]
    if len(written) > 1 and written[0] in grammar.negating_prefixes:
        group = _parse(tokens[1:], lexicon, is_label, is_identifier)
        return group._replace(negated=not group.negated)
    answer = _answer(written, grammar)
    skipped = grammar.skipped_in_predicates - {answer}
    negated = _is_negated([w for w in written if w != answer], is_label, grammar)
    kept = [word for word in written if word not in skipped]
    if not kept:  # "not a"
        kept = [grammar.be[0] if negated and grammar.be else written[0]]
    words, asides = _without_adverbs(kept, lexicon)
    after_articles = {word for a, word in pairwise(written) if a in grammar.articles}
    nouns = _relation_nouns(words, is_label, is_identifier, lexicon)
    if nouns and not (words[0] in grammar.have and after_articles):  # "had a party"
        name = "".join(word for word in nouns if word not in grammar.of)
        if name not in grammar.relations:
            modality = _modality(asides, lexicon)
            return VerbGroup(
                "", grammar.have[:1], nouns, asides, False, negated, modality
            )
        words = list(grammar.relations[name])
    elif grammar.be and _lacks_verb(words, is_label, lexicon):
        words = [grammar.be[0], *words]  # "capital of", "atLocation"

    start = _first_verb(words, lexicon)
    asides += words[:start]
    before = ""  # the auxiliary, or "to"
    while step := _next_verb(words, start, lexicon):
        if words[start + step] in after_articles:  # "is a modified version of"
            break
        passed = words[start : start + max(step - 1, 1)]
        asides += [word for word in passed if word not in grammar.auxiliaries]
        start += step
        before = words[start - 1]
    for word in asides:
        negated ^= lexicon.verbs(word)[0] in grammar.negating_verbs
    form, tail = words[start], words[start + 1 :]
    if is_label:  # "basedInCity" ends in the kind of its object
        ends = [i for i, word in enumerate(tail, 1) if word in grammar.prepositions]
        end = ends[-1] if ends else len(tail)
        tail, asides = tail[:end], asides + tail[end:]
    passive = lexicon.is_participle(form) and _is_passive(before, form, tail, lexicon)
    verbs = _verbs(before, form, tail, passive, lexicon)
    modality = _modality([*words[:start], *asides], lexicon)
    if negated:
        modality = _denied_modality(modality, words, grammar)
    return VerbGroup(form, verbs, tail, asides, passive, negated, modality)


def _answer(words: list[str], grammar: Grammar) -> str:
    """Find the *no* of "says no to", which is what is said and denies nothing."""
    verb, word, last = ["", "", "", *words][-3:]
    is_alone = verb and last in grammar.prepositions and verb not in grammar.auxiliaries
    return word if is_alone and word in grammar.negations & grammar.determiners else ""


def _modality(words: list[str], lexicon: Lexicon) -> str:
    """Name the kinds of hedge among the words that lead up to the verb."""
    if not words:
        return ""
    kind_of = lexicon.grammar.modality_of
    forms = [*map("_".join, pairwise(words)), *words]  # "has to" is listed as has_to
    lemmas = (lexicon.verbs(word)[0] for word in words if word not in kind_of)
    return " ".join(sorted({kind_of[w] for w in (*forms, *lemmas) if w in kind_of}))


def _denied_modality(modality: str, words: list[str], grammar: Grammar) -> str:
    """Return the hedge that is left when the predicate is denied."""
    if modality == "ability" or words[0] in grammar.modalities.get("ability", ()):
        return ""  # what cannot happen does not
    modals = map(grammar.modality_of.get, grammar.modals.intersection(words))
    if modality == "necessity" and "necessity" not in modals:
        return "possibility"  # "does not have to" is weaker than "must not"
    return modality


def has_verb_prefix(token: str, lexicon: Lexicon) -> bool:
    """Detect a verb like *co-write* or *hand-picked*, unlike *birth-place*."""
    prefix, _, form = token.lower().partition("-")
    if not (form and lexicon.verb(form)) or prefix in lexicon.grammar.auxiliaries:
        return False
    is_listed = prefix in lexicon.grammar.verb_prefixes
    return is_listed or lexicon.is_participle(form)


def _verbs(
    before: str, form: str, tail: list[str], passive: bool, lexicon: Lexicon
) -> tuple[str, ...]:
    """List the verbs that a form may be of, given the words around it."""
    grammar = lexicon.grammar
    if before in grammar.modals or before in grammar.infinitive:  # "will saw"
        is_other = lexicon.verbs(form)[0] != form and lexicon.is_base_verb(form)
        return (form,) if is_other else lexicon.verbs(form)
    is_past = form in grammar.irregular_forms and grammar.prepositions & {*tail[:1]}
    return lexicon.verbs(form, bool(before or passive or is_past))


def _is_passive(before: str, form: str, tail: list[str], lexicon: Lexicon) -> bool:
    grammar = lexicon.grammar
    if before:
        if before in grammar.have and not tail:  # "'s eaten"
            return False
        return before in grammar.be or before in grammar.get
    if not tail:
        return False
    if tail[-1] in grammar.agent:  # "written by", but not "led to demands by"
        if not all(w in grammar.class_of or lexicon.is_participle(w) for w in tail):
            return False
        return lexicon.verbs(form, True)[0] not in grammar.never_passive
    return tail[0] in grammar.prepositions and form in grammar.usually_passive


def _is_negated(words: list[str], is_label: bool, grammar: Grammar) -> bool:
    if grammar.negations.isdisjoint(words):
        return False
    if is_label and words[1:] and grammar.auxiliaries.keys().isdisjoint(words):
        words = words[:-1]  # "serial_no"
    return any(
        word in grammar.negations
        and not (following in grammar.not_negating or following[:1].isdigit())
        for word, following in pairwise([*words, ""])
    )


def _without_adverbs(words: list[str], lexicon: Lexicon) -> tuple[list[str], list[str]]:
    """Split adverbs and prefixes from the other words, of which one at least stays."""
    kept: list[str] = []
    asides: list[str] = []
    for word, following in pairwise([*words, ""]):
        if "-" in word and not lexicon.verb(word) and has_verb_prefix(word, lexicon):
            prefix, _, word = word.partition("-")
            asides.append(prefix)
        (asides if _is_adverb(word, following, lexicon) else kept).append(word)
    return (kept, asides) if kept else (asides[-1:], asides[:-1])


def _is_adverb(word: str, following: str, lexicon: Lexicon) -> bool:
    grammar, table = lexicon.grammar, lexicon.table
    if word in grammar.adverbs or not lexicon.is_adverb(word):
        return word in grammar.adverbs
    if table.verbs is table.nouns:  # plain word vectors, in which any word is a verb
        return bool(following) and (
            following in grammar.auxiliaries
            or lexicon.verbs(following, True)[0] != following
        )
    return word not in (lexicon.verb(word), (lexicon.noun(word) or "").lower())


def _first_verb(words: list[str], lexicon: Lexicon) -> int:
    for position, word in enumerate(words):
        if lexicon.may_be_verb(word):
            return position
    return 0


def _next_verb(words: list[str], start: int, lexicon: Lexicon) -> int:
    """Return the distance to the verb that this one introduces, or 0 for none."""
    grammar, kind = lexicon.grammar, lexicon.grammar.auxiliaries.get(words[start])
    following, third, fourth = [*words[start + 1 : start + 4], "", "", ""][:3]
    # "Refused to sign" is about signing, but "goes to school in" is about going.
    if third and following in grammar.infinitive:
        ends_there = not fourth and third not in grammar.class_of
        return 2 if ends_there or _is_infinitive(third, lexicon) else 0
    if kind is None and following in grammar.class_of and third in grammar.infinitive:
        return 3 if _is_infinitive(fourth, lexicon) else 0  # "went on to become"
    if kind == "be" and fourth and third in grammar.infinitive:  # "is able to cure"
        ends_there = len(words) == start + 4 and lexicon.verb(fourth) == fourth
        if ends_there or _is_infinitive(fourth, lexicon):
            return 3
    if not following or kind is None:
        return 0
    if kind == "modals":
        is_verb = lexicon.verb(following) or lexicon.may_be_verb(following)
        return int(bool(is_verb) or following not in grammar.class_of)
    # "Is red" and "is king" only look inflected.
    is_inflected = lexicon.verb(following) or lexicon.lemma_of(following) != following
    is_verb = bool(is_inflected) or len(following) > 5
    if lexicon.is_participle(following):
        return int(is_verb or following in grammar.irregular_participles)
    if kind == "have":
        return int(following in grammar.be)
    is_progressive = lexicon.is_progressive(following) and (
        is_inflected or (is_verb and not lexicon.knows(following))
    )
    return int(kind == "be" and (bool(is_progressive) or following in grammar.be))


def _is_infinitive(word: str, lexicon: Lexicon) -> bool:
    if word in lexicon.grammar.class_of:
        return lexicon.may_be_verb(word)
    return word in lexicon.grammar.auxiliaries or (
        lexicon.verb(word) == word and not lexicon.is_mostly_noun(word)
    )


# Predicates that have no verb, such as "birthPlace" and "capital of".


def _relation_nouns(
    words: list[str], is_label: bool, is_identifier: bool, lexicon: Lexicon
) -> list[str]:
    """Return the words that say what the object is to the subject, if they do."""
    grammar, first = lexicon.grammar, words[0]
    if not grammar.have or not grammar.prepositions.isdisjoint((first, words[-1])):
        return []
    if first in grammar.have:  # "hasCapital"
        is_noun = not any(map(lexicon.is_participle, words[1:2])) and all(
            word not in grammar.class_of or word in grammar.of for word in words[1:]
        )
        return words[1:] if is_noun else []
    if is_relation_noun(first, lexicon):
        return words
    if len(words) == 1 and lexicon.verb(first) == first:
        is_noun = is_identifier and lexicon.is_mostly_noun(first, _FAR_COMMONER)
        return words if is_noun else []
    name = "".join(word for word in words if word not in grammar.of)
    is_noun = name in grammar.relations or _lacks_verb(words, is_label, lexicon)
    return words if is_noun else []


def is_relation_noun(word: str, lexicon: Lexicon) -> bool:
    """Detect a lone noun that the table also has as a verb, such as *author*."""
    grammar, noun = lexicon.grammar, lexicon.noun(word)
    if not (grammar.have and noun and lexicon.verb(word)):
        return False
    if not lexicon.is_mostly_noun(noun, _FAR_COMMONER):
        return False
    # A tagger has called most common nouns a verb at some time.
    is_no_verb = lexicon.verb(word) == noun and not lexicon.is_verb_form(word)
    is_no_verb &= lexicon.is_listed(noun)
    return word in grammar.relation_nouns or (
        is_no_verb and not lexicon.is_base_verb(noun)
    )


def _lacks_verb(words: list[str], is_label: bool, lexicon: Lexicon) -> bool:
    """Tell whether a predicate's words are only nouns and prepositions."""
    grammar, (first, *others) = lexicon.grammar, words
    if not grammar.auxiliaries.keys().isdisjoint(words):
        return False
    if not others:  # "spouse", but "mistrusts" is a verb that the table lacks
        noun = (lexicon.noun(first) or "").lower()
        is_base = noun == first or first in grammar.prepositions
        is_verb = first not in grammar.relation_nouns and lexicon.is_base_verb(first)
        return is_label and is_base and not (is_verb or lexicon.may_be_verb(first))
    if first in grammar.verb_prefixes and _is_inflected(others[0], lexicon):
        return False  # "up_regulates"
    if first in grammar.prepositions and not lexicon.may_be_verb(first):
        return True
    # "Place" and "release" are verbs too, but not in "place of" or "releaseDate".
    last = others[-1]
    if grammar.class_of.keys().isdisjoint((others[0], last)):
        is_noun = lexicon.is_mostly_noun(lexicon.noun(last) or "")
        is_finite = _is_inflected(last, lexicon) and not lexicon.is_participle(last)
        is_compound = is_label or is_noun or not is_finite
    else:
        is_compound = is_label and last in grammar.of
    if (is_compound or others[0] in grammar.of) and lexicon.is_mostly_noun(first):
        return True
    if not lexicon.weights(first):
        return False  # an unknown word may be a verb
    return not lexicon.may_be_verb(first) and not any(
        lexicon.is_participle(word) or (not is_label and _is_inflected(word, lexicon))
        for word in others
    )


def _is_inflected(word: str, lexicon: Lexicon) -> bool:
    return lexicon.verb(word) not in (None, word)
