"""Hard-wrapped text reads as its paragraphs, and a list as its lines."""

import textwrap

import pytest
from joblib import parallel_config

from sktensorcomp import extract_phrases, extract_triples
from sktensorcomp.text import _raw_text, _sources

PARAGRAPHS = [
    "After a long year of talks, Google bought YouTube from Chad Hurley and Steve "
    "Chen. The deal did not please the well-known rivals. Dr. Smith wrote a book about "
    "it, and the critics who read the book praised the author.",
    "The farmers of the valley grow wheat and sell their harvest to the mills of "
    "Northern Spain. Owls hunt the mice that eat the grain.",
]
HEADLINES = [
    "Google buys YouTube for a billion dollars",
    "Apple sells its old factory to a new firm",
    "eBay hires a thousand workers in Germany",
    "Police arrest two thieves after long hunt",
]


def paragraphs_of(text):
    return list(filter(None, _raw_text.unwrap(text.split("\n"))))


@pytest.mark.parametrize("spell", [str, str.lower, str.upper])
@pytest.mark.parametrize("width", range(32, 120, 3))
def test_any_width(width, spell):
    paragraphs = list(map(spell, PARAGRAPHS))
    text = "\n\n".join(textwrap.fill(each, width) for each in paragraphs)
    assert paragraphs_of(text) == paragraphs


@pytest.mark.parametrize(
    "text",
    [
        "The cats\nchased the mice in the old barn.",
        "Google bought\nYouTube.",
        "The committee approved the\nnew budget",
        "The board of the firm has finally chosen\nMaria Lopez as its chair.",
        "The prize for the best book of the year went to Mr.\nSmith of Leeds.",
    ],
)
def test_one_wrapped_sentence(text):
    assert paragraphs_of(text) == [text.replace("\n", " ")]


def test_a_typesetters_hyphen_goes_and_a_words_own_stays():
    text = "The big com-\npany bought a state-\nowned fac-\ntory."
    assert paragraphs_of(text) == ["The big company bought a state-owned factory."]


def test_a_script_without_spaces():
    text = 8 * "农民在山谷里种小麦并把粮食卖给磨坊" + "。"
    assert paragraphs_of(textwrap.fill(text, 36)) == [text]
    assert paragraphs_of("The firm bought 北京\nto grow.") == [
        "The firm bought 北京 to grow."
    ]


@pytest.mark.parametrize("spell", [str, str.lower])
@pytest.mark.parametrize("stop", ["", "."])
def test_a_sentence_on_each_line(stop, spell):
    lines = [spell(line) + stop for line in HEADLINES]
    assert paragraphs_of("\n".join(lines)) == lines


@pytest.mark.parametrize(
    "lines",
    [
        ["Google buys YouTube", "Apple sells phones.", "Cats chase mice"],
        ["cats chase mice", "owls hunt voles.", "dogs eat bones"],
        [HEADLINES[0], "The firm paid in shares."],
        ["The firm has two aims:", "- it sells cars", "- it repairs bikes"],
    ],
)
def test_lines_that_only_look_wrapped(lines):
    assert paragraphs_of("\n".join(lines)) == lines


def test_a_title_stays_apart():
    text = "The deal\n" + textwrap.fill(PARAGRAPHS[0], 60)
    assert paragraphs_of(text) == ["The deal", PARAGRAPHS[0]]


@pytest.mark.parametrize("extract", [extract_triples, extract_phrases])
def test_a_wrapped_file_gives_the_same(extract, nlp, write, monkeypatch):
    expected = extract(write("\n".join(PARAGRAPHS), "a.txt"), nlp=nlp)
    assert "google" in expected["subject"].str.to_lowercase()
    monkeypatch.setattr(_sources, "TEXT_BATCH", 40)
    monkeypatch.setattr(_raw_text, "_PASSAGE", 100)
    wrapped = (textwrap.fill(each, 44, initial_indent="  ") for each in PARAGRAPHS)
    path = write("\n\n".join(wrapped).replace("\n", " \r\n"), "b.txt")
    with parallel_config("threading"):
        assert extract(path, nlp=nlp, n_jobs=2).equals(expected)
