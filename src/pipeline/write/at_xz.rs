//! Replaces the points of a table with those that a frame's displacement carries to them.

use std::sync::Arc;

use glam::Vec3;

use crate::asset::find_rest_points;
use crate::evaluator::Executable;
use crate::evaluator::batch::Field;
use crate::geometry::{BatchShader, Budget, Diced, Dicing};
use crate::language::Severity;
use crate::pipeline::Context;
use crate::pipeline::shade::batches::OnGrids;
use crate::pipeline::shade::instances::Posed;
use crate::support::words::grouped;
use crate::{Error, Result};

/// What to displace in place of the object's own dicing, if it is a table and `at_xz` is set.
pub fn dice_at_xz(posed: Posed, context: &Context) -> Result<Option<Arc<Diced>>> {
    let table = &posed.object.mesh.control;
    if !posed.object.settings.asset.at_xz {
        return Ok(None);
    }
    if !table.is_points() {
        let mut objects = posed.prepared.objects.iter();
        return match objects.any(|object| object.mesh.control.is_points()) {
            true => Ok(None),
            false => Err(Error::new("`at_xz` needs a table of points as the mesh")),
        };
    }
    let executable =
        Executable::displacements(&posed.stack(&context.journal)?, &posed.conditions()?)?;
    if table.projects_st() && executable.fields().contains(Field::St) {
        let message = "this shader reads `s` or `t`, which span the table and not the sea, so each answer depends on \
                       the other rows; make it work from `P`";
        context.journal.say(Severity::Warning, message);
    }
    // The search runs the shader dozens of times, and should not rewrite it for each.
    let executable = executable.position_alone();
    let whole = OnGrids::posed(posed, &executable, 0)?;
    let shader = whole.for_loose_points(table.reach()).unwrap_or(whole);
    let dice = |points: &[(usize, Vec3)]| {
        let budget = Budget {
            max_vertices: u64::MAX,
            max_triangles: None,
        };
        Diced::new(Arc::new(table.with_points(points)), Dicing::Rate(1), budget)
    };
    let (rest, missed) = find_rest_points(table.points(), |points| {
        let axes = dice(points)?.sample_until(&shader, &context.cancel)?.values;
        let position = |point: usize| Vec3::new(axes[0][point], axes[1][point], axes[2][point]);
        // What is not finite stays where it was.
        let settled = |(point, rest): (usize, &(usize, Vec3))| {
            Some(position(point))
                .filter(|moved| moved.is_finite())
                .unwrap_or(rest.1)
        };
        Ok(points.iter().enumerate().map(settled).collect())
    })?;
    if missed > 0 {
        let message = format!(
            "no surface was found at the x and z of {} of the points, which get the nearest that was; it is torn or \
             badly folded there",
            grouped(missed)
        );
        context.journal.say(Severity::Warning, message);
    }
    Ok(Some(Arc::new(dice(&Vec::from_iter(
        rest.into_iter().enumerate(),
    ))?)))
}
