"""Decode a batch of sentences, and normalise the differences between treebanks."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import compress, count
from operator import not_

import numpy as np

from ..core import ABSENT, normalize_word
from . import _word_lists as lists
from ._conllu import DEPREL, FEATS, FORM, LEMMA, NONE, UPOS, XPOS, Sentences
from ._labels import (
    ACTIVE_PARTICIPLE,
    ADJECTIVE,
    ADPOSITION,
    AGENT,
    ANY_SUBJECT,
    AUX,
    AUXILIARY,
    BE,
    CASE,
    CAUSATIVE_FORM,
    CAUSATIVE_MARKER,
    COMPOUND,
    CONJUNCT,
    COPULA,
    DOUBLED_CLITIC,
    FINITE,
    FORMS,
    INDIRECT_OBJECT,
    MARKER,
    NAME,
    NOUN,
    NOUN_CLAUSE,
    OBJECT,
    OBLIQUE,
    OPEN_COMPLEMENT,
    OTHER,
    PARTICLE,
    PASSIVE_FORM,
    PASSIVE_MARKER,
    PASSIVE_SUBJECT,
    PAST_PARTICIPLE,
    PREPOSITION,
    PRONOUN,
    PUNCTUATION,
    RELATIVE,
    RELATIVE_OR_DEMONSTRATIVE,
    SUBJECT,
    THIRD_PERSON,
    UNKNOWN_FORM,
    UNTAGGED,
    VERB,
    agreement_of,
    form_by_features,
    pronoun_type,
    relation_of,
    tag_of,
)

_MARKED = re.compile(r"[+|#_= <]|^$|[^\W\d]\W?\d\d?$")
_TAG = re.compile(r"<[a-z_]+>")  # "<unknown>", or Stanza's "<UNK>" for one letter
_SENSE = re.compile(r"(?<=[^\W\d])(?:[-_#.]|:[a-z])?\d\d?$")  # "stát-2", "eat.01"
_COMMENT = re.compile(r"_[\^;:,]")  # Prague's "pes_^(zvíře)"
_HANGUL = re.compile("[\uac00-\ud7a3]")
_PERSIAN = re.compile("[\u0600-\u06ff]")


class WordIds(defaultdict[str, int]):
    """Number words in order of first appearance."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def add(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, words), np.int32)

    def spell(self, ids: np.ndarray) -> list[str]:
        return list(map(list(self).__getitem__, ids.tolist()))


class Parse:
    """Arrays with one entry per word. Methods see fields and lemmas in lower case."""

    def __init__(self, sentences: Sentences) -> None:
        self.sentences, self.head = sentences, sentences.heads()
        tokens = np.arange(len(self.head))
        self._columns: dict[int, tuple[list[str], np.ndarray]] = {}
        for field in (UPOS, FEATS, DEPREL):  # which the rules ask for most
            self._columns[field] = self.column(field, tokens)
        self.words = WordIds()
        lemmas, ids = self.column(LEMMA, tokens)
        self.lemma = self.words.add(lemmas)[ids]
        self.relation = self.decode(DEPREL, tokens, relation_of) * (self.head != NONE)
        self.tag = self.decode(UPOS, tokens, tag_of)
        self.form = np.zeros_like(self.tag)  # of a verb
        self.agreement = np.full_like(self.tag, ANY_SUBJECT)
        self.n_blanks = 0  # words with neither lemma nor form

    def column(self, field: int, tokens: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Return values of a field, and the index of each token's value."""
        if field in self._columns:
            values, ids = self._columns[field]
            return values, ids.take(tokens)
        values, ids = self.sentences.column(field, tokens)
        # Most values are ASCII, for which this is all that `normalize_word` does.
        words = list(map(str.strip, map(str.lower, values)))
        for index in compress(count(), map(not_, map(str.isascii, values))):
            words[index] = normalize_word(values[index])
        return words, ids

    def values(self, field: int, tokens: np.ndarray) -> list[str]:
        values, ids = self.column(field, tokens)
        return [values[index] for index in ids.tolist()]

    def decode(
        self, field: int, tokens: np.ndarray, code_of: Callable[[str], int]
    ) -> np.ndarray:
        """Apply `code_of` to each token's field, calling it once per distinct value."""
        values, ids = self.column(field, tokens)
        codes, used = np.zeros(len(values), np.int8), list(range(len(values)))
        if len(ids) < 100 * len(values):  # or else it is faster to decode them all
            used = np.flatnonzero(np.bincount(ids)).tolist()
        codes[used] = [code_of(values[index]) for index in used]
        return codes.take(ids)

    def test(
        self, field: int, tokens: np.ndarray, holds: Callable[[str], bool]
    ) -> np.ndarray:
        return self.decode(field, tokens, holds) > 0

    def has(
        self, field: int, tokens: np.ndarray, values: Collection[str]
    ) -> np.ndarray:
        return self.test(field, tokens, values.__contains__)

    def has_label(self, tokens: np.ndarray, *labels: str) -> np.ndarray:
        return self.has(DEPREL, tokens, labels)

    def has_feature(self, tokens: np.ndarray, *features: str) -> np.ndarray:
        lacks = set(features).isdisjoint
        return ~self.test(FEATS, tokens, lambda feats: lacks(feats.split("|")))

    def has_lemma(self, tokens: np.ndarray, lemmas: Collection[str]) -> np.ndarray:
        """Mark the tokens that have one of the lemmas. NONE has none."""
        is_wanted = np.zeros(len(self.words), bool)
        is_wanted[self.words.add(filter(self.words.__contains__, lemmas))] = True
        return is_wanted.take(self.lemma.take(tokens)) & (tokens != NONE)

    def with_relation(self, *relations: int) -> np.ndarray:
        return np.flatnonzero(is_one_of(self.relation, *relations))

    def with_tag(self, *tags: int) -> np.ndarray:
        return np.flatnonzero(is_one_of(self.tag, *tags))

    def last_dependent(self, tokens: np.ndarray) -> np.ndarray:
        """Find each word's last dependent among `tokens`, none of which is a root."""
        found = np.full(len(self.head), NONE)
        np.maximum.at(found, self.head[tokens], tokens)
        return found

    def climb(self, tokens: np.ndarray) -> np.ndarray:
        """Follow each word's heads until outside `tokens`. The last entry is NONE's."""
        top = np.arange(len(self.head) + 1)
        top[tokens] = self.head[tokens]
        while len(tokens := tokens[top[tokens] != top[top[tokens]]]):
            top[tokens] = top[top[tokens]]
        return top


def is_one_of(codes: np.ndarray, *wanted: int) -> np.ndarray:
    """Compute `np.isin`, many times faster for a few codes."""
    return np.logical_or.reduce([codes == code for code in wanted])


def read_parse(sentences: Sentences) -> Parse:
    """Decode the sentences, and correct their lemmas, tags and relations."""
    parse = Parse(sentences)
    untagged = parse.with_tag(UNTAGGED)
    parse.tag[untagged] = parse.decode(XPOS, untagged, tag_of)
    _clean_lemmas(parse)
    _retag_pronouns(parse)
    _classify_pronouns(parse)
    _classify_verbs(parse)
    _mark_voices(parse)
    _mark_deponents(parse)
    _mark_stanford_clauses(parse)
    _mark_particles(parse)
    _reattach_clitics(parse)
    _mark_doubled_clitics(parse)
    _mark_reflexives(parse)
    _mark_obliques(parse)
    return parse


def _clean_lemmas(parse: Parse) -> None:
    words, lemma, tag = parse.words, parse.lemma, parse.tag
    tokens = np.arange(len(lemma))
    unset = tokens[parse.has_lemma(tokens, {"", "_"})]
    forms, ids = parse.column(FORM, unset)
    lemma[unset] = words.add(forms)[ids]

    marked = [word for word in words if not word.isalpha() and _MARKED.search(word)]
    tokens = tokens[parse.has_lemma(tokens, {*marked, *lists.PLACEHOLDERS})]
    fields = parse.values(FORM, tokens), parse.values(XPOS, tokens)
    is_verb = (tag[tokens] == VERB).tolist()
    plain = map(cache(_plain_lemma), words.spell(lemma[tokens]), *fields, is_verb)
    lemma[tokens] = words.add(plain)
    blanks = tokens[parse.has_lemma(tokens, {"", "_", ABSENT})]
    parse.n_blanks = len(blanks)
    tag[blanks[tag[blanks] != PUNCTUATION]] = OTHER


def _plain_lemma(lemma: str, form: str, xpos: str, is_verb: bool) -> str:
    """Remove a lemmatiser's marks, unless the form has them too, as in "c++"."""
    if lemma in lists.PLACEHOLDERS or _TAG.search(lemma):
        is_inflected = lemma.isalpha() and form == f"{lemma}s"
        return lemma if is_inflected else lists.LEMMAS.get(form, form)
    if form in (lemma, "_"):
        return lemma
    if "+" in lemma and _HANGUL.search(lemma):
        return _korean_stem(lemma.split("+"), xpos.split("+")) or form
    if "#" in lemma and _PERSIAN.match(lemma):  # the past stem, then the present one
        return lemma.partition("#")[0]
    word = lemma if "_" in form else _COMMENT.split(lemma)[0]
    if not any(map(str.isdigit, form)):
        word = _SENSE.sub("", word)
    first, *others = re.split("[ |_]", word)
    is_pair = is_verb and len(others) == 1 and " " not in word
    is_dutch = is_pair and "_" in word and word.endswith("en")
    is_dutch = is_dutch and others[0] not in lists.ENGLISH_IN_EN
    if is_dutch or (is_pair and is_prefix(first, *others)):
        word = first + others[0]  # "an|bauen", "op_bellen"
    elif is_verb and " " not in form and lists.CLITICS.issuperset(others):
        word = first
    elif "|" in word and "|" not in form:
        choices = word.split("|")
        word = form if form in choices else choices[0]
    # Boundaries in compounds: "pää#maja", "be+jelent", "raud_tee", but not "lay_off".
    is_one_word = form.isalpha() and not is_verb and len(form) > len(first) + 1
    for boundary in "+#=" + "_" * is_one_word:
        word = word if boundary in form else word.replace(boundary, "")
    return word or form


def is_prefix(particle: str, verb: str) -> bool:
    """Tell whether the two are one word in German, Dutch or Afrikaans."""
    if particle in lists.SHARED_PARTICLES:
        return verb.endswith(("en", "aan")) and verb not in lists.ENGLISH_IN_EN
    return particle in lists.SEPARABLE_PREFIXES


def _korean_stem(morphemes: list[str], tags: list[str]) -> str:
    """Keep what comes before the first particle, ending, copula or plural."""
    if len(tags) != len(morphemes):
        return morphemes[0]
    stem = morphemes[0]
    for morpheme, tag in zip(morphemes[1:], tags[1:], strict=True):
        if tag.startswith(("j", "e", "vcp")) or morpheme == "들":
            break
        stem += morpheme
    return stem


def _retag_pronouns(parse: Parse) -> None:
    """Retag Czech "který", a determiner, and old spaCy's "who", a noun."""
    tag = parse.tag
    arguments = parse.with_relation(SUBJECT, PASSIVE_SUBJECT, OBJECT, INDIRECT_OBJECT)
    is_suspect = (tag[arguments] == OTHER) | (tag[arguments] == ADJECTIVE)
    is_suspect |= parse.has_lemma(arguments, lists.RELATIVE_PRONOUNS | {"what"})
    tokens = arguments[is_suspect]
    is_penn = parse.has(XPOS, tokens, ("wp", "wdt"))
    tag[tokens[is_penn | parse.has_feature(tokens, "prontype=int,rel")]] = PRONOUN

    tokens = arguments[tag[arguments] == PRONOUN]
    for form in ("him", "her", "them"):  # which a lemmatiser may leave as they are
        pronouns = tokens[parse.has_lemma(tokens, {form})]
        parse.lemma[pronouns] = parse.words[lists.LEMMAS[form]]


def _classify_pronouns(parse: Parse) -> None:
    tokens = parse.with_tag(PRONOUN)
    english = np.full(len(tokens), OTHER)
    english[parse.has_lemma(tokens, lists.PERSONAL_PRONOUNS)] = PRONOUN
    english[parse.has_lemma(tokens, lists.RELATIVE_PRONOUNS)] = RELATIVE
    english[parse.has_lemma(tokens, {"that"})] = RELATIVE_OR_DEMONSTRATIVE
    marked = parse.decode(FEATS, tokens, pronoun_type)
    tag = np.where(marked == UNTAGGED, english, marked)
    # Taggers call a demonstrative "that" relative, so its position must agree.
    is_that = (english == RELATIVE_OR_DEMONSTRATIVE) & (tag == RELATIVE)
    tag[is_that] = RELATIVE_OR_DEMONSTRATIVE
    # Nor is the "who" of "the question who won" relative.
    asks = parse.has_feature(tokens, "prontype=int") | parse.has_lemma(tokens, {"wer"})
    asks &= tag == RELATIVE
    tag[asks & (parse.relation[parse.head[tokens]] == NOUN_CLAUSE)] = OTHER
    is_empty = parse.test(FORM, tokens, lists.is_reflexive_or_partitive)
    tag[is_empty & (tag == PRONOUN) & (english != PRONOUN)] = OTHER
    parse.tag[tokens] = tag


def _classify_verbs(parse: Parse) -> None:
    tag, form = parse.tag, parse.form
    verbs = parse.with_tag(VERB, AUX)
    # Penn tags do not tell auxiliaries from full verbs.
    is_auxiliary = is_one_of(parse.relation[verbs], AUXILIARY, PASSIVE_MARKER)
    is_penn = ~parse.has(UPOS, verbs, {"verb"})
    tag[verbs[is_auxiliary & is_penn]] = AUX
    tag[verbs[parse.has_lemma(verbs, lists.BE)]] = BE

    parse.agreement[verbs] = parse.decode(FEATS, verbs, agreement_of)
    was = verbs[parse.has_lemma(verbs, {"be"})]  # is always tagged as third person
    parse.agreement[was[parse.has_feature(was, "tense=past")]] = ANY_SUBJECT
    helpers = verbs[is_auxiliary | (parse.relation[verbs] == COPULA)]
    np.bitwise_and.at(parse.agreement, parse.head[helpers], parse.agreement[helpers])

    form[verbs] = parse.decode(FEATS, verbs, form_by_features)
    verbs = verbs[form[verbs] == UNKNOWN_FORM]
    form[verbs] = parse.decode(XPOS, verbs, lambda name: FORMS.get(name, UNKNOWN_FORM))
    verbs = verbs[form[verbs] == UNKNOWN_FORM]
    form[verbs] = parse.decode(FORM, verbs, _form_by_spelling)


def _form_by_spelling(verb: str) -> int:
    if verb.endswith("ing") and len(verb) > len("sing"):
        return ACTIVE_PARTICIPLE
    return FINITE if verb in lists.PAST_TENSES else UNKNOWN_FORM


def _mark_voices(parse: Parse) -> None:
    relation = parse.relation
    tokens = parse.with_relation(AUXILIARY)
    is_passive = _is_past_participle(parse, parse.head[tokens])
    is_passive &= parse.has_lemma(tokens, lists.PASSIVE_BEFORE_PARTICIPLE)
    perfects = parse.head[tokens[parse.has_lemma(tokens, lists.ACTIVE_PERFECTS)]]
    is_passive &= ~np.isin(parse.head[tokens], perfects)
    # The "'s" of "it's eaten fish" is often taken for "be".
    is_passive[is_passive] = parse.test(FORM, tokens[is_passive], str.isalpha)
    is_passive |= parse.has_lemma(tokens, lists.PASSIVE_AUXILIARIES)
    is_causative = parse.has_lemma(tokens, lists.CAUSATIVE_AUXILIARIES)
    relation[tokens[is_passive]] = PASSIVE_MARKER
    relation[tokens[is_causative]] = CAUSATIVE_MARKER
    subjects = parse.with_relation(SUBJECT)
    causers = subjects[parse.has_label(subjects, "nsubj:caus")]
    parse.form[parse.head[causers]] = CAUSATIVE_FORM


def _mark_deponents(parse: Parse) -> None:
    """Make active the verbs like Latin "sequor", which are passive only in form."""
    verbs = parse.head[parse.relation == OBJECT]
    verbs = verbs[parse.form[verbs] == PASSIVE_FORM]
    verbs = verbs[~parse.has_feature(verbs, "verbform=part")]
    lemmas = parse.words.spell(parse.lemma[verbs])
    is_deponent = [lemma.endswith(lists.DEPONENT_ENDINGS) for lemma in lemmas]
    parse.form[verbs[np.array(is_deponent, bool)]] = FINITE


def _mark_stanford_clauses(parse: Parse) -> None:
    """Relabel Stanford's ``vmod`` where it is a clause on a noun."""
    verbs = np.flatnonzero((parse.tag == VERB) & (parse.relation == OTHER))
    verbs = verbs[parse.has_label(verbs, "vmod") & (parse.head[verbs] != NONE)]
    is_on_noun = is_one_of(parse.tag[parse.head[verbs]], NOUN, NAME)
    parse.relation[verbs[is_on_noun]] = NOUN_CLAUSE


def _is_past_participle(parse: Parse, verbs: np.ndarray) -> np.ndarray:
    return is_one_of(parse.form[verbs], PAST_PARTICIPLE, PASSIVE_FORM)


def _mark_particles(parse: Parse) -> None:
    """Relabel the nouns of Hindi light verbs, and older German particles."""
    tokens = parse.with_relation(COMPOUND, MARKER)
    tokens = tokens[parse.tag[parse.head[tokens]] == VERB]
    is_part = parse.has_lemma(parse.head[tokens], lists.LIGHT_VERBS)
    is_part &= parse.relation[tokens] == COMPOUND
    is_part |= parse.has(XPOS, tokens, {"ptkvz"})
    parse.relation[tokens[is_part]] = PARTICLE


def _reattach_clitics(parse: Parse) -> None:
    """Attach a climbed clitic, as in "lo quiere comer", to its infinitive."""
    head, relation = parse.head, parse.relation
    verbs = np.flatnonzero((relation == OPEN_COMPLEMENT) & (parse.tag == VERB))
    verbs = verbs[parse.has_lemma(head[verbs], lists.CLITIC_HOSTS)]
    infinitive = parse.last_dependent(verbs)
    clitics = parse.with_relation(OBJECT, INDIRECT_OBJECT)
    clitics = clitics[parse.tag[clitics] == PRONOUN]
    clitics = clitics[infinitive[head[clitics]] != NONE]
    head[clitics] = infinitive[head[clitics]]


def _mark_doubled_clitics(parse: Parse) -> None:
    """Relabel the pronoun in "a los ratones los persigue", which repeats the noun."""
    for role in (SUBJECT, OBJECT, INDIRECT_OBJECT):
        tokens = _repeated_dependents(parse, role)
        tag, heads = parse.tag[tokens], parse.head[tokens]
        is_full = is_one_of(tag, NOUN, NAME, RELATIVE, RELATIVE_OR_DEMONSTRATIVE)
        is_clitic = (tag == PRONOUN) & ~parse.has_lemma(tokens, lists.PERSONAL_PRONOUNS)
        is_clitic |= (tag == OTHER) & parse.has_feature(tokens, "reflex=yes")
        is_doubled = is_clitic & np.isin(heads, heads[is_full])
        parse.relation[tokens[is_doubled]] = DOUBLED_CLITIC


def _mark_reflexives(parse: Parse) -> None:
    """Relabel the "me" of "je me lave", which agrees with its subject."""
    pronouns = np.flatnonzero((parse.tag == PRONOUN) & (parse.head != NONE))
    relation = parse.relation[pronouns]
    person = parse.decode(FEATS, pronouns, agreement_of)
    is_not_third = (person & THIRD_PERSON) == 0
    subject_person = np.zeros_like(parse.tag)
    is_subject = is_not_third & (relation == SUBJECT)
    subject_person[parse.head[pronouns[is_subject]]] = person[is_subject]
    is_same = (person & subject_person[parse.head[pronouns]]) != 0
    is_object = (relation == OBJECT) | (relation == INDIRECT_OBJECT)
    parse.relation[pronouns[is_not_third & is_same & is_object]] = DOUBLED_CLITIC


def _mark_obliques(parse: Parse) -> None:
    """Relabel the objects and agents that are really obliques."""
    relation, head = parse.relation, parse.head
    # spaCy gives the label of "him" in "give him" to the "to" of "give to him".
    relation[(relation == INDIRECT_OBJECT) & (parse.tag == ADPOSITION)] = PREPOSITION

    # It also sees agents in "by noon" and "by hand".
    nouns = parse.with_relation(CONJUNCT)
    nouns = nouns[relation[head[nouns]] == AGENT]
    nouns = nouns[parse.tag[head[nouns]] == ADPOSITION]
    is_manner = parse.has(FORM, nouns, lists.CIRCUMSTANCES)
    is_manner &= nouns == head[nouns] + 1
    relation[head[nouns[is_manner | parse.has_lemma(nouns, lists.TIMES)]]] = PREPOSITION

    indirect = parse.with_relation(INDIRECT_OBJECT)  # Polish "został lekarzem"
    relation[indirect[parse.has_feature(indirect, "case=ins")]] = OBLIQUE

    markers = parse.with_relation(CASE)
    markers = markers[relation[head[markers]] == OBJECT]
    agents = head[markers[parse.has_lemma(markers, lists.AGENT_PREPOSITIONS)]]
    relation[agents[_is_past_participle(parse, head[agents])]] = OBLIQUE

    objects = _repeated_dependents(parse, OBJECT)  # "dio un libro a María"
    is_weak = np.isin(objects, head[markers]) | parse.has_feature(objects, "case=dat")
    is_weak |= parse.has_label(objects, "obj:lvc", "obj:appl")
    is_weak &= np.isin(head[objects], head[objects[~is_weak]])
    relation[objects[is_weak]] = INDIRECT_OBJECT


def _repeated_dependents(parse: Parse, role: int) -> np.ndarray:
    """List the words whose head has several dependents with this relation."""
    tokens = parse.with_relation(role)
    heads = parse.head[tokens]
    return tokens[np.bincount(heads)[heads] > 1]
