"""The process survives a fork, its own exit and a full memory, whatever a question is doing."""

import sys

import pytest
from test_processes import posix, run

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

RULES = """
import linecache, resource, time
import numpy as np

def defined(source):
    linecache.cache["<rule>"] = 0, None, source.splitlines(True), "<rule>"
    exec(compile(source, "<rule>", "exec"), space := {})
    return space["rule"]

def status(field):
    return int(open("/proc/self/status").read().split(field + ":")[1].split()[0]) * 1024
"""


@posix
@pytest.mark.parametrize(
    "game, question",
    [("wl.game(rule)", "wins(9, 9, 9)"), ("chocolate", "wins(2**89 - 1)")],
    ids=["compiling", "sieving"],
)
def test_a_fork_during_first_use(game, question):
    run(f"""{RULES}
rule = defined('''def rule(a, b, c):
    for k in range(1, 4):
        if k <= a: yield tuple(sorted((a - k, b, c)))
        if k <= b: yield tuple(sorted((a, b - k, c)))''')
for attempt in range(1, 15):
    game = {game}
    game.explain()
    threading.Thread(target=lambda: game.{question}).start()
    time.sleep(0.0002 * attempt)
    if (child := os.fork()) == 0:
        signal.alarm(20)
        game.{question}
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
""")


@posix
@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("body", ["for k in range(n): yield k", "while n: pass\\n    yield 0"])
def test_exit_with_a_thread_in_a_question(body, compile):
    run(f"""{RULES}
game = wl.game(defined("def rule(n):\\n    {body}"), compile={compile}, progress=False)
threading.Thread(target=game.grundy, args=(range(200_000),), daemon=True).start()
time.sleep(0.3)
""")


@linux
@pytest.mark.parametrize(
    "memory, spent, words", [("8GB", 0, "ulimit"), (None, 140_000_000, "half of")]
)
def test_a_full_address_space_is_an_error(memory, spent, words):
    run(f"""{RULES}
resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + 200_000_000,) * 2)
wl.games.nim.wins(1, 2)
array = np.empty({spent}, np.int8)
try:
    wl.game(lambda word: [word + "a"], memory={memory!r}, progress=False).wins("")
except wl.LimitError as error:
    assert {words!r} in str(error), error
else:
    sys.exit("it ended")
assert wl.games.nim.wins(1, 2)
""")


@linux
def test_memory_that_vanishes_during_a_question_is_an_error():
    run(f"""{RULES}
def grow(word):
    if len(word) == 5000:
        resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + 20_000_000,) * 2)
    yield word + "a"

try:
    wl.game(grow, progress=False).wins("")
except (wl.LimitError, MemoryError):
    pass
else:
    sys.exit("it ended")
""")


@linux
def test_an_analysis_keeps_to_the_budget():
    run(f"""{RULES}
game = wl.game(defined("def rule(n): yield from range(n)"), memory="10MB", compile=True)
before = status("VmHWM")
assert game.wins(range(1_000_000)).sum() == 999_999
assert status("VmHWM") - before < 30e6
""")
