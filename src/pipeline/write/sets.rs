//! Which of an object's faces share a map, and whether it lies in their own texture coordinates or in an atlas.

use std::collections::BTreeMap;

use glam::Vec3;

use super::maker::AssetSubject;
use super::map_files::is_tiled;
use crate::asset::Subset;
use crate::asset::bake::{Flaws, find_flaws, is_in_square, lay_out};
use crate::geometry::Provenance;
use crate::language::Severity;
use crate::{Error, Result};

/// Coordinates that were given are kept unless more than this part of the surface would lack texels of its own.
const TOLERATED: f64 = 0.1;
/// Less than this is not worth a word, and is all that projected coordinates are allowed.
const HARMLESS: f64 = 0.002;

/// Faces that share their maps.
pub struct TextureSet {
    /// Of its faces, by their numbers in the file. With none, it is the object's only set.
    pub materials: Vec<Option<usize>>,
    /// What tells its files from those of the other sets.
    pub name: Option<String>,
    pub is_atlas: bool,
}

#[derive(Default)]
pub struct TextureSets {
    pub sets: Vec<TextureSet>,
    /// For each fine triangle. A held one has none, unless there is room for it that no other wants.
    set_of: Vec<Option<u32>>,
}

/// The triangles of one material that the run may change.
struct Faces {
    material: Option<usize>,
    triangles: Vec<u32>,
    flaws: Flaws,
}

struct Judge<'a> {
    subject: AssetSubject<'a>,
    areas: Vec<f64>,
    is_projected: bool,
}

impl TextureSets {
    pub fn new(
        subject: AssetSubject,
        rest: &[Vec3],
        provenance: Option<&Provenance>,
    ) -> Result<Self> {
        let judge = Judge::new(subject, rest);
        let (all, held) = judge.by_material(provenance);
        let keeps = |faces: &Faces| match subject.settings.atlas {
            Some(is_atlas) => !is_atlas,
            None => judge.tolerates(faces.flaws),
        };
        let (kept, replaced): (Vec<_>, Vec<_>) = all.iter().partition(|faces| keeps(faces));
        judge.tell(&kept, &replaced, all.len() > 1)?;

        let mut groups = Vec::new();
        let mut lists: Vec<_> = kept.iter().map(|faces| &faces.triangles[..]).collect();
        match judge.are_apart(&lists) {
            true => groups.push((&kept[..], false)),
            false => groups.extend(kept.chunks(1).map(|one| (one, false))),
        }
        groups.push((&replaced[..], true));
        groups.retain(|(members, _)| !members.is_empty());

        lists.push(&held);
        let has_room =
            matches!(groups[..], [(_, false)]) && (held.is_empty() || judge.are_apart(&lists));
        let mut set_of = vec![has_room.then_some(0); judge.areas.len()];
        let mut sets = Vec::new();
        for &(members, is_atlas) in &groups {
            for &triangle in members.iter().flat_map(|faces| &faces.triangles) {
                set_of[triangle as usize] = Some(sets.len() as u32);
            }
            let materials = members.iter().map(|faces| faces.material);
            sets.push(TextureSet {
                materials: materials.filter(|_| groups.len() > 1).collect(),
                name: (groups.len() > 1).then(|| judge.material_name(members[0].material)),
                is_atlas,
            });
        }
        Ok(Self { sets, set_of })
    }

    pub fn has_atlas(&self) -> bool {
        self.sets.iter().any(|set| set.is_atlas)
    }

    pub fn covers_held_faces(&self) -> bool {
        !self.set_of.contains(&None)
    }

    pub fn is_on_atlas(&self, fine_triangle: u32) -> bool {
        let set = self.set_of.get(fine_triangle as usize).copied().flatten();
        set.is_some_and(|set| self.sets[set as usize].is_atlas)
    }

    /// For each set, its triangles in a subset of the fine mesh.
    pub fn triangles_of(&self, mesh: &Subset) -> Vec<Vec<u32>> {
        let mut lists = vec![Vec::new(); self.sets.len()];
        for (&fine, number) in mesh.triangles.iter().zip(0..) {
            if let Some(set) = self.set_of[fine as usize] {
                lists[set as usize].push(number);
            }
        }
        lists
    }
}

impl<'a> Judge<'a> {
    fn new(subject: AssetSubject<'a>, rest: &[Vec3]) -> Self {
        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| rest[vertex as usize].as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        };
        Self {
            subject,
            areas: subject.fine().topology.triangles.iter().map(area).collect(),
            is_projected: subject.object().mesh.control.lacks_own_st(),
        }
    }

    /// With the held triangles, unless there are no others.
    fn by_material(&self, provenance: Option<&Provenance>) -> (Vec<Faces>, Vec<u32>) {
        let is_held = self.subject.made().diced.held_triangles();
        let has_chosen = is_held.contains(&false);
        let source = self.subject.object().mesh.source.as_deref().zip(provenance);
        let mut lists = BTreeMap::<_, Vec<u32>>::new();
        let mut held = Vec::new();
        for (triangle, &is_held) in is_held.iter().enumerate() {
            let material =
                source.and_then(|(source, from)| source.material_of(from.faces[triangle]));
            match is_held && has_chosen {
                true => held.push(triangle as u32),
                false => lists
                    .entry(material.filter(|_| !self.is_projected))
                    .or_default()
                    .push(triangle as u32),
            }
        }
        let faces = |(material, triangles): (_, Vec<u32>)| Faces {
            flaws: self.flaws(&triangles, |_| 0)[0],
            material,
            triangles,
        };
        (lists.into_iter().map(faces).collect(), held)
    }

    fn flaws(&self, triangles: &[u32], label: impl Fn(u32) -> usize) -> Vec<Flaws> {
        let mesh = self.subject.fine();
        let sheets = lay_out(
            &mesh.st,
            &mesh.topology.triangles,
            triangles,
            is_tiled(self.subject.settings),
        );
        find_flaws(&sheets, triangles, &self.areas, label)
    }

    fn stays_in_square(&self) -> bool {
        self.subject.fine().st.iter().all(is_in_square)
    }

    fn tolerates(&self, flaws: Flaws) -> bool {
        match self.is_projected {
            true => flaws.sum() <= HARMLESS && self.stays_in_square(),
            false => flaws.sum() <= TOLERATED,
        }
    }

    /// Whether lists of triangles can share a map: together they overlap hardly more than each does by itself.
    fn are_apart(&self, lists: &[&[u32]]) -> bool {
        if lists.len() < 2 {
            return true;
        }
        let mut list_of = vec![0; self.areas.len()];
        for (index, list) in lists.iter().enumerate() {
            list.iter()
                .for_each(|&triangle| list_of[triangle as usize] = index);
        }
        let mut all = lists.concat();
        all.sort_unstable();
        let together = self.flaws(&all, |triangle| list_of[triangle as usize]);
        let is_no_worse = |(flaws, list): (&Flaws, &&[u32])| {
            flaws.overlapping <= self.flaws(list, |_| 0)[0].overlapping + TOLERATED / 5.0
        };
        together.iter().zip(lists).all(is_no_worse)
    }

    /// No other material of the object has the same.
    fn material_name(&self, material: Option<usize>) -> String {
        let Some((source, index)) = self.subject.object().mesh.source.as_deref().zip(material)
        else {
            return "default".into();
        };
        let name = &source.materials[index].name;
        match source
            .materials
            .iter()
            .filter(|other| other.name == *name)
            .count()
        {
            _ if name.is_empty() => format!("material{index}"),
            1 => name.clone(),
            _ => format!("{name}-{index}"),
        }
    }

    /// Says what is wrong with the coordinates, and refuses an atlas that would be lost.
    fn tell(&self, kept: &[&Faces], replaced: &[&Faces], names_materials: bool) -> Result<()> {
        let subject = self.subject;
        let whose = |faces: &Faces| match subject.object().name() {
            _ if names_materials => {
                format!("the material `{}`", self.material_name(faces.material))
            }
            Some(name) => format!("`{name}`"),
            None => "the mesh".into(),
        };
        for faces in kept.iter().filter(|faces| faces.flaws.sum() > HARMLESS) {
            let (whose, share) = (whose(faces), 100.0 * faces.flaws.sum());
            let message = format!(
                "the texture coordinates of {whose} leave about {share:.1}% of its surface without texels of its own; \
                 they are kept, and `--atlas` would replace them"
            );
            subject.say(Severity::Note, message);
        }
        let Some(first) = replaced.first() else {
            return Ok(());
        };
        let Flaws {
            astray,
            overlapping,
            squashed,
        } = first.flaws;
        let is_asked_for = subject.settings.atlas.is_some();
        let fault = match () {
            _ if is_asked_for => "are replaced",
            _ if self.is_projected => "are missing",
            _ if squashed > overlapping.max(astray) => "give many faces no area",
            _ if is_tiled(subject.settings) && astray > overlapping => "leave the UDIM tiles",
            _ if is_tiled(subject.settings) || self.stays_in_square() => "overlap",
            _ => "leave 0..1 and overlap (if they are tiles, put <UDIM> in the map's name)",
        };
        let cause = format!("the texture coordinates of {} {fault}", whose(first));
        if !subject.purpose.carries_coordinates() {
            return Err(Error::new(format!(
                "{cause}, so the maps need an atlas, and no output would have it; write a GLB, OBJ or PLY too, or keep the \
                 coordinates with `--atlas=false`"
            )));
        } else if !is_asked_for {
            let message = format!(
                "{cause}, so the maps use an atlas, and fit only the mesh from this run; the shader still sees its own `s` and `t`"
            );
            subject.say(Severity::Note, message);
        }
        Ok(())
    }
}
