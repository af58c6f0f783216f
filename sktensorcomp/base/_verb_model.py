"""What a verb step hands to a composition."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._migrations import define_verb_models
from .._utils import (
    batches,
    check_fits_in_memory,
    freeze,
    group_rows,
    packed,
    unit_rows,
    unpacked,
)
from ..core import ARGUMENTS, SLOTS, Phrases, Vocabulary, WordTable, normalize_word
from ._calibration import calibration_of, usage_in

_FIT_SLOPE = 6.0  # cosines with a typical filler seldom pass a third
PREDICATE_AXES, SYMMETRIC_AXES = 192, 64
KINDS: dict[str, type["VerbModel"]] = {}


class Role(NamedTuple):
    """For n arguments: the role as each fills it, the nouns, and how well they fit."""

    vectors: np.ndarray
    nouns: np.ndarray
    fits: np.ndarray


class VerbModel:
    """Read-only arrays that say what each verb does to its arguments.

    A subclass writes :meth:`apply`. The other methods follow from that, and are there
    to be overridden. Verbs are given by position in ``verbs``, and are never unknown.

    Parameters
    ----------
    verbs : sequence of str
        The verbs that the model knows.
    n_components : int
        K, the length of the word vectors.
    **arrays : ndarray
        All of its state. Each becomes an attribute.

    Attributes
    ----------
    kind : str or None
        Set on a subclass, this is its name in a saved model, and allows
        :func:`~sktensorcomp.save_model`. Loading then needs the class to be defined.
    arrays : dict
        The arrays by name.

    Examples
    --------
    >>> from sktensorcomp.base import VerbModel
    >>> class Diagonals(VerbModel):
    ...     def apply(self, verbs, vectors, slot):
    ...         return vectors * self.diagonals[verbs]
    >>> Diagonals(["chase"], 2, diagonals=[[1.0, 2.0]]).matrix(0)
    array([[1., 0.],
           [0., 2.]])
    """

    __module__ = "sktensorcomp.base"

    kind: ClassVar[str | None] = None
    is_rank_one: ClassVar[bool] = False  # so that an argument only scales the result
    even_odds, log_odds_per_unit = 0.0, 1.0  # roughly, on the scale of `plausibility`
    known_words: Any = None  # of a network that `predicate_vectors` runs, if any
    # Arrays that the verb step adds for `plausibility`. An axis of 2 is the arguments.
    fitted_noun_counts: Any = None  # (2, n_nouns)
    fitted_verb_counts: Any = None  # (n_verbs,)
    fitted_mean_nouns: Any = None  # (2, n_verbs, K)

    def __init__(
        self, verbs: Iterable[str], n_components: int, **arrays: ArrayLike
    ) -> None:
        for name in arrays:
            if name in ("arrays", "kind") or callable(getattr(type(self), name, None)):
                raise ValueError(
                    f"An array named {name!r} would hide {type(self).__name__}.{name}. "
                    "Give it another name."
                )
        if not isinstance(verbs, Vocabulary):
            verbs = Vocabulary(map(normalize_word, verbs))
        self.verbs, self.n_components = verbs, n_components
        self.arrays = {n: freeze(np.asarray(a).view()) for n, a in arrays.items()}
        vars(self).update(self.arrays)

    def __init_subclass__(cls) -> None:
        cls.kind = vars(cls).get("kind")  # a parent's would lose the overrides
        if cls.kind is not None:
            if KINDS.get(cls.kind, cls).__qualname__ != cls.__qualname__:
                raise ValueError(f"The kind {cls.kind!r} is taken. Choose another.")
            KINDS[cls.kind] = cls

    def apply(self, verbs: np.ndarray, vectors: np.ndarray, slot: str) -> np.ndarray:
        """Return n x K: n verbs, each applied to its row of subjects or objects.

        For a matrix V, that is ``s @ V`` if ``slot`` is "subject", or else ``V @ o``.
        It must be linear in the vectors, since :meth:`matrix` is read from it.
        """
        raise NotImplementedError(f"{type(self).__name__} must define apply.")

    def matrix(self, verb: int) -> np.ndarray:
        """Return a verb's K x K matrix, subject factors by object factors."""
        K = self.n_components
        return self.apply(np.full(K, verb), np.eye(K, dtype=np.float32), "subject")

    @cached_property
    def mean_matrix(self) -> np.ndarray:
        """The matrix of an unknown verb."""
        matrices = map(self.matrix, range(len(self.verbs)))
        total = sum(matrices, np.zeros((self.n_components,) * 2))
        return (total / len(self.verbs)).astype(self.matrix(0).dtype)

    def score(self, phrases: Phrases) -> np.ndarray:
        """Return how well each verb suits its nouns: ``s' V o``, for unit nouns."""
        return bilinear_scores(phrases, unit=True)

    def plausibility(self, phrases: Phrases) -> np.ndarray:
        """Return what ``score_samples`` does, for one batch of phrases.

        That is :meth:`score`, measured against the same verb's scores for random nouns,
        with a penalty for rare words.
        """
        calibration = calibration_of(phrases)
        ids = {slot: phrases.ids(slot) for slot in SLOTS}
        if type(self).score is VerbModel.score:  # another one sees ABSENT for itself
            phrases = calibration.with_mean_nouns(phrases)
        return calibration(self, self.score(phrases), ids)

    def completions(self, phrase: Phrases, slot: str) -> np.ndarray:
        """Return one phrase's plausibility with each known word in the slot.

        The words are ``verbs``, or the table's nouns.
        """
        table, cls = phrase.word_table, type(self)
        is_bilinear = (cls.score, cls.plausibility) == _BILINEAR
        if slot == "verb" or not is_bilinear:
            words = self.verbs if slot == "verb" else table.nouns
            each = phrase.with_each_word(slot, words)
            parts = batches(len(words), 8 * self.n_components)
            return np.concatenate([self.plausibility(each[rows]) for rows in parts])
        calibration = calibration_of(phrase)
        given = calibration.with_mean_nouns(phrase).with_unit_vectors()
        (expected,) = given.apply_verb("object" if slot == "subject" else "subject")
        ids = {each: phrase.ids(each) for each in SLOTS}
        ids[slot] = np.arange(len(table.nouns))
        return calibration(self, table.space.unit_products("noun", expected), ids)

    def check(self, table: WordTable) -> None:
        """Raise ``ValueError`` if arrays from a file do not suit the words."""
        if self.matrix(len(self.verbs) - 1).shape != (table.n_columns,) * 2:
            raise ValueError("the verb matrices do not match the words")

    @staticmethod
    def from_arrays(
        kind: str, verbs: Iterable[str], n_components: int, arrays: Mapping[str, Any]
    ) -> "VerbModel":
        """Return a model of that ``kind`` from what another one held."""
        define_verb_models()
        model = object.__new__(KINDS[kind])
        VerbModel.__init__(model, Vocabulary(verbs), n_components, **unpacked(arrays))
        return model

    # The next four serve models that know words as more than their vectors.

    def noun_space(self, table: WordTable) -> Any:
        """Return every noun's row in the space of :meth:`fill_role`."""
        return table.noun_rows

    def fill_role(self, phrases: Phrases, slot: str) -> Role:
        """Return the role vectors, nouns and fits that the method "roles" joins."""
        other = "object" if slot == "subject" else "subject"
        phrases = phrases.with_unit_vectors()
        vectors = unit_rows(phrases.apply_verb(other))
        nouns = phrases.vectors(slot, absent=0)
        return Role(vectors, nouns, role_fit(vectors, nouns))

    def predicate_vectors(self, phrases: Phrases, vectors: np.ndarray) -> np.ndarray:
        """Correct the predicates' projected word vectors, for the method "facts".

        A converse has the same first ``SYMMETRIC_AXES`` values, and minus the others.
        """
        return vectors

    def factors(self, verb: int, table: WordTable) -> tuple[np.ndarray, Any, Any]:
        """Return a matrix to read, and every noun's loadings on its two axes."""
        matrix = self.matrix(verb) if verb >= 0 else self.mean_matrix
        return matrix, table.noun_rows, table.noun_rows

    def __reduce_ex__(self, protocol: Any) -> Any:
        if not (self.kind and type(self).__module__.startswith("sktensorcomp.")):
            return super().__reduce_ex__(protocol)
        # By kind, so that a pickle names no private class.
        contents = self.kind, self.verbs, self.n_components, packed(self.arrays)
        return VerbModel.from_arrays, contents

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        size = f"{len(self.verbs):,} verbs, K = {self.n_components}"
        return f"{type(self).__name__}({size})"


VerbModel.from_arrays.__module__ = VerbModel.__module__
_BILINEAR = VerbModel.score, VerbModel.plausibility


class VerbMatrices(VerbModel):
    """A verb model that holds each verb's matrix. It can be saved.

    Parameters
    ----------
    verbs : sequence of str
        The verbs.
    matrices : array-like of shape (n_verbs, K, K)
        Subject factors by object factors.

    Examples
    --------
    >>> from sktensorcomp.base import VerbMatrices
    >>> VerbMatrices(["chase"], [[[0.0, 1.0], [0.0, 0.0]]])
    VerbMatrices(1 verbs, K = 2)
    """

    __module__ = "sktensorcomp.base"

    kind = "matrices"
    matrices: np.ndarray

    def __init__(self, verbs: Iterable[str], matrices: ArrayLike) -> None:
        matrices = np.asarray(matrices)
        super().__init__(verbs, matrices.shape[-1], matrices=matrices)

    def apply(self, verbs: np.ndarray, vectors: np.ndarray, slot: str) -> np.ndarray:
        result = np.empty_like(vectors)
        for verb, rows in group_rows(verbs):
            V = self.matrices[verb]
            result[rows] = vectors[rows] @ (V if slot == "subject" else V.T)
        return result

    def matrix(self, verb: int) -> np.ndarray:
        return self.matrices[verb]

    def check(self, table: WordTable) -> None:
        if self.matrices.shape != (len(self.verbs), *(table.n_columns,) * 2):
            raise ValueError(
                f"The matrices have shape {self.matrices.shape}. Give one K x K matrix "
                f"for each of the {len(self.verbs)} verbs, with K = {table.n_columns}."
            )


def with_usage(model: VerbModel, phrases: Phrases) -> VerbModel:
    """Copy a model, adding what its plausibility needs of the training phrases."""
    if type(model).plausibility is not VerbModel.plausibility:
        return model
    arrays = {name: freeze(a) for name, a in usage_in(phrases, model.verbs).items()}
    new = copy(model)
    vars(new).update(arrays, arrays=new.arrays | arrays)
    return new


def check_matrices_fit(shape: tuple[int, ...], dtype: Any) -> None:
    """Refuse verb matrices that cannot fit in memory."""
    check_fits_in_memory(
        shape,
        dtype,
        "The verb matrices",
        "Give the words fewer columns first, as with KLNMF(100), or keep fewer verbs "
        "with Corpus.limit.",
    )


def role_fit(roles: np.ndarray, nouns: np.ndarray) -> np.ndarray:
    """Turn the cosines of unit rows into fits between -1 and 1."""
    return np.tanh(_FIT_SLOPE * np.vecdot(roles, nouns))


def bilinear_scores(phrases: Phrases, *, unit: bool) -> np.ndarray:
    """Compute ``s' V o`` for each phrase, with ones for an absent noun."""
    assert phrases.verb_model is not None
    scores, order = np.empty(len(phrases)), np.argsort(phrases.codes["verb"])
    for batch in batches(len(phrases), phrases.verb_model.n_components):
        P = phrases[order[batch]].with_unit_vectors(ARGUMENTS if unit else ())
        scores[order[batch]] = np.vecdot(P.apply_verb("subject"), P.vectors("object"))
    return scores
