//! Texture and environment maps.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use super::call::{Call, one};
use super::declare::{Family, native, source};
use super::map::{Map, Wrap};
use super::messages::answer;
use crate::graph::{Graph, LaneFunction, Value, Values};
use crate::lang::{Global, Type};
use crate::simd::arithmetic::SQRT;
use crate::simd::transcendental::{ATAN, POW};

pub static FAMILY: Family = Family {
    title: "Textures",
    builtins: &[
        native(
            "TEXEL texture(string name; ...)",
            "The map at the mesh's own `s` and `t`.",
            texture,
        )
        .varying(),
        native(
            "TEXEL texture(string name; float s, t; ...) | TEXEL texture(string name; float s1, t1, s2, t2, s3, t3, s4, t4; ...)",
            "A PNG, JPEG, TIFF, EXR or HDR file as data, with `t` rising from its bottom row; of four corners, the \
             centre. `name[1]` starts at another channel. Options: `\"blur\"`, a width in `s` and `t`; `\"fill\"`, for \
             a channel that the file lacks; `\"colorspace\", \"srgb\"` to decode a colour; `\"wrap\"`, one of \
             `\"periodic\"`, `\"clamp\"` and `\"black\"`. Without it the map repeats, unless the coordinate cannot \
             leave 0..1.",
            texture,
        ),
        source(
            "color environment(string name; vector direction)",
            "The light from a direction, in a latitude-longitude picture with +Y up and -Z in the middle, or in the \
             built-in `\"sky\"`. Files of integers are decoded from sRGB.",
            r#"return name == "sky" ? sky(direction) : color environment(name, direction, "channel", 0);"#,
        ),
        source(
            "float environment(string name; vector direction)",
            "Its red.",
            r#"return name == "sky" ? comp(sky(direction), 0) : float environment(name, direction, "channel", 0);"#,
        ),
        native(
            "TEXEL environment(string name; vector direction; string option; ...) | TEXEL environment(string name; vector a, b, c, d; ...)",
            "The same for a file, with the options of `texture`; of four directions, their sum.",
            environment,
        ),
        source(
            "color sky(vector direction)",
            "The built-in sky: haze, clouds and the glow around a sun that stands where the key light does.",
            include_str!("sky.sl"),
        ),
        native(
            "float textureinfo(string name, query; output any answer)",
            "Answers `\"resolution\"` (two floats), `\"channels\"`, `\"type\"` or `\"exists\"`. Gives 1 if the file and \
             the query are known and the answer fits, or else 0.",
            textureinfo,
        ),
    ],
};

/// Samples along each side of a blurred lookup.
const BLUR_TAPS: usize = 6;

fn texture(call: &mut Call) -> Values {
    let given = call.arguments[1..]
        .iter()
        .take_while(|argument| argument.ty == Type::FLOAT)
        .count()
        / 2
        * 2;
    let at = [(0, Global::S), (1, Global::T)].map(|(axis, global)| {
        if given == 0 {
            return call.global(global)[0];
        }
        let corners = call.arguments[1 + axis..=given].iter().step_by(2);
        call.graph
            .sum_of_products(corners.map(|corner| (corner.values[0], (2.0 / given as f32).into())))
    });
    let wraps = at.map(|value| {
        if call.graph.bounds(value).within(0.0, 1.0) {
            Wrap::Clamp
        } else {
            Wrap::Periodic
        }
    });
    look_up(call, at, wraps, 1 + given, false)
}

fn environment(call: &mut Call) -> Values {
    if &*call.text(0) == "sky" {
        return call.fail("the built-in sky takes one direction and no options".into());
    }
    let given = call.arguments[1..]
        .iter()
        .take_while(|argument| argument.ty.is_triple())
        .count();
    let graph = &mut *call.graph;
    let directions = &call.arguments[1..=given];
    let [x, y, z] = [0, 1, 2].map(|axis| {
        graph.sum_of_products(directions.iter().map(|one| (one.values[axis], Value::ONE)))
    });
    let (ahead, square) = (graph.sub(0.0, z), graph.sum_of_products([(x, x), (z, z)]));
    let level = graph.op(&SQRT, &[square]);
    let at = [([x, ahead], TAU), ([y, level], PI)].map(|(legs, turn)| {
        let angle = graph.op(&ATAN, &legs);
        graph.sum_of_products([(angle, turn.recip().into()), (0.5.into(), Value::ONE)])
    });
    look_up(call, at, [Wrap::Periodic, Wrap::Clamp], 1 + given, true)
}

fn look_up(
    call: &mut Call,
    at: [Value; 2],
    mut wraps: [Wrap; 2],
    first_option: usize,
    is_light: bool,
) -> Values {
    let name = call.text(0);
    if name.is_empty() {
        call.warn(format!(
            "`{}` has no file name here, so it gives 0",
            call.name
        ));
        return call.filled(0.0);
    }
    let map = match call.surroundings.maps.open(&name) {
        Ok(map) => map,
        Err(message) => return call.fail(message),
    };
    let [channel, blur, fill, wrap, space] = call.options(
        first_option,
        ["channel", "blur", "fill", "wrap", "colorspace"],
    );
    let Some(first) = channel.unwrap_or(Value::ZERO).uniform() else {
        return call.fail("the channel of a map must be uniform".into());
    };
    match wrap.map(|wrap| call.graph.strings.text(wrap)).as_deref() {
        None => {}
        Some("periodic") => wraps = [Wrap::Periodic; 2],
        Some("clamp") => wraps = [Wrap::Clamp; 2],
        Some("black") => wraps = [Wrap::Black; 2],
        Some(other) => {
            return call.fail(format!(
                "\"wrap\" is \"periodic\", \"clamp\" or \"black\", not \"{other}\""
            ));
        }
    }
    let encoded = space.map_or(is_light && !map.is_linear, |space| {
        call.graph.strings.text(space).eq_ignore_ascii_case("srgb")
    });
    let mut sampled: Vec<(usize, Value)> = Vec::new();
    let component = |offset: usize| {
        let Some(channel) = map.channel((first as usize).saturating_add(offset)) else {
            return fill.unwrap_or(Value::ZERO);
        };
        let value = sampled
            .iter()
            .find(|earlier| earlier.0 == channel)
            .map(|earlier| earlier.1)
            .unwrap_or_else(|| {
                call.graph.on_each_lane(
                    &sampler(map.clone(), channel, wraps),
                    &[at[0], at[1], blur.unwrap_or(Value::ZERO)],
                )[0]
            });
        sampled.push((channel, value));
        if encoded {
            from_srgb(call.graph, value)
        } else {
            value
        }
    };
    (0..call.width).map(component).collect()
}

/// A function of `s`, `t` and the blur.
fn sampler(map: Arc<Map>, channel: usize, wraps: [Wrap; 2]) -> LaneFunction {
    LaneFunction::new(1, move |inputs, result| {
        let (s, t, blur) = (inputs[0], inputs[1], inputs[2]);
        result[0] = if blur > 0.0 {
            let offset = |tap: usize| blur * ((tap as f32 + 0.5) / BLUR_TAPS as f32 - 0.5);
            let tap = |tap: usize| {
                map.sample(
                    channel,
                    [s + offset(tap % BLUR_TAPS), t + offset(tap / BLUR_TAPS)],
                    wraps,
                )
            };
            (0..BLUR_TAPS * BLUR_TAPS).map(tap).sum::<f32>() / (BLUR_TAPS * BLUR_TAPS) as f32
        } else {
            map.sample(channel, [s, t], wraps)
        };
    })
}

fn from_srgb(graph: &mut Graph, encoded: Value) -> Value {
    let (dark, toe, lifted) = (
        graph.less(encoded, 0.04045),
        graph.mul(encoded, 1.0 / 12.92),
        graph.add(encoded, 0.055),
    );
    let base = graph.div(lifted, 1.055.into());
    let curve = graph.op(&POW, &[base, 2.4.into()]);
    graph.select(dark, toe, curve)
}

fn textureinfo(call: &mut Call) -> Values {
    let Ok(map) = call.surroundings.maps.open(&call.text(0)) else {
        return one(Value::ZERO);
    };
    let numbers = |numbers: &[usize]| {
        numbers
            .iter()
            .map(|&number| Value::from(number as f32))
            .collect()
    };
    let found = match &*call.text(1) {
        "resolution" => Some((Type::FLOAT, numbers(&[map.width, map.height]))),
        "channels" => Some((Type::FLOAT, numbers(&[map.channels]))),
        "exists" => Some((Type::FLOAT, numbers(&[1]))),
        "type" => Some((Type::STRING, one(call.graph.strings.intern("texture")))),
        _ => None,
    };
    answer(call, found)
}
