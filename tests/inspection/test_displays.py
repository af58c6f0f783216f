import io
import pickle
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sktensorcomp as stc
from sktensorcomp import inspection

PHRASE = ("noun0", "verb0", "noun1")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def model():
    return stc.SVOVectorizer.van_de_cruys_2013(stc.datasets.make_corpus(), 4).fit()


def labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_factor_pairs(model):
    ax, pairs = plt.subplots()[1], stc.top_factor_pairs(model, PHRASE, 3)
    display = inspection.FactorPairsDisplay.from_estimator(model, PHRASE, 3, ax=ax)
    assert display.ax_ is ax
    assert_allclose(display.bars_.datavalues, [pair.value for pair in pairs])
    assert labels(ax)[0].startswith(", ".join(pairs[0].subject_words))
    explained = inspection.FactorPairsDisplay(
        stc.explain_similarity(model, PHRASE, PHRASE)
    )
    assert labels(explained.plot().ax_)[-1] == "all other pairs"


def test_similar_verbs_share_a_scale(model):
    phrases = [PHRASE, "noun2 verb0 noun2"]
    left, right = inspection.SimilarVerbsDisplay.from_estimator(model, phrases, 3).axes_
    assert labels(left) == [
        verb for verb, _ in stc.most_similar_verbs(model, PHRASE, 3)
    ]
    assert left.get_xlim() == right.get_xlim()
    with pytest.raises(ValueError, match="one Axes for each"):
        inspection.SimilarVerbsDisplay.from_estimator(model, phrases, ax=left)
    with pytest.raises(ValueError, match="list of phrases"):
        inspection.SimilarVerbsDisplay.from_estimator(model, PHRASE)


def test_similarity_averages_ratings_and_marks_unknown_words(model):
    X = [PHRASE * 2, PHRASE * 2, (*PHRASE, "zzz", "verb1", "noun1")]
    display = inspection.SimilarityDisplay.from_estimator(model, X, [7, 5, 1])
    known, unknown = (points.get_offsets() for points in display.ax_.collections)
    assert_allclose(known, [[6, 1]], rtol=1e-5)
    assert unknown[0, 0] == 1


def test_loss_curve(model, corpus):
    nmf = model.pipeline_["words"].transformer_[-1]
    for estimator in (model, nmf):
        display = inspection.LossCurveDisplay.from_estimator(estimator, name="K = 4")
        assert_array_equal(display.line_.get_ydata(), nmf.loss_curve_)
    with pytest.raises(ValueError, match="no KLNMF"):
        inspection.LossCurveDisplay.from_estimator(stc.SVOVectorizer(corpus).fit())


def test_words_are_never_typeset_as_maths():
    phrases = [(r"$\oops$", r"$\a$", "x" * 500), (r"$\oops$", r"$\b$", "y")]
    model = stc.SVOVectorizer(stc.Corpus.from_tables(triples=phrases)).fit()
    bars = inspection.FactorPairsDisplay.from_estimator(model, phrases[0])
    verbs = inspection.SimilarVerbsDisplay.from_estimator(model, phrases)
    for display in (bars, verbs):
        display.figure_.canvas.draw()  # mathtext would reject the unknown commands
    assert labels(verbs.axes_[0]) == [r"$\b$"]
    assert len(bars.ax_.get_title()) < 50


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fonts", ["path", "none"])
def test_any_word_gives_a_well_formed_svg(fonts):
    word, shown = "\x1b\0\udce9\uffff$\\a$<&", r"\x1b\x00\udce9\uffff$\a$<&"
    pair = stc.top_factor_pairs(
        stc.SVOVectorizer(stc.datasets.make_corpus()).fit(), PHRASE
    )[0]._replace(subject_words=[word[:2]], object_words=[word[2:]])
    for display in (
        inspection.FactorPairsDisplay([pair], title=word).plot(),
        inspection.SimilarVerbsDisplay([[(word, 0.5)]], [word]).plot(),
        inspection.LossCurveDisplay([2, 1]).plot(name=word),
    ):
        with plt.rc_context({"svg.fonttype": fonts}):
            display.figure_.savefig(file := io.BytesIO(), format="svg")
        svg = ElementTree.fromstring(file.getvalue())
        assert fonts == "path" or shown in svg.itertext()


def test_a_pickle_with_the_old_spelling_still_plots():
    display = inspection.SimilarVerbsDisplay([[("slice", 0.9)]], ["cut"])
    vars(display)["neighbours"] = vars(display).pop("neighbors")
    assert labels(pickle.loads(pickle.dumps(display)).plot().axes_[0]) == ["slice"]
