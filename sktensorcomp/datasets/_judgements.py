"""Load files of human judgements about phrases, and index ratings by pair."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import Bunch

from .._utils import StrPath, check_judgements, number_distinct
from ..core import ABSENT, SLOTS
from ..io import ColumnRule, Columns, Table, Value
from ..reading import PAIR_COLUMNS, as_phrase_pairs

_LANDMARK_COLUMNS = ("subject", "verb", "object", "subject", "landmark", "object")
_CONTRAST_COLUMNS = tuple(f"{slot}{number}" for number in "1234" for slot in SLOTS)
# A whole phrase; or a verb, a noun and its role, under two sets of names.
_SINGLE_LAYOUTS = (SLOTS, ("verb", "noun", "role"), ("head", "dependent", "relation"))
_SUBJECT_ROLES = ["subject", "subj", "nsubj", "agent", "arg0"]
_OBJECT_ROLES = ["object", "obj", "dobj", "patient", "arg1"]


def load_judgements(
    path: StrPath,
    *,
    average: bool = False,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Bunch:
    """Load ratings of pairs of phrases from a table in a file.

    The header names the columns ``subject1``, ``verb1``, ``object1``, ``subject2``,
    ``verb2``, ``object2`` (or ``s1`` to ``o2``), or, where only the verb changes,
    ``subject``, ``verb``, ``object``, ``landmark``; and one of ``score``, ``rating``,
    ``similarity`` or ``input``. Other columns are ignored. With no header, each row is
    six words and a rating.

    Parameters
    ----------
    path : path
        The file.
    average : bool, default=False
        Whether to give one row per pair, with its mean rating, instead of one row
        per rating.
    columns : dict or list, default=None
        Which column is which, by name or by position from 0: some of them, as in
        ``{"rating": "mean"}``, or a list of all in the order above.
    header : bool, default=None
        Whether the file has a header. None goes by the names in its first lines.
    encoding : str, default="utf-8"
        That of a text file, such as "cp1252".

    Returns
    -------
    Bunch
        ``data`` (n x 6 lower-case strings, named by ``feature_names``), ``target``
        (n ratings), ``groups`` (n integers, equal for the rows of a pair and of its
        mirror image, for a splitter such as ``GroupKFold``) and ``DESCR``.

    See Also
    --------
    sktensorcomp.evaluation.evaluate_similarity : Scores a model on them.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp.datasets import load_judgements
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "ratings.txt")
    ...     _ = path.write_text("cat eat fish owl eat vole 6\\n" * 2)
    ...     load_judgements(path, average=True).data.tolist()
    [['cat', 'eat', 'fish', 'owl', 'eat', 'vole']]
    """
    layouts = PAIR_COLUMNS, _LANDMARK_COLUMNS
    rating = Value("rating", ("score", "rating", "similarity", "input"))
    words, ratings, origin = _read(path, layouts, rating, columns, header, encoding)
    pairs = rated_pairs(words, ratings)
    rows = slice(None) if average else pairs.pair_of_rating
    return Bunch(
        data=np.char.lower(pairs.words)[rows],
        target=pairs.means if average else pairs.ratings,
        groups=pairs.groups[rows],
        feature_names=list(PAIR_COLUMNS),
        DESCR=f"{len(ratings):,} ratings of {len(pairs.words):,} pairs of phrases, "
        f"from {origin}.",
    )


def load_rated_phrases(
    path: StrPath,
    *,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Bunch:
    """Load ratings of single phrases from a table in a file.

    The header names ``rating`` or ``score``, and either ``subject``, ``verb``,
    ``object``, or one argument's columns: ``verb``, ``noun``, ``role``, or ``head``,
    ``dependent``, ``relation``. The other argument is then ``ABSENT``, and rows of a
    role that is neither subject nor object are left out, with a warning. With no
    header, each row is three words, with the rating before or after them.

    Parameters
    ----------
    path : path
        The file.
    columns, header, encoding : optional
        As for :func:`load_judgements`.

    Returns
    -------
    Bunch
        ``data`` (n x 3 strings as written, named by ``feature_names``), ``target``
        (n ratings) and ``DESCR``.

    See Also
    --------
    sktensorcomp.evaluation.evaluate_plausibility : Scores a model on them.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp.datasets import load_rated_phrases
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "fit.csv")
    ...     _ = path.write_text("verb,noun,role,rating\\nbake,bread,object,6.9")
    ...     load_rated_phrases(path).data.tolist()
    [['<absent>', 'bake', 'bread']]
    """
    rating = Value("rating", ("score", "rating"))
    found = _read(path, _SINGLE_LAYOUTS, rating, columns, header, encoding)
    return _bunch(*found, SLOTS, "phrases with a rating")


def load_labelled_phrases(
    path: StrPath,
    *,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Bunch:
    """Load single phrases that are labelled as plausible or not.

    The layouts are those of :func:`load_rated_phrases`, with a column ``label``,
    ``plausible`` or ``typical`` of 1 and 0, true and false, or yes and no.

    Parameters
    ----------
    path : path
        The file.
    columns, header, encoding : optional
        As for :func:`load_judgements`.

    Returns
    -------
    Bunch
        ``data`` (n x 3 strings as written, named by ``feature_names``), ``target``
        (n ones and zeros) and ``DESCR``.

    See Also
    --------
    sktensorcomp.evaluation.evaluate_plausibility : Scores a model on them.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp.datasets import load_labelled_phrases
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "events.txt")
    ...     _ = path.write_text("1 owl eat vole\\n0 vole eat owl")
    ...     load_labelled_phrases(path).target
    array([1, 0])
    """
    label = Value("label", ("label", "plausible", "typical"))
    found = _read(path, _SINGLE_LAYOUTS, label, columns, header, encoding)
    return _bunch(*found, SLOTS, "phrases with a label")


def load_labelled_pairs(
    path: StrPath,
    *,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Bunch:
    """Load pairs of phrases with a label, such as whether one entails the other.

    The header names ``subject1``, ``verb1``, ``object1``, ``subject2``, ``verb2``,
    ``object2``, or ``s1`` to ``o2``; and ``label``, as in
    :func:`load_labelled_phrases`. With no header, each row is six slots and a label.

    Parameters
    ----------
    path : path
        The file.
    columns, header, encoding : optional
        As for :func:`load_judgements`.

    Returns
    -------
    Bunch
        ``data`` (n x 6 strings as written, named by ``feature_names``), ``target``
        (n ones and zeros) and ``DESCR``.

    See Also
    --------
    sktensorcomp.evaluation.evaluate_labelled_pairs : Scores a model on them.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp.datasets import load_labelled_pairs
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "pairs.csv")
    ...     _ = path.write_text("owl,feeds on,voles,owl,eats,voles,yes")
    ...     load_labelled_pairs(path).target
    array([1])
    """
    label = Value("label", ("label",))
    found = _read(path, [PAIR_COLUMNS], label, columns, header, encoding)
    return _bunch(*found, PAIR_COLUMNS, "labelled pairs")


def load_contrasts(
    path: StrPath,
    *,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Bunch:
    """Load rows of four phrases, whose first two are more alike than the last two.

    The header names ``subject1``, ``verb1``, ``object1`` and so on to ``object4``, or
    ``s1`` to ``o4``. With no header, each row is twelve slots.

    Parameters
    ----------
    path : path
        The file.
    columns, header, encoding : optional
        As for :func:`load_judgements`.

    Returns
    -------
    Bunch
        ``data`` (n x 12 strings as written, named by ``feature_names``), ``target``
        (None) and ``DESCR``.

    See Also
    --------
    sktensorcomp.evaluation.evaluate_contrasts : Scores a model on them.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp.datasets import load_contrasts
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "contrasts.txt")
    ...     _ = path.write_text("he run firm she lead team he run firm he run race")
    ...     load_contrasts(path).data.reshape(4, 3).tolist()
    [['he', 'run', 'firm'], ['she', 'lead', 'team'],
     ['he', 'run', 'firm'], ['he', 'run', 'race']]
    """
    found = _read(path, [_CONTRAST_COLUMNS], None, columns, header, encoding)
    return _bunch(*found, _CONTRAST_COLUMNS, "contrasts")


class RatedPairs(NamedTuple):
    """Distinct pairs in order of appearance, and the ratings that each was given."""

    words: np.ndarray  # (n_pairs, 6), as first written
    groups: np.ndarray  # (n_pairs,); a pair and its mirror image share one
    means: np.ndarray  # (n_pairs,)
    ratings: np.ndarray  # (n_ratings,)
    pair_of_rating: np.ndarray  # (n_ratings,)


def rated_pairs(X: Any, y: Any, fitted: Any = None) -> RatedPairs:
    """Check n x 6 words and their n ratings, and index them by pair."""
    both = as_phrase_pairs(X, fitted)
    phrases = list(map(tuple, both.rows()))
    left, right = phrases[: len(phrases) // 2], phrases[len(phrases) // 2 :]
    ratings = check_judgements(y, len(left))
    pairs, pair_ids = number_distinct(zip(left, right, strict=True))
    _, groups = number_distinct(map(frozenset, pairs))
    means = np.bincount(pair_ids, ratings) / np.bincount(pair_ids)
    firsts = np.unique(pair_ids, return_index=True)[1]
    words = np.hstack([both[firsts + n].written_rows() for n in (0, len(left))])
    return RatedPairs(words.astype(str), groups, means, ratings, pair_ids)


def _read(
    path: StrPath,
    layouts: Sequence[Sequence[str]],
    value: Value | None,
    columns: Columns,
    header: bool | None,
    encoding: str,
) -> tuple[np.ndarray, Any, str]:
    """Return a file's words as whole phrases, any ratings or labels, and its name."""
    rule = ColumnRule(layouts, value, columns=columns, option="columns={}")
    table = Table(path, "the judgements", rule, header=header, encoding=encoding)
    frame = table.read()
    words = np.array([frame[name].to_list() for name in table.names], dtype=str).T
    dtype = np.float64 if value and value.name == "rating" else np.int64
    target: Any = value and frame[value.name].to_numpy().astype(dtype)
    if table.names not in _SINGLE_LAYOUTS[1:]:
        return words, target, table.origin

    verbs, nouns, roles = words.T
    roles = np.char.lower(np.char.strip(roles))
    is_subject = np.isin(roles, _SUBJECT_ROLES)
    kept = is_subject | np.isin(roles, _OBJECT_ROLES)
    if not kept.all():
        others = ", ".join(f"{r!r:.30}" for r in np.unique(roles[~kept])[:5].tolist())
        found = (
            f"{table.origin}: {(~kept).sum():,} rows have a {table.names[2]} such as "
            f"{others}, which is neither subject nor object."
        )
        if not kept.any():
            raise ValueError(f"{found} Call them subject and object.")
        warnings.warn(f"{found} They are left out.", UserWarning, stacklevel=3)
    subjects, objects = (np.where(s, nouns, ABSENT) for s in (is_subject, ~is_subject))
    return np.column_stack([subjects, verbs, objects])[kept], target[kept], table.origin


def _bunch(
    words: np.ndarray, target: Any, origin: str, names: Sequence[str], what: str
) -> Bunch:
    summary = f"{len(words):,} {what}, from {origin}."
    return Bunch(data=words, target=target, feature_names=list(names), DESCR=summary)
