"""What is saved is what the command writes."""

import base64
import io
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rumple

# Some of these small runs have folds or thin walls, of which the command warns too.
pytestmark = pytest.mark.filterwarnings("ignore::rumple.RunWarning")

ROCK = {"params": {"seed": 2}, "dice": 12, "simplify": 300, "size": (48, 32)}
ROCK_FLAGS = "rock sphere -p seed=2 --dice 12 --simplify 300 --size 48x32"


def files(folder):
    found = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    assert found
    return found


@pytest.mark.parametrize("extension", ["glb", "obj", "ply", "stl", "3mf", "csv", "png", "exr"])
def test_every_format_has_the_commands_bytes(command, extension):
    command(f"run {ROCK_FLAGS} -o a/rock.{extension}")
    assert rumple.run("rock", "sphere", **ROCK).save(f"b/rock.{extension}") == [Path(f"b/rock.{extension}")]
    rumple.run("rock", "sphere", **ROCK, output=Path(f"c/rock.{extension}"))
    assert files("a") == files("b") == files("c")


def test_baked_maps_are_saved_with_their_mesh(command):
    command(f"run {ROCK_FLAGS} --bake normal --bake height=a/h.png --bake-size 32 -o a/rock.glb")
    result = rumple.run("rock", "sphere", **ROCK, bake=["normal", "height=b/h.png"], bake_size=32)
    assert not Path("b").exists()
    result.save("b/rock.glb")
    assert files("a") == files("b")


def test_a_files_materials_are_kept(command, lift):
    Path("in.mtl").write_text("newmtl red\nKd 1 0 0\n")
    Path("in.obj").write_text("mtllib in.mtl\nusemtl red\nv 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n")
    command("run lift.sl in.obj --dice 3 -o a/out.obj -o a/out.glb")
    rumple.run(lift, Path("in.obj"), dice=3).save("b/out.obj", "b/out.glb")
    assert files("a") == files("b")
    assert b"usemtl red" in files("b")["out.obj"]


def test_a_run_of_several_frames_saves_them_all(command, lift):
    command("run lift.sl --dice 4 --frames 3 --size 32x32 -o a/all.glb -o a/all.gif -o a/f.##.obj")
    rumple.run(lift, dice=4, frames=3, size="32x32").save("b/all.glb", "b/all.gif", "b/f.##.obj")
    assert files("a") == files("b")


def test_a_frame_saves_itself_in_any_order(command, lift):
    command("run lift.sl --dice 8 --frames 3 --fps 1 --simplify 40 --bake normal --bake-size 16 -o a/#.glb")
    settings = {"dice": 8, "frames": 3, "fps": 1, "simplify": 40, "bake": "normal", "bake_size": 16}
    for result in reversed(list(rumple.frames(lift, **settings))):
        result.save(f"b/{result.frame}.glb")
    assert len(list(rumple.frames(lift, **settings, output="c/#.glb"))) == 3
    assert files("a") == files("b") == files("c")


def test_a_mesh_is_not_saved_at_the_dicing_of_a_picture(command, lift):
    command("run lift.sl -o a/out.ply")
    rumple.run(lift, size="16x16", output="out.png").save("b/out.ply")
    assert files("a") == files("b")


def test_a_shot_writes_its_own_outputs_only_when_it_is_saved(command, lift):
    Path("shot.toml").write_text('shader = "lift.sl"\ndice = 2\noutput = "a/out.obj"\nparams = { Km = 1 }')
    result = rumple.run("shot.toml", dice=4)
    assert (len(result.P), Path("a").exists()) == (25, False)
    result.save()
    command("run shot.toml --dice 4 -o b/out.obj")
    assert files("a") == files("b")


def test_a_rib_scene_gives_its_objects_and_its_picture(command, project):
    shutil.copytree(project / "examples/rib", "rib")
    command("run rib/moon.rib --dice 6 --size 40x40 -o a/moon.glb")
    command("run rib/moon.rib --dice 6 --size 40x40 -o moon.png")
    result = rumple.run("rib/moon.rib", dice=6, size=[40, 40])
    result.save("b/moon.glb")
    assert files("a") == files("b")
    assert list(result.objects) == ["moon", "stand"]
    assert np.array_equal(result.picture, Image.open("moon.png").convert("RGBA"))


def test_what_can_be_no_mesh_is_drawn_and_tested_by_its_picture(command):
    command("run matte sphere --color 1,0,0 --size 32x24 -o red.png")
    red = rumple.draw("matte", "sphere", color=[1, 0, 0], size="32x24")
    assert os.listdir() == ["red.png"]
    assert np.array_equal(red.picture, Image.open("red.png").convert("RGBA"))
    rumple.draw("waves", color=[1, 0, 0], size="32x24").assert_matches("red.ref", update=True)
    with pytest.raises(AssertionError, match="pixels"):
        rumple.draw("waves", color=[0, 1, 0], size="32x24").assert_matches("red.ref")


def test_the_report_is_the_commands(command):
    command(f"run {ROCK_FLAGS} -o rock.glb --report report.json")
    expected, report = json.loads(Path("report.json").read_text()), rumple.run("rock", "sphere", **ROCK).report
    assert report == {**expected, "outputs": [], "seconds": report["seconds"]}


def test_the_keywords_are_the_keys_of_a_shot(command):
    Path("a.toml").write_text("nothing_like_any_key = 1")
    keys = re.search("the choices are (.*)", command("run a.toml", 2))[1].split(", ")
    assert sorted(rumple.keywords()) == sorted(keys)
    assert rumple.keywords()["dice"] == "Cut every edge into N"


def test_a_result_is_saved_as_it_was_made_and_never_drawn_from_other_files(command, lift):
    command("run lift.sl --dice 2 -o a/out.obj")
    result = rumple.run("lift.sl", dice=2)
    Path("lift.sl").write_text("displacement lift() {}")
    result.save("b/out.obj")
    assert files("a") == files("b")
    with pytest.raises(rumple.Error, match=r"lift\.sl: this has changed"):
        _ = result.picture


def test_a_failed_save_loses_nothing(lift):
    Path("in.obj").write_text("v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n")
    Path("old.ply").write_text("old")
    before, result = files("."), rumple.run(lift, "in.obj", dice=2)
    for second, words in ("in.obj", "one of the inputs"), ("old.ply/a.stl", "cannot write"), ("a.xyz", "xyz"):
        with pytest.raises(rumple.Error, match=words):
            result.save("old.ply", second)
        assert files(".") == before


def test_a_notebook_shows_the_picture_and_users_text_stays_text():
    shader = rumple.Shader("displacement d() { P += s * N; /* <script> */ }")
    result = rumple.run(shader, dice=2, size="24x16")
    page = result._repr_html_()
    png = base64.b64decode(re.search('base64,([^"]*)', page)[1])
    assert np.array_equal(Image.open(io.BytesIO(png)).convert("RGBA"), result.picture)
    assert result.picture.shape == (16, 24, 4)
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_a_reference_is_recorded_only_on_request_and_then_guards_the_result(lift, monkeypatch):
    def lifted(by, **more):
        return rumple.run(lift, rumple.Mesh(np.eye(3) * 2, [[0, 1, 2]]), dice=4, params={"Km": by}, **more)

    with pytest.raises(AssertionError, match="there is no reference"):
        lifted(1).assert_matches("a.ref")
    with monkeypatch.context() as patch:
        patch.setitem(os.environ, "RUMPLE_UPDATE", "1")
        lifted(1).assert_matches("a.ref")
    lifted(1.000001).assert_matches("a.ref")
    lifted(1.01, test={"tolerance": 0.1, "normal_tolerance": 0.1}).assert_matches("a.ref")
    with pytest.raises(AssertionError, match="`P` differs"):
        lifted(1.01).assert_matches("a.ref", html="report.html")
    assert "<img" in Path("report.html").read_text(encoding="utf-8")
    with pytest.raises(AssertionError, match="open"):
        lifted(1, test={"closed": True}).assert_matches("a.ref")
    with pytest.raises(rumple.Error, match=r"ends in \.ref"):
        lifted(1).assert_matches("lift.sl", update=True)


def test_a_shot_shares_its_reference_and_its_messages_with_the_command(command, lift):
    Path("a.toml").write_text('shader = "lift.sl"\ndice = 4\nframes = 2')
    command("test a.toml --update")
    rumple.run("a.toml").assert_matches("a.ref")
    Path("a.toml").write_text('shader = "lift.sl"\ndice = 4\nframes = 2\nparams = { Km = 0.2 }')
    with pytest.raises(AssertionError) as failure:
        rumple.run("a.toml").assert_matches("a.ref")
    said = command("test a.toml", 1)
    *lines, _advice = str(failure.value).splitlines()
    assert lines
    assert all(line in said for line in lines)


def test_one_frame_has_a_reference_of_its_own(lift):
    first, second = rumple.frames(lift, dice=2, frames=2)
    second.assert_matches("second.ref", update=True)
    second.assert_matches("second.ref")
    with pytest.raises(AssertionError, match="frame"):
        first.assert_matches("second.ref")


def test_the_manuals_page_runs(project):
    blocks = re.findall(r"```python\n(.*?)```", (project / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    exec("".join(blocks), {})
    assert Path("rock.glb").read_bytes().startswith(b"glTF")


def test_baked_maps_are_saved_with_a_picture(command):
    command("run rock sphere --dice 8 --size 32x32 --bake height=a/h.png --bake-size 16 -o a/rock.png")
    rumple.run("rock", "sphere", dice=8, size="32x32", bake="height=b/h.png", bake_size=16).save("b/rock.png")
    assert files("a") == files("b")


def test_a_report_alone_covers_all_frames_and_is_the_only_file():
    late = rumple.Shader("displacement late() { P += N / (time > 0 ? 0 : 1); }")
    result = rumple.run(late, dice=2, frames=3, report="report.json")
    assert json.loads(files(".").pop("report.json"))["non_finite"] == result.report["non_finite"] == 2 * 9
    assert len(rumple.run("rock", "sphere", dice=8, simplify=100, report="report.json").triangles) <= 100
    assert list(files(".")) == ["report.json"]


def test_each_frames_report_has_its_levels_and_maps(lift):
    for result in rumple.frames(lift, dice=8, frames=3, simplify=40, bake="height=#.png", bake_size=8):
        assert (len(result.report["levels"]), len(result.report["maps"])) == (1, 1)


def test_the_warnings_of_a_save_are_kept():
    result = rumple.run("rock", "torus", params={"height": 0.8}, edge=0.05)
    before = list(result.warnings)
    result.save("crossed.stl")
    assert ["cross" in warning for warning in result.warnings] == [False] * len(before) + [True]


def test_a_change_of_folder_is_not_taken_for_a_change_of_a_file(lift, monkeypatch):
    result = rumple.run("lift.sl", dice=2, size="16x16")
    Path("other").mkdir()
    monkeypatch.chdir("other")
    with pytest.raises(rumple.Error, match="the working folder has changed"):
        result.save("a.png")
