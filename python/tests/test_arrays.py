"""Arrays in and out, against mathematics."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rumple

POINTS = np.random.default_rng(1).uniform(-5, 5, (100, 3))
SQUARE = [[0, 0, 1], [1, 0, 1], [1, 0, 0], [0, 0, 0]]

# These shaders are as short as can be.
pytestmark = pytest.mark.filterwarnings("ignore:`P` moves but `N` does not")


def test_loose_points_move_by_their_attributes_and_keep_their_order(lift):
    mask, x = np.linspace(0, 1, 100), POINTS[:, 0]
    result = rumple.run(lift, rumple.Mesh(POINTS, attributes={"mask": mask}), params={"Km": 0.5}, time=2)
    assert_allclose(result.P[:, 1], POINTS[:, 1] + 0.5 * mask * np.sin(x + 2), atol=1e-5)
    assert_allclose(result.outputs["east"], x, atol=1e-6)
    assert result.triangles.shape == (0, 3)
    assert (result.P.dtype, result.triangles.dtype) == (np.float32, np.uint32)


def test_normals_follow_the_slope(lift):
    slope = 0.5 * np.cos(POINTS[:, 0])
    expected = np.stack([-slope, np.ones(100), np.zeros(100)], 1) / np.hypot(slope, 1)[:, None]
    assert_allclose(rumple.run(lift, rumple.Mesh(POINTS), params={"Km": 0.5}).N, expected, atol=1e-3)


@pytest.mark.parametrize(
    "spell",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        memoryview,
        lambda array: array.astype(">f4"),
        lambda array: array.astype(np.int8),
        lambda array: np.repeat(array, 2, 0)[::2],
        lambda array: np.frombuffer(b"\0" + array.astype("f4").tobytes(), "f4", offset=1).reshape(array.shape),
    ],
)
def test_any_array_like_gives_the_same_mesh(spell):
    mesh = rumple.Mesh(spell(np.array(SQUARE, float)), faces=spell(np.array([[0.0, 1, 2, 3]])))
    result = rumple.run("none", mesh, dice=1)
    assert sorted(result.P.tolist()) == sorted(SQUARE)
    assert_array_equal(result.N, [[0, 1, 0]] * 4)


def test_faces_may_have_different_sizes():
    result = rumple.run("none", rumple.Mesh([*SQUARE, [2, 0, 0]], faces=[[0, 1, 2, 3], (1, 4, 2)]), dice=3)
    a, b, c = result.P[result.triangles].transpose(1, 0, 2)
    assert np.cross(b - a, c - a)[:, 1].sum() / 2 == pytest.approx(1.5)


def test_given_normals_coordinates_triples_and_arrays_reach_the_shader():
    shader = rumple.Shader("""displacement d(varying vector wind = 0; varying float pair[2] = {0, 0};
                                             output varying color seen = 0)
                              { P += s * N + wind; seen = Cs * (pair[1] - pair[0]); }""")
    attributes = {"wind": [[0, 0, 7]], "pair": [[1, 4]], "Cs": [[1, 0.5, 0]]}
    result = rumple.run(shader, rumple.Mesh([[0, 0, 0]], N=[[1, 0, 0]], st=[[2, 3]], attributes=attributes))
    assert (result.P.tolist(), result.st.tolist()) == ([[2, 0, 7]], [[2, 3]])
    assert result.outputs["seen"].tolist() == [[3, 1.5, 0]]


def test_values_per_corner_follow_the_faces_and_not_the_vertices():
    shader = rumple.Shader("displacement d(varying float a = 0; output varying float b = 0) { b = a; }")
    order = [2, 3, 0, 1]
    st = np.array(SQUARE)[order][:, [0, 2]]
    mesh = rumple.Mesh(SQUARE, [order], st=rumple.PerCorner(st), attributes={"a": rumple.PerCorner(st[:, 0])})
    result = rumple.run(shader, mesh, dice=2)
    assert_allclose(result.st, result.P[:, [0, 2]])
    assert_allclose(result.outputs["b"], result.P[:, 0])


def test_a_mesh_is_a_copy_of_its_arrays():
    points = np.ones((3, 3), np.float32)
    mesh = rumple.Mesh(points)
    points[:] = 9
    assert_array_equal(rumple.run("none", mesh).P, np.ones((3, 3)))


def test_results_are_the_runs_own_memory_and_outlive_it():
    result = rumple.run("none", "sphere", dice=300)
    positions = result.P
    again = np.asarray(result._frame.levels(0)[0]["positions"])
    assert np.shares_memory(positions, again)
    with pytest.raises(ValueError, match="WRITEABLE"):
        positions.flags.writeable = True
    del result, again
    gc.collect()
    rumple.run("none", "cube:9", dice=300)
    assert_allclose(np.linalg.norm(positions, axis=1), 1, atol=1e-5)


def test_shaders_and_meshes_in_memory_serve_wherever_a_file_would():
    def shift(step):
        return rumple.Shader(f"displacement shift() {{ P += vector({step}); }}")

    point, triangle = rumple.Mesh([[0, 0, 0]]), rumple.Mesh(SQUARE[:3], [[0, 1, 2]])
    objects = [
        {"name": "a", "mesh": point, "then": [{"shader": shift("0, 2, 0")}]},
        {"name": "b", "mesh": triangle, "shader": shift("0, 0, 3"), "dice": 1},
    ]
    result = rumple.run(shift("1, 0, 0"), objects=objects)
    assert result.objects["a"].P.tolist() == [[1, 2, 0]]
    assert sorted(result.P[result.triangles[0]].tolist()) == [[0, 0, 4], [1, 0, 3], [1, 0, 4]]
    with pytest.raises(rumple.Error, match=r"objects\['a'\]"):
        _ = result.levels


def test_levels_and_maps_are_arrays():
    ramp = rumple.Shader("displacement d() { P += (s + 10 * t) * N; }")
    height = rumple.run(ramp, dice=4, bake="height", bake_size=[8, 4]).maps["height"]
    s, t = np.meshgrid((np.arange(8) + 0.5) / 8, (np.arange(4)[::-1] + 0.5) / 4)
    assert_allclose(height, (s + 10 * t)[..., None], atol=1e-4)

    fine, coarse = rumple.run("rock", "sphere", dice=16, simplify=[400, 100], bake="normal", bake_size=64).levels
    assert 300 < len(fine.triangles) <= 400
    assert len(coarse.triangles) <= 100
    assert fine.error < coarse.error
    assert_allclose(np.abs(fine.tangents[:, 3]), 1)


def test_bones_ride_the_surface(lift):
    bones = rumple.run(lift, dice=8, frames=3, time=1, bones=[3, 3]).bones
    assert bones.shape == (9, 3)
    assert_allclose(bones[:, 1], 0.1 * np.sin(bones[:, 0] + 1), atol=1e-5)


def test_each_frame_has_its_time_and_its_keyframe(lift):
    keys = {1: 1, np.int64(3): np.float32(3)}
    results = list(rumple.frames(lift, rumple.Mesh([[0, 0, 0]]), frames=3, fps=2, params={"Km": keys}))
    assert [(one.frame, one.time) for one in results] == [(1, 0), (2, 0.5), (3, 1)]
    assert_allclose([one.P[0, 1] for one in results], [1, 2, 3] * np.sin([0, 0.5, 1]), atol=1e-6)
    assert [[frame["frame"] for frame in one.report["frames"]] for one in results] == [[1], [2], [3]]


def test_macros_reach_a_shader_that_is_compiled_already():
    text = "#ifndef UP\n#define UP 1\n#endif\ndisplacement d() { P += UP * N; }"
    point = rumple.Mesh([[0, 0, 0]])
    assert rumple.run(rumple.Shader(text, define={"UP": 2}), point).P[0, 1] == 2
    assert rumple.run(rumple.Shader(text), point, define="UP=3").P[0, 1] == 3


def test_a_shader_lists_its_parameters(lift):
    assert (lift.name, lift.kind, list(lift.parameters)) == ("lift", "displacement", ["Km", "mask", "east"])
    assert lift.parameters["Km"] == rumple.Parameter("Km", "float", False, False, "0.1", None)
    assert lift.parameters["east"].output
    assert rumple.Shader.open("water").kind == "surface"


def test_a_shader_alone_serves_as_a_later_displacement():
    up = rumple.Shader("displacement up() { P += N; N = calculatenormal(P); }")
    point = rumple.Mesh([[0, 0, 0]])
    assert rumple.run(up, point, then=up).P[0, 1] == 2
    assert rumple.run(up, objects=[{"name": "a", "mesh": point, "then": [up, {"shader": up}]}]).P[0, 1] == 3


def test_the_corners_of_faces_may_have_an_axis_and_a_count_may_be_a_float():
    st = np.array([[[0, 0], [0, 4], [2, 0]]])
    mesh = rumple.Mesh([[0, 0, 0], [0, 0, 1], [1, 0, 0]], [[0, 1, 2]], st=rumple.PerCorner(st))
    result = rumple.run("none", mesh, dice=np.ceil(1.5))
    assert len(result.triangles) == 4
    assert_allclose(result.st, result.P[:, [0, 2]] * [2, 4])


def test_masked_values_are_refused():
    with pytest.raises(rumple.Error, match="masked"):
        rumple.Mesh(np.ma.masked_less(POINTS, 0))
