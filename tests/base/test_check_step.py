import numpy as np
import pytest
from sklearn.preprocessing import Normalizer

import sktensorcomp as stc
from sktensorcomp.base import (
    BaseComposition,
    BaseVerbStep,
    BaseWordStep,
    VerbMatrices,
    VerbModel,
    check_step,
)
from sktensorcomp.compose import FORMULAS


@pytest.mark.parametrize(
    "step",
    [
        *(stc.PMIWeighter(), stc.TTestWeighter(), stc.ContextSelector(3)),
        *(stc.KLNMF(3), stc.WhitenedSVD(), stc.OnWords(Normalizer())),
        *(stc.TuckerCoreBuilder(rank=rank) for rank in (None, 3, (2, 3, 4))),
        *(stc.LogisticVerbMatrix(), stc.LogisticVerbMatrix("labels")),
        stc.LogisticVerbMatrix(rank=3),
        *(stc.DistributionalVerbMatrix(), stc.RoleVectorBuilder()),
        *map(stc.SVOComposer, FORMULAS),
    ],
    ids=repr,
)
def test_the_built_in_steps_pass(step):
    check_step(step)
    assert not [name for name in vars(step) if name.endswith("_")]


class Centred(BaseComposition):
    def compose(self, P):
        return P.vectors("subject") - P.vectors("subject").mean(axis=0)


class Logarithm(BaseComposition):
    def compose(self, P):
        return np.log(P.vectors("subject", absent=0))


class Unseeded(BaseVerbStep):
    def learn(self, phrases, y=None):
        return VerbMatrices(phrases.verbs, np.random.default_rng().random((3, 6, 6)))


class Meddling(BaseComposition):
    def fit(self, X, y=None):
        self.normalize = False
        return super().fit(X)

    def compose(self, P):
        return P.vectors("verb")


class Forgetful(BaseWordStep):
    def transform_rows(self, X):
        return X

    def fit(self, X, y=None):
        super().fit(X)


class Rescaled(BaseWordStep):
    def transform_rows(self, X):
        return X / X.max()


class Scaled(VerbModel):
    kind, scale = "scaled", 1

    def apply(self, verbs, vectors, slot):
        return self.scale * vectors


class HiddenState(BaseVerbStep):
    def learn(self, phrases, y=None):
        model = Scaled(phrases.verbs, 6)
        model.scale = 2
        return model


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("step", "rule"),
    [
        (Centred(), "alone as in a batch"),
        (Rescaled(), "a word alone"),
        (Logarithm(), "finite values"),
        (Unseeded(), "each seeded fit"),
        (Meddling(), "leave its parameters alone"),
        (Forgetful(), "return itself"),
        (HiddenState(), "arrays alone"),
    ],
)
def test_a_broken_rule_is_named(step, rule):
    with pytest.raises(AssertionError, match=rule):
        check_step(step)


def test_only_steps_are_checked():
    with pytest.raises(TypeError, match="Normalizer"):
        check_step(Normalizer())


def test_state_outside_the_arrays_is_not_saved_in_silence(corpus, tmp_path):
    model = stc.SVOVectorizer(corpus, words=stc.WhitenedSVD(6), verbs=HiddenState())
    with pytest.raises(ValueError, match=r"would lose Scaled\.scale"):
        stc.save_model(model.fit(), tmp_path / "model")
