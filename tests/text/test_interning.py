import numpy as np

from embedkit.text.interning import Interner


def test_ids_match_a_dictionary_as_the_table_grows():
    random = np.random.default_rng(0)
    words = [f"{n}{'x' * (n % 13)}" for n in random.integers(150_000, size=300_000)]
    numbers = {}
    expected = [numbers.setdefault(word, len(numbers)) for word in words]
    interner = Interner(b" ")
    assert interner.ids(" ".join(words).encode()).tolist() == expected
    assert interner.strings(np.arange(interner.known)) == list(numbers)


def test_strings_with_the_same_hash_stay_apart():
    # A Thue-Morse string and its complement collide under any polynomial hash modulo 2^64.
    one = "".join("ab"[bin(i).count("1") % 2] for i in range(2048))
    other = one.translate(str.maketrans("ab", "ba"))
    assert Interner(b" ").ids(f"{one} {other} {one}".encode()).tolist() == [0, 1, 0]
