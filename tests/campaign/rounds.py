"""How long the campaign runs, and on which seeds."""

import os

ROUNDS = int(os.environ.get("WINLOSE_ROUNDS", "1"))
SEED = int(os.environ.get("WINLOSE_SEED", "0"))


def seeds(count):
    """`count` seeds for each round, none of which another WINLOSE_SEED gives."""
    return range(SEED * 10**7, SEED * 10**7 + count * ROUNDS)
