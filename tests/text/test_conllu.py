import bz2
import gzip
import lzma
import re
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sktensorcomp import count_corpus, extract_phrases, extract_triples
from sktensorcomp.text import _sources

CAT, OWL = ("cat", "chase", "mouse"), ("owl", "eat", "vole")


@pytest.fixture
def two(clause):
    return "# text = first\n" + clause(*CAT) + clause(*OWL)


def line(id_, form, lemma, upos, head, label):
    return f"{id_}\t{form}\t{lemma}\t{upos}\t_\t_\t{head}\t{label}\t_\t_\n"


def test_multiword_tokens_and_empty_nodes_are_not_words(write):
    text = (
        line("1-2", "catchase", "_", "_", "_", "_")
        + line(1, "cats", "cat", "NOUN", 2, "nsubj")
        + line(2, "chase", "chase", "VERB", 0, "root")
        + line(3, "mice", "mouse", "NOUN", 2, "obj")
        + line("3.1", "eat", "eat", "VERB", "_", "_")
    )
    corpus = count_corpus(write(text))
    assert corpus.triples.rows() == [(*CAT, 1)]
    assert sorted(corpus.contexts.columns) == sorted(CAT)


@pytest.mark.parametrize("form", ["owls", "ice cream", "#", '"', "null", "007", "é"])
def test_form_stands_in_for_a_missing_lemma(form, write):
    text = (
        line(1, form, "_", "NOUN", 2, "nsubj")
        + line(2, "chase", "chase", "VERB", 0, "root")
        + line(3, "Mice", "Mouse", "NOUN", 2, "obj")
    )
    assert count_corpus(write(text)).triples.rows() == [(form, "chase", "mouse", 1)]


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order marks": lambda text: "\ufeff" + text.replace("\n\n", "\n\n\ufeff"),
    "blank separator": lambda text: text.replace("\n\n", "\n \t \n"),
    "many separators": lambda text: "\n" + text.replace("\n\n", "\n\n\n\n"),
    "no separator": lambda text: text.replace("\n\n", "\n"),
    "no final newline": str.rstrip,
    "trailing tabs": lambda text: text.replace("\n", "\t\t\t\n"),
    "upper case": str.upper,
    "lower case": str.lower,
}


@pytest.mark.parametrize("batch", [25, 100, _sources.CONLLU_BATCH])
@pytest.mark.parametrize("form", SAVED_AS)
def test_every_sentence_is_read(form, batch, two, write, monkeypatch):
    monkeypatch.setattr(_sources, "CONLLU_BATCH", batch)
    assert extract_triples(write(SAVED_AS[form](two))).rows() == [CAT, OWL]


@pytest.mark.parametrize(
    ("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".XZ", lzma)]
)
def test_compressed_files(suffix, module, two, write):
    data, name = module.compress(two.encode()), "corpus.conllu" + suffix
    assert extract_triples(write(data, name)).rows() == [CAT, OWL]
    for misnamed in (write(two, name), write(data, "corpus.conllu")):
        assert extract_triples(misnamed).rows() == [CAT, OWL]
    with pytest.raises(ValueError, match=f"{name} is cut short or damaged"):
        extract_triples(write(data[:-12], name))


def test_a_zip_of_one_file(two, tmp_path):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        archive.writestr("corpus.conllu", two)
    assert extract_triples(tmp_path / "corpus.zip").rows() == [CAT, OWL]


GOOD = line(1, "a", "a", "NOUN", 0, "root")
MALFORMED = {
    "spaces": (GOOD.replace("\t", " "), 1, "10 tab-separated fields"),
    "few fields": (GOOD + "2\tb\n", 2, "10 tab-separated fields"),
    "many fields": (GOOD.replace("\n", "\tx\n"), 1, "10 tab-separated fields"),
    "gap": (GOOD + line(3, "b", "b", "X", 1, "dep"), 2, "word IDs"),
    "letter ID": (line("x", "b", "b", "X", 0, "root"), 1, "word IDs"),
    "no head": (line(1, "b", "b", "X", "_", "_"), 1, "HEAD"),
    "negative head": (line(1, "b", "b", "X", -1, "dep"), 1, "HEAD"),
    "far head": (GOOD + line(2, "b", "b", "X", 3, "dep"), 2, "HEAD"),
    "huge head": (line(1, "b", "b", "X", 2**64 + 1, "dep"), 1, "HEAD"),
    "own head": (line(1, "b", "b", "VERB", 1, "conj"), 1, "cycle"),
    "cycle": (
        line(1, "a", "a", "VERB", 2, "conj") + line(2, "b", "b", "VERB", 1, "conj"),
        1,
        "cycle",
    ),
    "latin-1": (GOOD.replace("a", "caf\udce9"), 1, "UTF-8"),
    "long line": (GOOD.replace("root", "x" * 1_000_001), 1, "1,000,000 bytes"),
    "endless line": (GOOD + "x" * 9_000_000 + "\n", 2, "1,000,000 bytes"),
    "long sentence": (
        GOOD + "".join(line(i, "b", "b", "X", 1, "dep") for i in range(2, 1002)),
        1001,
        "1,000 words",
    ),
    "many triples": (
        line(1, "v", "v", "VERB", 0, "root")
        + line(2, "s", "s", "NOUN", 1, "nsubj")
        + line(3, "o", "o", "NOUN", 1, "obj")
        + "".join(line(i, "n", "n", "NOUN", 2 + i % 2, "conj") for i in range(4, 70)),
        1,
        "1,000 triples",
    ),
}


@pytest.mark.parametrize("batch", [500_000, _sources.CONLLU_BATCH])
@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_sentence(name, batch, clause, write, monkeypatch):
    monkeypatch.setattr(_sources, "CONLLU_BATCH", batch)
    sentence, offset, cause = MALFORMED[name]
    text = clause(*CAT) + sentence + "\n" + clause(*OWL) + sentence
    path = write(text.encode(errors="surrogateescape"))
    place = re.escape(f"{path}, line {4 + offset}")
    with pytest.raises(ValueError, match=f"{place}: .*{cause}.*on_error='skip'"):
        extract_triples(path)
    with pytest.warns(UserWarning, match=f"Skipped 2 .*{cause}.*{place}") as caught:
        corpus = count_corpus(path, on_error="skip")
    assert [warning.filename for warning in caught] == [__file__]
    assert sorted(corpus.triples.rows()) == [(*CAT, 1), (*OWL, 1)]
    assert sorted(corpus.contexts.columns) == sorted(CAT + OWL)


def test_line_numbers_hold_across_blocks(clause, write, monkeypatch):
    monkeypatch.setattr(_sources, "CONLLU_BATCH", 50_000)
    path = write(1000 * clause() + "x" * 2_100_000 + "\nx\n\n" + clause() + "oops\n")
    with pytest.warns(UserWarning, match=r"line 4001\).*line 4008\)"):
        assert len(extract_triples(path, on_error="skip")) == 1001


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_read_on_request(encoding, clause, write):
    path = write(clause("élan").encode(encoding))
    with pytest.raises(ValueError, match=r"line 1: not text saved as UTF-8.*encoding="):
        extract_triples(path)
    for read in (extract_triples, extract_phrases):
        assert read(path, encoding=encoding)["subject"].item() == "élan"
    assert "élan" in count_corpus(path, encoding=encoding).contexts.nouns


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=st.lists(st.tuples(st.integers(0, 99), st.sampled_from("\t\n#-.0123 _x"))))
@pytest.mark.filterwarnings("ignore:Skipped")
def test_damage_stays_within_its_sentence(edits, clause, write):
    damaged = list(clause("a", "b", "c"))
    for position, character in edits:
        damaged[position % len(damaged)] = character
    path = write(clause(*CAT) + "".join(damaged) + "\n\n" + clause(*OWL))
    triples = extract_triples(path, on_error="skip").rows()
    assert (triples[0], triples[-1]) == (CAT, OWL)


def as_plus(text, columns):
    names = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
    lines = [f"# global.columns = {columns}"]
    for row in text.split("\n"):
        fields = dict(zip(names.split(), row.split("\t"), strict=False))
        values = (fields.get(name, "*") for name in columns.split())
        lines.append("\t".join(values) if len(fields) > 1 else row)
    return "\n".join(lines)


@pytest.mark.parametrize("batch", [25, _sources.CONLLU_BATCH])
def test_conllu_plus(batch, two, write, monkeypatch):
    monkeypatch.setattr(_sources, "CONLLU_BATCH", batch)
    joined = (
        two
        + as_plus(two, "FORM ID DEPREL HEAD UPOS")
        + as_plus(two, "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC MY:OWN")
    )
    folder = write(joined, "corpus.conllup").parent
    assert extract_triples(folder).rows() == 3 * [CAT, OWL]


def test_faults_of_conllu_plus(two, write):
    with pytest.raises(ValueError, match=r"no HEAD among its global\.columns"):
        extract_triples(write(as_plus(two, "ID FORM UPOS DEPREL")))
    with pytest.raises(ValueError, match=r"line 10: .*global\.columns"):
        extract_triples(write(as_plus(two, "ID FORM UPOS HEAD DEPREL")[:-1] + GOOD))
