"""extract_phrases against CaRB's tuples: ``python -m benchmarks.extraction``."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import spacy

from sktensorcomp import ABSENT, extract_phrases

from .tasks import development_set

Phrase = Sequence[str]


def read_gold() -> dict[str, list[Phrase]]:
    """The tuples that people found in each sentence."""
    gold = defaultdict(list)
    for sentence, *phrase in development_set("openie").fill_null("").rows():
        gold[sentence].append(phrase)
    return gold


def token_f1(first: str, second: str) -> float:
    """Tokens are runs of letters and digits, in lower case."""
    one, other = (
        Counter(re.findall(r"\w+", slot.replace(ABSENT, "").lower()))
        for slot in (first, second)
    )
    return 2 * (one & other).total() / max(one.total() + other.total(), 1)


def agree(first: Phrase, second: Phrase) -> bool:
    return all(token_f1(*slots) >= 0.5 for slots in zip(first, second, strict=True))


def describe(gold: list[list[Phrase]], extracted: list[list[Phrase]]) -> str:
    """Both arguments hold the phrases of each sentence."""

    def share(wanted: list[list[Phrase]], offered: list[list[Phrase]]) -> float:
        is_met = [
            any(agree(phrase, other) for other in others)
            for phrases, others in zip(wanted, offered, strict=True)
            for phrase in phrases
        ]
        return sum(is_met) / len(is_met)

    return (
        f"finds {share(gold, extracted):.1%} of the tuples with "
        f"{sum(map(len, extracted)) / len(gold):.2f} phrases a sentence, of which "
        f"{share(extracted, gold):.1%} match a tuple"
    )


def main() -> None:
    gold = read_gold()
    documents = list(spacy.load("en_core_web_sm", exclude=["ner"]).pipe(gold))
    phrases: list[list[Phrase]] = [[] for _ in documents]
    for text, _, *phrase in extract_phrases(documents).rows():
        phrases[text].append(phrase)
    tuples = list(gold.values())
    print(f"{sum(map(len, tuples)):,} tuples in {len(tuples):,} sentences")
    print("extract_phrases", describe(tuples, phrases))


if __name__ == "__main__":
    main()
