//! The pipeline: prepare the stage, then displace, draw and write each frame.

use super::outputs::Outputs;
use super::{Report, Session, Shot, Stage, Supplied};
use crate::files::Draft;
use crate::lang::Severity;
use crate::lock::locked;
use crate::{Error, Result};

/// The files of a frame appear together, once nothing can fail; a failure leaves the files that were there.
pub fn run(shot: Shot, session: &Session) -> Result<Report> {
    session.add_inputs(shot.file.iter().map(|file| file.0.clone()));
    let mut outputs = Outputs::new(&shot)?;
    let (part, wanted) = (shot.part.unwrap_or(shot.frames), outputs.wanted());
    let stage = Stage::new(shot, Supplied::default(), wanted, session)?;
    let (shot, mut report) = (&stage.shot, Report::default());
    shot.likely_mistakes()
        .for_each(|mistake| session.say(Severity::Warning, mistake));
    for number in part.first..=part.last {
        let progress = |done: f64| {
            session
                .listener
                .progress((f64::from(number - part.first) + done) / f64::from(part.count()))
        };
        let frame = stage.frame(number, &progress)?;
        let picture = wanted
            .pictures
            .then(|| stage.picture(&frame))
            .transpose()?
            .map(|drawn| drawn.picture);
        session
            .listener
            .frame(report.add(&frame, shot.time_of(number)));
        session.enforce(shot.strict)?;
        session.protect_inputs(outputs.paths(number).chain(shot.report.clone()))?;
        let mut drafts = stage.timed(
            |seconds| &mut seconds.write,
            || outputs.write(number, &frame.displaced.mesh, picture.as_ref()),
        )?;
        report.add_outputs(
            drafts
                .iter()
                .map(|draft| draft.destination().to_owned())
                .collect(),
        );
        if number == part.last {
            drafts.extend(conclude(&mut report, &stage)?);
        }
        drafts.into_iter().try_for_each(Draft::publish)?;
    }
    Ok(report)
}

fn conclude(report: &mut Report, stage: &Stage) -> Result<Option<Draft>> {
    let unused: Vec<_> = stage
        .unused_spaces()
        .map(|name| format!("`{name}`"))
        .collect();
    if !unused.is_empty() {
        // Not a warning: a shader that this run leaves out, such as the surface of a mesh, may use it.
        stage.session.say(
            Severity::Note,
            format!(
                "these spaces are defined, but no shader used them: {}",
                unused.join(", ")
            ),
        );
    }
    report.seconds = *locked(&stage.seconds);
    report.warnings = stage.session.warnings().len();
    report.profile = stage.shot.profile.then(|| locked(&stage.profile).clone());
    let write = |path| Draft::write(path, |out| Ok(serde_json::to_writer_pretty(out, report)?));
    stage.shot.report.as_deref().map(write).transpose()
}

impl Session<'_> {
    /// With `strict`, a warning is a failure.
    pub fn enforce(&self, strict: bool) -> Result<()> {
        if strict && !self.warnings().is_empty() {
            return Err(Error::in_shader(
                Error::new("there are warnings, and `--strict` makes them fail").styled(),
            ));
        }
        Ok(())
    }
}
