import tracemalloc
from collections import Counter
from itertools import product

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sktensorcomp import count_corpus, extract_triples
from sktensorcomp.text import _sources

WORDS = st.sampled_from(["ant", "Ant", "bee", "cow", "doe", "eel", "fox", "été"])
TAGS = st.sampled_from(["NOUN", "NOUN", "VERB", "PROPN", "ADJ", "DET", "PUNCT"])
LIMITS = st.none() | st.integers(1, 6)


@st.composite
def sentences(draw):
    """Rows (lemma, tag, head, label): at most one subject and object per word."""
    order = draw(st.permutations(range(draw(st.integers(1, 9)))))
    rows, taken = {}, set()
    for rank, word in enumerate(order):
        head = draw(st.sampled_from(order[:rank])) + 1 if rank else 0
        tag = draw(TAGS) if rank else "VERB"
        labels = ["nsubj", "obj", "dep"] + ["conj"] * (tag != "VERB")
        label = draw(st.sampled_from([x for x in labels if (head, x) not in taken]))
        if label in ("nsubj", "obj"):
            taken.add((head, label))
        rows[word] = (draw(WORDS), tag, head, label if rank else "root")
    return [rows[word] for word in sorted(rows)]


def plain_counts(corpus, window, nouns, verbs, contexts, keep, stop_words):
    corpus = [[(word.lower(), *rest) for word, *rest in rows] for rows in corpus]
    content = ("NOUN", "VERB", "PROPN", "ADJ")

    def top(tags, limit, keep=(), drop=()):
        seen = Counter(w for rows in corpus for w, tag, *_ in rows if tag in tags)
        ranked = sorted(set(seen) - set(drop), key=lambda word: (-seen[word], word))
        return set(ranked[:limit]) | (set(keep) & set(ranked))

    known = {"NOUN": top(["NOUN"], nouns, keep), "VERB": top(["VERB"], verbs, keep)}
    columns = top(content, contexts, drop=stop_words)

    def children(rows, head, label):
        return [i for i, row in enumerate(rows, 1) if row[2:] == (head, label)]

    def fillers(rows, head, label):
        for child in children(rows, head, label):
            word, tag, *_ = rows[child - 1]
            if tag == "NOUN" and word in known[tag]:
                yield word
            yield from fillers(rows, child, "conj")

    windows, triples, pairs = Counter(), Counter(), Counter()
    for rows in corpus:
        tokens = enumerate(row[:2] for row in rows if row[1] != "PUNCT")
        for (i, (word, tag)), (j, (context, kind)) in product(tokens, repeat=2):
            is_near = i != j and (window is None or abs(i - j) <= window)
            is_context = kind in content and context in columns
            if is_near and is_context and word in known.get(tag, ()):
                windows[word, tag, context] += 1
        for i, (verb, tag, *_) in enumerate(rows, 1):
            if tag == "VERB" and verb in known[tag] and children(rows, i, "obj"):
                subjects, objects = (
                    list(fillers(rows, i, x)) for x in ("nsubj", "obj")
                )
                triples.update(product(subjects, [verb], objects))
                pairs.update((verb, "subject", noun) for noun in subjects)
                pairs.update((verb, "object", noun) for noun in objects)
    return windows, triples, pairs


def counts_of(corpus):
    table, windows = corpus.contexts, {}
    parts = (
        ("NOUN", table.nouns, table.noun_rows),
        ("VERB", table.verbs, table.verb_rows),
    )
    for tag, words, rows in parts:
        for (row, column), count in rows.todok().items():
            windows[words[row], tag, table.columns[column]] = count
    frames = corpus.triples, corpus.pairs
    return windows, *({row[:3]: row[3] for row in frame.rows()} for frame in frames)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    corpus=st.lists(sentences(), max_size=12),
    batch=st.sampled_from([500, 10_000]),
    options=st.fixed_dictionaries(
        dict.fromkeys(["window", "nouns", "verbs", "contexts"], LIMITS)
        | dict.fromkeys(
            ["keep", "stop_words"], st.lists(st.sampled_from(["bee", "fox"]))
        )
    ),
)
def test_agrees_with_a_plain_counter(
    corpus, batch, options, conllu, write, monkeypatch
):
    monkeypatch.setattr(_sources, "CONLLU_BATCH", batch)
    # One frequent clause keeps the counts from being empty, which is an error.
    clause = [("ant", "NOUN", 2, "nsubj"), ("ant", "VERB", 0, "root")]
    corpus = corpus + 20 * [[*clause, ("ant", "NOUN", 2, "obj")]]
    parses = (" ".join("/".join(map(str, row)) for row in rows) for rows in corpus)
    path = write("".join(map(conllu, parses)))
    counted = count_corpus(path, wide=False, proper_nouns=False, **options)
    assert counts_of(counted) == plain_counts(corpus, **options)


def test_limits_agree_with_corpus_limit(clause, write):
    path = write(3 * clause() + 2 * clause("owl", "eat") + clause("fox", "see", "hen"))
    limits = {"nouns": 2, "verbs": 1, "keep": ["Owl", "eat", "unseen"]}
    corpus = count_corpus(path, **limits)
    assert set(corpus.contexts.nouns) == {"mouse", "cat", "owl"}
    assert counts_of(corpus) == counts_of(count_corpus(path).limit(**limits))


def test_english_stop_words_are_no_contexts(clause, write):
    corpus = count_corpus(write(clause(verb="have")), stop_words="english")
    assert corpus.contexts.columns == ("cat", "mouse")
    assert corpus.triples.rows() == [("cat", "have", "mouse", 1)]


def test_verbose_reports_on_standard_error(clause, write, capsys):
    path = write(2 * clause() + clause("owl"))
    count_corpus(path, nouns=2)
    assert capsys.readouterr() == ("", "")
    count_corpus(path, nouns=2, verbose=True)
    output, report = capsys.readouterr()
    assert output == ""
    assert "9 words and 3 triples" in report
    assert "left out 1 of" in report


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"window": 0}, ValueError, "window == 0"),
        ({"verbs": 1.5}, TypeError, "verbs must be"),
        ({"on_error": "ignore"}, ValueError, "'raise', 'skip'"),
        ({"stop_words": "french"}, ValueError, "'english', a list"),
        ({"keep": [None]}, TypeError, "keep must hold strings"),
        ({"nouns": 1}, ValueError, "outside the vocabulary"),
        ({"stop_words": ["cat", "chase", "mouse"]}, ValueError, "shorten the stop"),
    ],
)
def test_bad_options(options, error, message, clause, write):
    with pytest.raises(error, match=message):
        count_corpus(write(clause()), **options)


def test_text_without_triples_is_explained(conllu, write):
    with pytest.raises(ValueError, match=r"no .* triple in 2 words.*labels of UD"):
        count_corpus(write(conllu("Katze/NOUN/2/sb schlafen/VERB/0/ROOT")))


def test_memory_does_not_follow_the_input(clause, write, monkeypatch):
    monkeypatch.setattr(_sources, "CONLLU_BATCH", 50_000)
    text = 20 * "".join(clause(f"noun{i}") for i in range(100))
    count_corpus(write(text))  # compiles
    peaks = []
    for copies in (1, 10):
        path = write(copies * text)
        tracemalloc.start()
        corpus = count_corpus(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert corpus.triples["count"].sum() == 2000 * copies
    assert peaks[1] < 1.5 * peaks[0]


def test_treebank_counts_are_its_triples(shared_data):
    folder = shared_data / "treebank"
    triples = Counter(extract_triples(folder).rows())
    assert len(triples) > 500
    assert counts_of(count_corpus(folder, wide=False))[1] == triples


@pytest.mark.slow
def test_sample_follows_the_wikipedia_tables(shared_data):
    path = shared_data / "wikipedia" / "sample.conllu.gz"
    corpus = count_corpus(path, wide=False, proper_nouns=False)
    tables = pl.read_parquet(shared_data / "wikipedia" / "triples.parquet")
    roles = ["subject", "verb", "object"]
    comparable = corpus.triples.filter(
        pl.col(role).is_in(tables[role].unique().to_list()) for role in roles
    )
    assert len(comparable) > 15_000
    assert len(comparable.join(tables, on=roles)) > 0.85 * len(comparable)
