"""A predicate: the verbs that a corpus may have it under, and its vector."""

from ..core import (
    NO_MIXTURE,
    Mixture,
    Reading,
    Sense,
    first_known,
    mixture_of,
    other_spellings,
)
from ._grammar import Grammar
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
    senses = _senses(group, lexicon)
    in_table = first_known(senses, lexicon.table.verbs)
    verb = in_table.verb if in_table else group.verbs[0]
    content = [w for w in (*group.tail, *group.asides) if w not in grammar.class_of]
    rest = (in_table or senses[-1]).rest
    left_over = [w for w in content if _base(w, lexicon) in rest] if rest else []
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
    if word in lexicon.grammar.class_of:
        return word
    return (lexicon.noun(word) or word).lower()


def _senses(group: VerbGroup, lexicon: Lexicon) -> list[Sense]:
    """The fullest first: *be_bring_up_in*, *be_bring_in*, *bring_up*, *bring*."""
    grammar, passive, negated = lexicon.grammar, group.passive, group.negated
    tail = [_base(word, lexicon) for word in group.tail]
    asides = [_base(word, lexicon) for word in group.asides]
    has_agent = passive and bool(tail) and tail[-1] in grammar.agent
    tail = tail[:-1] if has_agent else tail
    # A parser may have taken the participle for an adjective: be_satisfied_with.
    is_state = passive and not has_agent and tail and tail[-1] in grammar.prepositions
    states, events = [], []
    for kept in _shorter_tails(tail, grammar):
        ending = "_".join(["", *kept])
        rest = tuple([word for word in tail if word not in kept] + asides)
        if is_state and grammar.be and kept[-1:] == tail[-1:]:
            for form in dict.fromkeys((*group.verbs, group.form)):
                verb = f"{grammar.be[0]}_{form}{ending}"
                states.append(Sense(verb, False, False, negated, rest))
        else:
            agentless = passive and not has_agent
            for verb in group.verbs:
                events.append(Sense(verb + ending, passive, agentless, negated, rest))
    return states + events


def _shorter_tails(tail: list[str], grammar: Grammar) -> list[list[str]]:
    """The words after the verb, then ever fewer of them, then none."""
    if len(tail) <= 1:
        return [tail, []] if tail else [[]]
    last = tail[-1:] if tail[-1] in grammar.prepositions else []
    content = [word for word in tail if word not in grammar.class_of]
    first = tail[:1] if tail[0] in grammar.class_of else []
    particle = first if tail[0] in grammar.particles else []
    tails = [tail]
    for option in (content[-1:] + last, particle + last, particle, last, first):
        if option and option not in tails:
            tails.append(option)
    return [*tails, []]


def _with_spellings(
    senses: list[Sense], spelt: str, group: VerbGroup, language: str | None
) -> tuple[Sense, ...]:
    """A model that has the very string, or its lemmas, as a verb reads it as that."""
    own = {sense.verb: sense for sense in reversed(senses)}
    joined, *by_lemmas = other_spellings(spelt, language)
    lengths, verbs = [len(each.rest) for each in senses], [each.verb for each in senses]
    n_full = lengths.count(lengths[0])
    order = dict.fromkeys((spelt, joined, *verbs[:n_full], *by_lemmas, *verbs[n_full:]))
    if group.passive:  # but "run by" is not run_by
        for verb in group.verbs:
            active = "_".join([verb, *group.tail])
            if active != spelt and active not in own:
                order.pop(active, None)
    return tuple([own.get(verb) or Sense(verb, literal=True) for verb in order])
