"""Files of judgements about single phrases, labelled pairs and contrasts."""

import warnings
from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.utils import Bunch

from .._utils import StrPath
from ..core import ABSENT, SLOTS
from ..io import Columns, Table, Value

RATING = Value("rating", ("score", "rating", "similarity", "input"))
_LABEL = Value("label", ("label", "plausible", "typical"))
# A whole phrase; or a verb, a noun and its role, under two sets of names.
_SINGLE_LAYOUTS = (SLOTS, ("verb", "noun", "role"), ("head", "dependent", "relation"))
_SUBJECT_ROLES = ["subject", "subj", "nsubj", "agent", "arg0"]
_OBJECT_ROLES = ["object", "obj", "dobj", "patient", "arg1"]


def load_rated_phrases(
    path: StrPath, *, columns: Columns = None, header: bool | None = None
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
    columns, header : optional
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
    return _load_single(path, Value("rating", RATING.spellings[:2]), columns, header)


def load_labelled_phrases(
    path: StrPath, *, columns: Columns = None, header: bool | None = None
) -> Bunch:
    """Load single phrases that are labelled as plausible or not.

    The layouts are those of :func:`load_rated_phrases`, with a column ``label``,
    ``plausible`` or ``typical`` of 1 and 0, true and false, or yes and no.

    Parameters
    ----------
    path : path
        The file.
    columns, header : optional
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
    return _load_single(path, _LABEL, columns, header)


def load_labelled_pairs(
    path: StrPath, *, columns: Columns = None, header: bool | None = None
) -> Bunch:
    """Load pairs of phrases with a label, such as whether one entails the other.

    The header names ``subject1``, ``verb1``, ``object1``, ``subject2``, ``verb2``,
    ``object2``, or ``s1`` to ``o2``; and ``label``, as in
    :func:`load_labelled_phrases`. With no header, each row is six slots and a label.

    Parameters
    ----------
    path : path
        The file.
    columns, header : optional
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
    table = judgement_table(path, [_numbered(2)], label, columns, header)
    return _bunch(table, _words(table), table.labels("label"), "labelled pairs")


def load_contrasts(
    path: StrPath, *, columns: Columns = None, header: bool | None = None
) -> Bunch:
    """Load rows of four phrases, whose first two are more alike than the last two.

    The header names ``subject1``, ``verb1``, ``object1`` and so on to ``object4``, or
    ``s1`` to ``o4``. With no header, each row is twelve slots.

    Parameters
    ----------
    path : path
        The file.
    columns, header : optional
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
    table = judgement_table(path, [_numbered(4)], None, columns, header)
    return _bunch(table, _words(table), None, "contrasts")


def judgement_table(
    path: StrPath,
    layouts: Sequence[Sequence[str]],
    value: Value | None,
    columns: Columns,
    header: bool | None,
) -> Table:
    """The words of one of the layouts, and the value."""
    name = "the judgements"
    return Table(path, layouts, value, name=name, columns=columns, header=header)


def _numbered(n_phrases: int) -> list[str]:
    return [f"{slot}{i + 1}" for i in range(n_phrases) for slot in SLOTS]


def _load_single(
    path: StrPath, value: Value, columns: Columns, header: bool | None
) -> Bunch:
    table = judgement_table(path, _SINGLE_LAYOUTS, value, columns, header)
    words, names, target = _words(table), table.names, value.name
    is_label = target == "label"
    values = (
        table.labels(target) if is_label else table.numbers(target, thousands=False)
    )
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
        values = values.filter(kept)
    values = values if is_label else values.cast(pl.Float64)
    return _bunch(table, words, values, f"phrases with a {target}")


def _words(table: Table) -> np.ndarray:
    return np.array([table.words(name).to_list() for name in table.names], dtype=str).T


def _bunch(
    table: Table, words: np.ndarray, target: pl.Series | None, what: str
) -> Bunch:
    n_phrases = words.shape[1] // len(SLOTS)
    return Bunch(
        data=words,
        target=None if target is None else target.to_numpy().copy(),
        feature_names=list(SLOTS if n_phrases == 1 else _numbered(n_phrases)),
        DESCR=f"{len(words):,} {what}, from {table.origin}.",
    )
