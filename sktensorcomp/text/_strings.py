"""Many strings as one run of UTF-8, with no Python object for each."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..core import normalize_word

_NEWLINE, _SPACE, _LAST_ASCII, _A, _Z = b"\n \x7faz"


@dataclass(frozen=True)
class Strings:
    """Numbered strings without line feeds, which are decoded only when asked for."""

    joined: bytes  # with a line feed after each
    starts: np.ndarray  # of each string, and the end of `joined`

    @classmethod
    def of(cls, strings: list[str]) -> "Strings":
        joined = "\n".join(strings).encode() + b"\n" * bool(strings)
        ends = np.flatnonzero(np.frombuffer(joined, np.uint8) == _NEWLINE)
        return cls(joined, np.append(0, ends + 1))

    def __getitem__(self, index: int) -> str:
        return self.joined[self.starts[index] : self.starts[index + 1] - 1].decode()

    def spans(self) -> np.ndarray:
        return np.stack([self.starts[:-1], self.starts[1:] - 1], 1, dtype=np.int32)

    def to_list(self) -> list[str]:
        return _split(self.joined)

    def normalized(self) -> list[str]:
        """As `normalize_word`, with no Python call for the many in plain ASCII."""
        words, data = _split(self.joined.lower()), np.frombuffer(self.joined, np.uint8)
        is_odd = (data > _LAST_ASCII) | ((data <= _SPACE) & (data != _NEWLINE))
        for index in self._at(np.flatnonzero(is_odd)):
            words[index] = normalize_word(words[index])
        return words

    def unusual(self, words: Iterable[str]) -> set[int]:
        """Those that in lower case are not just a to z, or are one of these words."""
        text = b"\n" + self.joined.lower()
        data = np.frombuffer(text, np.uint8)[1:]
        places = np.flatnonzero(((data < _A) | (data > _Z)) & (data != _NEWLINE))
        found = []
        for word in ("", *filter(str.isalpha, words)):
            at = -1
            while (at := text.find(f"\n{word}\n".encode(), at + 1)) >= 0:
                found.append(at)
        return self._at(places) | self._at(np.array(found, np.intp))

    def _at(self, places: np.ndarray) -> set[int]:
        return set((self.starts.searchsorted(places, "right") - 1).tolist())


def _split(joined: bytes) -> list[str]:
    strings = joined.decode().split("\n")
    strings.pop()
    return strings
