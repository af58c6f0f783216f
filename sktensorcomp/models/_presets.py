"""The steps and arrays of the ready-made models."""

from functools import cache
from importlib.resources import as_file, files
from typing import Any, Self

from sklearn.decomposition import TruncatedSVD
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from ..base import StoredVerbs, VerbModel
from ..core import pairs_in
from ..corpus import (
    Corpus,
    assemble_corpus,
    limit_phrases,
    phrases_from_contents,
)
from ..datasets import load_wikipedia
from ..words import (
    KLNMF,
    ContextSelector,
    PMIWeighter,
    TTestWeighter,
    WhitenedSVD,
    WordDistiller,
)
from ._model_file import read_model


class PretrainedVerbs(StoredVerbs):
    """The verb step of the pretrained model, whose ``fit`` only loads.

    Parameters
    ----------
    n_jobs : int, default=None
        The number of threads in ``score_samples``. None is as many as BLAS may use.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> SVOVectorizer().set_params(verbs__n_jobs=1).verbs
    PretrainedVerbs(n_jobs=1)
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Load the verbs, and check that ``X`` has the word vectors that they suit."""
        (corpus, model), table = load_pretrained(), self._check_phrases(X)[1]
        own = corpus.contexts
        if table is not own and table.fingerprint != own.fingerprint:
            raise ValueError(
                "PretrainedVerbs suit only the pretrained word vectors, as they are. "
                "To learn verbs for other words, pass verbs=RoleVectorBuilder()."
            )
        return self._keep(model, table)


@cache
def load_pretrained() -> tuple[Corpus, VerbModel]:
    """Load the word vectors with a sample of the triples, and the verbs' model."""
    resource = files("sktensorcomp.datasets") / "data" / "pretrained.model"
    with as_file(resource) as path, read_model(path) as (table, verbs, contents):
        sample = phrases_from_contents("sample", contents)
    assert verbs is not None
    return assemble_corpus(table, sample, pairs_in(sample)), verbs


@cache
def pretrained_words_with_counts() -> Corpus:
    """Join the same vectors with the bundled counts, for a verb step to learn from."""
    table, counts = load_pretrained()[0].contexts, load_wikipedia().counts
    known = (
        limit_phrases(each, table.nouns, table.verbs)
        for each in (counts.triples, counts.pairs)
    )
    return assemble_corpus(table, *known)


def words_for(corpus: Any) -> Pipeline:
    """Make the default word steps, for context counts or for ready vectors."""
    if isinstance(corpus, Corpus) and not corpus.contexts.has_counts:
        return make_pipeline(StandardScaler(), Normalizer(), WordDistiller())
    reduce = PMIWeighter(smoothing=0.75), WhitenedSVD()
    return make_pipeline(*reduce, Normalizer(), WordDistiller())


def words_2013(n_components: int) -> Pipeline:
    """Follow section 3.2 of Van de Cruys et al. 2013."""
    return make_pipeline(PMIWeighter(), KLNMF(n_components))


def words_2014(n_components: int) -> Pipeline:
    """Follow section 2.2 of Polajnar et al. 2014, and benchmarks.settings_2014."""
    thinned = TTestWeighter(), ContextSelector(140), Normalizer()
    return make_pipeline(*thinned, TruncatedSVD(n_components), Normalizer())
