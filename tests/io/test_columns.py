"""Which line is the header, and which column is which."""

import json
import re
from ast import literal_eval

import pandas as pd
import polars as pl
import pytest

from sktensorcomp import Corpus, WordLookup, WordTable

pytestmark = pytest.mark.filterwarnings("error")

SVO = ("subject", "verb", "object")
WORDS = [("dog", "bite", "man"), ("owl", "eat", "vole")]
ONCE = [(*row, 1) for row in WORDS]
COUNTED = [(*WORDS[0], 1250), (*WORDS[1], 7)]
TABLE = WordTable.from_vectors({word: [1] for row in WORDS for word in row})


def lines(header, rows, separator=","):
    text = "\n".join([header, *(",".join(map(str, row)) for row in rows)])
    return text.replace(",", separator)


def beside(*values):
    return [(*row, value) for row, value in zip(WORDS, values, strict=True)]


@pytest.fixture(
    params=[
        *("csv", "frame"),
        *(pytest.param(form, marks=pytest.mark.slow) for form in ("json", "dicts")),
    ]
)
def read_table(request, read):
    """Read a table with a header, in each form that ``from_tables`` takes."""

    def read_table(header, rows, /, **options):
        frame = pd.DataFrame(rows, columns=header.split(","))
        if request.param == "csv":
            return read(lines(header, rows), **{"header": True} | options)
        if request.param == "json":
            return read(json.dumps(frame.to_dict("records")), **options)
        source = frame if request.param == "frame" else frame.to_dict("records")
        return sorted(Corpus.from_tables(triples=source, **options).triples.rows())

    return read_table


@pytest.fixture
def check(read_table):
    """Check that ``from_tables`` and ``fit`` give the same rows, or both refuse."""

    def fit(header, rows):
        frame = pd.DataFrame(rows, columns=header.split(","))
        phrases = WordLookup(TABLE).fit_transform(frame)
        return list(zip(*map(phrases.words, SVO), phrases.counts, strict=True))

    def check(header, rows, expected):
        for reader in read_table, fit:
            if isinstance(expected, str):
                with pytest.raises(ValueError, match=expected):
                    reader(header, rows)
            else:
                assert reader(header, rows) == expected

    return check


NAMED = [
    "S,P,O",
    "?s,?p,?o",
    "h,r,t",
    "subjects,verbs,objects",
    "head,relation,tail",
    "head_entity,relation_type,tail_entity",
    "subjectLabel,propertyLabel,objectLabel",
    "subject_head,predicate,object_head",
    "source,edge,target",
    "source_node_id,type,target_node_id",
    "from,rel,to",
    "t.subject,t.verb,t.object",
    "s.value,p.value,o.value",
    "node1,label,node2",
    "arg1,rel,arg2",
    "ARG0,V,ARG1",
    "x_name,display_relation,y_name",
    "entity,attribute,value",
    ":START_ID,:TYPE,:END_ID",
    ":START_ID(Person),:TYPE,:END_ID(Place)",
    "_start,_type,_end",
    "remainder__subject,clean__verb,remainder__object",
    "Subjekt,Prädikat,Objekt",
    "主语,谓语,宾语",
]


@pytest.mark.parametrize("header", NAMED)
def test_known_names_come_in_any_order(check, read, header):
    subject, verb, object_ = header.split(",")
    check(f"{subject},{object_},{verb}", [(s, o, v) for s, v, o in WORDS], ONCE)
    check(f"count,{object_},{verb},{subject}", [r[::-1] for r in COUNTED], COUNTED)
    assert read(lines(f"Export\n\n{header}", WORDS)) == ONCE


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("subject,verb,object,source,relation", "S V O x y"),
        ("head,relation,tail,source,target", "S V O x y"),
        (
            "head_id,head_label,relation_id,relation_label,tail_id,tail_label",
            "0 S 0 V 1 O",
        ),
        ("item,itemLabel,prop,propLabel,value,valueLabel", "Q1 S P1 V Q2 O"),
        ("node1,label,node2,node1;label,label;label,node2;label", "Q1 P1 Q2 S V O"),
        ("head,head_type,relation,tail,tail_type", "S x V O y"),
        (":START_ID,since:int,:END_ID,:TYPE", "S 1999 O V"),
        ("label,source_id,target_id,properties", "V S O {}"),
        ("source,source_type,target,target_type,type", "S x O y V"),
        ("text,sentence,subject,verb,object", "3 7 S V O"),
        ("id,drug,effect,disease", "7 S V O"),
        (",0,1,2", "7 S V O"),
        ("Unnamed: 0,s,v,o", "7 S V O"),
        ("drug,relation,disease", "S V O"),
        ("keep__drug,keep__effect,keep__disease", "S V O"),
    ],
)
def test_other_tools_tables(check, header, row):
    slots = (dict(zip("SVO", words, strict=True)) for words in WORDS)
    check(header, [[each.get(c, c) for c in row.split()] for each in slots], ONCE)


@pytest.mark.parametrize(
    "header",
    [
        "source,target,description",
        "id,source,target,description,weight",
        "entity1,entity2,how",
        "person,company,type",
        "verb,who,what",
        "tail,x,head",
        "object_clean,verb_clean,subject_clean",
        "clean__disease,remainder__drug,remainder__effect",
        "subject,verb,count",
        "sentence,drug,effect,target",
        "drug,relation,target,source,note",
        "subject,activity,object,label,note",
        "start,end,relation,drug,disease",
        "Source,Company,Relation,Target",
    ],
)
def test_names_that_leave_a_doubt_are_refused_and_listed(check, read, header):
    rows = [(*row, "x", "y")[: header.count(",") + 1] for row in WORDS]
    listed = re.escape(str(header.split(",")))
    check(header, rows, listed)
    with pytest.raises(ValueError, match=f"{listed}.* columns="):
        read(lines(header, rows))


@pytest.mark.parametrize("kinds", [(0, 1), ("Directed", "Directed")])
def test_a_class_is_no_verb(check, kinds):
    rows = [(s, o, kind) for s, _, o, kind in beside(*kinds)]
    check("source,target,type", rows, "Cannot tell which is which")


@pytest.mark.parametrize("header", ["s,v,o", "drug,effect,disease"])
class TestTheCount:
    @pytest.mark.parametrize(
        "name",
        ["n", "total", "Freq.", "Sum of count", "Count of id", "COUNT(*)", "a__count"],
    )
    def test_is_named_like_one(self, check, header, name):
        check(f"{header},{name}", COUNTED, COUNTED)

    @pytest.mark.parametrize(
        "name", ["target", "y", "score", "category", "label", "year", "doc_id"]
    )
    def test_is_no_label(self, check, header, name):
        check(f"{header},{name}", beside(0, 2), ONCE)

    @pytest.mark.parametrize("name", ["weight", "size", "len", "n_hits", "freq_pm"])
    def test_is_not_guessed(self, check, read_table, header, name):
        check(f"{header},{name}", COUNTED, f"whether the column '{name}' holds")
        for column, expected in (name, COUNTED), (None, ONCE):
            found = read_table(f"{header},{name}", COUNTED, columns={"count": column})
            assert found == expected


def test_other_columns_beside_named_slots_are_ignored(check):
    check("head,relation,tail,cluster", beside(0, 2), ONCE)
    check("head,relation,tail,frequency", beside("daily", "never"), ONCE)
    check("drug,effect,disease,cluster", beside(0, 2), "whether the column 'cluster'")
    check("s,v,o,freq,total", [(*row, 9) for row in COUNTED], "the column 'freq'")
    check("s,v,o,count,total", [(*row, 9) for row in COUNTED], COUNTED)
    check("s,v,o,total", beside(1, -2), "negative")


@pytest.mark.parametrize(
    "header", ["0,1,2,3", "V1,V2,V3,V4", "col_1,col_2,col_3,col_4"]
)
def test_with_no_names_the_fourth_column_is_the_count(check, read, header):
    check(header, COUNTED, COUNTED)
    assert read(lines(header, COUNTED)) == read(lines("", COUNTED)) == COUNTED
    for others in (1, 0), (1, -1), (0.93, 0.5), (1867, 2020):
        check(header, beside(*others), "whether the column 3 holds the counts")
    check(header, [("d1", "curie", "won", 2)], "Cannot tell which is which")
    check(header, [(1, "curie", "born in", 1867)], "Cannot tell which is which")
    check(header, [("x", *row) for row in WORDS], "Cannot tell which is which")


def test_the_advice_on_counts_works_as_it_stands(read):
    text = lines("", [(v, s, o, count) for s, v, o, count in COUNTED])
    with pytest.raises(ValueError, match="columns=") as error:
        read(text, columns=["verb", "subject", "object"])
    advice = literal_eval(re.search("columns=(.*?) if", str(error.value))[1])
    assert read(text, columns=advice) == COUNTED
    assert read(text, columns=["verb", "subject", "object", "freq"]) == COUNTED

    contexts = pl.DataFrame({"word": "dog", "pos": "NOUN", "context": "x", "weight": 9})
    with pytest.raises(ValueError, match="columns=") as error:
        Corpus.from_tables(contexts, WORDS)
    advice = literal_eval(re.search("columns=(.*?) if", str(error.value))[1])
    corpus = Corpus.from_tables(contexts, WORDS, columns=advice)
    assert corpus.contexts.noun_rows.sum() == 9


@pytest.mark.parametrize(
    ("first", "separator"),
    [
        ("drug,effect,disease", ","),
        ("drug,effect,disease", ";"),
        ("Who,Does,What", "\t"),
        ("source,hit,target", "\t"),
        ("drug,relation,disease", "\t"),
        ("#a,bc,de", " "),
        ("a.name,type(r),b.name", "\t"),
    ],
)
def test_a_doubtful_first_row_is_refused_until_the_user_says(read, first, separator):
    text = lines(first, WORDS, separator)
    with pytest.raises(ValueError, match=r"line 1: .* header=True.* header=False"):
        read(text)
    assert read(text, header=False) == sorted([(*first.lower().split(","), 1), *ONCE])
    assert read(f"Title\n{text}", header=True) == ONCE
    assert read(text, columns=first.split(",")) == ONCE


def test_a_first_row_unlike_many_others_is_doubtful(read):
    with pytest.raises(ValueError, match="header=True"):
        read(lines("drug,effect,disease", WORDS * 20, "\t"))


@pytest.mark.parametrize(
    "rows",
    [
        [("dog", "wag", "tail"), *WORDS],
        [("head", "hit", "ball"), *WORDS],
        [("0", "1", "2"), ("5", "0", "3")],
        [("x1", "x2", "x3"), ("x7", "x2", "x1")],
        [("the head of it", "has a relation to", "the tail end"), *WORDS],
    ],
)
def test_a_first_row_that_is_no_header(read, rows):
    assert read(lines("", rows, "\t")) == sorted((*row, 1) for row in rows)


def test_a_flag_is_no_heading_of_counts(read):
    assert read(lines("", beside("n", "y"), "\t"), columns=[0, 1, 2]) == ONCE


def test_a_header_among_the_rows(read_table, read):
    rows = [WORDS[0], ("HEAD", "RELATION", "TAIL"), WORDS[1]]
    assert read_table("head,relation,tail", rows) == ONCE
    with pytest.raises(ValueError, match="a second header"):
        read(lines("tail,relation,head", rows))


def test_a_later_row_made_of_names(read):
    rows = [*WORDS, ("source", "relation", "target")]
    with pytest.raises(ValueError, match=r"line 4: a second header.* header=True"):
        read(lines("s,v,o", rows))
    expected = [(*row, 1) for row in rows]
    assert read(lines("s,v,o", rows), header=True) == expected
    assert read(lines("", rows), header=False) == expected


def test_tables_as_r_writes_them(read):
    assert read(lines("Var1,Var2,Var3,Freq", COUNTED)) == COUNTED
    numbered = [(i, *row) for i, row in zip((4, 9), WORDS, strict=True)]
    assert read(lines('"subject","verb","object"', numbered, " ")) == ONCE
    assert read(lines('"","V1","V2","V3"', numbered)) == ONCE


@pytest.mark.parametrize(
    "columns",
    [
        {"subject": "Who", "verb": "does", "object": "to whom", "count": "k"},
        {"subject": 3, "verb": "does", "object": 1, "count": 0},
        ["who", "does", "to whom", "k"],
        ["count", "object", "verb", "subject"],
    ],
)
def test_columns_by_name_or_position(read_table, columns):
    rows = [(*row[::-1], "x") for row in COUNTED]
    assert read_table("k,to whom,does,who,note", rows, columns=columns) == COUNTED


def test_columns_of_a_file_with_no_header(read):
    text = lines("", [(count, s, o, v) for s, v, o, count in COUNTED])
    assert read(text, columns=[1, 3, 2, 0]) == COUNTED
    assert read(text, columns={"count": 0, "verb": 3}) == COUNTED
    assert read(text, columns=[1, 3, 2]) == ONCE
    assert read(lines("", COUNTED), columns={"count": None}) == ONCE


def test_a_short_row_is_refused_though_it_has_the_columns_to_read(read):
    text = "1,a,b,c,0.9\n2,d,e,0.8\n3,f,g,h,0.7"
    with pytest.raises(ValueError, match="line 2: expected 5 fields, found 4"):
        read(text, columns=[1, 2, 3])


def test_a_list_of_our_own_names_never_overrules_the_header(read_table):
    rows = [row[::-1] for row in WORDS]
    for columns in (SVO, SVO[::-1]):
        assert read_table("object,verb,subject", rows, columns=columns) == ONCE


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"verb": "does"}}, "not exactly one 'does'"),
        ({"columns": {"verb": 3}}, "none at position 3"),
        ({"columns": {"verb": 0, "subject": 0}}, "twice"),
        ({"columns": {"s": "subject"}}, "columns must give .* subject, verb"),
        ({"columns": "s,v,o"}, "columns must give"),
        ({"columns": [0, 1]}, "columns must give"),
        ({"header": 0}, "header must be one of True, False, None"),
    ],
)
def test_wrong_options(read_table, options, message):
    with pytest.raises(ValueError, match=message):
        read_table("s,v,o", WORDS, **options)


def test_options_for_each_table(tmp_path):
    (tmp_path / "pairs.csv").write_text("dog,subject,bite\n")
    triples = pl.DataFrame(COUNTED, ["a", "b", "c", "d"], orient="row")[:, ::-1]
    corpus = Corpus.from_tables(
        triples=triples,
        pairs=tmp_path / "pairs.csv",
        columns={"triples": list("abcd"), "pairs": [2, 1, 0]},
        header={"pairs": False},
    )
    assert sorted(corpus.triples.rows()) == COUNTED
    assert corpus.pairs.rows() == [("bite", "subject", "dog", 1)]
    with pytest.raises(ValueError, match="for files, frames and lists of dicts"):
        Corpus.from_tables(triples=WORDS, columns=[2, 1, 0])
