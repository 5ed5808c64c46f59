//! Colour spaces.

use std::sync::LazyLock;

use glam::{Mat3, Vec3};

use super::call::Call;
use super::declare::{Family, native};
use crate::evaluator::graph::{LaneFunction, Values};
use crate::support::words::choices;

pub static FAMILY: Family = Family {
    title: "Colours",
    builtins: &[native(
        "color ctransform(string to; color c) | color ctransform(string from, to; color c)",
        "A colour, taken from `\"rgb\"` or `from` to another of `\"rgb\"`, `\"hsv\"`, `\"hsl\"`, `\"XYZ\"`, `\"xyY\"` \
         and `\"YIQ\"`. Hue runs from 0 to 1; RGB has sRGB's primaries.",
        ctransform,
    )],
};

struct ColorSpace {
    name: &'static str,
    to_rgb: LaneFunction,
    from_rgb: LaneFunction,
}

static SPACES: LazyLock<[ColorSpace; 5]> = LazyLock::new(|| {
    let on_lanes = |convert: fn(Vec3) -> Vec3| {
        LaneFunction::new(3, move |color, result| {
            convert(Vec3::from_slice(color)).write_to_slice(result)
        })
    };
    let space = |[name, from, to]: [&'static str; 3], to_rgb, from_rgb| ColorSpace {
        name,
        to_rgb: on_lanes(to_rgb).named(from),
        from_rgb: on_lanes(from_rgb).named(to),
    };
    [
        space(
            ["hsv", "from_hsv", "to_hsv"],
            |c| from_hue(c.x, c.z * (1.0 - c.y), c.z),
            to_hsv,
        ),
        space(["hsl", "from_hsl", "to_hsl"], from_hsl, to_hsl),
        space(
            ["XYZ", "from_xyz", "to_xyz"],
            |c| TO_XYZ.inverse() * c,
            |c| TO_XYZ * c,
        ),
        space(
            ["xyY", "from_xyy", "to_xyy"],
            from_chromaticity,
            to_chromaticity,
        ),
        space(
            ["YIQ", "from_yiq", "to_yiq"],
            |c| TO_YIQ.inverse() * c,
            |c| TO_YIQ * c,
        ),
    ]
});

const TO_XYZ: Mat3 = Mat3::from_cols_array(&[
    0.4124, 0.2126, 0.0193, 0.3576, 0.7152, 0.1192, 0.1805, 0.0722, 0.9505,
]);
const TO_YIQ: Mat3 = Mat3::from_cols_array(&[
    0.299, 0.596, 0.212, 0.587, -0.275, -0.523, 0.114, -0.321, 0.311,
]);

fn ctransform(call: &mut Call) -> Values {
    let last = call.arguments.len() - 1;
    let from = if last == 2 {
        call.text(0)
    } else {
        "rgb".into()
    };
    let to = call.text(last - 1);
    let mut color = call.values(last);
    for (name, towards_rgb) in [(from, true), (to, false)] {
        let is_it = |space: &&ColorSpace| space.name.eq_ignore_ascii_case(&name);
        match SPACES.iter().find(is_it) {
            Some(space) if towards_rgb => color = call.graph.on_each_lane(&space.to_rgb, &color),
            Some(space) => color = call.graph.on_each_lane(&space.from_rgb, &color),
            None if name.eq_ignore_ascii_case("rgb") => {}
            None => {
                let known = choices(&name, SPACES.iter().map(|space| space.name).chain(["rgb"]));
                return call.fail(format!("there is no colour space \"{name}\"{known}"));
            }
        }
    }
    color
}

fn ratio(part: f32, whole: f32) -> f32 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

/// The colour of this hue whose least and greatest components are `low` and `high`.
fn from_hue(hue: f32, low: f32, high: f32) -> Vec3 {
    let component = |lag: f32| {
        // In sixths of a turn the lags are whole numbers, so the primaries come out pure.
        let sixths = 6.0 * hue - 2.0 * lag;
        let sixths = sixths - 6.0 * (sixths / 6.0).floor();
        low + (high - low) * ((sixths - 3.0).abs() - 1.0).clamp(0.0, 1.0)
    };
    Vec3::from_array([0.0, 1.0, 2.0].map(component))
}

fn hue(c: Vec3) -> f32 {
    let top = c.max_position();
    let chroma = c[top] - c.min_element();
    // Each primary is two sixths of a turn past the one before, and the other two components lean the hue off it.
    let lean = ratio(c[(top + 1) % 3] - c[(top + 2) % 3], chroma);
    let turn = (2.0 * top as f32 + lean) / 6.0;
    turn - turn.floor()
}

fn to_hsv(c: Vec3) -> Vec3 {
    Vec3::new(
        hue(c),
        ratio(c.max_element() - c.min_element(), c.max_element()),
        c.max_element(),
    )
}

fn from_hsl(c: Vec3) -> Vec3 {
    let spread = c.y * c.z.min(1.0 - c.z);
    from_hue(c.x, c.z - spread, c.z + spread)
}

fn to_hsl(c: Vec3) -> Vec3 {
    let lightness = (c.max_element() + c.min_element()) / 2.0;
    Vec3::new(
        hue(c),
        ratio(c.max_element() - lightness, lightness.min(1.0 - lightness)),
        lightness,
    )
}

fn from_chromaticity(c: Vec3) -> Vec3 {
    TO_XYZ.inverse() * (Vec3::new(c.x, c.y, 1.0 - c.x - c.y) * ratio(c.z, c.y))
}

fn to_chromaticity(c: Vec3) -> Vec3 {
    let xyz = TO_XYZ * c;
    Vec3::new(
        ratio(xyz.x, xyz.element_sum()),
        ratio(xyz.y, xyz.element_sum()),
        xyz.y,
    )
}
