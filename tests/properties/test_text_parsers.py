"""Whatever a CoNLL-U file holds, it gives a result or a ValueError that explains."""

import gzip
import re
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sktensorcomp import count_corpus, extract_phrases, extract_triples
from sktensorcomp.core import SLOTS
from sktensorcomp.reading import as_phrases

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

READERS = (
    extract_triples,
    extract_phrases,
    count_corpus,
    partial(count_corpus, wide=False),
)
# NumPy's own errors are ValueErrors too, and must not pass for refusals.
REFUSALS = r"on_error='skip'|Found no|global\.columns|cut short|No noun or verb"
COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
CAT = (
    "1\tcats\tcat\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n"
    "2\tchase\tchase\tVERB\tVBP\tVerbForm=Fin\t0\troot\t_\t_\n"
    "3\tmice\tmouse\tNOUN\tNNS\t_\t2\tobj\t_\tSpaceAfter=No\n\n"
)
VALID = f"# global.columns = {COLUMNS}\n{CAT}1-2\tcatschase" + 8 * "\t_" + f"\n{CAT}"


def one_of(words, *others):
    return st.sampled_from([*words.split(), *others])


WORDS = one_of(
    "cat mouse that which who be by to not nor , ( ) - promise allow lassen give it "
    "no never nobody neither without instead yet too or but than only if ? fail ne que "
    "aim querer se él à an करना ing _ -PRON- <unk> <absent> | + # = a|b an|bauen "
    "a-1 _^ +가 가+ 먹+다",
    *("", " ", "lavar él", " él", "\u200b", "\u2028", "\x85", "\x1c"),
)
TAGS = one_of("VERB VERB VERB AUX NOUN NOUN PROPN PRON PRON ADP ADJ PUNCT _")
XPOS = one_of("_ VBN VBG VBD NN IN PTKVZ VV+EF")
FEATS = one_of(
    "_ _ VerbForm=Part Voice=Pass Voice=Cau PronType=Rel PronType=Prs PronType=Int "
    "Case=Dat Animacy=Anim|Case=Ins Person=1 Person=4|Number=Plur Mood=Imp "
    "|=| Reflex=Yes Polarity=Neg PronType=Neg"
)
LABELS = one_of(
    "nsubj nsubj nsubj:pass nsubj:outer nsubj:caus obj obj obj:lvc iobj conj conj cc "
    "cop case obl obl:arg obl:agent agent prep pobj pcomp xcomp xcomp ccomp acomp attr "
    "advcl advmod acl acl:relcl mark mark:rel aux aux:pass aux:caus expl expl:impers "
    "neg det flat appos compound compound:prt compound:lvc amod punct root sb _"
)
DEPS = one_of("_ 1:nsubj 2:nsubj|3:nsubj:xsubj")
ODD_HEADS = one_of("0 1 2 3 4 10 -1 _ 1.1 01 \u0661", "", "9" * 30)
PIECES = one_of(
    f"# - . _ 0 1 2 9 1-2 1-9999 1.1 global.columns = {COLUMNS}",
    *("\t", "\n", "\r", " ", "\0", "\ufeff", "\udcff", "\n# global.columns = "),
).map(lambda piece: piece.encode(errors="surrogateescape"))


@st.composite
def sentences(draw, heads=None):
    """A tree, or with `heads` whatever those make of it."""
    order = draw(st.permutations(range(1, draw(st.integers(2, 10)))))
    lines = {}
    for rank, word in enumerate(order):
        head = draw(
            heads if heads is not None else st.sampled_from(order[:rank] or [0])
        )
        spelling = map(draw, (WORDS, WORDS, TAGS, XPOS, FEATS))
        fields = word, *spelling, head, draw(LABELS), draw(DEPS), "_"
        lines[word] = "\t".join(map(str, fields)) + "\n"
    return "".join(lines[word] for word in sorted(lines)) + "\n"


@st.composite
def mutations(draw):
    data = bytearray(VALID.encode())
    for _ in range(draw(st.integers(1, 6))):
        start = draw(st.integers(0, len(data)))
        data[start : start + draw(st.integers(0, 6))] = draw(
            PIECES | st.binary(max_size=2)
        )
    return bytes(data)


@st.composite
def rearranged(draw):
    names = draw(st.lists(one_of(COLUMNS, "MY:OWN"), max_size=3))
    names = draw(st.permutations([*names, "ID", "FORM", "UPOS", "HEAD", "DEPREL"]))
    lines = [f"# global.columns = {' '.join(names)}"]
    for line in draw(sentences()).split("\n")[:-2]:
        fields = dict(zip(COLUMNS.split(), line.split("\t"), strict=True))
        lines.append("\t".join(fields.get(name, "*") for name in names))
    return "\n".join(lines).encode()


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsed")

    def write_file(data, suffix=""):
        path = folder / f"corpus.conllu{suffix}"
        path.write_bytes(data)
        return path

    return write_file


def assert_read_or_refused(path, on_error):
    for read in READERS:
        try:
            result = read(path, on_error=on_error)
        except ValueError as error:
            result = str(error)
        if isinstance(result, str):
            assert re.search(REFUSALS, result)
        elif len(frame := getattr(result, "triples", result)):
            assert len(as_phrases(frame.select(SLOTS))) == len(frame)


@settings(max_examples=60)
@given(
    st.one_of(
        st.binary(),
        st.lists(PIECES).map(b"".join),
        mutations(),
        rearranged(),
        sentences(ODD_HEADS).map(str.encode),
    ),
    st.sampled_from(["raise", "skip"]),
)
def test_any_bytes(write, data, on_error):
    assert_read_or_refused(write(data), on_error)


@given(
    st.integers(0, 150), st.binary(max_size=3), st.sampled_from([".gz", ".xz", ".bz2"])
)
def test_a_damaged_compressed_file(write, at, damage, suffix):
    data = gzip.compress(VALID.encode(), mtime=0)
    assert_read_or_refused(write(data[:at] + damage + data[at + 1 :], suffix), "skip")


@settings(max_examples=12)
@given(st.lists(sentences() | sentences(ODD_HEADS), min_size=4, max_size=8))
def test_no_sentence_affects_another(write, parses):
    def rows(extract, text):
        # Whether a file marks its agents is the one thing that its sentences share.
        text += "1\tby\tby\tADP\t_\t_\t0\tobl:agent\t_\t_\n\n"
        frame = extract(write((text + CAT).encode()), on_error="skip").select(SLOTS)
        assert len(as_phrases(frame)) == len(frame)
        return frame.rows()[:-1]

    for extract in (extract_triples, extract_phrases):
        apart = [row for parse in parses for row in rows(extract, parse)]
        assert rows(extract, "".join(parses)) == apart
    path = write("".join([*parses, CAT]).encode())
    for wide in (False, True):
        counted = count_corpus(path, wide=wide, on_error="skip").triples
        assert ("cat", "chase", "mouse") in counted.select(SLOTS).rows()


@pytest.mark.parametrize("label", ["conj", "xcomp", "obl", "compound:prt"])
@pytest.mark.parametrize("is_chain", [False, True])
def test_the_longest_sentence_needs_no_recursion(write, label, is_chain):
    lines = (
        f"{n}\tgo\tgo\tVERB\t_\t_\t{n - 1 if is_chain else 2}\t{label}\t_\t_\n"
        for n in range(4, 1001)
    )
    assert_read_or_refused(write((CAT[:-1] + "".join(lines)).encode()), "raise")
