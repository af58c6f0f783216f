"""What ``RoleVectorBuilder`` learns of predicates, from labels or from a teacher."""

import pickle
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import sktensorcomp as stc
from sktensorcomp.base import PREDICATE_AXES
from sktensorcomp.verbs import _network
from sktensorcomp.verbs._paraphrases import checked_paraphrases

pytestmark = pytest.mark.filterwarnings("error")

NOUNS = ["cat", "owl", "fox", "hen", "rat", "dog"]
VERBS = ["lead", "follow", "meet", "love", "hate", "kick"]
ROWS = np.random.default_rng(0).normal(size=(12, 16))
CORPUS = stc.Corpus.from_tables(
    stc.WordTable(NOUNS, ROWS[:6], VERBS, ROWS[6:]),
    [(s, verb, o) for verb in VERBS for s, o in combinations(NOUNS, 2)],
)
LABELS = [
    ("lead", "follow", True, 1),
    ("meet", "meet", True, 1),
    ("love", "hate", False, -1),
    ("kick", "kick", True, 0),
]


def fitted(**params):
    verbs = stc.RoleVectorBuilder(**params)
    return stc.SVOVectorizer(CORPUS, words="passthrough", verbs=verbs).fit()


def cosine(model, first, second, crossed):
    """Compare two predicates in the block "product"."""
    phrases = [("cat", first, "owl"), ("cat", second, "owl")[:: -1 if crossed else 1]]
    names = model.get_feature_names_out().astype(str)
    a, b = model.transform(phrases)[:, np.char.startswith(names, "product")]
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.fixture(scope="module")
def model():
    return fitted(paraphrases=LABELS)


@pytest.mark.parametrize("label", LABELS, ids=lambda label: label[0])
def test_labels_are_learned(model, label):
    *pair, similarity = label
    assert cosine(model, *pair) == pytest.approx(similarity, abs=0.3)
    assert abs(cosine(fitted(), *pair)) < 0.5


def test_a_label_may_be_a_passive_or_a_denial():
    labels = ("is led by", "follows", False, 1), ("loves", "doesn't hate", False, 1)
    model = fitted(paraphrases=labels)
    assert cosine(model, "lead", "follow", True) > 0.7
    assert cosine(model, "love", "hate", False) < -0.7


def test_the_network_is_seeded_and_stored(model, tmp_path):
    stc.save_model(model, tmp_path / "model")
    copies = stc.load_model(tmp_path / "model"), pickle.loads(pickle.dumps(model))
    phrases = [("cat", v, "owl") for v in ("follows", "was met by", "zorns at")]
    for copy in (*copies, fitted(paraphrases=LABELS)):
        assert_array_equal(copy.transform(phrases), model.transform(phrases))


def test_gradients_equal_finite_differences():
    rng, K, H, n = np.random.default_rng(0), 4, 5, 6
    shapes = {"word": (3, H), "input": (3 * K, H), "output": (H + K, PREDICATE_AXES)}
    layers = {f"{name}_layer": rng.normal(size=s) / 9 for name, s in shapes.items()}
    inputs, counts = rng.normal(size=(n, 3 * K)), np.eye(3)[rng.integers(3, size=n)]
    pairs, drawn = np.array([[[0, 1], [2, 2], [3, 4]], [[5, 0], [1, 1], [4, 2]]])
    turns, labels = np.array([[1, -1, 1], [1, 0.5, -0.25]])
    no_dropout = SimpleNamespace(randint=lambda *_, size: drawn, random=np.ones)
    examples = sparse.csr_array(counts), pairs, turns, labels, no_dropout
    gradients = _network._gradients(layers, inputs, *examples)

    def loss(word_layer, input_layer, output_layer):
        own = inputs[:, :K]
        hidden = np.maximum(inputs @ input_layer + counts @ word_layer, 0)
        vectors = _network.projected(own, "predicates", PREDICATE_AXES)
        vectors += np.hstack([hidden, own]) @ output_layer
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        rows = [(*p, t, y, 1) for p, t, y in zip(pairs, turns, labels, strict=True)]
        total = 0
        for i, j, turn, label, weight in rows + [
            (i, j, 1, i == j, 0.9) for i, j in drawn
        ]:
            target = label + (1 - abs(label)) * 0.2 * (own[i] @ own[j]) * (turn > 0)
            terms = vectors[i] * vectors[j]
            total += weight * (terms[:64].sum() + turn * terms[64:].sum() - target) ** 2
        return total / 2 / len(pairs)

    for name, layer in layers.items():
        step = 1e-6 * rng.normal(size=layer.shape)
        up, down = (loss(**layers | {name: layer + x}) for x in (step, -step))
        assert_allclose(np.vdot(gradients[name], step), (up - down) / 2, rtol=1e-4)


class Teacher:
    """Knows the labels above, and gives its logits in an order of its own."""

    config = SimpleNamespace(
        id2label={0: "ENTAILMENT", 1: "NEUTRAL", 2: "CONTRADICTION"}
    )

    def predict(self, pairs):
        return 9 * np.eye(3)[[self.answer(*pair) for pair in pairs]]

    def answer(self, first, second):
        verbs, crossed = {first.split()[1], second.split()[1]}, first[0] != second[0]
        if verbs - {"and"} == {"met"} or (verbs == {"led", "followed"} and crossed):
            return 0
        return 2 if verbs == {"loved", "hated"} and not crossed else 1


def test_a_teacher_labels_the_pairs():
    model = fitted(teacher=Teacher())
    converse, symmetric, opposite, directed = (cosine(model, *x[:3]) for x in LABELS)
    assert min(converse, symmetric) > 0.6
    assert max(opposite, directed) < 0


def test_a_frame_is_read_by_its_names_or_else_in_order():
    frame = pl.DataFrame(
        LABELS, ["first", "second", "crossed", "similarity"], orient="row"
    )
    for each in (frame[:, ::-1].to_pandas(), frame.rename(str.upper)):
        assert checked_paraphrases(each) == LABELS


@pytest.mark.parametrize(
    "row",
    [
        "lead",
        ("lead", "follow", 1),
        ("lead", " ", True, 1),
        ("lead", None, True, 1),
        ("lead", "follow", "yes", 1),
        ("lead", "follow", True, "1"),
        ("lead", "follow", True, 5),
        ("lead", "follow", True, np.nan),
    ],
)
def test_a_bad_paraphrase_is_named(row):
    with pytest.raises(ValueError, match="Row 1 of paraphrases"):
        fitted(paraphrases=[LABELS[0], row])


def answering(*logits):
    return SimpleNamespace(predict=lambda pairs: [logits] * len(pairs))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"teacher": len}, "teacher must have predict"),
        ({"teacher": answering(0, 1)}, "logits of contradiction"),
        ({"teacher": answering(0, 1, np.nan)}, "teacher"),
        ({"n_pairs": 0}, "n_pairs"),
        ({"names": "no"}, "names"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fitted(**params)
