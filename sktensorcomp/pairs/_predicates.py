"""Whether one predicate implies or opposes another, straight or crossed."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from .._utils import number_distinct, projected, unit_rows
from ..base import SYMMETRIC_AXES
from ..compose import predicate_axes
from ..core import UNKNOWN_ID, Phrases, Reading
from ..reading import lexicon_of
from ..verbs import predicate_inputs, predicate_words, word_counts
from ._exact import ONE_LACKS, ExactMatcher, predicate_parts, set_matrix, share_within
from ._networks import Networks

_UNTAUGHT = 0.2  # of the cosine of predicates that no paraphrase has told apart
# The most that an adapted graph says for a paraphrase: of unknown words, and of others.
_USED_ALIKE = 0.9, 0.45
_UNABLE = re.compile(r"\b(can|could|cannot|(un)?able|incapable)(n?.t)?\b")
_LEAD_WEIGHT, _KIND_WEIGHT, _EVEN_KIND = 1.5, 10.0, 0.3


class Predicates:
    """Distinct predicates, one in each row of some phrases. Denials are left aside."""

    def __init__(self, P: Phrases, networks: Networks) -> None:
        # The networks know the word vectors as they were before any GraphAdapter.
        self._phrases, self._networks = replace(P, graph=None), networks
        is_taught = P.verb_model and P.verb_model.known_words is not None
        self._trust = 1 if is_taught else _UNTAUGHT
        self.words, signs = predicate_words(P)
        self.is_turned = signs < 0  # whether it is taken as written, not as read
        self._graph = P.graph
        if P.graph is not None:
            self._learned = P.graph.directions(P, "verb")
            self._learned[self.is_turned, 1::2] *= -1
        slots, grammar = P.predicates, lexicon_of(P).grammar
        is_new = (P.ids("verb", P.word_table.verbs) == UNKNOWN_ID).tolist()
        self.modalities, exact, is_state = [], [], []
        self._is_opaque = np.zeros(len(P), bool)
        for row, code in enumerate(P.codes["verb"].tolist()):
            reading = slots.active[min(code, len(slots.readings))] or Reading("")
            written, words = "".join(slots.written[code : code + 1]), self.words[row]
            # The network could only guess at a word that the model does not know.
            unknown = [*reading.unknown, *words[:1] * (is_new[row] and not words[1:])]
            exact.append(predicate_parts(written, words, unknown, grammar))
            self._is_opaque[row] = bool(unknown)
            is_unable = reading.negated and _UNABLE.search(written.lower())
            self.modalities.append(reading.modality or "inability" * bool(is_unable))
            is_state.append(reading.agentless or words[0] == "be_")
        self._matcher, self._words = ExactMatcher(exact), set_matrix(self.words)
        self.keys = list(zip(map(tuple, self.words), exact, is_state, strict=True))
        self._ids, self._is_state = number_distinct(self.keys)[1], np.array(is_state)
        self._verbs = number_distinct(words[0] for words in self.words)[1]
        self._bases = number_distinct(P.words("verb"))[1]
        self._lemmas = number_distinct(
            tuple(word.rstrip("_") for word in words if word != "be_")
            for words in self.words
        )[1]

    def compare(self, a: np.ndarray, b: np.ndarray, crossed: np.ndarray) -> np.ndarray:
        """Return how likely a implies b, b implies a, and the two are opposites."""
        found = np.tile([[1.0], [1.0], [0.0]], len(a))
        if not (rows := (self._ids[a] != self._ids[b]) | crossed).any():
            return found
        a, b, crossed = a[rows], b[rows], crossed[rows]
        (forward, opposes), (backward, opposed) = (
            self.logits(*ends, crossed) for ends in ((a, b), (b, a))
        )
        # The teacher lets no extra word pass, so the cosines help to find paraphrases.
        words = np.vecdot(self.parts[a, 0], self.parts[b, 0])
        related = expit(np.maximum(forward, backward) + words)
        kinds = np.vecdot(self._kinds[a], self._kinds[b]) * self._trust
        lead = _LEAD_WEIGHT * (forward - backward)
        shares = softmax([lead, -lead, _KIND_WEIGHT * (kinds - _EVEN_KIND)], axis=0)
        factors, _ = self._matcher.factors(a, b)
        # The teacher takes "was paid for" for "paid for".
        has_other_voice = self._is_state[a] != self._is_state[b]
        factors[:, has_other_voice & (self._lemmas[a] == self._lemmas[b])] *= ONE_LACKS
        found[:2, rows] = related * (shares[:2] + shares[2]) * factors
        # The network confuses "the oldest city in" with "the busiest city in".
        is_variant = self._bases[a] == self._bases[b]
        for ends in (a, b), (b, a):
            is_variant &= share_within(self._words, *ends) < 1
        found[:2, rows] /= 1 + is_variant
        found[2, rows] = expit((opposes + opposed) / 2) * factors.min(axis=0)
        if self._graph is not None:
            others = self._learned[b]
            others[crossed, 1::2] *= -1
            alike = self._graph.similarity(self._learned[a], others)
            alike *= np.where(self._is_opaque[a] | self._is_opaque[b], *_USED_ALIKE)
            alike *= 1 - found[2, rows]  # opposites, too, join the same arguments
            found[:2, rows] = np.maximum(found[:2, rows], alike)
        return found

    def logits(self, a: np.ndarray, b: np.ndarray, crossed: np.ndarray) -> np.ndarray:
        """Return the network's log odds that a implies b, and that it opposes b."""
        first, second = self._encoded[a], self._encoded[b]
        # The second half of a code is its converse's first.
        second[crossed] = np.roll(second[crossed], second.shape[1] // 2, axis=1)
        columns = first, second, first * second, *self.inputs(a, b, crossed)
        return self._networks.apply("predicates", *columns).T.astype(float)

    def inputs(
        self, a: np.ndarray, b: np.ndarray, crossed: np.ndarray
    ) -> list[np.ndarray]:
        """Describe pairs to the network: by the model's cosines, and by their words."""
        products = np.split(self.axes[a] * self.axes[b], [SYMMETRIC_AXES], axis=1)
        symmetric, directed = (self._trust * each.sum(axis=1) for each in products)
        directed[crossed] *= -1
        cosines = np.column_stack([symmetric + directed, symmetric - directed])
        shares = share_within(self._words, a, b), share_within(self._words, b, a)
        same = self._ids[a] == self._ids[b], self._verbs[a] == self._verbs[b]
        words = np.column_stack([np.ones(len(a)), *shares, *same])
        parts = np.vecdot(self.parts[a, :, None], self.parts[b, None]).reshape(
            len(a), -1
        )
        return [parts, cosines, words * crossed[:, None], words * ~crossed[:, None]]

    def sketches(self, size: int) -> np.ndarray:
        """Return short unit vectors, near for paraphrases, converses and opposites."""
        sketches = unit_rows(projected(self._both_vectors[0], "predicates", size))
        if self._graph is not None:
            sketches = unit_rows(
                sketches + projected(self._learned[:, ::2], "real", size)
            )
        return sketches

    @cached_property
    def parts(self) -> np.ndarray:
        """The vectors of each whole predicate, its first word and its other words."""
        P = self._phrases
        if not self._networks.were_trained_on(P.word_table):
            return np.zeros((len(P), 3, 1), np.float32)
        return predicate_inputs(P, self.words).reshape(len(P), 3, -1)

    @cached_property
    def axes(self) -> np.ndarray:
        """The featurizer's unit vectors, in the direction of ``words``."""
        axes = self._both_vectors[1].copy()
        axes[self.is_turned, SYMMETRIC_AXES:] *= -1
        return axes

    @cached_property
    def _kinds(self) -> np.ndarray:
        """The kind of relation, whichever its direction."""
        return unit_rows(self.axes[:, :SYMMETRIC_AXES].copy())

    @cached_property
    def _both_vectors(self) -> tuple[np.ndarray, np.ndarray]:
        return predicate_axes(self._phrases)

    @cached_property
    def _encoded(self) -> np.ndarray:
        networks, P = self._networks, self._phrases
        if not networks.were_trained_on(P.word_table):
            return np.zeros(
                (len(P), len(networks.arrays["encoder.1.bias"])), np.float32
            )
        counts = word_counts(self.words, networks.arrays["predicate_words"])
        added = counts @ networks.arrays["word_layer"]
        return networks.apply("encoder", self.parts.reshape(len(P), -1), added=added)
