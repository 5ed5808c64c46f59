import shlex
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

import rumple

LIFT = """displacement lift(float Km = 0.1; varying float mask = 1; output varying float east = 0)
{
    east = P[0];
    P += vector(0, Km * mask * sin(P[0] + time), 0);
    N = calculatenormal(P);
}
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RUMPLE_UPDATE", raising=False)


@pytest.fixture
def project():
    return Path(__file__).parents[2]


@pytest.fixture
def lift():
    """It is also in the folder, as lift.sl."""
    Path("lift.sl").write_text(LIFT)
    return rumple.Shader(LIFT)


@pytest.fixture
def program():
    return shutil.which("rumple", path=sysconfig.get_path("scripts"))


@pytest.fixture
def command(program):
    """Runs the wheel's own `rumple`, and gives all that it said."""

    def run(line, status=0):
        done = subprocess.run([program, *shlex.split(line)], capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def interpreter():
    """Runs code in a Python of its own, which must live to its end, and gives what it printed."""

    def run(code):
        words = [sys.executable, "-c", "import rumple\n" + textwrap.dedent(code)]
        done = subprocess.run(words, capture_output=True, text=True, timeout=100, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
