"""What an evaluation returns."""

from dataclasses import dataclass

_MAX_LISTED = 10


@dataclass(frozen=True, repr=False)
class SimilarityResult:
    """How well a model's similarities agree with people's ratings.

    Attributes
    ----------
    rho : float
        Spearman's rho over individual ratings, the figure that both papers give.
    interval : tuple of (float, float)
        Its bootstrap interval.
    rho_means : float
        Spearman's rho over each pair's mean rating, as in most later work.
    interval_means : tuple of (float, float)
        Its bootstrap interval.
    confidence_level : float
        The level of both intervals.
    n_ratings : int
        How many ratings were scored: all that were given.
    n_pairs : int
        How many distinct pairs they rate.
    coverage : float
        The share of those pairs whose words are all in the model's vocabulary.
    unknown_words : tuple of str
        The words that are not, in alphabetical order.

    See Also
    --------
    evaluate_similarity : Returns it.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import evaluate_similarity
    >>> X = [("man", "buy", "car", "man", verb, "car") for verb in ("purchase", "wash")]
    >>> model = SVOVectorizer().fit()
    >>> result = evaluate_similarity(model, X + X, [7, 1, 6, 2])  # each is rated twice
    >>> result.n_pairs, round(result.rho, 1), round(result.rho_means, 1)
    (2, 0.9, 1.0)
    """

    rho: float
    interval: tuple[float, float]
    rho_means: float
    interval_means: tuple[float, float]
    confidence_level: float
    n_ratings: int
    n_pairs: int
    coverage: float
    unknown_words: tuple[str, ...]

    def __repr__(self) -> str:
        level = self.confidence_level
        return (
            f"rho over {self.n_ratings:,} ratings: "
            f"{_score(self.rho, self.interval, level)}\n"
            f"rho over {self.n_pairs:,} pair means: "
            f"{_score(self.rho_means, self.interval_means, level)}\n"
            f"coverage: {self.coverage:.1%} of pairs{_unknown(self.unknown_words)}"
        )


@dataclass(frozen=True, repr=False)
class EvaluationResult:
    """How well a model agrees with a set of judgements.

    Attributes
    ----------
    metric : {"rho", "ROC AUC", "accuracy", "MRR"}
        What was measured. Rho is Spearman's, and MRR is the mean reciprocal rank.
    score : float
        Its value.
    interval : tuple of (float, float)
        Its percentile bootstrap interval.
    confidence_level : float
        The interval's level.
    n_rows : int
        How many rows were scored, with or without unknown words.
    coverage : float
        The share of those whose words are all in the model's vocabulary: 1 for a model
        that has no word table.
    unknown_words : tuple of str
        The slots' strings that are not, in lower case and alphabetical order.

    See Also
    --------
    evaluate_plausibility, evaluate_features, evaluate_completion : For single phrases.
    evaluate_labelled_pairs, evaluate_contrasts : For pairs.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import evaluate_plausibility
    >>> X = [("chef", "cut", "onion"), ("onion", "cut", "snorfle")]
    >>> result = evaluate_plausibility(SVOVectorizer().fit(), X, [1, 0])
    >>> result.metric, result.score, result.coverage, result.unknown_words
    ('ROC AUC', 1.0, 0.5, ('snorfle',))
    """

    metric: str
    score: float
    interval: tuple[float, float]
    confidence_level: float
    n_rows: int
    coverage: float
    unknown_words: tuple[str, ...]

    def __repr__(self) -> str:
        return (
            f"{self.metric} over {self.n_rows:,} rows: "
            f"{_score(self.score, self.interval, self.confidence_level)}\n"
            f"coverage: {self.coverage:.1%} of rows{_unknown(self.unknown_words)}"
        )


@dataclass(frozen=True, repr=False)
class ComparisonResult:
    """Two models' results on the same ratings, and whether they differ.

    Attributes
    ----------
    a, b : SimilarityResult
        Each model's own result.
    difference : float
        ``a.rho - b.rho``.
    p_value : float
        How often shuffling gives a difference at least as large, of either sign.
    difference_means, p_value_means : float
        The same over each pair's mean rating.

    See Also
    --------
    compare_similarity : Returns it.

    Examples
    --------
    A sum of word vectors cannot see who bites whom.

    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import compare_similarity
    >>> phrase = ("dog", "bite", "man")
    >>> X = [(*phrase, "dog", "bite", "woman"), (*phrase, "man", "bite", "dog")]
    >>> a = SVOVectorizer().fit()
    >>> b = SVOVectorizer.pretrained(composition="add").fit()
    >>> result = compare_similarity(a, b, X, [6, 2])
    >>> round(result.a.rho), round(result.b.rho), round(result.difference)
    (1, -1, 2)
    """

    a: SimilarityResult
    b: SimilarityResult
    difference: float
    p_value: float
    difference_means: float
    p_value_means: float

    def __repr__(self) -> str:
        a, b = self.a, self.b
        return (
            f"rho over {a.n_ratings:,} ratings: {a.rho:.3f} against {b.rho:.3f} "
            f"(p = {self.p_value:.2g})\n"
            f"rho over {a.n_pairs:,} pair means: {a.rho_means:.3f} against "
            f"{b.rho_means:.3f} (p = {self.p_value_means:.2g})\n"
            f"coverage: {a.coverage:.1%} against {b.coverage:.1%} of pairs"
        )


def _score(score: float, interval: tuple[float, float], level: float) -> str:
    low, high = interval
    return f"{score:.3f} ({100 * level:g}% interval {low:.3f} to {high:.3f})"


def _unknown(words: tuple[str, ...]) -> str:
    listed = [f"{word!r:.40}" for word in words[:_MAX_LISTED]]
    if len(words) > _MAX_LISTED:
        listed.append(f"and {len(words) - _MAX_LISTED:,} more")
    return f" (unknown: {', '.join(listed)})" if listed else ""
