"""Runs a workload's contenders and holds their checksums to each other."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .contenders import Contender, Failure, Measurement
from .workloads import Workload

REPEATS = 5
PATIENCE = 1  # seconds after which a contender is not started again

Record = dict[str, Measurement]  # by `key`


@dataclass(frozen=True)
class Result:
    workload: Workload
    size: int
    ours: Measurement
    rivals: dict[str, Measurement]

    @property
    def title(self) -> str:
        return self.workload.title.format(n=self.size)

    @property
    def record(self) -> Record:
        runs = {self.workload.ours.name: self.ours, **self.rivals}
        return {key(self.workload, name, self.size): run for name, run in runs.items()}


def key(workload: Workload, contender: str, size: int) -> str:
    return f"{workload.name} / {contender} / {size}"


def load(file: Path) -> Record:
    return {name: Measurement(*run) for name, run in json.loads(file.read_text()).items()}


def save(file: Path, record: Record) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(record))


def measure(
    workload: Workload,
    size: int,
    limit: float,
    repeats: int | None = None,
    remembered: Mapping[str, Measurement] | None = None,
) -> Result:
    """The best run of each contender. A rival with a remembered answer is not run."""
    runs: dict[Contender, list[Measurement]] = {c: [] for c in (workload.ours, *workload.rivals)}
    spent = {}
    for contender in runs:
        old = (remembered or {}).get(key(workload, contender.name, size))
        if old and old.checksum is not None and not contender.ours:
            runs[contender].append(old)
        else:
            spent[contender] = 0.0
    # Taking turns spreads the machine's slow spells over all the contenders.
    for _ in range(repeats or REPEATS):
        for contender in spent:
            done = runs[contender]
            if (repeats or spent[contender] < PATIENCE) and (not done or _answered(done)):
                start = time.perf_counter()
                done.append(contender.run(workload.name, size, limit))
                spent[contender] += time.perf_counter() - start

    checksums = {(c.name, run.checksum) for c in runs if c.solves for run in _answered(runs[c])}
    if (known := workload.known(size)) is not None:
        checksums.add(("known", known))
    if len({checksum for _, checksum in checksums}) > 1:
        raise Failure(f"{workload.name} at size {size}: checksums differ: {sorted(checksums)}")

    best = {contender.name: _best(done) for contender, done in runs.items()}
    return Result(workload, size, best.pop(workload.ours.name), best)


def _answered(runs: list[Measurement]) -> list[Measurement]:
    return [run for run in runs if run.checksum is not None]


def _best(runs: list[Measurement]) -> Measurement:
    if not (answered := _answered(runs)):
        return runs[0]
    fastest = min(answered, key=lambda run: run.seconds)
    return fastest._replace(memory=max(run.memory or 0 for run in answered))
