"""Random graphs with scores and extra turns, under every method, against a plain recursion."""

from functools import cache
from itertools import accumulate, chain, product
from random import Random

import numpy as np
import pytest
from routes import forced

import winlose as wl


class Graph:
    """`moves[n]` holds (target, score, again), and `ends[n]` is what the rule returns, or None."""

    def __init__(self, rng, scoring, loops=False, size=14, unit=1):
        self.size = size = rng.randint(2, size)
        self.scoring = scoring

        def move(n):
            to = rng.randrange(size) if loops else rng.randrange(max(0, n - 9), n)
            return to, rng.randint(-4, 4) * unit * scoring, rng.random() < 0.3

        counts = [rng.randint(0, 4) if n or loops else 0 for n in range(size)]
        self.ends = [rng.choice([None] * 8 + [-1, 0, 1]) for _ in range(size)]
        self.moves = [
            [move(n) for _ in range(counts[n]) if self.ends[n] is None] for n in range(size)
        ]
        self.score = cache(self.score)

    def game(self, route, **options):
        firsts = [0, *accumulate(map(len, self.moves))]
        targets, scores, agains = map(list, zip((0, 0, False), *chain(*self.moves), strict=True))
        ends, scoring = [2 if end is None else end for end in self.ends], self.scoring

        def moves(n):
            if ends[n] != 2:
                if scoring:
                    return ends[n]
                return wl.WIN if ends[n] == 1 else wl.LOSS if ends[n] else wl.DRAW
            for i in range(firsts[n] + 1, firsts[n + 1] + 1):
                yield wl.Move(targets[i], score=scores[i], again=agains[i], name=f"move {i}")

        return forced(wl.game(moves, scoring=scoring, **options), *route)

    def score(self, n):
        worths = [self.worth(*move) for move in self.moves[n]]
        return max(worths, default=self.ends[n] or 0)

    def worth(self, to, score, again):
        return score + (self.score(to) if again else -self.score(to))

    def results(self, misere):
        """The outcome and the remoteness of each position that is no draw, ply by ply."""
        sign = -1 if misere else 1
        over = {n for n in range(self.size) if not self.moves[n]}
        known = {n: (sign * (-1 if self.ends[n] is None else self.ends[n]), 0) for n in over}
        known = {n: result for n, result in known.items() if result[0]}
        for plies in range(1, self.size + 1):
            before = dict(known)
            for n in set(range(self.size)) - over - before.keys():
                offers = [
                    before.get(to, (0,))[0] * (1 if again else -1) for to, _, again in self.moves[n]
                ]
                if max(offers):
                    known[n] = max(offers), plies
        return known


ROUTES = [("exact",), ("cpython",), ("native",), ("native", "search"), ("native", "sweep")]
each_route = pytest.mark.parametrize("route", ROUTES, ids="-".join)


@each_route
@pytest.mark.parametrize("unit", [1, 10**8, 10**15])
def test_scores(route, unit):
    for seed in range(25):
        rng = Random(seed)
        graph = Graph(rng, scoring=True, unit=unit)
        game, scores = graph.game(route), list(map(graph.score, range(graph.size)))
        for _ in range(8):
            n, question = rng.randrange(graph.size), rng.choice(["score", "wins", "outcome"])
            truth = {"score": scores, "wins": np.greater(scores, 0), "outcome": np.sign(scores)}
            if rng.random() < 0.7:
                assert getattr(game, question)(n) == truth[question][n], seed
            else:
                assert list(getattr(game, question)(range(n))) == list(truth[question][:n]), seed


@each_route
def test_best_play_collects_the_score(route):
    for seed in range(6 if "sweep" in route else 25):
        graph = Graph(Random(seed), scoring=True)
        game = graph.game(route)
        for n in range(graph.size):
            keeping = [move[0] for move in graph.moves[n] if graph.worth(*move) == graph.score(n)]
            assert game.best_move(n) == (keeping or [None])[0]
            winning = {move[0] for move in graph.moves[n] if graph.worth(*move) > 0}
            assert sorted(game.winning_moves(n)) == sorted(winning)
            line = game.line(n)
            assert line.totals[0] - line.totals[1] == graph.score(n)
            for at, move in zip(line, line.moves, strict=False):
                assert (move.position, move.score, move.again) in graph.moves[at]


@each_route
@pytest.mark.parametrize("threads", [1, 2])
def test_pruning_on_large_graphs(route, threads):
    for seed in range(3):
        rng = Random(seed)
        graph = Graph(rng, scoring=True, size=30_000)
        scores, game = list(map(graph.score, range(graph.size))), graph.game(route, threads=threads)
        for n in rng.sample(range(graph.size), min(graph.size, 40)):
            assert game.wins(n) == (scores[n] > 0)
            assert game.score(n) == scores[n]


@each_route
def test_a_bound_leaves_only_what_nothing_beyond_could_change(route):
    answered = 0
    for seed in range(40):
        rng = Random(seed)
        graph = Graph(rng, scoring=True)
        hidden = rng.randrange(graph.size)
        table = graph.game(route, bound=lambda n, *, hidden=hidden: n != hidden).score(
            range(graph.size), masked=True
        )
        graph.moves[hidden], possible = [], []
        for graph.ends[hidden] in (-1000, 0, 1000):
            graph.score.cache_clear()
            possible.append(list(map(graph.score, range(graph.size))))
        for n in np.flatnonzero(~np.ma.getmaskarray(table)):
            assert {scores[n] for scores in possible} == {table[n]}, seed
            answered += n > hidden
        assert not np.ma.getmaskarray(table)[:hidden].any()
    assert answered > 20


@pytest.mark.parametrize("route", ROUTES[1:], ids="-".join)
@pytest.mark.parametrize(("loops", "misere"), list(product([False, True], repeat=2)))
def test_extra_turns_without_scores(route, loops, misere):
    # A forced sweep generates its code anew for each question.
    for seed in range(6 if "sweep" in route else 30):
        graph = Graph(Random(seed), scoring=False, loops=loops)
        game, known = graph.game(route, misere=misere), graph.results(misere)
        for n in range(graph.size):
            outcome, plies = known.get(n, (0, -1))
            assert game.outcome(n) == outcome, seed
            assert game.remoteness(n) == plies, seed
            if outcome:
                assert len(game.line(n, fastest=True)) == plies + 1
            if outcome == 1:
                assert game.verify(game.best_move, n) or has_twin_moves(graph)


def has_twin_moves(graph):
    """A strategy that gives a position cannot tell apart two moves that lead there."""
    return any(len({move[0] for move in row}) < len(set(row)) for row in graph.moves)
