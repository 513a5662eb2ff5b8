"""The magics and the widget in a real kernel: in its main shell, and in a subshell."""

import os

import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

#: Only a hang takes so long.
SECONDS = 120
WIDGET = "application/vnd.jupyter.widget-view+json"
SETUP = """
%load_ext winlose
import threading
from winlose._magics import preview
from winlose._widget import match, opponent
preview._SECONDS = 0.3
match.SECONDS_TO_READ = 1
opponent.SECONDS_TO_MOVE = opponent.SECONDS_TO_MARK = 0.2
"""
STICKS_AT_1 = "while n == 1:\n    n = n % 2\nif n:\n    yield n - 1"


class Shell:
    def __init__(self, client, subshell=None):
        self.client, self.subshell = client, subshell

    def send(self, kind, **content):
        """The messages that the kernel publishes in answer."""
        request = self.client.session.msg(kind, content)
        if self.subshell:
            request["header"]["subshell_id"] = self.subshell
        self.client.shell_channel.send(request)
        published = []
        while True:
            message = self.client.get_iopub_msg(timeout=SECONDS)
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                assert message["msg_type"] != "error", "\n".join(message["content"]["traceback"])
                if message["content"].get("execution_state") == "idle":
                    return published
                if message["msg_type"] != "execute_input":
                    published.append(message["content"])

    def run(self, code):
        return self.send("execute_request", code=code, silent=False)

    def click(self, widget, **command):
        """The view that the page is given."""
        answers = self.send("comm_msg", comm_id=widget, data=dict(method="custom", content=command))
        [view] = [state["_view"] for state in data_of(answers, "state")]
        return view


def data_of(published, key):
    return [content["data"][key] for content in published if key in content.get("data", {})]


@pytest.fixture(scope="module")
def client():
    # With no folders to search, the only kernel is this interpreter's own.
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(env={k: v for k, v in os.environ.items() if k != "MPLBACKEND"})
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(SECONDS)
        Shell(client).run(SETUP)
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module", params=["main shell", "subshell"])
def shell(request, client):
    if request.param == "main shell":
        return Shell(client)
    pytest.importorskip("ipykernel", minversion="7")
    client.control_channel.send(client.session.msg("create_subshell_request", {}))
    shell = Shell(client, client.get_control_msg(timeout=SECONDS)["content"]["subshell_id"])
    shell.run("assert threading.current_thread() is not threading.main_thread()")
    return shell


def test_solve_draws_a_table_and_a_semicolon_hides_its_matrix(shell):
    shown = shell.run("%solve euclid 1..9 1..9")
    assert len(data_of(shown, "image/png")) == 1 and "9 × 9 array" in str(shown)
    silenced = shell.run("%solve euclid 1..9 1..9;  # the picture alone")
    assert len(data_of(silenced, "image/png")) == 1 and "9 × 9 array" not in str(silenced)


def test_a_cell_defines_a_compiled_game(shell):
    shell.run("%%game take(n) compile=True\nyield from (n - k for k in (1, 4) if k <= n)")
    assert "moving to 2020" in str(shell.run("%solve take 2024"))


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("body", ["yield n + 1", STICKS_AT_1, "while True:\n    yield n"])
def test_a_runaway_cell_ends_and_defines_its_game(shell, body, compiled):
    shown = shell.run(f"%%game runaway(n) compile={compiled}\n{body}")
    assert "runaway is defined, but has no picture" in str(shown)


def test_the_widget_answers_a_move(shell):
    widget = data_of(shell.run("%play euclid 25 7"), WIDGET)[0]["model_id"]
    assert shell.click(widget, do="move", index=0, stamp=1)["state"] == "solver"
    assert "The solver" in shell.click(widget, do="reply", stamp=2)["story"]


@pytest.mark.parametrize("compiled", [True, False])
def test_the_widget_outlasts_a_rule_that_sticks(shell, compiled):
    shell.run(f"%%game sticks(n) compile={compiled}\n{STICKS_AT_1}")
    widget = data_of(shell.run("%play sticks 2"), WIDGET)[0]["model_id"]
    assert "ran out of time" in shell.click(widget, do="hint")["notes"][0]
    assert "did not finish listing" in shell.click(widget, do="move", index=0, stamp=1)["status"]
    assert shell.click(widget, do="undo")["state"] == "user"
