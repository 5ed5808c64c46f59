//! What an object's maps hold and how large they are, and whether that can be made.

use super::maker::AssetSubject;
use crate::asset::bake::{Bakeable, Channels, MapSize};
use crate::formats::DataMapFormat;
use crate::language::Severity;
use crate::scene::{AssetSettings, MapRequest};
use crate::support::limits;
use crate::support::memory::expect_room;
use crate::support::words::choices;
use crate::{Error, Result};

const DEFAULT_SIDE: u32 = 1024;

pub fn map_size(settings: &AssetSettings) -> MapSize {
    let [width, height] = settings.bake_size.map_or([DEFAULT_SIDE; 2], |size| size.0);
    MapSize {
        width: width as usize,
        height: height as usize,
        on_edges: settings.bake_edges == Some(true),
    }
}

/// What one map holds, if it fits.
fn channels_of(request: &MapRequest, subject: AssetSubject) -> Result<Vec<Channels>> {
    let outputs = &subject.fine().attributes;
    let wanted = request
        .names
        .iter()
        .map(|name| Channels::named(name, outputs));
    let wanted: Vec<_> = wanted.collect::<Result<_>>()?;
    for Channels { name, kind, .. } in &wanted {
        if !matches!(kind, Bakeable::Output(_)) && outputs.iter().any(|output| output.name == *name)
        {
            let message = format!(
                "the map has the built-in `{name}`, not the shader's output of that name; rename the output to bake it"
            );
            subject.say(Severity::Note, message);
        }
    }
    let channels = wanted.iter().map(|one| one.width).sum();
    if channels > 4 {
        let names = request.names.join(",");
        return Err(Error::new(format!(
            "`{names}` needs {channels} channels, and a map has 4; bake them apart"
        )));
    }
    if let Some(file) = &request.file {
        DataMapFormat::of(file, channels)?;
    }
    Ok(wanted)
}

/// All that the object's maps hold, if they can be made.
pub fn wanted_channels(subject: AssetSubject) -> Result<Vec<Channels>> {
    let mut all = Vec::new();
    for request in subject.settings.maps() {
        for channels in channels_of(request, subject)? {
            if !all.contains(&channels) {
                all.push(channels);
            }
        }
    }
    let data = || {
        all.iter()
            .filter(|one| one.is_data())
            .map(|one| one.name.as_str())
    };
    for name in subject
        .settings
        .bake_range
        .iter()
        .filter_map(|range| range.name.as_deref())
    {
        if !data().any(|known| known == name) && subject.prepared.objects.len() == 1 {
            let hint = choices(name, data());
            return Err(Error::new(format!(
                "`bake_range` names `{name}`, and no map has a range for that{hint}"
            )));
        }
    }
    check_memory(subject.settings, &all, 1)?;
    Ok(all)
}

pub fn check_memory(settings: &AssetSettings, wanted: &[Channels], pages: usize) -> Result<()> {
    let MapSize { width, height, .. } = map_size(settings);
    let channels: usize = wanted.iter().map(|channels| channels.width).sum();
    // A page keeps its channels and two tables of texels. The one in hand is also held as it is shaded and encoded.
    let bytes = (width * height) as u64 * (pages * (4 * channels + 8) + 6 * channels + 4) as u64;
    if bytes <= limits::BAKING_BYTES {
        return expect_room(
            bytes,
            || format!("baking maps of {width}x{height}"),
            "lower --bake-size",
        );
    }
    let sets = if pages > 1 {
        format!("{pages} sets of ")
    } else {
        String::new()
    };
    Err(Error::new(format!(
        "{sets}maps of {width}x{height} with {channels} channels need {:.1} GB of memory, past the limit of {} GB; \
         lower --bake-size, or bake fewer at a time",
        bytes as f64 / f64::from(1 << 30),
        limits::BAKING_BYTES >> 30
    )))
}
