"""The commands that ask a model something, and print its answer."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ._common import (
    Columns,
    Encoding,
    Header,
    Json,
    Model,
    Quiet,
    open_model,
    printable,
    show,
    table_options,
)

_PUBLISHED = ("gs2011", "ks2013", "ks2014")
# For each kind of file, its loader and its scorer.
_KINDS = {
    "rated-pairs": ("load_judgements", "evaluate_similarity"),
    "rated-phrases": ("load_rated_phrases", "evaluate_plausibility"),
    "labelled-phrases": ("load_labelled_phrases", "evaluate_plausibility"),
    "labelled-pairs": ("load_labelled_pairs", "evaluate_labelled_pairs"),
    "contrasts": ("load_contrasts", "evaluate_contrasts"),
}

# The demo's examples.
_PHRASES = ("athlete run race", "user run command", "man damage car", "car damage man")
_QUERY = ("Google", "bought", "a small startup")
_OTHERS = (
    ("the startup", "was acquired by", "Google"),
    ("Google", "didn't buy", "a small startup"),
    ("Google", "sued", "a small startup"),
    ("a small startup", "bought", "Google"),
    ("the old farmer", "milks", "his cows"),
)
_OPEN = (("the surgeon", "removed", "?"), ("?", "was played by", "the pianist"))

HowMany = Annotated[int, Option("-k", min=1, help="How many words to list.")]
Kind = Literal[
    "rated-pairs", "rated-phrases", "labelled-phrases", "labelled-pairs", "contrasts"
]


def complete(
    model: Model,
    phrase: Annotated[
        list[str], Argument(help="A subject, a verb and an object; one is '?'.")
    ],
    k: HowMany = 10,
    candidates: Annotated[
        Path | None,
        Option(metavar="FILE", help="Try only these strings, one on each line."),
    ] = None,
    exclude_known: Annotated[
        bool, Option("--exclude-known", help="Leave out the facts that adapt learned.")
    ] = False,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """List the words that best fill a phrase's empty slot."""
    words = phrase[0].split() if len(phrase) == 1 else phrase
    if len(words) != 3 or words.count("?") != 1:
        raise ValueError(
            "Expected a subject, a verb and an object, of which one is '?'; got "
            f"{words!r:.200}. Quote the '?', and any slot that has several words."
        )

    from ..inspection import complete_phrase
    from ..io import read_strings

    strings = None
    if candidates is not None:
        strings = read_strings(candidates, "the candidates", encoding)
        if not strings:
            raise ValueError(f"{candidates} is empty. Put one candidate on each line.")
    found = complete_phrase(
        open_model(model), words, k, candidates=strings, exclude_known=exclude_known
    )
    _show_ranking(found, "word", as_json)


def similar(
    model: Model,
    phrase: Annotated[
        list[str], Argument(help="A subject, a verb and an object, or a verb alone.")
    ],
    k: HowMany = 10,
    contextualize_landmark: Annotated[
        bool | None,
        Option(
            "--contextualize-landmark/--bare-landmark",
            help="Whether each candidate gets the subject and object too.",
            show_default="in a model of role vectors",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the verbs nearest to a phrase."""
    words = phrase[0].split() if len(phrase) == 1 else phrase
    if len(words) not in (1, 3):
        raise ValueError(
            f"Expected a subject, a verb and an object, or a verb alone; got "
            f"{len(words)} words. Write '<absent>' for a missing subject or object."
        )

    from ..inspection import most_similar_verbs

    neighbors = most_similar_verbs(
        open_model(model), words, k, contextualize_landmark=contextualize_landmark
    )
    _show_ranking(neighbors, "verb", as_json)


def evaluate(
    model: Model,
    judgements: Annotated[
        str, Argument(help=f"A file of ratings, or one of {', '.join(_PUBLISHED)}.")
    ],
    against: Annotated[
        Path | None, Option(metavar="MODEL", help="Test against this model.")
    ] = None,
    bare_landmark: Annotated[
        bool, Option("--bare-landmark", help="Use only the second phrase's verb.")
    ] = False,
    data_home: Annotated[
        Path | None, Option(help="The folder of the published ratings.")
    ] = None,
    random_state: Annotated[int, Option(min=0, help="Seeds the resampling.")] = 0,
    kind: Annotated[
        Kind, Option(metavar="KIND", help=f"What the file holds: {', '.join(_KINDS)}.")
    ] = "rated-pairs",
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Score a model against people's judgements."""
    if kind != "rated-pairs" and (against or bare_landmark):
        raise ValueError("--against and --bare-landmark are only for rated pairs.")

    from .. import datasets, evaluation
    from ..models import as_similarity

    loader, scorer = _KINDS[kind]
    models = [open_model(path) for path in (model, against) if path]
    if bare_landmark:
        models = [
            as_similarity(each).set_params(contextualize_landmark=False)
            for each in models
        ]
    is_published = kind == "rated-pairs" and judgements.lower() in _PUBLISHED
    if is_published and not Path(judgements).is_file():
        found = getattr(datasets, f"fetch_{judgements.lower()}")(data_home=data_home)
    else:
        options = table_options(columns, header, encoding)
        found = getattr(datasets, loader)(judgements, **options)
    data = [found.data] if found.target is None else [found.data, found.target]
    measure = getattr(evaluation, "compare_similarity" if against else scorer)
    result = measure(*models, *data, random_state=random_state)
    show(asdict(result), repr(result), as_json)


def demo(
    n_components: Annotated[int, Option(min=1, help="The 2013 model's factors.")] = 300,
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Show the pretrained model; then fit the 2013 model and show what it learned."""
    from ..datasets import load_wikipedia
    from ..inspection import most_similar_verbs, top_factor_pairs
    from ..models import SVOVectorizer

    if not as_json:
        print(f"{_pretrained_tour()}\n\nThe 2013 model, fitted now", flush=True)
    corpus = load_wikipedia().limit(nouns=10_000, verbs=1_000, contexts=2_000)
    model = SVOVectorizer.van_de_cruys_2013(corpus, n_components, verbose=not quiet)
    model.fit()
    results, lines = [], []
    for phrase in _PHRASES:
        verbs = most_similar_verbs(model, phrase, 5)
        pairs = top_factor_pairs(model, phrase, 3)
        results.append(
            {
                "phrase": phrase,
                "nearest_verbs": [{"verb": v, "score": score} for v, score in verbs],
                "factor_pairs": [pair._asdict() for pair in pairs],
            }
        )
        nearest = ", ".join(f"{verb} {score:.2f}" for verb, score in verbs)
        lines += ["", phrase, f"  nearest verbs: {nearest}"]
        lines.append("  top factor pairs (subject x object):")
        for *_, subjects, objects, value in pairs:
            sides = f"{', '.join(subjects)}  x  {', '.join(objects)}"
            lines.append(f"    {value:.2f}  {sides}")
    show(results, "\n".join(lines), as_json)


def _pretrained_tour() -> str:
    from ..inspection import complete_phrase, most_similar_phrases
    from ..models import SVOVectorizer

    model = SVOVectorizer().fit()
    lines = ["SVOVectorizer()", "", f"cosines with: {' | '.join(_QUERY)}"]
    for phrase, cosine in most_similar_phrases(model, _QUERY, _OTHERS):
        lines.append(f"  {cosine:5.2f}  {' | '.join(phrase)}")
    for phrase in _OPEN:
        words = ", ".join(word for word, _ in complete_phrase(model, phrase, 5))
        lines += ["", " | ".join(phrase), f"  likeliest: {words}"]
    return "\n".join(lines)


def _show_ranking(found: list[tuple[str, float]], name: str, as_json: bool) -> None:
    text = "\n".join(f"{score:6.3f}  {printable(word)}" for word, score in found)
    show([{name: word, "score": score} for word, score in found], text, as_json)
