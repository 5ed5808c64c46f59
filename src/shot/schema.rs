//! Which keys each table of a shot has, and the kind of value that each takes. `docs/shots.md` describes them.

use super::keys::{Keys, Read, Value};
use super::values::{
    assignments, double, float, floats, joined, list, map_requests, path, paths, points, setting,
    string, strings, tables, track, truth, whole,
};
use super::{ObjectKeys, PointCheck, SceneKeys, ShaderKeys, Shot, TestSettings};
use crate::scene::{AssetSettings, CameraSettings, MethodKeys, PictureSettings};

pub fn shot(value: &Value) -> Read<Shot> {
    let mut keys = Keys::of(value)?;
    let shot = Shot {
        object: object_keys(&mut keys)?,
        objects: keys.or_default("objects", |value| tables(value, named_object))?,
        keys: scene_keys(&mut keys)?,
        picture: picture_keys(&mut keys)?,
        asset: asset_keys(&mut keys)?,
        methods: method_keys(&mut keys)?,
        document: None,
    };
    keys.finish()?;
    Ok(shot)
}

fn named_object(value: &Value) -> Read<(String, ObjectKeys)> {
    let mut keys = Keys::of(value)?;
    let mut object = object_keys(&mut keys)?;
    object.asset = asset_keys(&mut keys)?;
    let name = keys.optional("name", string)?;
    keys.finish()?;
    Ok((name.ok_or_else(|| keys.missing("name"))?, object))
}

fn object_keys(keys: &mut Keys) -> Read<ObjectKeys> {
    Ok(ObjectKeys {
        shader: keys.optional("shader", path)?,
        params: keys.or_default("params", assignments)?,
        then: keys.optional("then", shaders)?,
        spaces: keys.or_default("spaces", assignments)?,
        mesh: keys.optional("mesh", setting)?,
        dice: keys.optional("dice", whole)?,
        edge: keys.optional("edge", float)?,
        subdiv: keys.optional("subdiv", truth)?,
        crease: keys.optional("crease", float)?,
        projection: keys.optional("projection", setting)?,
        max_triangles: keys.optional("max_triangles", whole)?,
        micropolygon: keys.optional("micropolygon", float)?,
        only: keys.or_default("only", strings)?,
        conditions: keys.or_default("where", strings)?,
        pick: keys.or_default("pick", points)?,
        fade: keys.optional("fade", float)?,
        surface: keys.optional("surface", path)?,
        surface_params: keys.or_default("surface_params", assignments)?,
        color: keys.optional("color", track)?,
        opacity: keys.optional("opacity", track)?,
        asset: AssetSettings::default(),
    })
}

fn shaders(value: &Value) -> Read<Vec<ShaderKeys>> {
    tables(value, |value| {
        let mut keys = Keys::of(value)?;
        let shader = keys.optional("shader", path)?;
        let params = keys.or_default("params", assignments)?;
        keys.finish()?;
        let shader = shader.ok_or_else(|| keys.missing("shader"))?;
        Ok(ShaderKeys { shader, params })
    })
}

fn scene_keys(keys: &mut Keys) -> Read<SceneKeys> {
    Ok(SceneKeys {
        include: keys.or_default("include", paths)?,
        define: keys.or_default("define", strings)?,
        strict: keys.or_default("strict", truth)?,
        max_iterations: keys.optional("max_iterations", whole)?,
        max_vertices: keys.optional("max_vertices", whole)?,
        profile: keys.or_default("profile", truth)?,
        time: keys.optional("time", double)?,
        frames: keys.optional("frames", setting)?,
        fps: keys.optional("fps", double)?,
        part: keys.optional("part", setting)?,
        output: keys.or_default("output", paths)?,
        report: keys.optional("report", path)?,
        lights: keys.optional("lights", shaders)?,
        test: keys.or_default("test", test)?,
    })
}

fn picture_keys(keys: &mut Keys) -> Read<PictureSettings> {
    Ok(PictureSettings {
        camera: keys.or_default("camera", camera)?,
        size: keys.optional("size", setting)?,
        samples: keys.optional("samples", whole)?,
        background: keys.optional("background", setting)?,
        shadows: keys.optional("shadows", truth)?,
        show: keys.optional("show", setting)?,
        ..PictureSettings::default()
    })
}

fn camera(value: &Value) -> Read<CameraSettings> {
    let mut keys = Keys::of(value)?;
    let camera = CameraSettings {
        eye: keys.optional("eye", track)?,
        target: keys.optional("target", track)?,
        up: keys.optional("up", track)?,
        fov: keys.optional("fov", track)?,
        orbit: keys.optional("orbit", track)?,
        zoom: keys.optional("zoom", track)?,
        lens: None,
    };
    keys.finish()?;
    Ok(camera)
}

fn asset_keys(keys: &mut Keys) -> Read<AssetSettings> {
    Ok(AssetSettings {
        simplify: keys.optional("simplify", |value| joined(value, ","))?,
        simplify_error: keys.optional("simplify_error", |value| joined(value, ","))?,
        bake: keys.optional("bake", map_requests)?,
        bake_size: keys.optional("bake_size", |value| joined(value, "x"))?,
        bake_range: keys.optional("bake_range", |value| joined(value, ".."))?,
        bake_edges: keys.optional("bake_edges", truth)?,
        bake_green: keys.optional("bake_green", setting)?,
        bones: keys.optional("bones", |value| joined(value, "x"))?,
        at_xz: keys.or_default("at_xz", truth)?,
    })
}

fn method_keys(keys: &mut Keys) -> Read<MethodKeys> {
    let mut methods = MethodKeys::default();
    for (name, method) in methods.by_name() {
        *method = keys.optional(name, truth)?;
    }
    Ok(methods)
}

fn test(value: &Value) -> Read<TestSettings> {
    let mut keys = Keys::of(value)?;
    let settings = TestSettings {
        frames: keys.optional("frames", |value| list(value, "a list of frames", whole))?,
        reference: keys.optional("reference", truth)?,
        picture: keys.or_default("picture", truth)?,
        dice: keys.optional("dice", whole)?,
        size: keys.optional("size", setting)?,
        tolerance: keys.optional("tolerance", float)?,
        normal_tolerance: keys.optional("normal_tolerance", float)?,
        picture_tolerance: keys.optional("picture_tolerance", whole)?,
        closed: keys.or_default("closed", truth)?,
        no_folds: keys.or_default("no_folds", truth)?,
        no_intersections: keys.or_default("no_intersections", truth)?,
        asset: keys.optional("asset", truth)?,
        displacement: keys.optional("displacement", floats)?,
        loops: keys.or_default("loops", truth)?,
        points: keys.or_default("points", |value| tables(value, point_check))?,
    };
    keys.finish()?;
    Ok(settings)
}

fn point_check(value: &Value) -> Read<PointCheck> {
    let mut keys = Keys::of(value)?;
    let mut point = PointCheck {
        object: keys.optional("object", string)?,
        st: keys.optional("st", floats)?,
        at: keys.optional("at", floats)?,
        frame: keys.optional("frame", whole)?,
        tolerance: keys.optional("tolerance", float)?,
        expect: Vec::new(),
    };
    let expect = keys.optional("expect", assignments)?;
    keys.finish()?;
    point.expect = expect.ok_or_else(|| keys.missing("expect"))?;
    Ok(point)
}
