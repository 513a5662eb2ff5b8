"""Random rules give the same answers and exceptions compiled as under CPython."""

from collections import Counter

import pytest
from random_rules import compare
from rounds import seeds

pytestmark = pytest.mark.filterwarnings("ignore:.*running under CPython")


@pytest.mark.parametrize("seed", seeds(50))
def test_small_questions(seed):
    compare(seed)


@pytest.mark.parametrize("seed", seeds(3))
def test_large_tables(seed):
    compare(seed, is_large=True)


def test_the_rules_reach_native_code():
    small = Counter(compare(seed) for seed in range(1000, 1015))
    assert small["refused"] <= 4 and small["search"] >= 7, small
    assert any(compare(seed, is_large=True) == "sweep" for seed in range(6))
