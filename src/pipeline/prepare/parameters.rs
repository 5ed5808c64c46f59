//! From the values that a scene gives to the settings of a shader's parameters.

use crate::Result;
use crate::evaluator::Setting;
use crate::language::tree::Program;
use crate::language::{Base, Severity, Type};
use crate::pipeline::Journal;
use crate::scene::{BadValue, Moment, Need, Parameters, Track};
use crate::support::limits;

/// The name and the type of each parameter, in order.
pub fn declared(program: &Program) -> impl Iterator<Item = (&str, Type)> {
    program.shader.parameters.iter().map(|parameter| {
        let variable = program.variable(parameter.declaration.variable);
        (variable.name.as_str(), variable.ty)
    })
}

pub fn names(program: &Program) -> impl Iterator<Item = &str> {
    declared(program).map(|(name, _)| name)
}

/// Those of the values that the program takes. One that it must take and cannot is an error.
pub fn meant_for(
    program: &Program,
    given: &Parameters,
    moment: Moment,
    journal: &Journal,
) -> Result<Parameters> {
    let mut kept = Parameters::new();
    for (name, value) in given {
        let is_declared = names(program).any(|own| own == name);
        if !is_declared && value.need != Need::Required {
            continue;
        }
        let alone = Parameters::from([(name.clone(), value.clone())]);
        match settings(program, &alone, moment) {
            Ok(_) => kept.extend(alone),
            Err(error) if value.need == Need::Optional => {
                journal.say(Severity::Warning, error.to_string())
            }
            Err(error) => return Err(error),
        }
    }
    Ok(kept)
}

/// For each of the program's parameters, what `given` says at this moment.
pub fn settings(
    program: &Program,
    given: &Parameters,
    moment: Moment,
) -> Result<Vec<Option<Setting>>> {
    let parameters: Vec<_> = declared(program).collect();
    let mut settings = vec![None; parameters.len()];
    for (name, value) in given {
        let Some(index) = parameters.iter().rposition(|(own, _)| own == name) else {
            let shader = &program.shader.name;
            let known = value.alternatives(name, names(program));
            return Err(value.error(format!(
                "the shader `{shader}` has no parameter `{name}`{known}"
            )));
        };
        let (_, ty) = parameters[index];
        let unfit = |cause| value.error(format!("the parameter `{name}` is a {ty}: {cause}"));
        settings[index] = Some(setting(&value.track, ty, moment).map_err(unfit)?);
    }
    Ok(settings)
}

pub fn setting(track: &Track, ty: Type, moment: Moment) -> Result<Setting, BadValue> {
    let width = ty.base.width();
    let wanted = width;
    let fits = |given: usize| match given {
        _ if given > limits::ARRAY_LENGTH * width => Err(BadValue::PastLimit(
            "it".into(),
            format!("{} elements", limits::ARRAY_LENGTH),
        )),
        _ if ty.array && !given.is_multiple_of(width) => {
            Err(BadValue::CountInArray { wanted, given })
        }
        _ if !ty.array && given != width => Err(BadValue::Count { wanted, given }),
        _ => Ok(()),
    };
    if ty.base.is_set_by_text() {
        let texts = track.texts(moment, ty.array)?;
        return fits(texts.len()).map(|()| Setting::Texts(texts));
    }
    // One number fills a triple, or the diagonal of a matrix, which is every fifth of its sixteen.
    let is_filled = |component: usize| ty.base != Base::Matrix || component.is_multiple_of(5);
    let numbers = match track.numbers(moment)?[..] {
        [one] if !ty.array => (0..width)
            .map(|component| if is_filled(component) { one } else { 0.0 })
            .collect(),
        ref all => all.to_vec(),
    };
    fits(numbers.len()).map(|()| Setting::Numbers(numbers))
}
