"""The last step: from phrases to features."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._utils import check_option, overrides
from ..base import BaseComposition, Block, word_block
from ..core import Phrases, with_unit_vectors, word_table
from ._formulas import FORMULAS, Formula
from ._marks import add_marks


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

    ``roles``, the default model's method, joins several blocks: ``s + v + o``, a role
    vector for each argument, the two nouns, and how well each fits its role. It is made
    for :class:`RoleVectorBuilder`; after another verb step, the role vectors are
    ``V @ o`` and ``s @ V``.

    ``contextual``, the pretrained model's method, adds the two role vectors up, each by
    its evidence, and also has a block from ``outer(v, o + s)`` and ``outer(v, o - s)``.

    Under every method, a negated phrase is moved in one fixed direction, and so is a
    predicate by each of its words that the verb step does not know it with.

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
        Other weights for the blocks of ``roles`` or ``contextual``, such as
        ``{"topic": 0}``.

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
    - The role vectors of ``roles`` and ``contextual``: Lilach Edelstein and Roi
      Reichart, 2016. *A Factorized Model for Transitive Verbs in Compositional
      Distributional Semantics.* arXiv:1609.07756.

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
        formula, table = self._formula(), word_table(phrases)
        shape = (table.n_columns,) * formula.n_axes
        own = {self.method: word_block(self.method, shape, table)}
        own = own if formula.blocks is None else formula.blocks(phrases)
        if not overrides(self, "compose"):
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
        phrases = with_unit_vectors(phrases, formula.product_of)
        return (formula.scale_free or formula.compose)(phrases)

    def _finish(self, features: np.ndarray, rows: np.ndarray, phrases: Phrases) -> None:
        add_marks(self, features, rows, phrases)

    def _formula(self) -> Formula:
        check_option(self.method, "method", FORMULAS)
        return FORMULAS[self.method]
