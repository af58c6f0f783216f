import pytest

from sktensorcomp import count_corpus, extract_phrases, extract_triples

UNREADABLE = {
    "cat/_/2/nsubj chase/_/0/root mouse/_/2/obj": "UPOS.*Tag it",
    "cat/N/2/nsubj chase/V/0/root mouse/N/2/obj": "UPOS.*convert its tags",
    "Katze/NOUN/2/sb jagen/VERB/0/ROOT Maus/NOUN/2/oa": "'sb', 'oa'.*Convert it to UD",
    "cat/NOUN/2/SBJ chase/VERB/0/ROOT mouse/NOUN/2/OBJ": "'SBJ'.*Convert it to UD",
}


@pytest.mark.parametrize("read", [extract_triples, extract_phrases, count_corpus])
@pytest.mark.parametrize("parse", UNREADABLE)
def test_an_unreadable_file_is_named_among_others(parse, read, conllu, clause, write):
    paths = [write(clause()), write(conllu(parse), "odd.conllu")]
    message = f"3 words of .*odd.conllu: .*{UNREADABLE[parse]}"
    with pytest.raises(ValueError, match=message):
        read(paths)
    with pytest.warns(UserWarning, match=message) as caught:
        read(paths, on_error="skip")
    assert [warning.filename for warning in caught] == [__file__]


def test_an_empty_result_is_explained(conllu, write):
    path = write(conllu("Tom/PROPN/2/nsubj chase/VERB/0/root mouse/NOUN/2/obj"))
    with pytest.warns(UserWarning, match="in 3 words.*proper_nouns=True"):
        assert extract_triples(path).is_empty()
    with pytest.warns(UserWarning, match="no phrase in 1 words.*needs a verb"):
        assert extract_phrases(write(conllu("hello/INTJ/0/root"))).is_empty()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("read", [extract_triples, extract_phrases])
def test_nothing_is_said_of_one_odd_sentence(read, conllu, clause, write):
    odd = "".join(map(conllu, UNREADABLE))
    assert read(write(odd + clause())).select("subject", "verb", "object").row(-1) == (
        "cat",
        "chase",
        "mouse",
    )
    assert read(write("")).is_empty()
