//! Finds an input of a test that another shot writes, and would now write differently.
//!
//! `rumple test` writes no outputs. A shot that reads another's would otherwise go on passing on the old file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Tolerance, diff};
use crate::pipeline::{self, Context, Silent, numbered};
use crate::scene::{Delivery, Frames, Methods};
use crate::shot::Shot;
use crate::{Error, Result, files};

/// A message for each stale file among the inputs, or among the inputs of the shots that write those.
pub fn stale_inputs(inputs: BTreeSet<PathBuf>, writers: &[Shot]) -> Result<Vec<String>> {
    let mut messages = Vec::new();
    let mut waiting = Vec::from_iter(inputs);
    let mut seen = BTreeSet::new();
    while let Some(input) = waiting.pop() {
        let real = files::resolved(&input);
        if writers.is_empty() || !real.is_file() || !seen.insert(real.clone()) {
            continue;
        }
        let Some((writer, part)) = writers
            .iter()
            .find_map(|shot| Some((shot, part_that_writes(shot, &real)?)))
        else {
            continue;
        };
        let context = Context::new(&Silent);
        if !is_current(&input, writer, part, &context)? {
            let shot = writer
                .document
                .as_ref()
                .map_or(Path::new(""), |document| &document.path)
                .display();
            messages.push(format!(
                "{} is stale: {shot} now makes it differently; `rumple run {shot}` renews it",
                input.display()
            ));
        }
        waiting.extend(context.journal.inputs());
    }
    Ok(messages)
}

/// The frames of the shot that make the file, if it is one of its outputs.
fn part_that_writes(shot: &Shot, file: &Path) -> Option<Frames> {
    let all = shot.keys.frames.unwrap_or_default();
    let outputs = shot
        .keys
        .output
        .iter()
        .filter(|output| output.extension() == file.extension());
    outputs
        .map(|output| files::resolved(output))
        .find_map(|output| match numbered(&output, 0) == output {
            true => (output == file).then_some(all),
            false => (all.first..=all.last)
                .find(|&frame| numbered(&output, frame) == file)
                .map(Frames::only),
        })
}

/// An earlier release may have written the file, so the defaults of each will do.
fn is_current(file: &Path, writer: &Shot, part: Frames, context: &Context) -> Result<bool> {
    let folder = tempfile::tempdir()
        .map_err(|cause| Error::new(format!("cannot make a temporary folder: {cause}")))?;
    for format in (1..=Methods::FORMAT).rev() {
        // All the outputs are made, since the dicing of a picture depends on whether there is a mesh beside it.
        let mut delivery = Delivery {
            part: Some(part),
            ..Delivery::default()
        };
        let mut fresh = PathBuf::new();
        for (index, output) in writer.keys.output.iter().enumerate() {
            let moved = folder
                .path()
                .join(index.to_string())
                .join(output.file_name().unwrap_or_default());
            if files::resolved(&numbered(output, part.first)) == files::resolved(file) {
                fresh = numbered(&moved, part.first);
            }
            delivery.outputs.push(moved);
        }
        let mut scene = writer.scene(Methods::of_format(format))?;
        scene.divert_maps(folder.path());
        pipeline::run(vec![scene], &delivery, context)?;
        if diff([file, &fresh], Tolerance::default(), false)
            .is_ok_and(|diff| diff.differences.is_empty())
        {
            return Ok(true);
        }
    }
    Ok(false)
}
