"""A predicate: the verbs that a corpus may have it under, and its vector."""

from collections.abc import Iterator

from ..core import NO_MIXTURE, Mixture, Reading, Sense, mixture_of, other_spellings
from ._lexicon import Lexicon
from ._verb_group import VerbGroup, parse
from ._words import Words

_TAIL_WEIGHT = 0.75  # "part" in "took part in"
_ASIDE_WEIGHT = 0.3


def read_predicate(
    spelt: str, tokens: list[str], path: list[str], is_label: bool, words: Words
) -> Reading:
    """Read a predicate's tokens; ``path`` is the words that qualify a label."""
    lexicon, grammar = words.lexicon, words.grammar
    group = parse(tokens, is_label, lexicon)
    if path:
        group.asides.extend(
            dict.fromkeys(word.lower() for word in path if len(word) > 2)
        )
    senses = [*dict.fromkeys(_senses(group, lexicon))]
    in_table = next((s for s in senses if lexicon.table.verbs.find(s.verb) >= 0), None)
    verb = in_table.verb if in_table else group.verbs[0]
    content = [
        w for w in (*group.tail, *group.asides) if w not in grammar.function_words
    ]
    rest = (in_table or senses[-1]).rest
    left_over = [word for word in content if _base(word, lexicon) in rest]
    mixtures, unknown = _read_words(left_over, group, words)

    # Without stand-ins an unknown verb is not listed, since the verb model may have it.
    is_light = group.verbs[0] in (*grammar.be[:1], *grammar.have[:1])
    head = NO_MIXTURE
    if words.has_stand_ins and not (in_table or is_light):
        other, head = _stand_in(group.form, words)
        unknown.insert(0, group.form if other else verb)
        senses += _senses(group._replace(verbs=(other,)), lexicon) if other else ()
    elif in_table is None or (is_light and len(left_over) == len(content)):
        # In "is the capital of", the noun says more than the verb.
        leader = next((word for word in group.tail[::-1] if word in mixtures), "")
        head = mixtures.pop(leader, NO_MIXTURE)
    if words.has_stand_ins and not (in_table or head):
        head = words.subwords.hashed(verb, "verb")
    weights = [_TAIL_WEIGHT if w in group.tail else _ASIDE_WEIGHT for w in mixtures]
    n_words = len(content) + (not is_light or not content)
    return Reading(
        verb,
        head,
        tuple(mixtures.values()),
        tuple(weights),
        n_words,
        tuple(unknown),
        passive=group.passive,
        senses=_with_spellings(senses, spelt, group, lexicon.language),
    )


def _read_words(
    left_over: list[str], group: VerbGroup, words: Words
) -> tuple[dict[str, Mixture], list[str]]:
    """The mixtures of the words beside the verb, and those that the table lacks."""
    mixtures, unknown = {}, []
    for word in left_over:
        if word in words.grammar.verb_prefixes:
            continue
        mixture, is_known = _modifier(word, word in group.asides, words)
        if mixture:
            mixtures[word] = mixture
        if not is_known and word not in words.grammar.adverbs:
            unknown.append(word)
    return mixtures, unknown


def _stand_in(form: str, words: Words) -> tuple[str | None, Mixture]:
    """A known verb that it may stand for, or else its meaning as a noun, or neither."""
    verb, mixture = words.stand_in(form, "verb")
    if verb is None and words.lexicon.mixture(form):
        mixture, _ = words.modifier(form)
    return verb, mixture


def _modifier(word: str, is_aside: bool, words: Words) -> tuple[Mixture, bool]:
    lexicon = words.lexicon
    if is_aside and (verb := lexicon.verb(word)):  # "refused" in "refused to sign"
        return mixture_of([(lexicon.row("verb", verb), 1.0)]), True
    return words.modifier(word)


def _base(word: str, lexicon: Lexicon) -> str:
    """The form in which a counted predicate has a word of its tail."""
    if word in lexicon.grammar.function_words:
        return word
    return (lexicon.noun(word) or word).lower()


def _senses(group: VerbGroup, lexicon: Lexicon) -> Iterator[Sense]:
    """The fullest first: *be_bring_up_in*, *be_bring_in*, *bring_up*, *bring*."""
    grammar = lexicon.grammar
    tail = [_base(word, lexicon) for word in group.tail]
    asides = [_base(word, lexicon) for word in group.asides]
    has_agent = group.passive and bool(tail) and tail[-1] in grammar.agent
    tail = tail[:-1] if has_agent else tail

    def sense(start: str, kept: list[str], swapped: bool) -> Sense:
        rest = [word for word in tail if word not in kept] + asides
        verb, agentless = "_".join([start, *kept]), swapped and not has_agent
        return Sense(verb, swapped, agentless, group.negated, tuple(rest))

    tails = _shorter_tails(tail, lexicon)
    ends_in_preposition = bool(tail) and tail[-1] in grammar.prepositions
    if group.passive and ends_in_preposition and not has_agent and grammar.be:
        # A parser may have taken the participle for an adjective: be_satisfied_with.
        forms = *group.verbs, group.form
        for kept in (each for each in tails if each[-1:] == tail[-1:]):
            yield from (sense(f"{grammar.be[0]}_{f}", kept, False) for f in forms)
        tails = [kept for kept in tails if kept[-1:] != tail[-1:]]
    for kept in tails:
        yield from (sense(verb, kept, group.passive) for verb in group.verbs)


def _shorter_tails(tail: list[str], lexicon: Lexicon) -> list[list[str]]:
    """The words after the verb, then ever fewer of them, then none."""
    grammar = lexicon.grammar
    last = [word for word in tail[-1:] if word in grammar.prepositions]
    content = [word for word in tail if word not in grammar.function_words]
    first = [word for word in tail[:1] if word in grammar.function_words]
    particle = [word for word in first if word in grammar.particles]
    options = [tail, content[-1:] + last, particle + last, particle, last, first]
    return [*(each for each in options if each), []]


def _with_spellings(
    senses: list[Sense], spelt: str, group: VerbGroup, language: str | None
) -> tuple[Sense, ...]:
    """A model that has the very string, or its lemmas, as a verb reads it as that."""
    own = {sense.verb: sense for sense in reversed(senses)}
    exact, joined, *by_lemmas = (
        own.get(verb) or Sense(verb, literal=True)
        for verb in (spelt, *other_spellings(spelt, language))
    )
    n_full = sum(len(sense.rest) == len(senses[0].rest) for sense in senses)
    others = joined, *senses[:n_full], *by_lemmas, *senses[n_full:]
    # But the passive "run by" is not run_by.
    active = {"_".join([verb, *group.tail]) for verb in group.verbs if group.passive}
    kept = (each for each in others if not (each.literal and each.verb in active))
    return tuple(dict.fromkeys((exact, *kept)))
