"""Give each distinct run of bytes a number, without making a Python object for it."""

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import LINE_END
from embedkit.kernel import kernel

NEWLINE = 10
# Keys are polynomials in 257, so they are exact for this many bytes, and hashes beyond it.
EXACT_BYTES = 7
HASHED = np.uint64(1 << 63)
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _intern(
    data: Array,
    is_separator: Array,
    ids: Array,
    slots: Array,
    store: Array,
    starts: Array,
    state: Array,
) -> None:
    # `slots` is an open-addressing table of (key, id), in which key 0 is free. String i stands at
    # store[starts[i]:starts[i + 1]] with a newline after it. `data` ends in a separator. `state`
    # is (bytes read, ids written, strings known), so that we can stop for the table to grow.
    at, written, known = state[0], state[1], state[2]
    mask = np.uint64(len(slots) - 1)
    while at < len(data) and known + 1 < len(starts):
        first, key = at, np.uint64(0)
        while not is_separator[data[np.uint64(at)]]:
            key = key * np.uint64(257) + np.uint64(data[np.uint64(at)])
            at += 1
        length = at - first
        if length:
            if length > EXACT_BYTES:
                key |= HASHED
            slot = (key * SCRAMBLE >> np.uint64(32)) & mask
            while slots[slot, 0]:
                if slots[slot, 0] == key:
                    if length <= EXACT_BYTES:
                        break
                    start = starts[slots[slot, 1]]
                    same = 0
                    while same < length and store[start + same] == data[first + same]:
                        same += 1
                    if same == length and store[start + length] == NEWLINE:
                        break
                slot = (slot + np.uint64(1)) & mask
            if not slots[slot, 0]:
                slots[slot, 0], slots[slot, 1] = key, known
                start = starts[known]
                for offset in range(length):
                    store[start + offset] = data[first + offset]
                store[start + length] = NEWLINE
                known += 1
                starts[known] = start + length + 1
            ids[written] = slots[slot, 1]
            written += 1
        if data[at] == NEWLINE:
            ids[written] = LINE_END
            written += 1
        at += 1
    state[0], state[1], state[2] = at, written, known


def grown(array: Array, size: int) -> Array:
    """The array itself if it has room for `size` items, or else a copy with twice that room."""
    if len(array) >= size:
        return array
    larger = np.zeros(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


def footprint(strings: int, stored_bytes: int) -> int:
    """The most memory that an interner takes for these."""
    return 200 * strings + 4 * stored_bytes


class Interner:
    """Numbers strings from 0 in the order of their first appearance."""

    def __init__(self, separators: bytes) -> None:
        self._is_separator = np.zeros(256, np.bool_)
        self._is_separator[list(separators + b"\0\n")] = True
        self._clear(1 << 16)

    def _clear(self, capacity: int) -> None:
        self.known = 0
        self._slots = np.zeros((2 * capacity, 2), np.uint64)
        self._starts = np.zeros(capacity, np.int64)
        self._store = np.zeros(0, np.uint8)

    @property
    def stored_bytes(self) -> int:
        return int(self._starts[self.known])

    def ids(self, data: bytes) -> Array:
        """The id of each string between separators, and LINE_END for each newline."""
        text = np.frombuffer(data + b"\0", np.uint8)
        ids = np.empty(len(text), np.int32)
        at = written = 0
        while at < len(text):
            if self.known + 1 == len(self._starts):
                strings = self.lines(0).replace(b"\n", b"\0")
                self._clear(4 * len(self._starts))
                self.ids(strings)
            self._store = grown(self._store, self.stored_bytes + len(text))
            state = np.array([at, written, self.known])
            _intern(text, self._is_separator, ids, self._slots, self._store, self._starts, state)
            at, written, self.known = state.tolist()
        return ids[:written]

    def listed(self, text: Array) -> Array:
        """The ids of strings that each have a newline after them, as `lines` gives them."""
        return self.ids(text.tobytes().replace(b"\n", b"\0")).copy()

    def lines(self, first: int) -> bytes:
        """The strings from id `first` on, each followed by a newline."""
        return self._store[self._starts[first] : self.stored_bytes].tobytes()

    def strings(self, ids: Array) -> list[str]:
        text = self.lines(0)
        starts, stops = self._starts[ids].tolist(), (self._starts[ids + 1] - 1).tolist()
        return [text[start:stop].decode() for start, stop in zip(starts, stops, strict=True)]
