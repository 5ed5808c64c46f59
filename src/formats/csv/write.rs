//! Writes a header and a row for each vertex.

use std::io::{self, Write};

use crate::formats::writing::{Output, push_decimals, values_at, write_records};
use crate::geometry::Mesh;

pub fn write(out: &mut Output, mesh: &Mesh) -> io::Result<()> {
    let mut headings = ["s", "t", "P.x", "P.y", "P.z", "N.x", "N.y", "N.z"]
        .map(String::from)
        .to_vec();
    for attribute in &mesh.attributes {
        // The apostrophe keeps a spreadsheet from running a name as a formula.
        let guard = if attribute.name.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            "'"
        } else {
            ""
        };
        headings.extend(
            attribute
                .kind
                .suffixes()
                .iter()
                .map(|suffix| format!("{guard}{}{suffix}", attribute.name)),
        );
    }
    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(headings)?;
    out.write_all(
        &header
            .into_inner()
            .map_err(csv::IntoInnerError::into_error)?,
    )?;

    write_records(out, mesh.positions.len(), |text, vertex| {
        let start = text.len();
        push_decimals(text, b',', &mesh.st[vertex].to_array());
        // No comma comes before the first value.
        text.remove(start);
        push_decimals(text, b',', &mesh.positions[vertex].to_array());
        push_decimals(text, b',', &mesh.normals[vertex].to_array());
        mesh.attributes
            .iter()
            .for_each(|attribute| push_decimals(text, b',', values_at(attribute, vertex)));
        text.push(b'\n');
    })
}
