"""The last step: its formulas, and the hashed features that it adds to any of them."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._utils import (
    check_option,
    group_rows,
    hashed_integers,
    number_distinct,
    scale_sparse_rows,
    unit_rows,
)
from ..base import BaseComposition, Block, read_ids, word_block
from ..core import ARGUMENTS, SLOTS, UNKNOWN_ID, Phrases
from ._facts import fact_blocks, facts
from ._roles import contextual, contextual_blocks, role_blocks, roles

# The lengths of hashed features, beside the row's own.
_FLAGS = {"<negation>": 0.6, "<no agent>": 0.3}
_OTHER_WORDS = 0.3
_FEATURES_PER_WORD = 32


class SVOComposer(BaseComposition):
    """Combine each phrase's subject, verb and object into features.

    With noun vectors ``s`` and ``o`` of length K, verb matrix ``V``, verb vector
    ``v`` and ``*`` for the elementwise product:

    ====================== ===================================== ========
    method                 formula                               features
    ====================== ===================================== ========
    ``relational``         ``outer(s, o) * V``                   K x K
    ``copy_object``        ``(s @ V) * o``                       K
    ``copy_subject``       ``s * (V @ o)``                       K
    ``frobenius_add``      ``copy_subject + copy_object``        K
    ``frobenius_multiply`` ``copy_subject * copy_object``        K
    ``frobenius_outer``    ``outer(copy_subject, copy_object)``  K x K
    ``verb_object``        ``V @ o``                             K
    ``add``                ``s + v + o``                         K
    ``multiply``           ``s * v * o``                         K
    ``kronecker``          ``outer(s, o) * outer(v, v)``         K x K
    ``verb``               ``v``                                 K
    ====================== ===================================== ========

    The last four need no verb step. ``ABSENT`` is ones in a product and zeros in a sum.

    ``facts``, the method of :class:`SVOVectorizer`, joins several blocks. The first is
    a sketch of the tensor product of subject, predicate and object, so two phrases are
    close in it only if all three agree. A converse keeps it, and a denial changes its
    sign. The others hold the verb's sense, the topic and how well the nouns fit. It is
    made for :class:`RoleVectorBuilder`; after another verb step, the role vectors are
    ``V @ o`` and ``s @ V``.

    ``roles`` and ``contextual`` have role vectors too, but add their arguments up.
    The first keeps a block for each role. The second joins them, and also has a block
    from ``outer(v, o + s)`` and ``outer(v, o - s)``.

    Under every method but ``facts``, a negated phrase is moved in one fixed direction,
    and so is a predicate by each of its words that the verb step does not know it with.

    Parameters
    ----------
    method : str, default="relational"
        One of the above.
    normalize : bool, default=True
        Whether to scale each row to unit length. Products of NMF factors are
        otherwise too small for most classifiers.
    handle_unknown : {"warn", "ignore", "error"}, default="warn"
        The mean vector or matrix stands in for an unknown word. "warn" also says
        how many and which, once for each call.
    random_state : int, RandomState or None, default=0
        Seeds the corruptions in :meth:`score`.
    n_jobs : int, default=None
        The number of threads for many phrases. None is as many as BLAS may use.
    block_weights : dict of str to float, default=None
        Other weights for the blocks of a method that has several: ``{"topic": 0}``.

    Attributes
    ----------
    n_components_ : int
        K, the length of the word vectors.
    blocks_, block_weights_ : dict
        By name, the shape of each run of features, and its weight if it has one.

    See Also
    --------
    SVOVectorizer : The whole pipeline, bound to a corpus.
    sktensorcomp.base.BaseComposition : The base of a composition of your own.

    References
    ----------
    - ``relational``: Edward Grefenstette and Mehrnoosh Sadrzadeh, 2011. *Experimental
      Support for a Categorical Compositional Distributional Model of Meaning.* EMNLP.
    - ``relational`` on latent factors: Tim Van de Cruys, Thierry Poibeau and Anna
      Korhonen, 2013. *A Tensor-based Factorization Model of Semantic Compositionality.*
      NAACL-HLT.
    - ``copy_subject`` and ``copy_object``: Dimitri Kartsaklis, Mehrnoosh Sadrzadeh and
      Stephen Pulman, 2012. *A Unified Sentence Space for Categorical
      Distributional-Compositional Semantics: Theory and Experiments.* COLING.
    - The three ``frobenius`` methods: Dimitri Kartsaklis and Mehrnoosh Sadrzadeh, 2014.
      *A Study of Entanglement in a Categorical Framework of Natural Language.* Workshop
      on Quantum Physics and Logic.
    - ``verb_object``: Tamara Polajnar, Laura Rimell and Stephen Clark, 2014. *Using
      Sentence Plausibility to Learn the Semantics of Transitive Verbs.* NIPS Workshop
      on Learning Semantics.
    - ``add`` and ``multiply``: Jeff Mitchell and Mirella Lapata, 2008. *Vector-based
      Models of Semantic Composition.* ACL.
    - ``kronecker``: Edward Grefenstette and Mehrnoosh Sadrzadeh, 2011. *Experimenting
      with Transitive Verbs in a DisCoCat.* GEMS Workshop.
    - The role vectors: Lilach Edelstein and Roi
      Reichart, 2016. *A Factorized Model for Transitive Verbs in Compositional
      Distributional Semantics.* arXiv:1609.07756.
    - The sketch in ``facts``: Purushottam Kar and Harish Karnick, 2012. *Random Feature
      Maps for Dot Product Kernels.* AISTATS.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import SVOComposer, WordLookup, WordTable
    >>> table = WordTable.from_vectors({"cat": [1, 0], "see": [1, 1], "owl": [0, 2]})
    >>> model = make_pipeline(WordLookup(table), SVOComposer("add", normalize=False))
    >>> model.fit_transform([("cat", "see", "owl")])
    array([[2., 3.]], dtype=float32)
    """

    def __init__(
        self,
        method: str = "relational",
        *,
        normalize: bool = True,
        handle_unknown: str = "warn",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        block_weights: Mapping[str, float] | None = None,
    ) -> None:
        self.method = method
        super().__init__(
            block_weights=block_weights,
            normalize=normalize,
            handle_unknown=handle_unknown,
            random_state=random_state,
            n_jobs=n_jobs,
        )

    @property
    def slots(self) -> tuple[str, ...]:
        """The slots that the method reads."""
        return self._formula().slots

    @property
    def verb_as(self) -> str:
        """What the method needs for a verb."""
        return self._formula().verb_as

    def blocks(self, phrases: Phrases) -> dict[str, Block]:
        """Describe the method's features."""
        formula, table = self._formula(), phrases.word_table
        shape = (table.n_columns,) * formula.n_axes
        own = {self.method: word_block(self.method, shape, table)}
        own = own if formula.blocks is None else formula.blocks(phrases)
        if type(self).compose is SVOComposer.compose:
            return own
        return {  # a subclass's formula keeps the weights of the blocks that it keeps
            name: block._replace(weight=own.get(name, block).weight)
            for name, block in super().blocks(phrases).items()
        }

    def compose(self, phrases: Phrases) -> Any:
        """Apply the method's formula; with ``normalize``, up to each row's length."""
        formula = self._formula()
        if not self.normalize:
            return formula.compose(phrases)
        phrases = phrases.with_unit_vectors(formula.product_of)
        return (formula.scale_free or formula.compose)(phrases)

    def _finish(self, features: np.ndarray, phrases: Phrases) -> None:
        """Add hashed features for negation and for a predicate's other words.

        A verb's matrix cannot say that a phrase is denied, nor tell *to* from *from*
        where the corpus has only *go*. A fixed direction for each can.
        """
        if self.method == "facts":  # which has its own ways to say these
            return
        is_unknown = read_ids(self, phrases)["verb"] == UNKNOWN_ID
        has_stand_ins = phrases.predicates.has_stand_ins and is_unknown.any()
        if not (has_stand_ins or any(phrases.slots(s).readings for s in SLOTS)):
            return
        flags = {"<negation>": phrases.negated, "<no agent>": phrases.false_agents}
        codes, first, repeats = np.unique(phrases.codes["verb"], True, True)
        pairs = zip(codes.tolist(), is_unknown[first].tolist(), strict=True)
        words = [_other_words(phrases, *pair) for pair in pairs]
        has_words = np.fromiter(map(bool, words), bool)[repeats]
        if not len(moved := np.flatnonzero(np.any([*flags.values(), has_words], 0))):
            return
        own, width = features[moved], features.shape[1]
        hashed = _hashed_words(words, width)[repeats[moved]].astype(own.dtype).toarray()
        for name, flag in flags.items():
            positions, values = _direction(name, width)
            hashed[np.ix_(flag[moved], positions)] += _FLAGS[name] * values
        if not self.normalize:  # which would have made each row's length one, or zero
            hashed *= np.linalg.norm(own.astype(float), axis=1, keepdims=True)
        own += hashed
        features[moved] = unit_rows(own) if self.normalize else own

    def _formula(self) -> "Formula":
        if not (isinstance(self.method, str) and self.method in FORMULAS):
            check_option(self.method, "method", FORMULAS)
        return FORMULAS[self.method]


class Formula(NamedTuple):
    """A formula, and what it needs and gives."""

    compose: Callable[[Phrases], Any]
    verb_as: str = "matrix"
    n_axes: int = 1  # each of length K
    slots: tuple[str, ...] = SLOTS
    product_of: tuple[str, ...] = ARGUMENTS  # scaling these only scales the result
    scale_free: Callable[[Phrases], Any] | None = None  # the same, up to its length
    blocks: Callable[[Phrases], dict[str, Block]] | None = None  # if several


def _outer(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return A[:, :, None] * B[:, None, :]


def _relational(P: Phrases) -> np.ndarray:
    Z, model = _outer(P.vectors("subject"), P.vectors("object")), P.verb_model
    for verb, rows in group_rows(P.ids("verb")):
        Z[rows] *= model.matrix(verb) if verb >= 0 else model.mean_matrix
    return Z


def _verb_object(P: Phrases) -> np.ndarray:
    return P.apply_verb("object")


def _copy_subject(P: Phrases) -> np.ndarray:
    return P.vectors("subject") * _verb_object(P)


def _copy_object(P: Phrases) -> np.ndarray:
    return P.apply_verb("subject") * P.vectors("object")


def _of_copies(product: Callable[..., np.ndarray], n_axes: int) -> Formula:
    """Make a formula in which V occurs twice, so that a tiny V would underflow."""
    return Formula(
        lambda P: product(_copy_subject(P), _copy_object(P)),
        n_axes=n_axes,
        scale_free=lambda P: product(
            unit_rows(_copy_subject(P)), unit_rows(_copy_object(P))
        ),
    )


def _add(P: Phrases) -> np.ndarray:
    s, v, o = (P.vectors(slot, absent=0) for slot in SLOTS)
    return s + v + o


def _multiply(P: Phrases) -> np.ndarray:
    s, v, o = map(P.vectors, SLOTS)
    return s * v * o


def _kronecker(P: Phrases) -> np.ndarray:
    s, v, o = map(P.vectors, SLOTS)
    return _outer(s * v, o * v)


FORMULAS = {
    "facts": Formula(facts, "roles", product_of=(), blocks=fact_blocks),
    "roles": Formula(roles, "roles", product_of=(), blocks=role_blocks),
    "contextual": Formula(contextual, "roles", product_of=(), blocks=contextual_blocks),
    "relational": Formula(_relational, n_axes=2),
    "copy_object": Formula(_copy_object),
    "copy_subject": Formula(_copy_subject),
    "frobenius_add": Formula(lambda P: _copy_subject(P) + _copy_object(P)),
    "frobenius_multiply": _of_copies(np.multiply, 1),
    "frobenius_outer": _of_copies(_outer, 2),
    "verb_object": Formula(
        _verb_object, slots=("verb", "object"), product_of=("object",)
    ),
    "add": Formula(_add, "vector", product_of=()),
    "multiply": Formula(_multiply, "vector", product_of=SLOTS),
    "kronecker": Formula(_kronecker, "vector", n_axes=2, product_of=SLOTS),
    "verb": Formula(
        lambda P: P.vectors("verb"), "vector", slots=("verb",), product_of=()
    ),
}


def _other_words(phrases: Phrases, code: int, is_unknown: bool) -> tuple[str, ...]:
    """List the words of a predicate that its verb's matrix says nothing of."""
    slots = phrases.predicates
    reading = slots.active[code] if slots.readings else None
    rest, unknown = (reading.rest, reading.unknown) if reading else ((), ())
    if not slots.has_stand_ins:
        return rest
    own = [phrases.verbs[code]] * is_unknown  # or all would be the mean matrix
    return tuple(dict.fromkeys((*rest, *own, *unknown)))


def _hashed_words(words: list[tuple[str, ...]], width: int) -> sparse.csr_array:
    """Add up the directions of each predicate's words, with falling weights."""
    distinct, columns = number_distinct(chain.from_iterable(words))
    if not distinct:
        return sparse.csr_array((len(words), width))
    starts = np.cumsum([0, *map(len, words)])
    ranks = np.arange(len(columns)) - starts[:-1].repeat(np.diff(starts))
    weights = sparse.csr_array(
        (1 / (1 + ranks), columns, starts), (len(words), len(distinct))
    )
    positions, values = zip(*[_direction(w, width) for w in distinct], strict=True)
    ends = np.cumsum([0, *map(len, values)])
    cells = np.concatenate(values), np.concatenate(positions), ends
    hashed = weights @ sparse.csr_array(cells, (len(distinct), width))
    return scale_sparse_rows(hashed, _OTHER_WORDS)


@lru_cache(2**14)
def _direction(word: str, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Hash a word to a few features with positive values, as NMF's are."""
    picks, sizes = hashed_integers(word, 2 * _FEATURES_PER_WORD).reshape(2, -1)
    n = min(_FEATURES_PER_WORD, max(width // 4, 1))
    positions, first = np.unique(picks[:n] % width, return_index=True)
    values = 0.5 + sizes[first] / 2**32
    return positions, values / np.linalg.norm(values)
