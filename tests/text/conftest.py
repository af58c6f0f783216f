import pytest


@pytest.fixture
def conllu():
    """Make a sentence from words written as [form=]lemma/UPOS[:XPOS]/head/label.

    FEATS may follow after another slash.
    """

    def render(sentence):
        lines = []
        for number, word in enumerate(sentence.split(), 1):
            spellings, tags, head, label, feats = [*word.split("/"), "_"][:5]
            form, _, lemma = spellings.partition("=")
            upos, xpos = [*tags.split(":"), "_"][:2]
            fields = number, form, lemma or form, upos, xpos, feats, head, label
            lines.append("\t".join(map(str, fields)) + "\t_\t_\n")
        return "".join(lines) + "\n"

    return render


@pytest.fixture
def clause(conllu):
    def render(subject="cat", verb="chase", object_="mouse"):
        return conllu(f"{subject}/NOUN/2/nsubj {verb}/VERB/0/root {object_}/NOUN/2/obj")

    return render


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="corpus.conllu"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def nlp():
    model = pytest.importorskip("en_core_web_sm", reason="needs spaCy's English model")
    return model.load()
