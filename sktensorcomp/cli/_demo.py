"""The pretrained model on real phrases, and then the 2013 paper's examples."""

from typing import Annotated, Any

from typer import Option

from ._options import Json, Quiet
from ._terminal import show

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
        print(f"{_pretrained_tour()}\n\nThe 2013 model, fitted now\n", flush=True)
    corpus = load_wikipedia().limit(nouns=10_000, verbs=1_000, contexts=2_000)
    model = SVOVectorizer.van_de_cruys_2013(corpus, n_components, verbose=not quiet)
    model.fit()
    results = [
        {
            "phrase": phrase,
            "nearest_verbs": [
                {"verb": verb, "score": score}
                for verb, score in most_similar_verbs(model, phrase, 5)
            ],
            "factor_pairs": [
                pair._asdict() for pair in top_factor_pairs(model, phrase, 3)
            ],
        }
        for phrase in _PHRASES
    ]
    show(results, "\n\n".join(map(_describe, results)), as_json)


def _pretrained_tour() -> str:
    from ..inspection import complete_phrase, most_similar_phrases
    from ..models import SVOVectorizer

    model = SVOVectorizer.pretrained().fit()
    lines = ["SVOVectorizer.pretrained()", "", f"cosines with: {' | '.join(_QUERY)}"]
    for phrase, cosine in most_similar_phrases(model, _QUERY, _OTHERS):
        lines.append(f"  {cosine:5.2f}  {' | '.join(phrase)}")
    lines.append("A denial stays close: it is about the same event.")
    for phrase in _OPEN:
        words = ", ".join(word for word, _ in complete_phrase(model, phrase, 5))
        lines += ["", " | ".join(phrase), f"  likeliest: {words}"]
    return "\n".join(lines)


def _describe(result: dict[str, Any]) -> str:
    verbs = (f"{near['verb']} {near['score']:.2f}" for near in result["nearest_verbs"])
    pairs = (
        f"    {pair['value']:.2f}  {', '.join(pair['subject_words'])}"
        f"  x  {', '.join(pair['object_words'])}"
        for pair in result["factor_pairs"]
    )
    return "\n".join(
        [
            result["phrase"],
            f"  nearest verbs: {', '.join(verbs)}",
            "  top factor pairs (subject x object):",
            *pairs,
        ]
    )
