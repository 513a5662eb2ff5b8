"""Other people's solvers, which `make peers` installs. They are GPL programs, and are only run."""

import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .contenders import HERE, Contender, Failure, Measurement

FOLDER = HERE.parent / "target" / "peers" / "bin"
SECONDS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}


@dataclass(frozen=True)
class Peer(Contender):
    """Its time is the one that it prints: without its start, as ours is without imports."""

    arguments: Callable[[int], str]  # from the size
    checksum: Callable[[str], int]  # from what it prints

    def run(self, workload: str, size: int, limit: float) -> Measurement:
        output, memory = _watch([str(FOLDER / self.name), *self.arguments(size).split()], limit)
        if output is None:
            return Measurement(limit)
        took, unit = _find(r"[Cc]alculation time: ([\d.]+)(\w+)", output)
        return Measurement(float(took) * SECONDS[unit], self.checksum(output), memory)


def peer(name: str, arguments: Callable[[int], str], checksum: Callable[[str], int]) -> list[Peer]:
    """The peer, where it is installed."""
    return [Peer(arguments, checksum, name=name)] if (FOLDER / name).exists() else []


def nimber(output: str) -> int:
    return int(_find(r"[Nn]imber of [\w ]+: (\d+)", output)[0])


def period(output: str) -> int:
    found = re.search(r"period of length (\d+) and pre-period (\d+)", output)
    return period_checksum(int(found[2]), int(found[1])) if found else 0


def period_checksum(preperiod: int, period: int) -> int:
    """The preperiod's digits, and then six for the period."""
    return preperiod * 10**6 + period


def _find(pattern: str, output: str) -> tuple[str, ...]:
    found = re.search(pattern, output)
    if not found:
        raise Failure(f"nothing like {pattern!r} in the peer's output:\n{output}")
    return found.groups()


def _watch(command: list[str], limit: float) -> tuple[str | None, int]:
    """What it prints, and its peak resident memory as last seen. getrusage would count ours."""
    peak, deadline = 0, time.monotonic() + limit
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        while True:
            with suppress(OSError, IndexError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak = int(status.split("VmHWM:")[1].split()[0]) * 1024
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.05)[0]
                break
            if time.monotonic() > deadline:
                process.kill()
                return None, peak
    if process.returncode:
        raise Failure(f"{' '.join(command)} ended with status {process.returncode}")
    return output, peak
