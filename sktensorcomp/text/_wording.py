"""Some words of a sentence as one string, the way they are written."""

from collections.abc import Iterable

from ._labels import PUNCTUATION
from ._trees import Word

MAX_CHARACTERS = 1_000
_PAIRED = {*'"“”„«»‘’`()[]{}', "'", "``", "''"}  # noqa: RUF001


def wording(words: Iterable[Word]) -> str:
    """The text of the words, with one space for each gap.

    If it is too long, the words farthest from the first one given are left out.
    """
    words = list(dict.fromkeys(words))
    text = _join(_trim(sorted(words)))
    if len(text) > MAX_CHARACTERS:
        head, room = words[0].index, MAX_CHARACTERS + 1
        kept: list[Word] = []
        for word in sorted(words, key=lambda word: abs(word.index - head)):
            room -= len(word.text) + 1
            if room < 0 and kept:
                break
            kept.append(word)
        text = _join(_trim(sorted(kept)))[:MAX_CHARACTERS]
    return text


def _trim(words: list[Word]) -> list[Word]:
    """Drop outer punctuation, but for a quote or bracket whose partner is inside."""
    present = {word.index for word in words}
    words = [
        word
        for word in words
        # A comma or a bracket goes with the aside that it sets off.
        if word.text and all(word.index + step in present for step in _steps(word))
    ]
    inner = [at for at, word in enumerate(words) if not _is_punctuation(word)]
    if not inner:
        return []
    start, stop = inner[0], inner[-1] + 1
    marks = [w for w in words[start:stop] if w.text in _PAIRED and w.tag == PUNCTUATION]
    if len(marks) % 2:
        closers = [at for at in range(stop, len(words)) if words[at].text in _PAIRED]
        if start and words[start - 1].text in _PAIRED:
            start -= 1
        elif closers:
            stop = closers[0] + 1
    return words[start:stop]


def _steps(word: Word) -> tuple[int, ...]:
    """Where a mark needs a neighbour."""
    return {",": (-1, 1), "(": (1,), ")": (-1,)}.get(word.text, ())


def _is_punctuation(word: Word) -> bool:
    return word.tag == PUNCTUATION and not any(map(str.isalnum, word.text))


def _join(words: list[Word]) -> str:
    pieces, at = [], 0
    while at < len(words):
        text, size = words[at].text, 1
        if contraction := words[at].contraction:
            token, parts = contraction
            if [word.index for word in words[at : at + len(parts)]] == list(parts):
                text, size = token or text, len(parts)
        at += size
        last = words[at - 1]
        is_adjacent = at < len(words) and words[at].index == last.index + 1
        pieces += [text, last.space if is_adjacent else " "]
    return "".join(pieces[:-1])
