"""Random code on containers gives in native code what it gives under CPython."""

import pytest
from random_containers import compare
from rounds import seeds

BATCH = 60


@pytest.mark.parametrize("first", seeds(4 * BATCH)[::BATCH])
def test_containers_mean_what_they_do_in_python(first):
    counts = [compare(seed) for seed in range(first, first + BATCH)]
    with_a_value, answered = map(sum, zip(*counts, strict=True))
    assert answered > 0.85 * with_a_value > BATCH
