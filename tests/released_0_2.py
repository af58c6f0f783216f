"""Small models of the kinds that release 0.2.0 added, made through its names.

``python -c "import released_0_2 as r; r.record()"``, in this folder, wrote
``stored/0.2.0.zip``: these and the objects of ``released.py``, as pickles and as saved
files, with their outputs. It ran on the oldest allowed scikit-learn, whose pickles the
newer ones read.
"""

import json
import pickle
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import released
from scipy import sparse
from sklearn.preprocessing import FunctionTransformer

import sktensorcomp as stc
from sktensorcomp import evaluation
from sktensorcomp.base import BaseComposition, BaseVerbStep, BaseWordStep, VerbModel

STORED = Path(__file__).parent / "stored"
WORDS = {
    "NOUN": "chef onion song teacher wine town bus driver firm staff race year",
    "PROPN": "Ada London",
    "VERB": "cut write take bear have",
    "ADJ": "red old",
}
PHRASES = [
    ("The old chef", "has cut", "a red onion"),
    ("the song", "wasn't written by", "Ada"),
    ("a bus driver", "took part in", "races"),
    ("Ada", "was born in", "London"),
    (stc.ABSENT, "cuts", "staff"),
    ("Q42", "dbo:birthPlace", "a townlet"),
    ("die firm", "wurde take von", "chef"),
]
GERMAN = {"determiners": "die", "be": "werden wurde", "agent": "von", "head": "first"}


def wide_corpus():
    rng = np.random.RandomState(0)  # whose stream never changes
    contexts = [
        (word, pos, f"c{c}", int(rng.randint(1, 90)))
        for pos, words in WORDS.items()
        for word in words.split()
        for c in rng.permutation(10)[:6]
    ]
    nouns = f"{WORDS['NOUN']} {WORDS['PROPN']}".split()
    triples = [
        (str(rng.choice(nouns)), verb, str(rng.choice(nouns)), int(rng.randint(1, 9)))
        for verb in [*WORDS["VERB"].split(), "take_part_in", "be_bear_in"]
        for _ in range(25)
    ]
    modifiers = [("red", "amod", "wine", 9), ("bus", "compound", "driver", 4)]
    return stc.Corpus.from_tables(
        pl.DataFrame(contexts, ["word", "pos", "context", "count"], orient="row"),
        triples,
        modifiers=pl.DataFrame(
            modifiers, ["modifier", "relation", "noun", "count"], orient="row"
        ),
    )


class Letters:
    def encode(self, texts):
        return np.array(
            [[sum(map(ord, t)) % n + 1 for n in (7, 11, 13)] for t in texts]
        )


class Roots(BaseWordStep):
    def transform_rows(self, X):
        return np.sqrt(X.toarray() if sparse.issparse(X) else X) / 16  # to length 1


class Diagonals(VerbModel):
    kind = "released diagonals"

    def apply(self, verbs, vectors, slot):
        return vectors * self.diagonals[verbs]


class DiagonalBuilder(BaseVerbStep):
    def learn(self, phrases, y=None):
        verbs = phrases.by_verb()
        rows = np.array([P.counts @ P.vectors("object") for P in verbs.values()])
        return Diagonals(verbs, rows.shape[1], diagonals=rows)


class Expectations(BaseComposition):
    def compose(self, P):
        return {"who": P.apply_verb("object"), "what": P.apply_verb("subject")}


def formula(P):
    return P.vectors("subject") * P.apply_verb("object")


def settings():
    """For vectorizers whose word vectors have no axes to choose."""
    tucker = {"verbs": stc.TuckerCoreBuilder(), "composition": "copy_subject"}
    yield "subword", tucker | {"handle_unknown": "subword"}
    yield "encoder", tucker | {"encoder": Letters()}
    yield "german", tucker | {"function_words": GERMAN, "language": None}
    yield "formula", tucker | {"composition": FunctionTransformer(formula)}
    for name, step in {
        "tucker": stc.TuckerCoreBuilder(rank=(4, 3, 3)),
        "dist": stc.DistributionalVerbMatrix(rank=3),
        "reg": stc.LogisticVerbMatrix(rank=3, tol=1e-6),
    }.items():
        yield f"rank-{name}", {"verbs": step, "composition": "frobenius_add"}
    yield "own-verbs", {"verbs": DiagonalBuilder(), "composition": "contextual"}
    weighted = Expectations(block_weights={"who": 0.5, "what": 1})
    yield "own-all", {"verbs": DiagonalBuilder(), "composition": weighted}


def objects():
    """Yield a name, and a fitted estimator or a value."""
    corpus = wide_corpus()
    fitted = {
        name: stc.SVOVectorizer(corpus, words=Roots(), **params).fit()
        for name, params in settings()
    }
    weighted = stc.SVOComposer("contextual", block_weights={"product": 0.5})
    for name, composition in (("wide-roles", "roles"), ("wide-contextual", weighted)):
        model = stc.SVOVectorizer(corpus, composition=composition)
        fitted[name] = model.set_params(handle_unknown="subword").fit()
    yield from fitted.items()
    yield "compact", stc.load_model(STORED / "v4-compact.model")  # the pretrained kind
    yield "wide-corpus", corpus
    domain = stc.Corpus.from_tables(triples=[("firm", "hire", "staff")])
    yield "merged-corpus", corpus.merge(domain, weights=[1, 2.5])
    yield "read-phrases", fitted["subword"].pipeline_[:-1].transform(PHRASES)
    texts = stc.TextVectorizer(stc.SVOVectorizer(released.CORPUS), units="phrases")
    yield "text-phrases", texts.fit([released.Document()])
    labels = [1, 1, 1, 1, 0, 0, 0]
    result = evaluation.evaluate_plausibility(fitted["subword"], PHRASES, labels)
    yield "evaluation", result
    pretrained = stc.SVOVectorizer.pretrained(composition__block_weights={"topic": 2})
    yield "pretrained-unfitted", pretrained


def outputs(name, model):
    """What a user can read from one of the objects, as numbers or text."""
    if name.endswith("-corpus"):
        tables = model.triples, model.pairs, model.modifiers
        rows = [sorted(table.rows()) for table in tables]
        return {"tables": str(rows), "contexts": model.contexts.noun_rows.toarray()}
    if name == "read-phrases":
        return {"transform": stc.SVOComposer("copy_object").fit_transform(model)}
    if name == "text-phrases":
        return {"transform": model.transform([released.Document()])}
    if name == "evaluation":
        return {"repr": repr(model)}
    if name == "pretrained-unfitted":  # whose features may improve
        weights = model.fit().pipeline_[-1].block_weights_
        lengths = np.linalg.norm(model.transform(PHRASES), axis=1)
        return {"weight": weights["topic"], "lengths": lengths}
    phrases = released.PHRASES if name == "compact" else PHRASES
    query = (*phrases[0][:2], "?")
    reading = stc.describe_phrases(model, phrases)[:, :8]  # that release's columns
    return {
        "transform": model.transform(phrases),
        "names": " ".join(model.get_feature_names_out()),
        "plausibility": model.score_samples(phrases),
        "completions": [score for _, score in stc.complete_phrase(model, query, k=3)],
        "reading": str(reading.rows()),
    }


def saved(value):
    """The suffix and the bytes of its own file, if it can have one."""
    with TemporaryDirectory() as folder, suppress(TypeError, ValueError):
        path = Path(folder, "file")
        if isinstance(value, stc.Corpus):
            value.save(path)
            yield "corpus", path.read_bytes()
        else:
            stc.save_model(value, path)
            yield "model", path.read_bytes()


def record():
    expected = {}
    with zipfile.ZipFile(STORED / "0.2.0.zip", "x", zipfile.ZIP_LZMA) as archive:
        for makes, gives in (released.objects, released.outputs), (objects, outputs):
            for name, value in makes():
                if name.endswith("-False"):  # the other half has the same classes
                    continue
                archive.writestr(f"{name}.pickle", pickle.dumps(value))
                for suffix, data in saved(value):
                    archive.writestr(f"{name}.{suffix}", data)
                found = gives(name, value).items()
                expected[name] = {key: np.asarray(x).tolist() for key, x in found}
        archive.writestr("outputs.json", json.dumps(expected))
