"""Regenerate a table of docs/plausibility.md: ``python -m benchmarks.plausibility``."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import torch
from sklearn.utils import Bunch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sktensorcomp import ABSENT, SVOVectorizer, describe_phrases
from sktensorcomp.datasets import load_wikipedia
from sktensorcomp.evaluation import evaluate_plausibility

from .report import markdown_table, publish, short
from .speed._measure import timed
from .tasks import plausibility_sets

GPT2 = "openai-community/gpt2"


def pair_counts(lemmatizer: SVOVectorizer) -> Callable[[Any], np.ndarray]:
    """The sum of the log counts of a phrase's two pairs, after the same reading."""
    pairs = load_wikipedia().pairs.with_columns(pl.col("count").log1p())

    def score(X: Any) -> np.ndarray:
        read, total = describe_phrases(lemmatizer, X), 0
        for role in ("subject", "object"):
            keys = read.select(verb="predicate", noun=f"{role}_head")
            own = pairs.filter(role=role)
            found = keys.join(own, ["verb", "noun"], "left", maintain_order="left")
            total += found["count"].fill_null(0).to_numpy()
        return total

    return score


def gpt2(wording: str, batch_size: int = 128) -> Callable[[Any], np.ndarray]:
    """The log-probability of a phrase's text, in batches of one length."""
    tokenizer = AutoTokenizer.from_pretrained(GPT2)
    model = AutoModelForCausalLM.from_pretrained(GPT2, dtype=torch.bfloat16).eval()

    @torch.inference_mode()
    def score(X: Any) -> np.ndarray:
        texts = [tokenizer.bos_token + as_text(wording, *row) for row in X]
        tokens, scores = tokenizer(texts)["input_ids"], np.empty(len(X))
        lengths = np.array(list(map(len, tokens)))
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for some in np.split(rows, range(batch_size, len(rows), batch_size)):
                ids = torch.tensor([tokens[i] for i in some])
                logs = (
                    model(ids[:, :-1], use_cache=False).logits.float().log_softmax(-1)
                )
                scores[some] = logs.gather(2, ids[:, 1:, None]).sum((1, 2)).numpy()
        return scores

    return score


def as_text(wording: str, subject: str, verb: str, obj: str) -> str:
    """The bare words, or a sentence: the best of seven wordings for one argument."""
    if wording == "words":
        return " ".join(word for word in (subject, verb, obj) if word != ABSENT)
    if subject == ABSENT:
        return f"They {verb} the {obj}"
    if obj == ABSENT:
        return f"The {subject} will {verb}"
    if verb.endswith(("ss", "sh", "ch", "x", "o")):
        verb += "es"
    elif verb.endswith("y") and verb[-2] not in "aeiou":
        verb = verb[:-1] + "ies"
    elif not verb.endswith("s"):
        verb = "has" if verb == "have" else verb + "s"
    return f"The {subject} {verb} the {obj}."


def scorers(default: SVOVectorizer) -> Iterator[tuple[str, Any]]:
    corpus = load_wikipedia()
    yield "GPT-2, on a sentence", gpt2("sentence")
    yield "GPT-2, on the bare words", gpt2("words")
    yield "Log counts of pairs", pair_counts(SVOVectorizer(corpus).fit())
    yield "**`SVOVectorizer()`**", default
    for name, model in {
        "On the bundled counts": SVOVectorizer(corpus),
        "2013 model": SVOVectorizer.van_de_cruys_2013(
            corpus.limit(10_000, 1_000, 2_000)
        ),
        "2014 model": SVOVectorizer.polajnar_2014(corpus.limit()),
    }.items():
        yield name, model.fit()


def accuracy_table(default: SVOVectorizer, sets: dict[str, Bunch]) -> str:
    phrases = load_wikipedia().triples.drop("count").head(100_000).rows()
    rows, rates = [], []
    for name, model in scorers(default):
        results = [
            evaluate_plausibility(model, s.data, s.target) for s in sets.values()
        ]
        batch = phrases[:2000] if name.startswith("GPT") else phrases
        call = partial(getattr(model, "score_samples", model), batch)
        rates.append(len(batch) / timed(call)[0])
        rows.append([name, *(short(result.score) for result in results)])
        print(
            name, *results, f"{rates[-1]:,.0f} phrases a second", sep="\n", flush=True
        )
    for row, rate in zip(rows, rates, strict=True):
        row.append(f"{float(f'{rate / max(rates[:2]):.2g}'):,g}")
    return markdown_table(["", *sets, "Speed"], rows)


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    default = SVOVectorizer().fit()
    publish("plausibility.md", "accuracy", accuracy_table(default, plausibility_sets()))


if __name__ == "__main__":
    main()
