import gzip
import io
import zipfile

import pandas as pd
import polars as pl
import pytest
from xopen import xopen

from sktensorcomp import count_corpus, extract_triples
from sktensorcomp.text import _sources

MODEL = "en_core_web_sm"
TEXTS = [
    "The mice were chased by the cats. The owls sit on posts.",
    "",
    "The firms laid off\tthe staff.",
]
TRIPLES = [("cat", "chase", "mouse"), ("firm", "lay_off", "staff")]


@pytest.fixture
def spacy():
    return pytest.importorskip("spacy")


def test_files_folders_and_patterns(clause, write, tmp_path):
    first = write(clause("ant"), "a [1].conllu")
    second = write(gzip.compress(clause("bee").encode()), "more/b.CONLLU.gz")
    write("The licence.", "LICENSE.txt")
    write(b"\0\5", "._a.conllu")
    for source in (
        tmp_path,
        str(tmp_path),
        [first, str(second)],
        iter([first, second]),
    ):
        assert extract_triples(source)["subject"].to_list() == ["ant", "bee"]
    assert extract_triples(tmp_path / "**" / "*.gz")["subject"].to_list() == ["bee"]
    assert len(extract_triples(tmp_path / "more" / "**")) == 1


def test_no_input_gives_no_rows(write):
    for source in ([], write(""), write("# only a comment\n", "comment.conllu")):
        triples = extract_triples(source)
        assert triples.shape == (0, 3)
        assert triples.dtypes == [pl.String] * 3


def test_missing_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no \.conllu"):
        extract_triples(tmp_path)
    with pytest.raises(FileNotFoundError, match="pass a spaCy pipeline as nlp"):
        extract_triples("Cats chase mice.")
    for typo in ("corpsu.txt", "corpus/part", str(tmp_path / "my corpus.txt")):
        with pytest.raises(FileNotFoundError, match="No file or folder matches"):
            extract_triples(typo, nlp=MODEL)


def test_text_file_needs_a_pipeline(write):
    with pytest.raises(ValueError, match="needs a spaCy pipeline"):
        extract_triples(write("Cats chase mice.", "a.txt"))


@pytest.mark.parametrize(
    "source", [3, None, b"a", {"a": 1}, io.StringIO("a"), pd.DataFrame({"a": ["b"]})]
)
def test_other_sources_are_refused(source):
    with pytest.raises(TypeError, match="in a list or a single column"):
        extract_triples(source, nlp=MODEL)


def test_missing_text_is_refused():
    with pytest.raises(TypeError, match="Text 1 is nan"):
        extract_triples(["Cats sleep.", float("nan")], nlp=MODEL)


def test_documents_need_no_pipeline(spacy):
    doc = spacy.tokens.Doc(
        spacy.vocab.Vocab(),
        words=["Owls", "eat", "voles", "\n", "Cats", "chase", "mice"],
        pos=["NOUN", "VERB", "NOUN", "SPACE", "NOUN", "VERB", "NOUN"],
        heads=[1, 1, 1, 2, 5, 5, 5],
        deps=["nsubj", "ROOT", "dobj", "dep", "nsubj", "ROOT", "dobj"],
    )
    expected = [("owls", "eat", "voles"), ("cats", "chase", "mice")]
    for source in (doc, [doc], doc.sents):
        assert extract_triples(source).rows() == expected


def test_unusable_pipelines_are_named(spacy):
    with pytest.raises(ValueError, match="no dependency parse"):
        extract_triples("Cats chase mice.", nlp=spacy.blank("en"))
    with pytest.raises(ValueError, match="spacy download no_such_pipeline"):
        extract_triples("Cats chase mice.", nlp="no_such_pipeline")
    with pytest.raises(TypeError, match="spaCy pipeline or the name"):
        extract_triples("Cats chase mice.", nlp=3)


def test_every_source_gives_the_same(nlp, write, monkeypatch):
    monkeypatch.setattr(_sources, "TEXT_BATCH", 40)
    path = write("\ufeff" + "\r\n".join(TEXTS), "texts/a.txt")
    mixed = [nlp(TEXTS[0]), *TEXTS[1:]]
    for source in (" ".join(TEXTS), TEXTS, pl.Series(TEXTS), mixed, path, path.parent):
        assert extract_triples(source, nlp=nlp).rows() == TRIPLES
    assert extract_triples(str(path), nlp=MODEL).rows() == TRIPLES
    assert sorted(count_corpus(nlp.pipe(TEXTS), wide=False).triples.rows()) == [
        (*triple, 1) for triple in TRIPLES
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("word " * 500_000, "1,000,000 bytes"), ("caf\udce9", "UTF-8")],
    ids=["long", "undecodable"],
)
def test_unfit_text_is_refused_unparsed(text, cause, nlp, write):
    texts = [TEXTS[0], text, TEXTS[2]]
    path = write("\n".join(texts).encode(errors="surrogateescape"), "a.txt")
    for source, place in ((texts, "text 1"), (path, "a.txt, line 2")):
        with pytest.raises(ValueError, match=f"{place}: .*{cause}"):
            extract_triples(source, nlp=nlp)
        with pytest.warns(UserWarning, match="Skipped 1 "):
            assert extract_triples(source, nlp=nlp, on_error="skip").rows() == TRIPLES


@pytest.mark.parametrize("first", ["and/or", "notes.txt", ".", "km/h", "~\x01", "/"])
def test_a_text_may_look_like_a_path(first, nlp):
    assert extract_triples([first, TEXTS[0]], nlp=nlp).rows() == TRIPLES[:1]


@pytest.mark.parametrize(
    "texts", ["Yes/no?", ["24/7", "猫が寝た。"], ["and/or", "/r/cats is fun."]]
)
def test_a_full_stop_marks_a_text(texts, nlp):
    with pytest.warns(UserWarning, match="Found no"):
        assert extract_triples(texts, nlp=nlp).is_empty()


@pytest.mark.filterwarnings("ignore:Skipped")
@pytest.mark.parametrize(
    "text", ["~\ud800", "~\0", "a/\ud800*", "x*/" * 1300], ids=range(4)
)
def test_a_text_that_no_path_could_be(text, nlp):
    with pytest.raises(FileNotFoundError, match="No file or folder matches"):
        extract_triples(text)
    triples = extract_triples([text, TEXTS[0]], nlp=nlp, on_error="skip")
    assert triples.rows() == TRIPLES[:1]


def test_terminal_colours_are_no_part_of_a_word(nlp):
    coloured = f"\ufeff\x1b[1;32m{TEXTS[2]}\x1b[0m"
    assert extract_triples(coloured, nlp=nlp).rows() == TRIPLES[1:]


def test_conllu_in_a_string_is_named(clause):
    with pytest.raises(FileNotFoundError, match="write it to a file"):
        extract_triples(clause())


def test_a_mistyped_path_among_paths_is_not_parsed(clause, write, tmp_path):
    path = write(clause())
    for source in ([str(tmp_path), "corpsu"], [str(path), "my corpus"]):
        with pytest.raises(FileNotFoundError, match="pass the spaCy document"):
            extract_triples(source, nlp=MODEL)


def test_a_zipped_text_file_is_raw_text(nlp, write, tmp_path):
    write(TEXTS[0], "a.txt")
    with zipfile.ZipFile(path := tmp_path / "a.txt.zip", "w") as archive:
        archive.writestr("a.txt", TEXTS[0])
    for source in (path, tmp_path):  # a folder leaves out the archive
        assert extract_triples(source, nlp=nlp).rows() == TRIPLES[:1]


def test_a_zstandard_text_file_is_raw_text(nlp, tmp_path):
    with xopen(path := tmp_path / "a.txt.zst", "w", threads=0) as file:
        file.write(TEXTS[0])
    assert extract_triples(path, nlp=nlp).rows() == TRIPLES[:1]
