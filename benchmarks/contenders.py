"""The programs that are timed. Each run is cold, in a process of its own, under a time limit."""

import hashlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

HERE = Path(__file__).parent
BUILT = HERE.parent / "target" / "bench"
CXX = os.environ.get("CXX", "g++")
REFUSED = 3  # the exit status of a child that met a LimitError

Work = Callable[[int], ArrayLike]  # from the size to the answers


class Measurement(NamedTuple):
    """A run without an answer has no checksum and no memory, and its seconds are the limit."""

    seconds: float
    checksum: int | None = None  # the sum of the answers
    memory: int | None = None  # growth of peak resident memory, in bytes
    refused: bool = False


class Failure(Exception):
    """A program failed, or two gave different answers."""


@dataclass(frozen=True, kw_only=True)
class Contender:
    name: str
    solves: bool = True  # false for a yardstick, whose checksum means nothing
    ours: bool = False  # it runs winlose, so its time is never taken from an earlier run

    def run(self, workload: str, size: int, limit: float) -> Measurement:
        raise NotImplementedError


@dataclass(frozen=True)
class Python(Contender):
    """`prepare` takes the size, does what is not timed, and returns what is."""

    prepare: Callable[[int], Callable[[], ArrayLike]]

    def run(self, workload: str, size: int, limit: float) -> Measurement:
        # The child keeps the limit itself, so that its imports do not count.
        child = [sys.executable, "-m", "benchmarks.child", workload, self.name]
        return _read([*child, str(size), str(limit)], limit, timeout=None)


def python(name: str, work: Work, *, solves: bool = True, ours: bool = False) -> Python:
    """A contender with nothing to prepare."""
    return Python(lambda size: partial(work, size), name=name, solves=solves, ours=ours)


@dataclass(frozen=True)
class Cpp(Contender):
    source: str
    function: str

    def run(self, workload: str, size: int, limit: float) -> Measurement:
        return _read([str(_build(self.source)), self.function, str(size)], limit, timeout=limit)


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _build(source: str) -> Path:
    binary = BUILT / f"{Path(source).stem}-{digest(HERE / source, HERE / 'peak.h')}"
    if not binary.exists():
        BUILT.mkdir(parents=True, exist_ok=True)
        unfinished = binary.with_suffix(f".{os.getpid()}")
        flags = ["-O3", "-march=native", "-std=c++20", "-include", "peak.h"]
        subprocess.check_call([CXX, *flags, source, "-o", unfinished], cwd=HERE)
        unfinished.replace(binary)
    return binary


def _read(command: list[str], limit: float, timeout: float | None) -> Measurement:
    try:
        done = subprocess.run(
            command, cwd=HERE.parent, stdout=subprocess.PIPE, text=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return Measurement(limit)
    if done.returncode in (-signal.SIGALRM, REFUSED):
        return Measurement(limit, refused=done.returncode == REFUSED)
    if done.returncode:
        raise Failure(f"{' '.join(command)} ended with status {done.returncode}")
    seconds, checksum, memory = done.stdout.split()
    return Measurement(float(seconds), int(checksum), int(memory))
