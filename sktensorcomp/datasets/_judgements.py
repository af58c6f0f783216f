"""Files of human ratings of how similar two phrases are."""

import numpy as np
from sklearn.utils import Bunch

from .._utils import StrPath
from ..io import Columns
from ..reading import PAIR_COLUMNS
from ._phrase_sets import RATING, read_judgements
from ._rated_pairs import rated_pairs

_LANDMARK_COLUMNS = ("subject", "verb", "object", "subject", "landmark", "object")
_LAYOUTS = (PAIR_COLUMNS, _LANDMARK_COLUMNS)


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
    table = read_judgements(path, _LAYOUTS, RATING, columns, header, encoding)
    pairs = rated_pairs(table.words, table.values)
    rows = slice(None) if average else pairs.pair_of_rating
    return Bunch(
        data=np.char.lower(pairs.words)[rows],
        target=pairs.means if average else pairs.ratings,
        groups=pairs.groups[rows],
        feature_names=list(PAIR_COLUMNS),
        DESCR=f"{len(pairs.ratings):,} ratings of {len(pairs.words):,} pairs of "
        f"phrases, from {table.origin}.",
    )
