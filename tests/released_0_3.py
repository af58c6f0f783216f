"""Small models of the kinds that release 0.3.0 added, made through its names.

``python -c "import released_0_3 as r; r.record()"``, in this folder, wrote
``stored/0.3.0.zip``: these and the objects of the earlier releases, as pickles and as
saved files, with their outputs. It ran on the oldest allowed scikit-learn.
"""

import json
import pickle
import zipfile
from unittest.mock import patch

import numpy as np
import released
import released_0_2
from released_0_2 import PHRASES, STORED, saved, wide_corpus
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

import sktensorcomp as stc
from sktensorcomp import evaluation
from sktensorcomp.base import Vocabulary
from sktensorcomp.pairs import load_networks

ROWS = [
    ("the chef", "cut", "an onion"),
    ("onions", "were cut by", "a chef"),
    ("the chef", "did not cut", "an onion"),
    ("the old chef", "cut", "a red onion"),
    ("Ada", "was born in", "1815"),
    ("Ada", "was born in", "1851"),
    ("Q42", "P19", "Q350"),
]
PAIRS = [ROWS[0] + row for row in ROWS[1:]] + [ROWS[4] + ROWS[5]]
PARAPHRASES = [("write", "take", True, 1), ("cut", "have", False, -1)]


def small_networks():
    """The shipped networks, less the weights that only the pretrained words reach."""
    arrays = dict(load_networks())
    for name, words in ("senses", "nouns"), ("word_layer", "predicate_words"):
        arrays |= {name: arrays[name][:2], words: Vocabulary(arrays[words][:2])}
    for name in "encoder.0.weights", "encoder.1.weights":
        arrays[name] = arrays[name][:1, :1]
    arrays["argument_axes"] = np.zeros_like(arrays["argument_axes"])
    for name, n_vectors in ("predicates.0.weights", 768), ("arguments.0.weights", 256):
        arrays[name] = np.pad(arrays[name][n_vectors:], ((n_vectors, 0), (0, 0)))
    return arrays


def objects():
    """Yield a name, and a fitted estimator or a value."""
    corpus, adapter = wide_corpus(), stc.GraphAdapter(4, max_iter=3, random_state=0)
    facts = stc.SVOVectorizer(corpus).fit()
    yield "facts", facts
    with patch("sktensorcomp.verbs._network._HIDDEN", 8):
        taught = stc.SVOVectorizer(corpus).set_params(verbs__paraphrases=PARAPHRASES)
        yield "taught", taught.fit()
    adapted = stc.SVOVectorizer(corpus, adapt=adapter).fit(ROWS)
    yield "adapted", adapted
    steps = (
        stc.WordLookup(corpus.contexts),
        released_0_2.Roots(),
        stc.TuckerCoreBuilder(),
    )
    yield "adapted-steps", make_pipeline(*steps, adapter, stc.SVOComposer()).fit(ROWS)
    yield "completion", evaluation.evaluate_completion(adapted, PHRASES[2:4])
    with patch("sktensorcomp.models._pair_classifier.load_networks", small_networks):
        labels = list("abbabba")
        yield "pairs-shipped", stc.PhrasePairClassifier(facts).fit()
        yield "pairs-learned", stc.PhrasePairClassifier(facts).fit(PAIRS, labels)
        featurizer = FrozenEstimator(adapted)
        yield "duplicates", stc.PhraseDeduplicator(featurizer=featurizer).fit(ROWS)


def outputs(name, model):
    """What a user can read from one of the objects, as numbers or text."""
    if name == "completion":
        return {"repr": repr(model)}
    if name.startswith("pairs-"):
        return {
            "classes": " ".join(model.classes_),
            "probabilities": model.predict_proba(PAIRS),
            "transform": model.transform(PAIRS),
        }
    if name == "duplicates":
        new = [("chefs", "cut", "onions"), ("a chef", "never cut", "the onion")]
        return {
            "labels": np.append(model.labels_, model.representatives_),
            "conflicts": str(model.conflicts_.tolist()),
            "spellings": str(model.canonical_arguments_ | model.canonical_predicates_),
            "new": str(
                [model.predict(new).tolist(), model.find_conflicts(new).tolist()]
            ),
        }
    completions = stc.complete_phrase(model, ("a chef", "cut", "?"), k=3)
    return {
        "transform": model.transform(PHRASES + ROWS),
        "plausibility": model.score_samples(PHRASES + ROWS),
        "completions": [score for _, score in completions],
    }


def outputs_of(name, model):
    """Read an object by the recipe that made it, whose module starts its name."""
    recipe, _, name = name.partition("-")
    return RECIPES[recipe][1](name, model)


RECIPES = {
    "1": (released.objects, released.outputs),
    "2": (released_0_2.objects, released_0_2.outputs),
    "3": (objects, outputs),
}


def record():
    expected = {}
    with zipfile.ZipFile(STORED / "0.3.0.zip", "x", zipfile.ZIP_LZMA) as archive:
        for recipe, (makes, _) in RECIPES.items():
            for name, value in makes():
                if name.endswith("-False"):  # the other half has the same classes
                    continue
                archive.writestr(f"{recipe}-{name}.pickle", pickle.dumps(value))
                for suffix, data in saved(value):
                    archive.writestr(f"{recipe}-{name}.{suffix}", data)
                found = outputs_of(name := f"{recipe}-{name}", value).items()
                expected[name] = {key: np.asarray(x).tolist() for key, x in found}
        archive.writestr("outputs.json", json.dumps(expected))
