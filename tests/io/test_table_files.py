import pandas as pd
import polars as pl
import pytest

from sktensorcomp import Corpus
from sktensorcomp.io import _streams

pytestmark = pytest.mark.filterwarnings("error")

SVO = ("subject", "verb", "object")
ROWS = [("cat", "chase", "mouse", 3), ("owl", "eat", "vole", 12)]
HEADER = "subject,verb,object,count\n"
BODY = "Cat,chase,mouse,3\nowl,eat,vole,12\n"
CLEAN = HEADER + BODY


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|", ", ", "   "])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BODY,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.rstrip(),
        f"```csv\n{CLEAN}```\n",
        HEADER.upper() + BODY,
        "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
        "\n" + BODY.replace("\n", "\n\n,,,\n"),
        "Counts of subject verb object triples\n\n" + CLEAN,
        'The "best triples,,,\nsource,survey\n' + CLEAN,
        HEADER + BODY.replace("3\n", "3\n" + HEADER),
        "id,Count,Object,Verb,Subject\n1,3,mouse,chase,Cat\n2,12,vole,eat,owl\n",
        '"subject","verb","object","count"\n"Cat","chase","mouse","3"\nowl,eat,vole,12',
        "\ufeff" + HEADER + BODY.replace("3\n", "3\n\ufeff" + HEADER.upper()),
        BODY.replace("owl", '\ufeff"owl"').replace("3", "3\u200b"),
        CLEAN.replace("verb", "verb\u200b").replace("mouse", "\u200bmou\xadse"),
        CLEAN.replace("3", "3.0").replace("12", "1.2e1"),
    ],
)
def test_files_as_people_save_them(read, text, separator):
    assert read(text.replace(",", separator)) == ROWS


@pytest.mark.parametrize("header", ["subject\tverb\tobject\n", ""])
def test_rows_count_once_without_a_count_column(read, header):
    assert read(header + "a\tb\tc\n" * 2) == [("a", "b", "c", 2)]


@pytest.mark.parametrize("word", ["null", "nan", "NA", "true", "007", "#", "猫"])
def test_words_stay_text(read, word):
    assert read(f"{HEADER}{word},{word},{word},2\n") == [(*[word.lower()] * 3, 2)]


def test_tsv_rows_that_start_with_a_quote_stay_apart(read):
    rows = read('"\topen\tquote\n"a\tb\tc\nd\te\tf"\n')
    assert [row[:3] for row in rows] == [
        ('"', "open", "quote"),
        ('"a', "b", "c"),
        ("d", "e", 'f"'),
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('a,sells,5" disk', ("a", "sells", '5" disk')),
        ('a,say "hi" to,b""c', ("a", 'say "hi" to', 'b""c')),
        ('a, "b, c" , """"', ("a", "b, c", '"')),
        ('x^,PAR1,"BZh"', ("x^", "PAR1", "BZh")),
        ('"Weird Al" Yankovic,sang,it', ('"Weird Al" Yankovic', "sang", "it")),
        ("<a>\t<b>\t<c>", ("<a>", "<b>", "<c>")),
        ("[x],(b),(c)", ("[x]", "(b)", "(c)")),
        ("PAR1,binds,thrombin", ("PAR1", "binds", "thrombin")),
    ],
)
def test_what_a_strict_reader_would_take_for_something_else(read, line, words):
    assert read(f"{line}\n" * 3, header=False) == [(*map(str.lower, words), 3)]


def test_a_table_in_markdown(read):
    text = "| subject | verb | object |\n|:---|---|---|\n| owl | eat | vole |\n"
    assert read(text) == [("owl", "eat", "vole", 1)]


def test_a_column_name_may_be_a_word(read):
    assert read("pupil,study,subject,2\n") == [("pupil", "study", "subject", 2)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1,5", "2"], [1.5, 2]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1.234", "0,5"], [1234, 0.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1 234", "0.125"], [1234, 0.125]),
    ],
)
def test_the_column_settles_the_decimal_mark(read, written, expected):
    rows = read("".join(f"a;b;c{i};{count}\n" for i, count in enumerate(written)))
    assert [row[3] for row in rows] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\na,,c,1\n", r"t\[1\].csv, line 5: the verb is missing"),
        (CLEAN + "a,b,c\n", "line 4: expected 4 fields, found 3"),
        (CLEAN + "a,b,c,\n", "line 4: the count is missing"),
        (CLEAN + "#N/A,#N/A,#N/A,1\n", "line 4: .* is a spreadsheet's error"),
        (CLEAN + "a,b,c,-1\n", "line 4: the count '-1' is negative"),
        (CLEAN + "a,b,c,NaN\n", "line 4: the count 'NaN' is not finite"),
        (CLEAN + "a,b,c,inf\n", "line 4: the count 'inf' is not finite"),
        (CLEAN + "a,b,c,many\n", "line 4: the count 'many' is not a number"),
        (CLEAN + "a,b,c,1.234\n", "line 4: the count '1.234' is ambiguous"),
        (CLEAN + 'a,b,c,"1,234"\n', "line 4: the count '1,234' is ambiguous"),
        (CLEAN + "a,b,c,1,234\n", "line 4: expected 4 fields, found 5"),
        (CLEAN + '"a,b,c,1\nd,e,f,1\n', "line 4: a quoted field does not end"),
        (CLEAN + '",b,c,1\n",e,f,1\n', "line 4: .* runs over several lines"),
        ("subject verb object note\na b c d\na c d\n", "line 3: expected 4 fields"),
        ("verb,who,what,label\na,b,c,1\n", "'who', 'what', 'label'] is a header"),
        ("subject,verb\na,b\n", "starting .'subject', 'verb'.; expected subject, verb"),
        ("a,b,c,d,1\n", "5 column.* with no names"),
        (
            "subject,verb,object,Verb\na,b,c,d\n",
            "give each of those names to one column",
        ),
        (BODY + CLEAN, "line 1: looks like a row, but the header comes later, at 3"),
        (CLEAN + "s,v,o\na,b,c", "line 2: looks like a row"),
        ("('a', 'b', 'c')\n('d', 'e', 'f')", "brackets or single quotes"),
        ("(a; b (x); c)\n(d; e; f)", "brackets or single quotes"),
        ("0.93 (chef; cuts; onion)", "line 1: a printed tuple"),
        ("A chef cuts, he says.\n0,93: (chef; cuts; onion)", "line 2: a printed tuple"),
        ("Triples:\n1. (a, b, c)\n2. (d, e, f)", "line 2: a printed tuple"),
        ("(subject, predicate, object)\n(a, b, c)", "line 1: a printed tuple"),
        ("- [a | b | c]", "a printed tuple"),
        ('Here:\n[\n{"s": "a", "v": "b", "o": "c"}]', "no other text around it"),
        ("| a | b | c |\n|---|---|---|\n| d | e | f |", "header=True"),
        ("drug,effect,disease,0\na,b,c,5", "header=True"),
        ("drug,effect,2020\na,b,c", "header=True"),
        ("who\tdoes\twhat\toften\na\tb\tc\t5", "header=True"),
        ("<a, b, c>", "a printed tuple"),
        ("[('a', 'b', 'c'),\n ('d', 'e', 'f')]", "a printed tuple"),
        ('("relationship"<|>A<|>B<|>knows<|>7)', "a printed tuple"),
        ("0.9\t\tSimpleArgument(a,List())\tRelation(b,List())\tc", "a printed tuple"),
        ('<?xml version="1.0"?>\n<graphml a="b">', "is XML or HTML"),
        ("'a','b','c'", "brackets or single quotes"),
        (HEADER, "no rows"),
        ("", "no rows"),
        (CLEAN.encode("utf-16"), "line 1: not utf-8 .* encoding='utf-16'"),
        ((CLEAN + "café,b,c,1").encode("cp1252"), "line 4: .* encoding='cp1252'"),
        (CLEAN + "a,b,c,1,,x\n", "line 4: expected 4 fields, found 6"),
        (CLEAN + "Head,Relation,Tail,Freq.\n", "line 4: a second header"),
        (CLEAN + "verb,subject,object,count\n", "line 4: a second header"),
        (CLEAN + "subject,verb,object,year\n", "line 4: a second header"),
        ("s,v,o,n,id\na,b,c,1,7\ns,v,o,id,n", "line 3: a second header"),
        ("a b c\n" * 200 + "subject verb object", "line 201: a second header"),
        ("a,b,c\nsubject,verb,object", "line 1: looks like a row"),
        ("s,v,o\na,b,c\ntail,relation,head\nc,b,a", "line 3: a second header"),
        pytest.param("1," * 2001, "over 2,000 columns", id="wide"),
        pytest.param(CLEAN + "a" * 1_000_001, "line 4: longer than", id="long"),
    ],
)
def test_faults_name_place_and_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_lines_are_counted_across_blocks_and_quoted_line_breaks(read, monkeypatch):
    monkeypatch.setattr(_streams, "_BLOCK_LENGTH", 40)
    text = "subject,verb,object,note\n" + 'a,b,c,"x,\n\ny"\nd,e,f,\n' * 9
    assert read(text) == [("a", "b", "c", 9), ("d", "e", "f", 9)]
    with pytest.raises(ValueError, match="line 38: the object is missing"):
        read(text + "a,b,,\n")


def test_an_earlier_block_settles_the_decimal_mark(read, monkeypatch):
    monkeypatch.setattr(_streams, "_BLOCK_LENGTH", 40)
    text = "s;v;o;n\n" + "a;b;c;0,5\n" * 10 + "d;e;f;1.234\n" * 10
    assert read(text) == [("a", "b", "c", 5), ("d", "e", "f", 12340)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-8-sig"])
def test_another_encoding(read, encoding):
    data = f"{HEADER}café,serves,thé,2\r\n".encode(encoding)
    assert read(data, encoding=encoding) == [("café", "serves", "thé", 2)]
    assert read(data, encoding={"triples": encoding}) == [("café", "serves", "thé", 2)]
    with pytest.raises(ValueError, match="no text encoding 'ansi-x'"):
        read(data, encoding="ansi-x")


@pytest.mark.parametrize(
    "text",
    [
        '?s\t?p\t?o\n"Curie"@en\t"born in"\t"1867"^^<http://example.org/year>',
        "id\tnode1\tlabel\tnode2\ne1\t'Curie'@en\t\"born in\"\t1867",
    ],
    ids=["SPARQL", "KGTK"],
)
def test_a_value_loses_its_language_and_its_type(read, text):
    assert read(text) == [("curie", "born in", "1867", 1)]


def test_frames_and_parquet(tmp_path):
    frame = pl.DataFrame(ROWS, schema=[*SVO, "Count"], orient="row")
    small = frame.cast({"verb": pl.Categorical, "Count": pl.UInt8})
    small.write_parquet(tmp_path / "t[1].PARQUET")
    for source in [
        tmp_path / "t[1].PARQUET",
        small.select(reversed(small.columns)).with_columns(note=1.5),
        frame.lazy(),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, columns=frame.columns, index=[7, 7], dtype=object),
        pd.DataFrame(ROWS, columns=frame.columns).astype("category"),
        pd.DataFrame([ROWS[0], [None] * 4, ROWS[1]]).convert_dtypes(),
    ]:
        assert sorted(Corpus.from_tables(triples=source).triples.rows()) == ROWS


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"verb": ["v", None]}, ValueError, "triples, row 1: the verb is missing"),
        ({"verb": ["v", " "]}, ValueError, "row 1: the verb is missing"),
        ({"verb": [1, 2]}, TypeError, "verb must hold strings"),
        ({"count": [1, -2]}, ValueError, "row 1: the count -2 is negative"),
        ({"count": [1.0, float("nan")]}, ValueError, "row 1: the count"),
        ({"count": [True, False]}, TypeError, "count must hold numbers"),
        ({"Verb": ["v", "w"]}, ValueError, "to one column"),
    ],
)
def test_faults_in_frames(library, change, error, message):
    frame = library.DataFrame({name: ["a", "b"] for name in SVO} | change)
    with pytest.raises(error, match=message):
        Corpus.from_tables(triples=frame)


def test_sources_that_are_no_table(tmp_path):
    (tmp_path / "cut.parquet").write_bytes(b"PAR1\x15" + bytes(20))
    (tmp_path / "empty").mkdir()
    for source, error, message in [
        (tmp_path / "cut.parquet", ValueError, "is cut short or damaged"),
        (tmp_path / "none.csv", FileNotFoundError, "none.csv"),
        (tmp_path, ValueError, "cut.parquet is cut short"),
        (tmp_path / "empty", ValueError, "is a folder"),
        (pd.DataFrame([["a", "b", "c"], ["a", 7, "c"]]), TypeError, "mixes types"),
    ]:
        with pytest.raises(error, match=message):
            Corpus.from_tables(triples=source)
