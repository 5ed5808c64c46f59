"""Displaces a Blender object with a rumple shader, and adds the result to the scene beside it.

Install rumple into Blender's own Python, select a mesh, and run this in the Text Editor. Or, with no window:

    blender --background --python blender.py
    python blender.py    # with the `bpy` package
"""

import bpy
import numpy as np

import rumple


def displace(source, shader, **settings):
    """Gives a new object. The source's modifiers are applied first, and its float attributes set parameters."""
    evaluated = source.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = to_rumple(evaluated.to_mesh())
    evaluated.to_mesh_clear()
    # Up is Z in Blender, and Y in the world of shaders such as `ocean`.
    spaces = {"object": "rotate(-90, 1, 0, 0)", **settings.pop("spaces", {})}
    result = rumple.run(shader, mesh, spaces=spaces, **settings)

    displaced = bpy.data.objects.new(f"{source.name} displaced", to_blender(result, source.name))
    displaced.matrix_world = source.matrix_world
    if source.active_material:
        displaced.data.materials.append(source.active_material)
    bpy.context.collection.objects.link(displaced)
    return displaced


def to_rumple(mesh):
    corners = read(mesh.loops, "vertex_index", 1, np.int32)[:, 0]
    starts = read(mesh.polygons, "loop_start", 1, np.int32)[:, 0]
    uv = mesh.uv_layers.active
    floats = [one for one in mesh.attributes if (one.domain, one.data_type) == ("POINT", "FLOAT")]
    return rumple.Mesh(
        read(mesh.vertices, "co", 3),
        faces=np.split(corners, starts[1:]),
        N=rumple.PerCorner(read(mesh.corner_normals, "vector", 3)),
        st=rumple.PerCorner(read(uv.uv, "vector", 2)) if uv else None,
        attributes={one.name: read(one.data, "value", 1) for one in floats},
    )


def to_blender(result, name):
    # rumple repeats a vertex at a seam, where Blender keeps one and gives each corner its own UV and normal.
    positions, first, welded = np.unique(result.P, axis=0, return_index=True, return_inverse=True)
    corners = result.triangles.ravel()
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(z_up(positions), [], welded.ravel()[result.triangles].tolist(), shade_flat=False)
    mesh.uv_layers.new().uv.foreach_set("vector", result.st[corners].ravel())
    mesh.normals_split_custom_set(z_up(result.N[corners]))
    for output, values in result.outputs.items():
        kind, field = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
        mesh.attributes.new(output, kind, "POINT").data.foreach_set(field, values[first].ravel())
    return mesh


def read(collection, field, width, dtype=np.float32):
    values = np.empty((len(collection), width), dtype)
    collection.foreach_get(field, values.ravel())
    return values


def z_up(vectors):
    return vectors[:, [0, 2, 1]] * [1, -1, 1]


if __name__ == "__main__":
    rock = displace(bpy.context.active_object, "rock", params={"seed": 2}, edge=0.02, simplify=20_000)
    print(f"added {rock.name!r}, with {len(rock.data.polygons):,} triangles")
