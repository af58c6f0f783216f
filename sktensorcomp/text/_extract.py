"""List the triples or the phrases of a text, in reading order."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from .._utils import check_polars_can_run
from ..core import SLOTS
from ._clauses import TRIPLE, Clauses
from ._parse import Parse
from ._phrases import find_phrases, sentence_as_phrase
from ._sources import File, plan, text_tasks
from ._stream import Goal, read_batches, read_clauses
from ._trees import read_trees

# Rows (sentence, subject, verb, object), and the line or text of every sentence.
_BatchPhrases = tuple[list[tuple[int, str, str, str]], np.ndarray]
_GOAL = Goal("phrase", "The text needs a verb with a subject or an object.")
_SLOTS = dict.fromkeys(SLOTS, pl.String)


def extract_triples(
    source: Any,
    *,
    nlp: Any = None,
    encoding: str = "utf-8",
    proper_nouns: bool = True,
    on_error: str = "raise",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> pl.DataFrame:
    """List the (subject, verb, object) triples of parsed or raw text.

    Words are lower-case lemmas. Passives are turned active; conjuncts, relative
    clauses, participles and infinitives are resolved; a particle joins its verb, as
    in ``lay_off``. Denials, questions and conditions give no triple. Dependency labels
    may be those of UD or of spaCy's English.

    Parameters
    ----------
    source : path, str, spaCy Doc, or an iterable of them
        Files, folders or glob patterns of CoNLL-U or ``.txt`` (plain, ``.gz``,
        ``.bz2`` or ``.xz``); parsed spaCy documents; or, given `nlp`, raw texts.
        Strings are paths if there is no `nlp` or the first one names a corpus file.
    nlp : str or spacy.Language, default=None
        The spaCy pipeline, or its name, that parses strings and ``.txt`` files.
    encoding : str, default="utf-8"
        The encoding of the files, such as "cp1252" or "utf-16".
    proper_nouns : bool, default=True
        Whether names can be subjects and objects, beside common nouns and
        personal pronouns.
    on_error : {"raise", "skip"}, default="raise"
        What to do with a sentence that is malformed or over a limit. "skip" warns
        once, with the number of sentences for each cause.
    n_jobs : int, default=None
        Number of joblib workers. None means 1 outside
        :func:`joblib.parallel_config`. The result does not depend on it.
    verbose : bool, default=False
        Whether to show a progress bar on standard error.

    Returns
    -------
    polars.DataFrame
        The columns ``subject``, ``verb`` and ``object``, with one row for each
        occurrence, in the order of the verbs in the text.

    See Also
    --------
    extract_phrases : Whole arguments and predicates, as they are written.
    count_corpus : Count triples and contexts without holding every occurrence.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp import extract_triples
    >>> conllu = '''1 Mice mouse NOUN _ _ 3 nsubj:pass _ _
    ... 2 were be AUX _ _ 3 aux:pass _ _
    ... 3 chased chase VERB _ _ 0 root _ _
    ... 4 by by ADP _ _ 5 case _ _
    ... 5 cats cat NOUN _ _ 3 obl:agent _ _'''.replace(" ", "\\t")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "mice.conllu").write_text(conllu)
    ...     extract_triples(folder).rows()
    [('cat', 'chase', 'mouse')]
    """
    batches = read_clauses(
        *plan(source, nlp, encoding),
        proper_nouns=proper_nouns,
        goal=triple_goal(proper_nouns),
        on_error=on_error,
        n_jobs=n_jobs,
        verbose=verbose,
    )
    return triples_frame(batches).drop("position")


def triple_goal(has_names: bool, is_required: bool = False, more: str = "") -> Goal:
    """Describe the search for triples, for the message if none is found."""
    advice = (
        "The text needs transitive clauses that are not denied, asked or supposed, and "
        "whose subject and object are nouns or personal pronouns (outside English, "
        "with PronType=Prs)."
    )
    names = "" if has_names else " Names count only with proper_nouns=True."
    return Goal("(subject, verb, object) triple", advice + names + more, is_required)


def triples_frame(batches: Iterable[tuple[Clauses, File | None]]) -> pl.DataFrame:
    """Return the triples as words, with the `position` of each one's line or text."""
    check_polars_can_run()
    schema = {**_SLOTS, "position": pl.Int64}
    frames = [pl.DataFrame(schema=schema)]
    for batch, _ in batches:
        slots = batch.rows[batch.kinds == TRIPLE].T.tolist()
        columns = [[batch.words[index] for index in slot] for slot in slots]
        frames.append(pl.DataFrame([*columns, batch.positions], schema, orient="col"))
    return pl.concat(frames, rechunk=True)


def extract_phrases(
    source: Any,
    *,
    nlp: Any = None,
    encoding: str = "utf-8",
    on_error: str = "raise",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> pl.DataFrame:
    """List the phrases of parsed or raw text, with whole arguments and predicates.

    Words stay as they are written, and passives stay passive. A predicate holds
    its auxiliaries, negation, particle and preposition. A condition, or a clause that
    the one above denies, stays within that one's slots. Dependency labels may be those
    of UD or of spaCy's English.

    Parameters
    ----------
    source : path, str, spaCy Doc, or an iterable of them
        Any source of :func:`extract_triples`.
    nlp : str or spacy.Language, default=None
        The spaCy pipeline, or its name, that parses strings and ``.txt`` files.
    encoding : str, default="utf-8"
        The encoding of the files, such as "cp1252" or "utf-16".
    on_error : {"raise", "skip"}, default="raise"
        What to do with a sentence that is malformed or over a limit. "skip" warns
        once, with the number of sentences for each cause.
    n_jobs : int, default=None
        Number of joblib workers. None means 1 outside
        :func:`joblib.parallel_config`. The result does not depend on it.
    verbose : bool, default=False
        Whether to show a progress bar on standard error.

    Returns
    -------
    polars.DataFrame
        ``text`` is the position of the string, document or file, and ``sentence``
        that of the sentence within it, both from 0. ``subject``, ``verb`` and
        ``object`` follow; a missing argument is :data:`ABSENT`. A slot of over
        1,000 characters loses the words farthest from its head.

    See Also
    --------
    extract_triples : Single lemmas, with passives turned active.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp import extract_phrases
    >>> conllu = '''1 Mice mouse NOUN _ _ 3 nsubj:pass _ _
    ... 2 were be AUX _ _ 3 aux:pass _ _
    ... 3 chased chase VERB _ _ 0 root _ _
    ... 4 by by ADP _ _ 6 case _ _
    ... 5 the the DET _ _ 6 det _ _
    ... 6 cats cat NOUN _ _ 3 obl:agent _ _'''.replace(" ", "\\t")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "mice.conllu").write_text(conllu)
    ...     extract_phrases(folder).rows()
    [(0, 0, 'Mice', 'were chased by', 'the cats')]
    """
    batches = read_batches(
        *plan(source, nlp, encoding),
        _batch_phrases,
        goal=_GOAL,
        on_error=on_error,
        n_jobs=n_jobs,
        verbose=verbose,
    )
    return _phrases_frame(batches)


def phrases_of_texts(
    texts: Sequence[Any], nlp: Any, n_jobs: int | None
) -> pl.DataFrame:
    """Extract the phrases of strings and documents, skipping faulty sentences.

    A sentence with a letter or digit but no phrase gives (its words, "be", ABSENT).
    """
    batches = read_batches(
        text_tasks(texts, nlp),
        len(texts),
        partial(_batch_phrases, every_sentence=True),
        goal=_GOAL,
        on_error="skip",
        n_jobs=n_jobs,
        verbose=False,
    )
    return _phrases_frame(batches)


def _batch_phrases(
    parse: Parse, every_sentence: bool = False
) -> tuple[_BatchPhrases, int, np.ndarray]:
    sentences, rows, oversized = parse.sentences, [], []
    numbers = sentences.sentence_of(sentences.lines)
    for start, words in read_trees(parse):
        phrases = find_phrases(words)
        if phrases is None:
            oversized.append(start)
        elif every_sentence and not phrases:
            phrases = sentence_as_phrase(words)
        rows += [(int(numbers[start]), *phrase) for phrase in phrases or ()]
    positions = sentences.positions[sentences.first_lines]
    return (rows, positions), len(rows), np.array(oversized, np.intp)


def _phrases_frame(
    batches: Iterable[tuple[_BatchPhrases, File | None]],
) -> pl.DataFrame:
    """Join the batches, and number each phrase's text and its sentence in that."""
    check_polars_can_run()
    schema = {"sentence": pl.Int64, **_SLOTS}
    frames = [pl.DataFrame(schema=schema)]
    texts: list[int] = []  # the text of every sentence
    for (rows, positions), file in batches:
        frame = pl.DataFrame(rows, schema, orient="row")
        frames.append(frame.with_columns(pl.col("sentence") + len(texts)))
        texts += [file.number] * len(positions) if file else positions.tolist()
    phrases = pl.concat(frames, rechunk=True)
    text = pl.Series("text", texts, pl.Int64).gather(phrases["sentence"])
    sentence = phrases["sentence"] - pl.Series(np.searchsorted(texts, text))
    return phrases.select(text, sentence, *SLOTS)
