"""The benchmark harness, at sizes that take no time."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import report
from benchmarks.__main__ import select
from benchmarks.contenders import HERE, Cpp, Failure, Measurement, Python
from benchmarks.measure import Result, load, measure, save
from benchmarks.workloads import EXPERT, KINDS, NAIVE, WORKLOADS

BY_NAME = {workload.name: workload for workload in WORKLOADS}
# Where 12 is not a small size: boards are written as digits, and tictactoe counts filled squares.
TINY = {"krk": 4, "domineering": 34, "connect4": 42, "chomp_rows": 304, "tictactoe": 9}
needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")


def checksum(contender, workload, size):
    if isinstance(contender, Python):
        return int(np.sum(contender.prepare(size)()))
    return contender.run(workload.name, size, 60).checksum


def made_up(workload, ours=1.0):
    """A result in which every rival took a second."""
    ours = ours if isinstance(ours, Measurement) else Measurement(ours, 7, 1_000_000)
    rivals = {rival.name: Measurement(1.0, 7, 100_000_000) for rival in workload.rivals}
    return Result(workload, workload.size, ours, rivals)


@needs_compiler
@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_all_contenders_agree(workload):
    size = TINY.get(workload.name, 40 if workload.kind in ("table", "spellings") else 12)
    ours = checksum(workload.ours, workload, size)
    assert workload.known(size) in (None, ours)
    for rival in workload.rivals:
        assert checksum(rival, workload, size) == ours or not rival.solves, rival.name


def test_names_are_unique():
    assert len(BY_NAME) == len(WORKLOADS)


def test_a_wrong_checksum_fails():
    with pytest.raises(Failure, match="checksums differ.*known"):
        measure(replace(BY_NAME["chocolate-large"], known=lambda n: -1), 12, 60, repeats=1)


@needs_compiler
def test_both_sides_are_stopped_at_the_limit():
    result = measure(BY_NAME["chocolate"], 1000, limit=0.001)
    assert result.ours == result.rivals[NAIVE] == Measurement(0.001)
    assert "| over 0.001 s | over 0.001 s | unknown |" in report.tables([result])["olympiad"]


def test_a_remembered_rival_is_not_run_but_still_checks_us(tmp_path):
    workload = replace(BY_NAME["chocolate"], rivals=[Cpp("absent.cpp", "", name=NAIVE)])
    save(tmp_path / "run.json", replace(made_up(workload), size=12).record)
    remembered = load(tmp_path / "run.json")
    result = measure(workload, 12, 60, 1, remembered)  # 7 of the bars up to 12 win.
    assert result.rivals[NAIVE].seconds == 1 != result.ours.seconds
    wrong = {name: run._replace(checksum=8) for name, run in remembered.items()}
    with pytest.raises(Failure, match="checksums differ"):
        measure(workload, 12, 60, 1, wrong)


def test_goals_are_met_or_missed():
    result = made_up(BY_NAME["chocolate"], Measurement(0.05, 7, 30_000_000))
    goals = report.tables([result])["goals"]
    assert "speed of naive C++ | 20× | met" in goals
    assert "memory of naive C++ | 0.3× | **missed**" in goals


def test_a_stopped_run_makes_the_mean_a_bound():
    first, *others = select(["table"])
    results = [made_up(first, Measurement(2.0 ** (len(others) + 1))), *map(made_up, others)]
    goals = report.tables(results)["goals"]
    assert "geometric mean at most 1× | at least 2× | **missed**" in goals
    assert f"worst ({first.name})" in goals
    assert "**at least 2× slower**" in report.headline(results)
    assert "geometric mean" not in report.tables(results[1:])["goals"]


def test_a_bound_never_meets_a_goal():
    goals = report.tables([made_up(BY_NAME["loop_2d"], Measurement(2.0))])["goals"]
    assert "at least 2× | **missed**" in goals


def test_spellings_are_held_to_the_best_of_their_group():
    results = map(made_up, select(["spelling-euclid"]), (2.0, 5.0, 7.0))
    rows = report.tables(list(results))["goals"].splitlines()[2:]
    assert [row.split(" | ", 2)[2] for row in rows] == [
        "1× | met |",
        "2.5× | met |",
        "3.5× | **missed** |",
    ]


def test_a_run_is_compared_with_a_saved_one():
    old, new = made_up(BY_NAME["half"], Measurement(10.0)), made_up(BY_NAME["half"], 0.5)
    assert "| over 10 s | 500 ms | at least 20× faster |" in report.against([new], old.record)


def test_selection():
    assert [w.name for w in select(["peas", "questions"])] == ["loop_2d", "peas"]
    assert [w.name for w in select(["remote"])] == ["remote_1d", "remote_2d"]
    assert {w.rivals[0].name for w in select(["race"])} == {EXPERT}
    with pytest.raises(Failure, match="no workload or kind 'tabel'"):
        select(["tabel"])


@pytest.mark.parametrize(
    ("page", "names"),
    [("docs/benchmarks.md", ["conditions", "goals", *KINDS]), ("README.md", ["speed"])],
)
def test_writing_replaces_the_figures(page, names, tmp_path):
    copy = tmp_path / "page.md"
    shutil.copy(HERE.parent / page, copy)
    report.rewrite(copy, dict.fromkeys(names, "first figures"))
    first = copy.read_text(encoding="utf-8")
    assert first.count("first figures") == len(names)
    report.rewrite(copy, dict.fromkeys(names, "other figures"))
    assert copy.read_text(encoding="utf-8") == first.replace("first figures", "other figures")
