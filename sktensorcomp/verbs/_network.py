"""Training the network that gives predicates their direction and polarity.

docs/model.md has its formulas. ``CompactRoles.predicate_vectors`` applies it.
"""

from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from .._utils import number_distinct, progress, projected, unit_rows
from ..base import PREDICATE_AXES, SYMMETRIC_AXES
from ..core import Phrases, Vocabulary
from ..reading import with_model_verbs
from ._paraphrases import Paraphrase, read_predicates
from ._role_models import predicate_inputs, predicate_words, word_counts

_HIDDEN, _MAX_WORDS = 512, 6_000
_BATCH, _EPOCHS, _MIN_STEPS = 1024, 7, 100
_LEARNING_RATE, _WEIGHT_DECAY = 0.005, 0.05
_COSINE_WEIGHT = 0.2  # of the word vectors' cosine in a target, where its label is 0
_RANDOM_WEIGHT = 0.9  # of pairs drawn at random, which keep the others apart
_WHOLE_DROPOUT, _WORD_DROPOUT = 0.2, 0.4
_NEVER_DROPPED = 100  # the commonest words, such as prepositions

Layers = dict[str, np.ndarray]


def fit_network(
    paraphrases: list[Paraphrase], phrases: Phrases, random_state: Any, verbose: bool
) -> Layers:
    """Fit the cosines of predicates, straight or crossed, to their labels."""
    texts, pairs = number_distinct(chain.from_iterable(p[:2] for p in paraphrases))
    pairs = pairs.reshape(-1, 2)
    read = with_model_verbs(read_predicates(texts, phrases), phrases.verbs)
    words, signs = predicate_words(read)
    signs *= np.where(read.flags("swapped"), -1, 1)
    crossed, labels = np.array([each[2:] for each in paraphrases], np.float32).T
    directions = (1 - 2 * crossed) * signs[pairs].prod(axis=1)
    labels *= np.where(read.negated, -1, 1)[pairs].prod(axis=1)
    totals = Counter(word for text in pairs.ravel() for word in words[text])
    known = Vocabulary(word for word, _ in totals.most_common(_MAX_WORDS))
    counts = word_counts(words, known)
    inputs = predicate_inputs(read, words).astype(np.float32)

    rng, K = check_random_state(random_state), inputs.shape[1] // 3
    layers = {
        "word_layer": np.zeros((len(known), _HIDDEN), np.float32),
        "input_layer": rng.normal(0, 0.1, (3 * K, _HIDDEN)).astype(np.float32),
        "output_layer": np.zeros((_HIDDEN + K, PREDICATE_AXES), np.float32),
    }
    moments = {name: np.zeros((2, *x.shape), np.float32) for name, x in layers.items()}
    n_batches = -(-len(pairs) // _BATCH)
    n_steps = max(_EPOCHS * n_batches, _MIN_STEPS)
    # A pair's straight and crossed labels share a batch, and so a forward pass.
    groups = np.unique(pairs, axis=0, return_inverse=True)[1].ravel()
    with progress("Predicates", n_steps, verbose) as advance:
        for step in range(n_steps):
            if step % n_batches == 0:
                order = np.argsort(rng.permutation(len(pairs))[groups], kind="stable")
            rows = np.array_split(order, n_batches)[step % n_batches]
            used, batch = np.unique(pairs[rows], return_inverse=True)
            examples = batch.reshape(-1, 2), directions[rows], labels[rows]
            gradients = _gradients(layers, inputs[used], counts[used], *examples, rng)
            rate = _LEARNING_RATE * min((step + 1) / 20, 1 - step / n_steps)
            for name, gradient in gradients.items():
                _adam(layers[name], gradient, moments[name], rate, step + 1)
            advance(1)
    return layers | {"known_words": np.array(known)}


def _gradients(
    layers: Layers,
    inputs: np.ndarray,
    counts: sparse.csr_array,
    pairs: np.ndarray,
    directions: np.ndarray,
    labels: np.ndarray,
    rng: np.random.RandomState,
) -> Layers:
    """Differentiate the squared error of a batch, with as many random pairs added."""
    n, K = len(inputs), inputs.shape[1] // 3
    weights = np.repeat(np.array([1, _RANDOM_WEIGHT], np.float32), len(pairs))
    first, second = np.vstack([pairs, rng.randint(n, size=pairs.shape)]).T
    directions = np.append(directions, np.ones_like(directions))
    labels = np.append(labels, (first == second)[len(pairs) :])
    cosines = np.vecdot(inputs[first, :K], inputs[second, :K]) * (directions > 0)
    targets = labels + (1 - abs(labels)) * _COSINE_WEIGHT * cosines

    # Dropout imitates unseen predicates, which have only their words, some unknown.
    has_parts = inputs[:, K:].any(axis=1) & (np.diff(counts.indptr) > 1)
    new = (rng.random(n) < _WHOLE_DROPOUT) & has_parts
    inputs[new, :K] = unit_rows(inputs[new, K : 2 * K] + inputs[new, 2 * K :])
    dropout = _WORD_DROPOUT * (counts.indices > _NEVER_DROPPED)
    counts.data *= rng.random(counts.nnz) > dropout
    hidden = inputs @ layers["input_layer"] + counts @ layers["word_layer"]
    both = np.hstack([np.maximum(hidden, 0), inputs[:, :K]])
    vectors = projected(inputs[:, :K], "predicates", PREDICATE_AXES)
    vectors += both @ layers["output_layer"]
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    vectors /= lengths

    halves = np.split(vectors, [SYMMETRIC_AXES], axis=1)
    symmetric, directed = (np.vecdot(x[first], x[second]) for x in halves)
    errors = weights * (symmetric + directions * directed - targets) / len(pairs)
    parts = []
    for half, factors in zip(halves, (errors, errors * directions), strict=True):
        coupling = sparse.csr_array((factors, (first, second)), (n, n))
        parts.append(coupling @ half + coupling.T @ half)
    d_vectors = np.hstack(parts)
    d_vectors = (d_vectors - vectors * np.vecdot(d_vectors, vectors)[:, None]) / lengths
    d_hidden = d_vectors @ layers["output_layer"][: hidden.shape[1]].T * (hidden > 0)
    return {
        "word_layer": counts.T @ d_hidden,
        "input_layer": inputs.T @ d_hidden,
        "output_layer": both.T @ d_vectors,
    }


def _adam(
    layer: np.ndarray,
    gradient: np.ndarray,
    moments: np.ndarray,
    rate: float,
    step: int,
) -> None:
    """Take a step of AdamW, in place."""
    mean, square = moments
    mean += 0.1 * (gradient - mean)
    square += 0.01 * (gradient * gradient - square)
    size = rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
    layer *= 1 - rate * _WEIGHT_DECAY
    layer -= size * mean / (np.sqrt(square) + 1e-7)
