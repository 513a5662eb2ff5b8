import os

import pytest

os.environ["MPLBACKEND"] = "Agg"
# Cranelift checks all the code that it is given.
os.environ["WINLOSE_VERIFY"] = "1"


@pytest.fixture(
    params=[{}, {"theorem": False, "threads": 1}, {"theorem": False, "threads": 2}],
    ids=["theorem", "search-1", "search-2"],
)
def route(request):
    """Options that must never change an answer."""
    return request.param


@pytest.fixture(params=[False, True], ids=["normal", "misere"])
def misere(request):
    return request.param


@pytest.fixture(params=["euclid", "peas", "chocolate"])
def name(request):
    return request.param
