"""One measurement of Python code: python -m benchmarks.child WORKLOAD CONTENDER SIZE LIMIT.

Prints the seconds, the checksum and the growth of peak resident memory in bytes.
"""

import resource
import signal
import sys
import time
from pathlib import Path

import numpy as np

import winlose as wl

from .contenders import REFUSED, Python
from .workloads import WORKLOADS

PROC = Path("/proc/self")


def peak() -> int:
    # On Linux getrusage starts from the parent's peak, so /proc comes first.
    if PROC.exists():
        return int((PROC / "status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS


def measure(contender: Python, size: int, limit: float) -> None:
    sys.setrecursionlimit(10**6)
    work = contender.prepare(size)
    if PROC.exists():
        # Forget the imports' peak, under which the work's memory could hide.
        (PROC / "clear_refs").write_text("5")
    before = peak()
    # With no handler the signal ends the process, even inside native code.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, limit)
    start = time.perf_counter()
    try:
        result = work()
    except wl.LimitError as error:
        print(error, file=sys.stderr)
        sys.exit(REFUSED)
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    growth = peak() - before
    print(seconds, int(np.sum(result)), growth)


if __name__ == "__main__":
    name, who, size, limit = sys.argv[1:]
    workload = next(w for w in WORKLOADS if w.name == name)
    contender = next(c for c in (workload.ours, *workload.rivals) if c.name == who)
    assert isinstance(contender, Python)
    measure(contender, int(size), float(limit))
