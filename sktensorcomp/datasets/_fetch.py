"""Load published similarity judgements from disk, or download them."""

import os
import tempfile
import warnings
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

from sklearn.datasets import fetch_file, get_data_home
from sklearn.utils import Bunch

from .._utils import StrPath
from ._judgements import load_judgements


class _Source(NamedTuple):
    filename: str
    urls: tuple[str, ...]
    n_ratings: int
    description: str
    sha256: str | None = None  # None if the original file was never checked


_QMUL = "http://compling.eecs.qmul.ac.uk/wp-content/uploads/2015/07"
_SOURCES = {
    "GS2011": _Source(
        "GS2011data.txt",
        (
            "https://arxiv.org/src/1106.4058v1/anc/GS2011data.txt",
            "http://www.cs.ox.ac.uk/activities/compdistmeaning/GS2011data.txt",
        ),
        2500,
        "GS2011, by Edward Grefenstette and Mehrnoosh Sadrzadeh (2011). People rated, "
        "from 1 to 7, how similar a phrase is to the same phrase with another verb, "
        "the landmark (verb2), which fits one of the first verb's senses.",
        "e733f60f0a10d9bd6feabe76470445f8baf2aa2c07e804eac9ea26cf8537e961",
    ),
    "KS2013": _Source(
        "KS2013.txt",
        (f"{_QMUL}/KS2013-EMNLP.txt",),
        1944,
        "KS2013, by Dimitri Kartsaklis and Mehrnoosh Sadrzadeh (2013). Pairs of "
        "phrases whose subject, verb and object all vary, with the ratings from 1 to "
        "7 that Mitchell and Lapata (2010) collected.",
    ),
    "KS2014": _Source(
        "KS2014.txt",
        (f"{_QMUL}/KS2014.txt",),
        2603,
        "KS2014, by Dimitri Kartsaklis and Mehrnoosh Sadrzadeh. People rated, from 1 "
        "to 7, how similar two phrases are whose subject, verb and object all vary.",
    ),
}


def fetch_gs2011(
    *,
    data_home: StrPath | None = None,
    average: bool = False,
    download_if_missing: bool = True,
) -> Bunch:
    """Load Grefenstette and Sadrzadeh's verb disambiguation ratings (GS2011).

    2,500 ratings of 199 pairs. The two phrases of a pair differ only in the verb;
    the landmark is ``verb2``.

    Parameters
    ----------
    data_home : path, default=None
        The folder that holds ``GS2011data.txt``, or will. None is the environment
        variable ``SKTENSORCOMP_DATA`` or else ``sktensorcomp`` in scikit-learn's
        data folder.
    average : bool, default=False
        Whether to give one row per pair, with its mean rating.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        ``data``, ``target``, ``groups``, ``feature_names`` and ``DESCR``, as in
        :func:`load_judgements`.

    See Also
    --------
    fetch_ks2014 : Pairs in which every word varies.
    sktensorcomp.evaluation.evaluate_similarity : Scores a model on them.

    References
    ----------
    Edward Grefenstette and Mehrnoosh Sadrzadeh, 2011. *Experimental Support for a
    Categorical Compositional Distributional Model of Meaning.* EMNLP.

    Examples
    --------
    The first call downloads the file.

    >>> from sktensorcomp import PhraseSimilarity, SVOVectorizer
    >>> from sktensorcomp.datasets import fetch_gs2011
    >>> model = PhraseSimilarity(SVOVectorizer())
    >>> ratings = fetch_gs2011()  # doctest: +SKIP
    >>> X, y = ratings.data, ratings.target  # doctest: +SKIP
    >>> round(model.fit(X).score(X, y), 1)  # doctest: +SKIP
    0.5
    """
    return _fetch(_SOURCES["GS2011"], data_home, average, download_if_missing)


def fetch_ks2013(
    *,
    data_home: StrPath | None = None,
    average: bool = False,
    download_if_missing: bool = True,
) -> Bunch:
    """Load Kartsaklis and Sadrzadeh's pairs with Mitchell and Lapata's ratings.

    1,944 ratings of 108 pairs. The figures that Polajnar et al. (2014) give for
    "KS2013" fit :func:`fetch_ks2014` instead.

    Parameters
    ----------
    data_home : path, default=None
        The folder that holds ``KS2013.txt``, or will; see :func:`fetch_gs2011`.
    average : bool, default=False
        Whether to give one row per pair, with its mean rating.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        As in :func:`load_judgements`.

    See Also
    --------
    fetch_ks2014 : Ratings of the whole phrases.
    sktensorcomp.evaluation.evaluate_similarity : Scores a model on them.

    References
    ----------
    - The pairs: Dimitri Kartsaklis and Mehrnoosh Sadrzadeh, 2013. *Prior Disambiguation
      of Word Tensors for Constructing Sentence Vectors.* EMNLP.
    - The ratings: Jeff Mitchell and Mirella Lapata, 2010. *Composition in
      Distributional Models of Semantics.* Cognitive Science 34(8).

    Examples
    --------
    The first call downloads the file.

    >>> from sktensorcomp import PhraseSimilarity, SVOVectorizer
    >>> from sktensorcomp.datasets import fetch_ks2013
    >>> model = PhraseSimilarity(SVOVectorizer())
    >>> ratings = fetch_ks2013()  # doctest: +SKIP
    >>> X, y = ratings.data, ratings.target  # doctest: +SKIP
    >>> round(model.fit(X).score(X, y), 1)  # doctest: +SKIP
    0.4
    """
    return _fetch(_SOURCES["KS2013"], data_home, average, download_if_missing)


def fetch_ks2014(
    *,
    data_home: StrPath | None = None,
    average: bool = False,
    download_if_missing: bool = True,
) -> Bunch:
    """Load Kartsaklis and Sadrzadeh's phrase similarity ratings (KS2014).

    2,603 ratings of 108 pairs, in which subject, verb and object all vary.

    Parameters
    ----------
    data_home : path, default=None
        The folder that holds ``KS2014.txt``, or will; see :func:`fetch_gs2011`.
    average : bool, default=False
        Whether to give one row per pair, with its mean rating.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        As in :func:`load_judgements`.

    See Also
    --------
    fetch_gs2011 : Pairs in which only the verb varies.
    sktensorcomp.evaluation.evaluate_similarity : Scores a model on them.

    References
    ----------
    - Dimitri Kartsaklis and Mehrnoosh Sadrzadeh, 2013. *Prior Disambiguation of Word
      Tensors for Constructing Sentence Vectors.* EMNLP.
    - Dimitri Kartsaklis and Mehrnoosh Sadrzadeh, 2014. *A Study of Entanglement in a
      Categorical Framework of Natural Language.* Workshop on Quantum Physics and Logic.

    Examples
    --------
    The first call downloads the file.

    >>> from sktensorcomp import PhraseSimilarity, SVOVectorizer
    >>> from sktensorcomp.datasets import fetch_ks2014
    >>> model = PhraseSimilarity(SVOVectorizer())
    >>> ratings = fetch_ks2014()  # doctest: +SKIP
    >>> X, y = ratings.data, ratings.target  # doctest: +SKIP
    >>> round(model.fit(X).score(X, y), 1)  # doctest: +SKIP
    0.6
    """
    return _fetch(_SOURCES["KS2014"], data_home, average, download_if_missing)


def _fetch(
    source: _Source, data_home: StrPath | None, average: bool, download: bool
) -> Bunch:
    home = data_home or os.environ.get("SKTENSORCOMP_DATA")
    folder = Path(home or Path(get_data_home(), "sktensorcomp")).expanduser()
    names = [source.filename, *(url.rpartition("/")[2] for url in source.urls)]
    path = next((folder / n for n in names if (folder / n).exists()), folder / names[0])
    advice = (
        f"Get it from {' or '.join(source.urls)} and save it as {path}; or name a "
        "folder that has it, by data_home= or the variable SKTENSORCOMP_DATA."
    )
    if not path.exists():
        if not download:
            raise FileNotFoundError(f"{source.filename} is missing. {advice}")
        _download(source, path, advice)

    judgements = load_judgements(path)
    if len(judgements.target) != source.n_ratings:
        warnings.warn(
            f"{path} holds {len(judgements.target):,} ratings, but the published file "
            f"has {source.n_ratings:,}, so scores are not comparable. {advice}",
            UserWarning,
            stacklevel=3,
        )
    if average:
        judgements = load_judgements(path, average=True)
    judgements.DESCR = f"{source.description}\n\n{judgements.DESCR}"
    return judgements


def _download(source: _Source, path: Path, advice: str) -> None:
    causes = []
    for url in source.urls:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                file = fetch_file(url, scratch, path.name, source.sha256, n_retries=0)
                load_judgements(file)  # an error page must not be kept
                file.replace(path)
                return
        except (OSError, HTTPException) as error:
            causes.append(str(error))
        except ValueError:
            causes.append("the answer is not a table of ratings")
    raise OSError(f"Could not download {path.name} ({'; '.join(causes)}). {advice}")
