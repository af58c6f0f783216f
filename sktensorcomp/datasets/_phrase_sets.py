"""Files of judgements about single phrases, labelled pairs and contrasts."""

import warnings
from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.utils import Bunch

from .._utils import StrPath
from ..core import ABSENT, SLOTS
from ..io import Table

RATING_NAMES = ("score", "rating", "similarity", "input")
_LABEL_NAMES = ("label", "plausible", "typical")
# A whole phrase; or a verb, a noun and its role, under two sets of names.
_SINGLE_LAYOUTS = (SLOTS, ("verb", "noun", "role"), ("head", "dependent", "relation"))
_SUBJECT_ROLES = ["subject", "subj", "nsubj", "agent", "arg0"]
_OBJECT_ROLES = ["object", "obj", "dobj", "patient", "arg1"]


def load_rated_phrases(path: StrPath) -> Bunch:
    """Load ratings of single phrases from a CSV, TSV, text or Parquet file.

    The header names ``rating`` or ``score``, and either ``subject``, ``verb``,
    ``object``, or one argument's columns: ``verb``, ``noun``, ``role``, or ``head``,
    ``dependent``, ``relation``. The other argument is then ``ABSENT``, and rows of a
    role that is neither subject nor object are left out, with a warning. With no
    header, each row is three words, with the rating before or after them.

    Parameters
    ----------
    path : path
        The file.

    Returns
    -------
    Bunch
        ``data`` (n x 3 strings as written, named by ``feature_names``), ``target``
        (n ratings) and ``DESCR``.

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
    return _load_single(path, RATING_NAMES[:2], "rating")


def load_labelled_phrases(path: StrPath) -> Bunch:
    """Load single phrases that are labelled as plausible or not.

    The layouts are those of :func:`load_rated_phrases`, with a column ``label``,
    ``plausible`` or ``typical`` of 1 and 0, true and false, or yes and no.

    Parameters
    ----------
    path : path
        The file.

    Returns
    -------
    Bunch
        ``data`` (n x 3 strings as written, named by ``feature_names``), ``target``
        (n ones and zeros) and ``DESCR``.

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
    return _load_single(path, _LABEL_NAMES, "label")


def load_labelled_pairs(path: StrPath) -> Bunch:
    """Load pairs of phrases with a label, such as whether one entails the other.

    The header names ``subject1``, ``verb1``, ``object1``, ``subject2``, ``verb2``,
    ``object2``, or ``s1`` to ``o2``; and ``label``, as in
    :func:`load_labelled_phrases`. With no header, each row is six slots and a label.

    Parameters
    ----------
    path : path
        A CSV, TSV, text or Parquet file.

    Returns
    -------
    Bunch
        ``data`` (n x 6 strings as written, named by ``feature_names``), ``target``
        (n ones and zeros) and ``DESCR``.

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
    table, names = _select(path, numbered_layouts(2), _LABEL_NAMES[:1], "label")
    return _bunch(table, _words(table, names), table.labels("label"), "labelled pairs")


def load_contrasts(path: StrPath) -> Bunch:
    """Load rows of four phrases, whose first two are more alike than the last two.

    The header names ``subject1``, ``verb1``, ``object1`` and so on to ``object4``, or
    ``s1`` to ``o4``. With no header, each row is twelve slots.

    Parameters
    ----------
    path : path
        A CSV, TSV, text or Parquet file.

    Returns
    -------
    Bunch
        ``data`` (n x 12 strings as written, named by ``feature_names``), ``target``
        (None) and ``DESCR``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp.datasets import load_contrasts
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "contrasts.txt")
    ...     _ = path.write_text("he run firm she lead team he run firm he run race")
    ...     load_contrasts(path).data.shape
    (1, 12)
    """
    table, names = _select(path, numbered_layouts(4), (), None)
    return _bunch(table, _words(table, names), None, "contrasts")


def numbered_layouts(n_phrases: int) -> list[tuple[str, ...]]:
    """The columns of several phrases, in full and by their first letters."""
    return [
        tuple(f"{slot[:length]}{i + 1}" for i in range(n_phrases) for slot in SLOTS)
        for length in (None, 1)
    ]


def _load_single(path: StrPath, target_names: Sequence[str], target: str) -> Bunch:
    table, names = _select(path, _SINGLE_LAYOUTS, target_names, target)
    words = _words(table, names)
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


def _select(
    path: StrPath,
    layouts: Sequence[tuple[str, ...]],
    target_names: Sequence[str],
    target: str | None,
) -> tuple[Table, tuple[str, ...]]:
    """The table with a layout's columns and the target selected, and that layout."""
    table = Table(path, layouts, name="the judgements")
    found = [name for name in target_names if name in table.keys]
    extra = [target] if target else []
    for names in layouts:
        if len(found) == len(extra) and (positions := table.find([*names, *found])):
            table.select(dict(zip([*names, *extra], positions, strict=True)))
            return table, names
    if table.header or table.width != len(layouts[0]) + len(extra):
        columns = " or ".join(", ".join(names) for names in layouts)
        targets = f"; and exactly one of {', '.join(target_names)}" * len(extra)
        raise table.wrong_columns(columns + targets)
    names = layouts[0]
    is_first = target and table.has_values(0) and not table.has_values(table.width - 1)
    order = [*extra, *names] if is_first else [*names, *extra]
    table.select({name: position for position, name in enumerate(order)})
    return table, names


def _words(table: Table, names: Sequence[str]) -> np.ndarray:
    return np.array([table.words(name).to_list() for name in names], dtype=str).T


def _bunch(
    table: Table, words: np.ndarray, target: pl.Series | None, what: str
) -> Bunch:
    n_phrases = words.shape[1] // len(SLOTS)
    return Bunch(
        data=words,
        target=None if target is None else target.to_numpy().copy(),
        feature_names=list(SLOTS if n_phrases == 1 else numbered_layouts(n_phrases)[0]),
        DESCR=f"{len(words):,} {what}, from {table.origin}.",
    )
