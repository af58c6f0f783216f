"""The first step: reading each distinct string of some phrases, once."""

import re
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from itertools import chain, compress, repeat
from typing import Any, Self

import numpy as np

from .._utils import check_option, number_distinct, paused_collector, sparse_rows
from ..core import (
    ABSENT_ID,
    ARGUMENTS,
    REMEMBERED_WORDS,
    SLOTS,
    Candidate,
    Phrases,
    Reading,
    Slots,
    Vocabulary,
    WordTable,
)
from ._arguments import ArgumentReader, Parse
from ._encoder import EncodedWords, encode_table
from ._grammar import checked_function_words, make_grammar
from ._input import GivesPhrases, as_phrases, check_fitted, check_verb_column
from ._lexicon import NOISE_RATIO, Backoff, Lexicon, check_language, lemmatize
from ._predicates import has_verb_prefix, is_relation_noun, read_predicate
from ._quantities import quantities_of
from ._terms import Argument, TermReader
from ._tokens import (
    MAY_HAVE_MARKUP,
    ArgumentTokenizer,
    Tokenizer,
    local_name,
    strip_markup,
)

_MAX_SLOT_LENGTH = 2_000
_SENSE_NUMBER = re.compile(r"(?<=[a-z]{2})[-.]0\d$")  # PropBank's, as in eat-01
_CELL = np.dtype([("row", np.int32), ("weight", np.float32)])
# All the models on one table share its lexicons, and so their cached words.
_LEXICONS: "weakref.WeakKeyDictionary[WordTable, dict]" = weakref.WeakKeyDictionary()


class WordLookup(GivesPhrases):
    """Read each slot's string, and attach a word table for the steps that follow.

    A string that the table has, or whose lemma it has, is that word: *athletes ran
    races* finds *athlete run race*. An irregular past tense, such as *found*, is read
    as that even if it is a verb too. Capitals only choose between a name and a noun.

    Any other string is read word by word. An argument has a head, whose vector its
    other words move. A predicate may have auxiliaries, a particle, a preposition, a
    negation or a passive, which swaps the arguments. Knowledge-graph spellings such as
    ``dbo:birthPlace`` are split. A string of over 2,000 characters is refused.

    Parameters
    ----------
    table : WordTable
        Such as ``corpus.contexts`` or ``WordTable.from_vectors(path)``.
    language : str or None, default="en"
        The ISO 639-1 code of the language in which simplemma finds lemmas. None
        looks words up only as they are.
    function_words : mapping or "en", default=None
        Function words by class, such as ``{"determiners": ["der", "die", "das"]}``; the
        package's ``reading/en.toml`` describes them all. None is English's for English,
        and no function words for any other language.
    handle_unknown : {"subword", "mean"}, default="subword"
        "subword" gives an unknown word a vector from its string, so that no two are
        alike, and from its pieces if a :class:`WordDistiller` has learned those. It
        also reads *$5m* as *5 million dollars*. "mean" leaves the word to the later
        steps, which warn and use the mean vector. A model that release 0.2.0 stored may
        have "spelling", its own way to guess a vector.
    encoder : object or str, default=None
        Gives an unknown word the vectors of the table's words that it finds most alike.
        It has ``encode(list of str)``, or is a spaCy pipeline with vectors, or names a
        sentence-transformers model. ``fit`` encodes up to 12,000 of the table's words.

    Attributes
    ----------
    table_ : WordTable
        The same table.
    n_features_in_, feature_names_in_ : int and ndarray of str
        The number of columns in ``fit``, and their names if they had any.

    See Also
    --------
    describe_phrases : What was understood of each phrase.

    Examples
    --------
    >>> from sktensorcomp import WordLookup, WordTable
    >>> table = WordTable.from_vectors({"cat": [1, 0], "chase": [0, 1], "rat": [1, 1]})
    >>> WordLookup(table).fit_transform([("The rats", "were chased by", "a cat")])
    Phrases(1 rows: [('cat', 'chase', 'rat')]; WordTable(3 nouns, ...))
    """

    def __init__(
        self,
        table: WordTable,
        *,
        language: str | None = "en",
        function_words: Mapping[str, Any] | str | None = None,
        handle_unknown: str = "subword",
        encoder: Any = None,
    ) -> None:
        self.table = table
        self.language = language
        self.function_words = function_words
        self.handle_unknown = handle_unknown
        self.encoder = encoder

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters, and ``X``: tuples, a string array or a frame."""
        if not isinstance(self.table, WordTable):
            raise TypeError(
                f"WordLookup needs a WordTable, got {type(self.table).__name__}. Pass "
                "corpus.contexts or WordTable.from_vectors(source)."
            )
        check_language(self.language)
        check_option(
            self.handle_unknown, "handle_unknown", ("mean", "subword", "spelling")
        )
        _reader(self.table, self.language, self.function_words, "mean")
        _check_unread(X)
        self._note_columns(X)
        has_encoder = self.encoder is not None
        self._encoded = encode_table(self.table, self.encoder) if has_encoder else None
        self.table_, self._has_subwords = self.table, True  # unlike 0.2.0's pickles
        return self

    def transform(self, X: Any) -> Phrases:
        """Return phrases in any form as ``Phrases``, with the table attached."""
        check_fitted(self, "table_")
        return read_phrases(
            _check_unread(as_phrases(X, self)),
            self.table_,
            self.language,
            self.function_words,
            self.handle_unknown,
            EncodedWords(self.encoder, self._encoded) if self._encoded else None,
        )

    def _note_columns(self, X: Any) -> None:
        check_verb_column(X, self.table, self.language)
        super()._note_columns(X)


def read_phrases(
    phrases: Phrases,
    table: WordTable,
    language: str | None,
    function_words: Any = None,
    handle_unknown: str = "mean",
    encoded: EncodedWords | None = None,
) -> Phrases:
    """Attach the table, with each string under its head or its predicate."""
    phrases = replace(
        phrases, table=table, language=language, function_words=function_words
    )
    if not phrases.predicates.written:  # a corpus's own words, which need no reading
        nouns = lemmatize(phrases.nouns, table.nouns, language)
        return replace(phrases, nouns=nouns, verbs=_lemmatized_verbs(phrases))
    check_lengths(phrases, table)
    reader = _reader(table, language, function_words, handle_unknown)
    if encoded:  # the table must not keep the user's encoder
        reader = _Reader(reader.lexicon, handle_unknown, encoded)
    with nullcontext() if encoded else paused_collector():
        return _with_known_verbs(reader.read(phrases), table.verbs)


def with_model_verbs(phrases: Phrases, known: Vocabulary) -> Phrases:
    """Put the phrases under the verbs that a model was fitted on."""
    # A table of vectors may have "chased", where the triples had only "chase".
    readings = phrases.predicates.readings
    verbs = lemmatize(phrases.verbs, known, phrases.language, skip=readings)
    return _with_known_verbs(replace(phrases, verbs=verbs), known)


def argument_terms(phrases: Phrases, codes: Sequence[int]) -> list[Argument]:
    """Read every word of the arguments that have these codes."""
    written, active, nouns = (
        phrases.arguments.written,
        phrases.arguments.active,
        phrases.nouns,
    )
    n, n_read = len(written), len(active)
    texts = ["" if i < 0 else written[i] if i < n else nouns[i] for i in codes]
    readings = [active[i] if i < n_read else None for i in codes]
    reader = _final_reader(phrases)
    return list(map(reader.read_terms, texts, readings))


def own_prepositions(P: Phrases, slot: str) -> list[str]:
    """Find the *before* of (moved in, before 1950), which is not the predicate's."""
    words = []
    for code, verb in zip(
        P.codes[slot].tolist(), P.codes["verb"].tolist(), strict=True
    ):
        word = getattr(P.arguments.readings[code], "preposition", "")
        predicate = "".join(P.predicates.written[verb : verb + 1]).lower()
        is_own = word.islower() and predicate.split()[-1:] != [word]
        words.append(word * is_own)
    return words


def lexicon_of(phrases: Phrases) -> Lexicon:
    """Return the lexicon of the phrases' table, as the word steps have left it."""
    return _final_reader(phrases).lexicon


def check_lengths(phrases: Phrases, table: WordTable) -> None:
    """Refuse a string that is too long to be a slot, unless it is a known word."""
    for slot in SLOTS:
        strings = phrases.slots(slot).written or phrases.vocabulary(slot)
        if max(map(len, strings), default=0) <= _MAX_SLOT_LENGTH:
            continue
        too_long = np.array([len(each) > _MAX_SLOT_LENGTH for each in (*strings, "")])
        unknown = phrases.ids(slot, table.verbs if slot == "verb" else table.nouns) < 0
        for row in np.flatnonzero(too_long[phrases.codes[slot]] & unknown)[:1]:
            text = strings[phrases.codes[slot][row]]
            raise ValueError(
                f"The {slot} in row {row} has {len(text):,} characters, and the limit "
                f"is {_MAX_SLOT_LENGTH:,}: {text[:40]!r}... Shorten it, or give whole "
                "texts to extract_phrases or TextVectorizer."
            )


class _Reader(Backoff):
    """Reads strings in the words of one table."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.table = self.lexicon.table
        self._split_argument = ArgumentTokenizer(self.lexicon)
        self._split_predicate = Tokenizer(self.grammar, self._is_one_word)
        self._read_argument = ArgumentReader(self)
        self._quantities = quantities_of(self.grammar)
        self._is_number = lru_cache(REMEMBERED_WORDS)(self._quantities.may_be_in)
        self.read_terms = TermReader(self.lexicon)

    def read(self, phrases: Phrases) -> Phrases:
        plain = self._with_plain_spelling(phrases)
        read = self._with_prepositions_moved(self._read_arguments(plain))
        read = self._read_predicates(read)
        nouns, verbs = (_as_given(phrases, plain, s) for s in (ARGUMENTS, ["verb"]))
        read = replace(read, arguments=replace(read.arguments, given=nouns))
        return replace(read, predicates=replace(read.predicates, given=verbs))

    def _with_plain_spelling(self, phrases: Phrases) -> Phrases:
        """Lower rows in capitals, and clean the strings that the table lacks."""
        if (rows := _test(phrases, "verb", str.isupper)).any():
            for slot in ARGUMENTS:
                rows &= _test(phrases, slot, lambda text: text == text.upper())
            for slot in SLOTS:
                phrases = _rewritten(phrases, slot, rows, lambda text, _: text.lower())
        patterns = MAY_HAVE_MARKUP.pattern, *self.grammar.spellings
        for slot, known in ("subject", self.table.nouns), ("verb", self.table.verbs):
            words, old = list(phrases.vocabulary(slot)), phrases.slots(slot).written
            written, unknown = list(old), np.flatnonzero(known.ids(words) < 0).tolist()
            texts = [old[i] for i in unknown]
            in_capitals = compress(unknown, map(str.isupper, texts))
            for i in {*in_capitals, *compress(unknown, _may_match(texts, patterns))}:
                if (plain := strip_markup(old[i], self.lexicon)) != old[i]:
                    written[i], words[i] = plain, plain.lower()
            if slot != "verb" and self.handle_unknown == "subword":
                has_number = (any(map(self._is_number, t.split())) for t in texts)
                for i in compress(unknown, has_number):
                    plain = self._quantities.standardize(written[i])
                    if plain != written[i]:
                        written[i], words[i] = plain, plain.lower()
            phrases = phrases.with_words(slot, words, Slots(tuple(written)))
        return phrases

    def _with_prepositions_moved(self, phrases: Phrases) -> Phrases:
        """Read (was written, by a teacher) as (was written by, a teacher)."""
        prepositions = [r.preposition if r else "" for r in phrases.arguments.active]
        if not any(prepositions):
            return phrases

        def takes_one(text: str) -> bool:
            is_word = text.replace("'", "").isalpha() and text[1:].islower()
            last = text.lower().split()[-1]
            return (" " in text or is_word) and last not in self.grammar.prepositions

        objects = phrases.codes["object"]  # a capital starts a title: "On Liberty"
        rows = np.array(list(map(str.islower, prepositions)))[objects]
        rows &= _test(phrases, "verb", takes_one)
        return _rewritten(
            phrases, "verb", rows, lambda text, i: f"{text} {prepositions[i]}", objects
        )

    def _read_arguments(self, phrases: Phrases) -> Phrases:
        nouns, written = phrases.nouns, phrases.arguments.written
        lexicon, known, found, tokens = self.lexicon, self.table.nouns, list(nouns), {}
        if lexicon.has_joined_nouns:
            found = list(lemmatize(nouns, known, lexicon.language))
        denials, spaces_join = self.grammar.denies_alone, lexicon.has_joined_nouns
        for i, (word, text) in enumerate(zip(nouns, written, strict=True)):
            if (spaces_join or " " not in text) and word not in denials:
                if not lexicon.has_names and word in known.positions:
                    continue
                as_it_is, noun = self._stays_as_it_is(text), lexicon.noun(text)
                if noun and (not as_it_is or noun.lower() == word):
                    found[i] = noun
                if as_it_is or found[i] in known.positions:
                    continue
            tokens[i] = self._split_argument(local_name(text)[0])
        self.encode_ahead(self._unknown(tokens.values()), "noun")
        parses = {i: self._read_argument(written[i], t) for i, t in tokens.items()}
        for i, parse in parses.items():
            found[i] = parse[0].word
        return phrases.with_words("subject", found, self._slots(written, parses))

    def _read_predicates(self, phrases: Phrases) -> Phrases:
        verbs, written = phrases.verbs, list(phrases.predicates.written)
        lexicon, known = self.lexicon, self.table.verbs
        lemmas = _lemmatized_verbs(phrases)
        found, tokens, paths, parses = list(lemmas), {}, {}, {}
        for i, (word, text) in enumerate(zip(verbs, written, strict=True)):
            is_known = known.find(word) >= 0
            if is_known and lexicon.language and found[i] == word:
                found[i] = lexicon.verbs(word)[0]
            # "Isn't" and "run by" have lemmas too, but those are not all that they say.
            if text.isalpha() and word not in self.grammar.rewrites:
                is_verb = known.find(found[i]) >= 0
                is_verb = is_verb and not is_relation_noun(word, lexicon)
            else:
                is_verb = is_known and not self._starts_with_past(word)
            if not (is_verb or self._stays_as_it_is(text)):
                name_and_path = local_name(_SENSE_NUMBER.sub("", text))
                tokens[i], paths[i] = map(self._split_predicate, name_and_path)
        for part in ("noun", "verb"):  # lazily, since only an encoder reads them
            self.encode_ahead(map(str.lower, self._unknown(tokens.values())), part)
        for i, some in tokens.items():
            text, some = written[i], some or [verbs[i]]
            # A lone noun names a relation only if no verb is to be reported unknown.
            is_word = text.isalpha() and len(some) == 1
            is_label = " " not in text and (self.has_stand_ins or not is_word)
            is_id = local_name(text)[0] != text
            parses[i] = read_predicate(verbs[i], some, paths[i], self, is_label, is_id)

        # In a row of lemmas, "found" and "author" are the verbs that they spell.
        codes = phrases.codes["verb"].copy()
        for i, text in enumerate(phrases.predicates.written):
            is_changed = (i in parses or found[i] != text) and text == lemmas[i]
            if is_changed and text.isalpha() and known.find(text) >= 0:
                own, other = (lexicon.frequency("verb", w) for w in (text, found[i]))
                is_common = other <= NOISE_RATIO * own
                if i in parses or (is_common and lexicon.is_base_verb(text)):
                    rows = np.flatnonzero(codes == i)
                    rows = rows[[self._has_lemmas(phrases, row) for row in rows]]
                    codes[rows] = len(found)
                    found, written = [*found, text], [*written, text]
        slots = self._slots(tuple(written), parses)
        return phrases.with_words("verb", found, slots).with_codes(verb=codes)

    def _slots(self, written: tuple[str, ...], parses: dict[int, Parse]) -> Slots:
        """Gather the parses in a matrix of strings by tokens, and of tokens by rows."""
        if not parses:
            return Slots(written, (), self.has_stand_ins)
        each = map(parses.get, range(len(written) + 1), repeat((None, (), (), ())))
        readings, heads, modifiers, weights = zip(*each, strict=True)
        tokens, ids = number_distinct(chain([()], heads, *modifiers))
        head_ids, ids = np.split(ids[1:], [len(heads)])
        by_string = sparse_rows(modifiers, ids, [*chain(*weights)], len(tokens))
        spellings = tuple([t if isinstance(t, str) else "" for t in tokens])
        rows = [self.lexicon.hashed(t) if isinstance(t, str) else t for t in tokens]
        cells = np.fromiter(chain(*rows), _CELL)
        n_rows, typical = self.lexicon.n_rows, self.lexicon.modifiers.typical_nouns
        width = n_rows + typical.shape[0]
        by_token = sparse_rows(rows, cells["row"], cells["weight"], width)
        nouns = by_token[:, n_rows:] @ typical
        nouns.resize(len(tokens), n_rows)
        matrices = head_ids, by_string, by_token[:, :n_rows] + nouns
        return Slots(written, readings[:-1], self.has_stand_ins, *matrices, spellings)

    def _has_lemmas(self, phrases: Phrases, row: Any) -> bool:
        """Tell whether a row's arguments are single lemmas."""
        codes = (phrases.codes[slot][row] for slot in ARGUMENTS)
        for text in (phrases.arguments.written[c] for c in codes if c != ABSENT_ID):
            noun = self.lexicon.noun(text.capitalize())  # "gates" may be a name
            if " " in text or text != (noun or text).lower():
                return False
        return True

    def _is_one_word(self, token: str) -> bool:
        is_code = "_" not in token and any(map(str.isdigit, token))
        is_verb = self.lexicon.verb(token.lower()) and not self._starts_with_past(token)
        return is_code or bool(is_verb) or has_verb_prefix(token, self.lexicon)

    def _starts_with_past(self, label: str) -> bool:
        """Detect the like of *found_in*, which is another verb in a table of lemmas."""
        first, _, rest = label.lower().partition("_")
        return bool(rest) and self.lexicon.is_past_tense(first)

    def _stays_as_it_is(self, text: str) -> bool:
        """Tell whether it is one word, which with no language is no form of another."""
        if self.lexicon.language or self.has_stand_ins:
            return False
        return text.isalpha() and (text[1:].islower() or not text[1:] or text.isupper())

    def _unknown(self, tokens: Iterable[list[str]]) -> Iterable[str]:
        for token in chain.from_iterable(tokens):
            is_content = token.lower() not in self.grammar.class_of
            if is_content and not self.lexicon.knows(token):
                yield token


def _reader(table: WordTable, language: Any, words: Any, unknown: str) -> _Reader:
    known, key = _LEXICONS.setdefault(table, {}), (language, repr(words))
    if key not in known:
        grammar = make_grammar(checked_function_words(words, language))
        known[key] = Lexicon(weakref.proxy(table), language, grammar)
    if (key, unknown) not in known:
        known[key, unknown] = _Reader(known[key], unknown)
    return known[key, unknown]


def _final_reader(phrases: Phrases) -> _Reader:
    table = phrases.word_table
    return _reader(table, phrases.language, phrases.function_words, "subword")


def _with_known_verbs(phrases: Phrases, known: Vocabulary) -> Phrases:
    """Put each predicate under its fullest candidate among the known verbs."""
    positions = known.positions

    def choose(reading: Reading) -> Candidate:
        for candidate in reading.candidates:
            if candidate.verb in positions:
                return candidate
        own = [each for each in reading.candidates if not each.literal]
        return max(own, key=lambda each: (each.verb == reading.word, len(each.rest)))

    return phrases.with_candidates(choose)


def _lemmatized_verbs(phrases: Phrases) -> Vocabulary:
    # Rare nouns are left alone: "seasoning" is not a form of "season".
    table, skip = phrases.word_table, [" " in s for s in phrases.predicates.written]
    frequencies = table.verb_frequencies
    return lemmatize(phrases.verbs, table.verbs, phrases.language, frequencies, skip)


def _test(phrases: Phrases, slot: str, test: Callable[[str], bool]) -> np.ndarray:
    """Find the rows whose string in a slot passes a test, or is absent."""
    passes = np.array([*map(test, phrases.slots(slot).written), True])
    return passes[phrases.codes[slot]]


def _may_match(texts: list[str], patterns: Iterable[str]) -> list[bool]:
    """Search all the strings at once, as lines, which is quicker than one by one."""
    lines, found = "\n".join(texts), np.zeros(len(texts) + 1, bool)
    spans = [m.span() for p in patterns for m in re.finditer(p, lines, re.MULTILINE)]
    if spans:
        ends = np.cumsum([len(text) + 1 for text in texts])
        found[np.searchsorted(ends, spans, side="right")] = True
    return found.tolist()


def _rewritten(
    phrases: Phrases,
    slot: str,
    rows: np.ndarray,
    rewrite: Callable[[str, int], str],
    variants: Any = 0,
) -> Phrases:
    """Give some rows another string in a slot, made from the old one and a number."""
    old, codes = phrases.slots(slot).written, phrases.codes[slot].copy()
    rows = rows & (codes != ABSENT_ID)
    keys = (np.int64(len(old)) * variants + codes)[rows]
    keys, repeats = np.unique(keys, return_inverse=True)
    new, ids = number_distinct(
        rewrite(old[k % len(old)], k // len(old)) for k in keys.tolist()
    )
    codes[rows] = len(old) + ids[repeats]
    words = *phrases.vocabulary(slot), *map(str.lower, new)
    phrases = phrases.with_words(slot, words, Slots((*old, *new)))
    return phrases.with_codes(**{slot: codes})


def _as_given(old: Phrases, new: Phrases, slots: Sequence[str]) -> tuple[str, ...]:
    """Return the user's string behind each of the cleaned ones."""
    given, n = old.slots(slots[0]).written, len(new.slots(slots[0]).written)
    if n == len(given):
        return given
    sources = np.arange(n + 1)  # the last is for ABSENT
    for slot in slots:
        sources[new.codes[slot]] = old.codes[slot]
    return tuple(map(given.__getitem__, sources[:n].tolist()))


def _check_unread(X: Any) -> Phrases:
    phrases = as_phrases(X)
    if phrases.table is not None:
        raise ValueError(
            "WordLookup got phrases that already have a word table, and would discard "
            "the steps before it. Make it the first step."
        )
    return phrases
