"""Every mistake is an exception, and the interpreter lives on."""

import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import rumple

POINT = [[0, 0, 0]]
TRIANGLE = np.eye(3)
SLOW = "displacement d() { float x = s, i; for (i = 0; i < 20000 + s; i += 1) x = noise(x + i); N *= x; }"
CYCLE = []
CYCLE.extend([CYCLE, CYCLE])

only_posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals or fork")


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda: rumple.run("waves", dise=4), "did you mean `dice`"),
        (lambda: rumple.run("waves", time=1, dice="many"), "`dice`: expected a whole number"),
        (lambda: rumple.run("waves", camera={"fob": 3}), "did you mean `fov`"),
        (lambda: rumple.run("waves", params={"Km": float("nan")}), "not finite"),
        (lambda: rumple.run("waves", params={"Km": 10**400}), "`params`: "),
        (lambda: rumple.run("waves", params={"Km": CYCLE}), "too deep"),
        (lambda: rumple.run("waves", params={"Km": np.broadcast_to(0, 10**12)}), "too large"),
        (lambda: rumple.run("waves", params={'a"\n\x7f': 1}), "no parameter"),
        (lambda: rumple.run("waves", dice=object()), "`dice`: expected"),
        (lambda: rumple.run("waves", dice=10**9), "vertices"),
        (lambda: rumple.run("waves", "spere"), "did you mean `sphere`"),
        (lambda: rumple.run("waves", TRIANGLE), "rumple.Mesh"),
        (lambda: rumple.run("displacement d() {}"), r"rumple\.Shader"),
        (lambda: rumple.run(3), "expected a shader"),
        (lambda: rumple.run(), "no shader"),
        (lambda: rumple.Shader("rock"), r"Shader\.open"),
        (lambda: rumple.Shader("displacement d() { P += " + "(" * 10**5), "limit"),
        (lambda: rumple.Mesh([]), "shape"),
        (lambda: rumple.Mesh(np.zeros((0, 3))), "no vertices"),
        (lambda: rumple.Mesh([[0, 0], [0, 0, 0]]), "`P` cannot be read"),
        (lambda: rumple.Mesh([[1e300, 0, 0]]), "not finite"),
        (lambda: rumple.Mesh([[1j, 0, 0]]), "complex"),
        (lambda: rumple.Mesh(np.broadcast_to(0.0, (10**15, 3))), "`P` cannot be read"),
        (lambda: rumple.Mesh(TRIANGLE, [[0, 1, 3]]), "index 3"),
        (lambda: rumple.Mesh(TRIANGLE, [[0, 1, -1]]), "index -1"),
        (lambda: rumple.Mesh(TRIANGLE, [[0, 1, 2**32 + 2]]), "index 4294967298"),
        (lambda: rumple.Mesh(TRIANGLE, [[0, 1, 1.5]]), "whole number"),
        (lambda: rumple.Mesh(TRIANGLE, [[0, 1]]), "2 corners"),
        (lambda: rumple.Mesh(TRIANGLE, [0, 1, 2]), "a row of indices"),
        (lambda: rumple.Mesh(TRIANGLE, N=POINT), "`N` has 1 value, and the mesh has 3 vertices"),
        (lambda: rumple.Mesh(POINT, st=rumple.PerCorner([[0, 0]])), "0 corners"),
        (lambda: rumple.Mesh(POINT, attributes={"Cs": [[1, 1, 1, 1]]}), "a colour has 3"),
        (lambda: rumple.Mesh(POINT, attributes={"a": [[]]}), "`a`"),
    ],
)
def test_a_mistake_names_its_cause(slip, words):
    with pytest.raises(rumple.Error, match=words):
        slip()


def test_a_shaders_error_is_the_commands_and_has_its_place(command):
    Path("bad.sl").write_text("displacement a() {\n N += nois(P); }")
    with pytest.raises(rumple.ShaderError) as raised:
        rumple.run("bad.sl")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.line, error.column) == ("bad.sl", 2, 7)
    assert str(error).strip() == command("run bad.sl", 1).strip()


def test_an_error_knows_its_keyword_or_the_line_of_its_shot():
    with pytest.raises(rumple.Error) as raised:
        rumple.run("waves", time=1, size="big", dice=2)
    assert raised.value.setting == "size"
    Path("a.toml").write_text('shader = "waves"\ndice = -1')
    with pytest.raises(rumple.Error) as raised:
        rumple.run("a.toml")
    assert (type(raised.value), raised.value.file, raised.value.line) == (rumple.Error, "a.toml", 2)


def test_frames_before_a_failure_are_given_and_nothing_is_written():
    shader = rumple.Shader("displacement d() {\n assert(time < 1); }")
    frames = rumple.frames(shader, rumple.Mesh(POINT), frames=3, fps=1, output="#.csv")
    assert next(frames).frame == 1
    with pytest.raises(rumple.ShaderError) as raised:
        next(frames)
    assert (raised.value.line, list(frames), os.listdir()) == (2, [], [])


def test_warnings_and_printing_reach_python(capsys):
    shader = rumple.Shader('displacement d() { printf("at %g\\n", time); N /= s - s; }')
    with pytest.warns(rumple.RunWarning, match="not finite") as caught:
        result = rumple.run(shader, rumple.Mesh(POINT), time=3, size="8x8")
    assert caught[0].filename == __file__
    assert "not finite" in result.warnings[0]
    assert capsys.readouterr().out == "at 3\n"
    # The shader runs again for this, and any second warning would fail the test.
    assert result.picture.any()
    with pytest.raises(rumple.Error, match=r"(?s)`strict`.*not finite"):
        rumple.run(shader, rumple.Mesh(POINT), strict=True)


def test_threads_agree():
    shared = rumple.run("rock", "sphere", dice=8, simplify=100)

    def work(index):
        shared.save(f"{index}.glb")
        return rumple.run("terrain", dice=60).P.tobytes() + Path(f"{index}.glb").read_bytes()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(work, range(12))) == {work(12)}


@only_posix
def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_work(interpreter):
    # Only a thread that runs during the call can send the signal. The call would take minutes.
    said = interpreter(f"""
        import os, signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        slow = rumple.Shader({SLOW!r})
        def interrupt():
            start = time.process_time()
            while time.process_time() < start + 0.5:
                time.sleep(0.01)
            signal.raise_signal(signal.SIGINT)
        rumple.run("none", dice=1)
        threading.Thread(target=interrupt).start()
        try:
            rumple.run(slow, dice=2000, output="a.obj")
        except KeyboardInterrupt:
            print(len(rumple.run("waves", dice=2).P))
        # Work that was not stopped would go on to write its file.
        used = -1
        while time.process_time() - used > 0.02:
            used = time.process_time()
            time.sleep(0.2)
    """)
    assert (said, os.listdir()) == ("9\n", [])


@only_posix
def test_a_forked_child_can_run_after_its_parent_has(interpreter):
    said = interpreter("""
        import multiprocessing
        before = rumple.run("terrain", dice=100, size="16x16")
        def child(_):
            return (rumple.run("terrain", dice=100).P == before.P).all() and before.picture.shape
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.map_async(child, range(2)).get(200))
    """)
    assert said == "(16, 16, 4) (16, 16, 4)\n"


def test_the_deepest_shader_lives_and_dies_on_a_small_stack(interpreter):
    said = interpreter("""
        import threading
        def work():
            shader = rumple.Shader("displacement d() { P += N * (s" + " + s" * 3900 + "); }")
            print(rumple.run(shader, rumple.Mesh([[0, 0, 0]], st=[[1, 0]])).P[0, 1], len(shader.parameters))
        rumple.run("none", dice=1).P
        threading.stack_size(128 << 10)
        threading.Thread(target=work).start()
    """)
    assert said == "3901.0 0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize(
    "work",
    [
        "rumple.run('waves', dice=4500)",
        "rumple.run('waves', dice=2, size='8000x8000').picture",
        "rumple.run('waves', dice=2, bake='position', bake_size=8000)",
        "rumple.run('waves', rumple.Mesh(np.zeros((8 * 10**6, 3), 'f4')))",
        "rumple.Mesh(np.zeros((25 * 10**6, 3), 'f4'))",
    ],
)
def test_work_that_cannot_fit_in_memory_is_refused(interpreter, work):
    said = interpreter(f"""
        import resource, numpy as np
        rumple.run("waves", dice=2)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (500 << 20),) * 2)
        try:
            {work}
        except rumple.Error as error:
            print(error)
    """)
    assert "of memory" in said
