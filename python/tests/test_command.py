"""The wheel, and the command that it carries."""

import json
import os
import re
import signal
import subprocess
import urllib.request
from pathlib import Path

import pytest

import rumple


def test_the_exit_status_says_what_failed(command):
    Path("bad.sl").write_text("displacement {")
    assert command("--version") == f"rumple {rumple.__version__}\n"
    assert "bad.sl:1" in command("check bad.sl", 1)
    assert "missing.obj" in command("run waves missing.obj", 2)
    assert "Usage: rumple" in command("run --no-such-flag", 2)


def test_an_export_quotes_the_command_and_not_the_interpreter(command):
    command("export gerstner -o sea.js")
    assert "rumple export gerstner -o sea.js" in Path("sea.js").read_text(encoding="utf-8")


def test_the_command_does_not_wait_for_numpy(interpreter):
    assert interpreter("import sys, rumple.__main__; print('numpy' in sys.modules)") == "False\n"


@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
def test_the_viewer_serves_until_ctrl_c_kills_it(program):
    words = [program, "view", "waves", "--no-open", "--size", "32x32"]

    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, **pipes, text=True, preexec_fn=heed_ctrl_c) as viewer:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(viewer.stdout.readline().strip(), timeout=100) as page:
                assert b"<html" in page.read()
            viewer.send_signal(signal.SIGINT)
            assert viewer.wait(100) == -signal.SIGINT
            assert "Traceback" not in viewer.stderr.read()
        finally:
            viewer.kill()


def test_the_language_server_answers(program):
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "initialized", "params": {}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    done = subprocess.run([program, "lsp"], input=sent.encode(), capture_output=True, timeout=100, check=True)
    assert b"hoverProvider" in done.stdout


def test_the_package_is_typed_and_has_all_that_it_names():
    assert Path(rumple.__file__).with_name("py.typed").exists()
    assert [name for name in rumple.__all__ if not hasattr(rumple, name)] == []


def test_the_wheel_and_the_program_are_built_from_the_same_crates(project):
    """Another version of an encoder could write other bytes."""

    def crates(lock):
        return set(re.findall(r'name = "(.*)"\nversion = "(.*)"', (project / lock).read_text()))

    program, wheel = crates("Cargo.lock"), crates("python/Cargo.lock")
    assert {(name, version) for name, version in wheel if name in dict(program)} <= program
