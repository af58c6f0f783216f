"""Scorers for scikit-learn's ``scoring=``."""

from typing import Any

from ..base import BaseComposition
from ..models import SVOVectorizer, view_of


def plausibility_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Score a pipeline on held-out triples, with no labels.

    This is :meth:`sktensorcomp.SVOComposer.score` as a scorer, for searches with
    several metrics and for pipelines in which the composer is not the last step. It
    judges the verbs by ``VerbModel.score``, which ``score_samples`` goes on to refine.

    Parameters
    ----------
    estimator : Pipeline
        Fitted word steps, verb step and composer.
    X : phrases
        Attested triples that ``fit`` did not see.
    y : None
        Ignored.

    Returns
    -------
    float
        How often a triple is more plausible than a corruption of it; chance is 0.5.

    See Also
    --------
    evaluate_plausibility : Scores a model against people's judgements.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import KLNMF, PMIWeighter, SVOComposer, TuckerCoreBuilder
    >>> from sktensorcomp.datasets import load_wikipedia
    >>> from sktensorcomp.evaluation import plausibility_scorer
    >>> triples = load_wikipedia().limit(nouns=1_000, verbs=100).triples.head(60_000)
    >>> model = make_pipeline(
    ...     PMIWeighter(), KLNMF(10, random_state=0), TuckerCoreBuilder(), SVOComposer()
    ... )
    >>> scores = cross_val_score(model, triples, cv=2, scoring=plausibility_scorer)
    >>> print(f"{scores.mean():.1f}")
    0.7
    """
    nested = estimator.get_params().values()
    if any(isinstance(part, SVOVectorizer) for part in (estimator, *nested)):
        raise ValueError(
            "An SVOVectorizer learns from its whole corpus, so no triple of it is held "
            "out. Search over the pipeline of its steps instead."
        )
    view = view_of(estimator)
    if not isinstance(view.composition, BaseComposition):
        raise ValueError(
            "The pipeline needs an SVOComposer, which notes the training triples so "
            "that they are not scored. Put one after the verb step, also in place of a "
            "formula of your own: the composition does not change this score."
        )
    return view.composition.score(view.read(X))
