//! Holds a fresh recording against the one that a reference stores. Whatever either has is compared.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::{Finding, Quantity, brief};
use super::record::heading;
use super::recording::{Glimpse, Recording};
use super::snapshot::Snapshot;
use super::{Outcome, Ranges, Tolerance};
use crate::Result;
use crate::scene::Frames;
use crate::words::counted;

const MOST_ILLUSTRATIONS: usize = 3;
/// In a scene of many objects, the first differences say enough.
const MOST_MESSAGES: usize = 40;

pub struct Comparison<'a> {
    pub stored: &'a Recording,
    pub fresh: &'a Recording,
    /// The frames that the test has now.
    pub all: Frames,
    pub tolerance: Tolerance,
    /// Whether differences get pictures.
    pub illustrated: bool,
}

/// An object by its name, in a frame.
type Key<'a> = (u32, Option<&'a str>);

fn by_key(recording: &Recording) -> BTreeMap<Key<'_>, &Snapshot> {
    recording
        .snapshots
        .iter()
        .map(|snapshot| ((snapshot.frame, snapshot.object.as_deref()), snapshot))
        .collect()
}

impl Comparison<'_> {
    /// Tells the outcome each difference, and says whether there were none.
    pub fn agrees(&self, outcome: &mut Outcome) -> Result<bool> {
        let mut of_object = BTreeMap::<Option<&str>, Vec<&Snapshot>>::new();
        for snapshot in &self.stored.snapshots {
            of_object
                .entry(snapshot.object.as_deref())
                .or_default()
                .push(snapshot);
        }
        let ranges = of_object
            .into_iter()
            .map(|(name, snapshots)| (name, Snapshot::ranges(snapshots)))
            .collect();

        let mut messages = self.unpaired(outcome);
        messages.extend(self.changed_snapshots(&ranges, outcome)?);
        if messages.is_empty() {
            for (object, message) in self.changed_glimpses(&ranges) {
                outcome.objects.extend(object.map(String::from));
                messages.push(message);
            }
        }
        if messages.len() > MOST_MESSAGES {
            let more = messages.split_off(MOST_MESSAGES).len();
            messages.push(format!(
                "and {}",
                counted(more, "more difference", "more differences")
            ));
        }
        let agrees = messages.is_empty();
        outcome.messages.extend(messages);
        Ok(agrees)
    }

    /// The frames and the objects that only one side has.
    fn unpaired(&self, outcome: &mut Outcome) -> Vec<String> {
        let [stored, fresh] =
            [self.stored, self.fresh].map(|side| side.frames().collect::<BTreeSet<_>>());
        let new = fresh
            .difference(&stored)
            .map(|frame| format!("the reference has no frame {frame}"));
        let gone = stored
            .difference(&fresh)
            .map(|frame| format!("the reference has frame {frame}, and the shot no longer does"));
        let mut messages: Vec<_> = new.chain(gone).collect();

        let in_both: BTreeSet<_> = stored.intersection(&fresh).collect();
        let [stored, fresh] = [self.stored, self.fresh].map(by_key);
        for (own, other, change) in [(&fresh, &stored, "is new"), (&stored, &fresh, "is gone")] {
            let alone = own
                .keys()
                .filter(|key| in_both.contains(&key.0) && !other.contains_key(key));
            let names: BTreeSet<_> = alone.map(|key| key.1).collect();
            outcome
                .objects
                .extend(names.iter().flatten().map(|&name| name.to_owned()));
            messages.extend(names.into_iter().map(|name| match name {
                Some(name) => format!("the object `{name}` {change}"),
                None => format!("the object with no name {change}"),
            }));
        }
        messages
    }

    fn changed_snapshots(
        &self,
        ranges: &BTreeMap<Option<&str>, Ranges>,
        outcome: &mut Outcome,
    ) -> Result<Vec<String>> {
        let stored = by_key(self.stored);
        let mut messages = Vec::new();
        let mut shown = Vec::new();
        for after in &self.fresh.snapshots {
            let name = after.object.as_deref();
            let Some((before, ranges)) = stored.get(&(after.frame, name)).zip(ranges.get(&name))
            else {
                continue;
            };
            for finding in before.changes_to(after, ranges, self.tolerance) {
                let heading = heading(
                    self.all,
                    after.frame,
                    name.filter(|_| finding.quantity != Quantity::Picture),
                );
                messages.push(heading.clone() + &finding.message);
                if finding.quantity != Quantity::Picture {
                    outcome.objects.extend(after.object.clone());
                }
                if self.illustrated && is_worth_showing(name, &finding, &shown) {
                    outcome.illustrate(
                        heading + finding.quantity.name(),
                        [before, after],
                        &finding,
                    )?;
                    shown.push((name, finding.quantity));
                }
            }
        }
        Ok(messages)
    }

    /// For each object that has moved in the frames between the snapshots, the first such frame.
    fn changed_glimpses(
        &self,
        ranges: &BTreeMap<Option<&str>, Ranges>,
    ) -> BTreeMap<Option<&str>, String> {
        let fresh: BTreeMap<Key, &Glimpse> = self
            .fresh
            .glimpses
            .iter()
            .map(|glimpse| ((glimpse.frame, glimpse.object.as_deref()), glimpse))
            .collect();
        let mut messages = BTreeMap::new();
        for before in &self.stored.glimpses {
            let name = before.object.as_deref();
            let Some(ranges) = ranges.get(&name) else {
                continue;
            };
            let change = match fresh.get(&(before.frame, name)) {
                None => {
                    Some("the reference has this frame, and the shot no longer does".to_owned())
                }
                Some(after) => self
                    .tolerance
                    .excess(&before.positions, &after.positions, ranges)
                    .map(|moved| {
                        let advice = format!(
                            "add {} to `frames` under `[test]` to keep this frame whole",
                            before.frame
                        );
                        format!("`P` differs, by {} or more\n  {advice}", brief(moved))
                    }),
            };
            if let Some(change) = change {
                messages
                    .entry(name)
                    .or_insert_with(|| heading(self.all, before.frame, name) + &change);
            }
        }
        messages
    }
}

fn is_worth_showing(
    object: Option<&str>,
    finding: &Finding,
    shown: &[(Option<&str>, Quantity)],
) -> bool {
    let is_shown = |quantity: &Quantity| {
        shown
            .iter()
            .any(|seen| seen.0 == object && seen.1 == *quantity)
    };
    let follows_from_position =
        finding.quantity == Quantity::Normal && is_shown(&Quantity::Position);
    shown.len() < MOST_ILLUSTRATIONS && !follows_from_position && !is_shown(&finding.quantity)
}
