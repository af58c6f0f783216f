"""Files of judgements about single phrases, labelled pairs and contrasts."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import Bunch

from .._utils import StrPath
from ..core import ABSENT, SLOTS
from ..io import ColumnRule, Columns, Table, Value

RATING = Value("rating", ("score", "rating", "similarity", "input"))
_LABEL = Value("label", ("label", "plausible", "typical"))
# A whole phrase; or a verb, a noun and its role, under two sets of names.
_SINGLE_LAYOUTS = (SLOTS, ("verb", "noun", "role"), ("head", "dependent", "relation"))
_SUBJECT_ROLES = ["subject", "subj", "nsubj", "agent", "arg0"]
_OBJECT_ROLES = ["object", "obj", "dobj", "patient", "arg1"]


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
    return _load_single(
        path, Value("rating", RATING.spellings[:2]), columns, header, encoding
    )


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
    return _load_single(path, _LABEL, columns, header, encoding)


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
    label = Value("label", _LABEL.spellings[:1])
    found = read_judgements(path, [_numbered(2)], label, columns, header, encoding)
    return _bunch(found, "labelled pairs")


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
    found = read_judgements(path, [_numbered(4)], None, columns, header, encoding)
    return _bunch(found, "contrasts")


class Judgements(NamedTuple):
    """A file's words, in the layout that `names` gives, and any ratings or labels."""

    origin: str
    names: Sequence[str]
    words: np.ndarray
    values: Any


def read_judgements(
    path: StrPath,
    layouts: Sequence[Sequence[str]],
    value: Value | None,
    columns: Columns,
    header: bool | None,
    encoding: str,
) -> Judgements:
    """Read the words of one of the layouts, and the value."""
    rule = ColumnRule(layouts, value, columns=columns, option="columns={}")
    table = Table(path, "the judgements", rule, header=header, encoding=encoding)
    frame = table.read()
    words = np.array([frame[name].to_list() for name in table.names], dtype=str).T
    dtype = np.float64 if value and value.name == "rating" else np.int64
    values = value and frame[value.name].to_numpy().astype(dtype)
    return Judgements(table.origin, table.names, words, values)


def _numbered(n_phrases: int) -> list[str]:
    return [f"{slot}{i + 1}" for i in range(n_phrases) for slot in SLOTS]


def _load_single(path: StrPath, value: Value, *options: Any) -> Bunch:
    table = read_judgements(path, _SINGLE_LAYOUTS, value, *options)
    _, names, words, values = table
    if names != SLOTS:
        verbs, nouns, roles = words.T
        roles = np.char.lower(np.char.strip(roles))
        is_subject = np.isin(roles, _SUBJECT_ROLES)
        kept = is_subject | np.isin(roles, _OBJECT_ROLES)
        if not kept.all():
            others = ", ".join(
                f"{r!r:.30}" for r in np.unique(roles[~kept])[:5].tolist()
            )
            found = f"{(~kept).sum():,} rows have a {names[2]} such as {others}"
            if not kept.any():
                raise ValueError(
                    f"{table.origin}: all {found}. Call them subject and object."
                )
            warnings.warn(
                f"{table.origin}: {found}, which is neither subject nor object. They "
                "are left out.",
                UserWarning,
                stacklevel=3,
            )
        subjects, objects = (
            np.where(s, nouns, ABSENT) for s in (is_subject, ~is_subject)
        )
        words = np.column_stack([subjects, verbs, objects])[kept]
        table = table._replace(words=words, values=values[kept])
    return _bunch(table, f"phrases with a {value.name}")


def _bunch(table: Judgements, what: str) -> Bunch:
    n_phrases = table.words.shape[1] // len(SLOTS)
    return Bunch(
        data=table.words,
        target=table.values,
        feature_names=list(SLOTS if n_phrases == 1 else _numbered(n_phrases)),
        DESCR=f"{len(table.words):,} {what}, from {table.origin}.",
    )
