"""A hash table that numbers stretches of UTF-8, with no Python object for each."""

import numpy as np

from .._utils import kernel
from ._strings import Strings

_NEWLINE = ord("\n")
_STEP = 7  # bytes that are compared at once, as one integer
_MIXER = 0x2545F4914F6CDD1D  # odd, and with its bits spread
_SIGN = -(2**63)
_BYTES_PER_STRING = 16
_USUAL_SIZE = 2**14  # the distinct strings of a batch


def number_strings(text: bytes, spans: np.ndarray) -> tuple[Strings, np.ndarray]:
    """The distinct strings of `text` in rows of (start, stop), and each row's id."""
    table = StringTable(min(len(spans), _USUAL_SIZE - 1))
    ids = table.add(text, spans)
    return table.strings(), ids


class StringTable:
    """Numbers strings in the order in which they first come. It grows as needed."""

    _size: int

    def __init__(self, expected: int = 0) -> None:
        self._clear(1 << expected.bit_length())

    def __len__(self) -> int:
        return self._size

    def add(self, text: bytes, spans: np.ndarray) -> np.ndarray:
        """The id of the string of `text` in each row of (start, stop)."""
        data = np.frombuffer(text.ljust(8), np.uint8)  # it is read 8 bytes at once
        ids, n_done = np.empty(len(spans), np.int32), 0
        while True:
            table = self._slots, self._keys, self._joined, self._starts, self._size
            n_more, self._size = _enter(data, spans[n_done:], ids[n_done:], *table)
            if (n_done := n_done + n_more) == len(spans):
                return ids
            known = self.strings()
            self._clear(2 * len(self._keys))
            self.add(known.joined, known.spans())

    def strings(self) -> Strings:
        starts = self._starts[: self._size + 1]
        return Strings(self._joined[: starts[-1]].tobytes(), starts)

    def _clear(self, capacity: int) -> None:
        self._slots = np.full(4 * capacity, -1, np.int32)
        self._keys = np.empty(capacity, np.int64)
        self._joined = np.empty(_BYTES_PER_STRING * capacity, np.uint8)
        self._starts = np.zeros(capacity + 1, np.int64)
        self._size = 0


@kernel
def _enter(
    data: np.ndarray,
    spans: np.ndarray,
    ids: np.ndarray,
    slots: np.ndarray,
    keys: np.ndarray,
    joined: np.ndarray,
    starts: np.ndarray,
    size: int,
) -> tuple[int, int]:
    """Fill `ids` until the table is full. Return how many are done, and its size."""

    def piece(text: np.ndarray, at: int, length: int) -> int:
        """Up to `_STEP` bytes, and how many they are, as a positive integer."""
        base, length, value = min(at, len(text) - 8), min(length, _STEP), 0
        for byte in range(8):  # one load, if the index is unsigned and so cannot wrap
            value |= int(np.int64(text[np.uintp(base + byte)])) << 8 * byte
        return (value >> 8 * (at - base)) & ((1 << 8 * length) - 1) | length << 56

    for span in range(len(spans)):
        start, length = int(spans[span, 0]), int(spans[span, 1] - spans[span, 0])
        # The key of a short string is the string itself; of a long one, negative.
        key, at = piece(data, start, length), _STEP
        while at < length:
            key = (key * _MIXER + piece(data, start + at, length - at)) | _SIGN
            at += _STEP
        slot = (key ^ key >> 32) * _MIXER >> 32
        while True:
            slot = (slot + 1) & (len(slots) - 1)
            known = slots[np.uintp(slot)]
            is_same = known >= 0 and keys[np.uintp(known)] == key
            if is_same and key < 0:
                at, other = 0, starts[known]
                is_same = starts[known + 1] - other == length + 1
                while is_same and at < length:
                    own = piece(data, start + at, length - at)
                    is_same = own == piece(joined, other + at, length - at)
                    at += _STEP
            if is_same or known < 0:
                break
        if known < 0:
            free = starts[size]
            if size == len(keys) or free + length >= len(joined):
                return span, size
            for at in range(length):
                joined[np.uintp(free + at)] = data[np.uintp(start + at)]
            joined[free + length], starts[size + 1] = _NEWLINE, free + length + 1
            known, slots[slot], keys[size] = size, size, key
            size += 1
        ids[span] = known
    return len(spans), size
