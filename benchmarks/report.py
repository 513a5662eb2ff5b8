"""Results as Markdown, for the terminal, docs/benchmarks.md and the README."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from pathlib import Path

from .contenders import Failure, Measurement
from .goals import Interval, extreme, geometric_mean, seconds, verdict
from .measure import Record, Result, key
from .workloads import EXPERT, KINDS, NAIVE, SPELLINGS, WORKLOADS

Row = tuple[str, ...]
COLUMNS = "work", "rival", "our time", "its time", "winlose is", "our memory", "its memory"
#: The most that our time may be over the expert's: in the geometric mean, and at worst.
RACE_GOALS = {"table": (1, 3), "bits": (1, 3), "containers": (3, 8)}
HEADLINES = {
    "compiled-wythoff": NAIVE,
    "compiled-knight": NAIVE,
    "euclid-search": NAIVE,
    "period-0.354": "ogsolve",
    "chomp": "igsolve",
}


def tables(results: Sequence[Result]) -> dict[str, str]:
    """One table for each kind of work that was run, and one of the goals."""
    blocks = {}
    for kind in KINDS:
        if rows := [row for r in results if r.workload.kind == kind for row in _rows(r)]:
            blocks[kind] = table((*COLUMNS, "checksum"), rows)
    if goals := [*_joint_goals(results), *(row for r in results for row in _goals(r))]:
        blocks["goals"] = table(("work", "goal", "measured", "verdict"), goals)
    return blocks


def headline(results: Sequence[Result]) -> str:
    """The README's figures, from a whole run."""
    race = [r for r in results if EXPERT in r.rivals]
    mean = _compared(geometric_mean([_ratio(r, EXPERT) for r in race]))
    lead = f"On {len(race)} rules written with no thought for speed, winlose is **{mean}** than\n"
    lead += "an expert's C++, in the geometric mean."
    if stopped := sum(r.ours.checksum is None for r in race):
        lead += f" On {stopped} of them it gives no answer within the time limit."

    rows = []
    for kind, title in KINDS.items():
        if ratios := [_ratio(r, EXPERT) for r in race if r.workload.kind == kind]:
            count = f", mean of {len(ratios)}" if len(ratios) > 1 else ""
            rows.append((title + count, EXPERT, _compared(geometric_mean(ratios))))
    for r in results:
        if (rival := HEADLINES.get(r.workload.name, "")) in r.rivals:
            rows.append((r.title, rival, _compared(_ratio(r, rival))))
    if ratios := [_ratio(r, "CPython") for r in results if "CPython" in r.rivals]:
        title = f"{len(ratios)} published problems, mean"
        rows.append((title, "winlose without its compiler", _compared(geometric_mean(ratios))))
    return f"{lead}\n\n{table(('work', 'beside', 'winlose is'), rows)}"


def against(results: Sequence[Result], saved: Record) -> str:
    """Our times beside those of a saved run."""
    rows = []
    for r in results:
        if old := saved.get(key(r.workload, r.workload.ours.name, r.size)):
            change = _compared(seconds(r.ours) / seconds(old))
            rows.append((r.title, _time(old), _time(r.ours), change))
    return table(("work", "saved run", "this run", "this run is"), rows)


def progress(result: Result) -> str:
    rivals = (f", {name} {_time(run)}" for name, run in result.rivals.items())
    return f"{result.workload.name}: {_time(result.ours)}{''.join(rivals)}"


def rewrite(page: Path, blocks: Mapping[str, str]) -> None:
    """Replaces what stands between <!-- name --> and <!-- /name -->, for each name."""
    text = page.read_text(encoding="utf-8")
    for name, block in blocks.items():
        found = re.search(f"<!-- {name} -->(.*?)<!-- /{name} -->", text, re.DOTALL)
        if not found:
            raise Failure(f"{page} has no <!-- {name} --> … <!-- /{name} --> to write between")
        text = f"{text[: found.start(1)]}\n\n{block}\n\n{text[found.end(1) :]}"
    page.write_text(text, encoding="utf-8")


def _rows(result: Result) -> Iterator[Row]:
    us = result.ours
    time, memory = _time(us), _memory(us)
    checksum = "" if us.checksum is None else f"{us.checksum:,}"
    if not result.rivals:
        yield result.title, "", time, "", "", memory, "", checksum
    for name, it in result.rivals.items():
        ratio = _compared(_ratio(result, name))
        yield result.title, name, time, _time(it), ratio, memory, _memory(it), checksum


def _goals(result: Result) -> Iterator[Row]:
    if result.size == result.workload.size:
        for goal in result.workload.goals:
            figure = goal.figure(result.ours, result.rivals)
            yield result.title, goal.text, _figure(figure, goal.unit), verdict(figure, goal.allowed)


def _joint_goals(results: Sequence[Result]) -> Iterator[Row]:
    """Goals for several workloads together, judged when all of them ran at their own sizes."""
    ran = {r.workload.name: r for r in results if r.size == r.workload.size}

    def whole(names: Sequence[str]) -> list[Result]:
        return [ran[name] for name in names] if ran.keys() >= set(names) else []

    def row(work: str, goal: str, figure: Interval, most: float) -> Row:
        text = f"{goal} at most {most}×"
        return work, text, _figure(figure, "×"), verdict(figure, Interval(0, most))

    for kind, (mean, most) in RACE_GOALS.items():
        if race := whole([w.name for w in WORKLOADS if w.kind == kind]):
            work, ratios = f"{KINDS[kind]}, all {len(race)}", [_ratio(r, EXPERT) for r in race]
            worst = max(race, key=lambda r: _ratio(r, EXPERT)).workload.name
            ours = "our time over the expert's"
            yield row(work, f"{ours}: geometric mean", geometric_mean(ratios), mean)
            yield row(work, f"{ours}: worst ({worst})", extreme(max, ratios), most)
    for workloads in SPELLINGS:
        if group := whole([w.name for w in workloads]):
            best = extreme(min, [seconds(r.ours) for r in group])
            for r in group:
                yield row(r.title, "time over the best spelling's", seconds(r.ours) / best, 3)


def _ratio(result: Result, rival: str) -> Interval:
    return seconds(result.ours) / seconds(result.rivals[rival])


def _compared(ratio: Interval) -> str:
    """A ratio of our time to another, in words."""
    if ratio.high < 1 or (ratio.low < 1 and ratio.high == inf):
        return _figure(Interval(1, 1) / ratio, "× faster")
    return _figure(ratio, "× slower")


def _figure(figure: Interval, unit: str) -> str:
    if figure.low == figure.high:
        return _number(figure.low) + unit
    if figure.low > 0:
        return f"at least {_number(figure.low)}{unit}"
    return f"at most {_number(figure.high)}{unit}" if figure.high < inf else "unknown"


def table(head: Row, rows: Iterable[Row]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ("---",) * len(head), *rows))


def _number(x: float) -> str:
    return f"{x:,.0f}" if x >= 100 else f"{x:.3g}"


def _time(run: Measurement) -> str:
    if run.checksum is None:
        return "refused" if run.refused else f"over {run.seconds:g} s"
    return f"{_number(run.seconds)} s" if run.seconds >= 1 else f"{_number(run.seconds * 1e3)} ms"


def _memory(run: Measurement) -> str:
    return "" if run.memory is None else f"{run.memory / 1e6:,.1f} MB"
