"""Measure winlose beside its rivals and print Markdown. Fails if any answers differ."""

import argparse
import os
import platform
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import winlose as wl

from . import report
from .contenders import BUILT, CXX, HERE, Failure, digest
from .laws import count
from .measure import PATIENCE, REPEATS, Record, load, measure, save
from .workloads import EXPERT, KINDS, LIMIT, LONG_LIMIT, WORKLOADS, Workload


def select(words: Sequence[str]) -> list[Workload]:
    """The workloads that the words name: by kind, by name, or else by a name's beginning."""
    chosen: set[str] = set()
    for word in words:
        if word == "laws":
            continue
        if word == "race":
            found = [w for w in WORKLOADS if any(rival.name == EXPERT for rival in w.rivals)]
        else:
            found = [w for w in WORKLOADS if word in (w.kind, w.name)]
        found = found or [w for w in WORKLOADS if w.name.startswith(word)]
        if not found:
            raise Failure(f"no workload or kind {word!r}; --help lists them")
        chosen.update(w.name for w in found)
    return [w for w in WORKLOADS if w.name in chosen or not words]


def arguments() -> argparse.Namespace:
    names = ", ".join(w.name for w in WORKLOADS)
    epilog = f"Kinds: race, laws, {', '.join(KINDS)}. Workloads: {names}."
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, epilog=epilog)
    add = parser.add_argument
    add("only", nargs="*", help="kinds, workloads, or the beginnings of workloads' names")
    add("--quick", action="store_true", help="take the rivals' times from earlier runs")
    add("--repeats", type=int, help="runs of each contender, however slow")
    add("--limit", type=float, help="seconds after which a run is stopped")
    add("--size", type=int, help="another size, at which no goal is judged")
    add("--save", type=Path, metavar="FILE", help="keep this run's measurements")
    add("--against", type=Path, metavar="FILE", help="compare winlose's times with a saved run")
    add("--write", action="store_true", help="rewrite docs/benchmarks.md and the README")
    args = parser.parse_intermixed_args()
    for name in ("repeats", "limit", "size"):
        if (value := getattr(args, name)) is not None and not value > 0:
            parser.error(f"--{name} must be positive")
    if args.size and args.size >= 2**31:
        parser.error("--size must be below 2**31, to fit the int of the C++")
    if args.write and (args.only or args.quick or args.size):
        parser.error("--write needs a whole run: no selection, --quick or --size")
    return args


def conditions(args: argparse.Namespace) -> str:
    """The machine and the settings of this run."""
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    compiler = subprocess.check_output([CXX, "--version"], text=True).splitlines()[0]
    numba = f", numba {version('numba')}" if find_spec("numba") else ""
    runs = args.repeats or f"{REPEATS}, or of as many as start within {PATIENCE} s"
    limit = f"{LIMIT} s ({LONG_LIMIT} s for `chocolate` and the kind `heaps`)"
    lines = [
        f"Machine: {model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, "
        f"{compiler}{numba}.",
        f"Runs: the best of {runs}.",
        f"Time limit: {f'{args.limit:g} s' if args.limit else limit}.",
    ]
    return "\n".join(f"- {line}" for line in lines)


def run(args: argparse.Namespace) -> None:
    workloads, head = select(args.only), conditions(args)
    saved = load(args.against) if args.against else None
    # A change to any benchmark may outdate a rival's time, so it starts another file.
    sources = sorted(f for f in HERE.rglob("*") if f.suffix in (".py", ".cpp", ".h"))
    cache = BUILT / f"rivals-{digest(*sources)}.json"
    remembered = load(cache) if cache.exists() else {}

    print(f"Timing {Path(wl.__file__).parent}", file=sys.stderr)
    results = []
    record: Record = {}
    for workload in workloads:
        size, limit = args.size or workload.size, args.limit or workload.limit
        result = measure(workload, size, limit, args.repeats, remembered if args.quick else None)
        results.append(result)
        # The tables come last, so this is all that an interrupted run leaves.
        print(report.progress(result), file=sys.stderr)
        record |= result.record
        save(cache, remembered | record)
        if args.save:
            save(args.save, record)

    tables = report.tables(results)
    if "laws" in args.only or not args.only:
        heading, *rows = count.rows()
        tables["laws"] = report.table(heading, rows)
    print(head)
    for name, table in tables.items():
        print(f"\n## {KINDS.get(name, name)}\n\n{table}")
    if saved is not None:
        print(f"\n## beside {args.against}\n\n{report.against(results, saved)}")
    if args.write:
        report.rewrite(HERE.parent / "docs" / "benchmarks.md", {"conditions": head, **tables})
        report.rewrite(HERE.parent / "README.md", {"speed": report.headline(results)})


if __name__ == "__main__":
    try:
        run(arguments())
    except (Failure, OSError) as error:
        sys.exit(str(error))
