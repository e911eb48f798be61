//! What changed between two builds.

use std::collections::BTreeMap;

use super::parts::{Entry, Part};
use crate::names::path::SEPARATORS;

/// Two builds, part by part. Each pair of figures has the earlier first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// The sum of all work.
    pub total_ns: [u64; 2],
    /// If both builds say when their jobs ran.
    pub wall_ns: Option<[u64; 2]>,
    /// The parts that both have, each with its largest change first.
    pub parts: Vec<(Part, Vec<Change>)>,
}

/// One name whose weight differs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// As the later build would spell it.
    pub name: String,
    /// 0 if it is new.
    pub before_ns: u64,
    /// 0 if it is gone.
    pub after_ns: u64,
}

/// The directory that all files with absolute paths lie in, with its separator.
pub(super) fn shared_directory(files: &[Entry]) -> &str {
    let is_absolute = |name: &&str| matches!(name.as_bytes(), [b'/', ..] | [_, b':', ..]);
    let mut names = files.iter().map(|it| &*it.name).filter(is_absolute);
    let mut shared = names.next().unwrap_or_default();
    let up =
        |path: &'_ str| path.trim_end_matches(SEPARATORS).rfind(SEPARATORS).map_or(0, |at| at + 1);
    shared = &shared[..up(shared)];
    for name in names {
        while !name.starts_with(shared) {
            shared = &shared[..up(shared)];
        }
    }
    shared
}

/// Each list comes with its build's directory, since the two may be of different checkouts.
pub(super) fn between(
    (before, old): (&[Entry], &str),
    (after, new): (&[Entry], &str),
) -> Vec<Change> {
    let has_moved =
        old.len() > 1 && new.len() > 1 && !old.starts_with(new) && !new.starts_with(old);
    let mut weights = BTreeMap::<String, [u64; 2]>::new();
    for (side, entries) in [before, after].into_iter().enumerate() {
        for Entry { name, weight_ns, .. } in entries {
            let name = if side == 0 && has_moved { name.replace(old, new) } else { name.clone() };
            let sum = &mut weights.entry(name).or_default()[side];
            *sum = sum.saturating_add(*weight_ns);
        }
    }
    let changed = weights.into_iter().filter(|(_, [before, after])| before != after);
    changed.map(|(name, [before_ns, after_ns])| Change { name, before_ns, after_ns }).collect()
}
