//! V8's CPU profile, which is a file of its own and is also embedded in Chrome traces.

mod read;

use ahash::HashMap;

use crate::diagnostics::{Error, Limit, Notes, Result, WarningKind};
use crate::model::{Detail, NodeId, Occurrences, Profile, StackEnd, UNKNOWN, check_depth};
use crate::scan::json::Number;

const ROOT_NAME: &[u8] = b"(root)";

#[derive(Clone, Copy, Default)]
enum Parent {
    #[default]
    None,
    Id(i64),
    Index(usize),
}

#[derive(Clone, Copy, Default)]
struct Node {
    id: Option<i64>,
    name: u32,
    parent: Parent,
    hits: u64,
}

/// Memory follows the number of samples, since they must be sorted by time.
#[derive(Default)]
pub(crate) struct V8Profile {
    /// Only its frames are used, since a trace may hold profiles that are not folded.
    frames: Occurrences,
    pub start_us: Option<Number>,
    nodes: Vec<Node>,
    /// The id of a child, and the index of its parent.
    child_links: Vec<(i64, usize)>,
    samples: Vec<i64>,
    times_ns: Vec<i64>,
}

/// What to fold, and where.
pub(crate) struct Target<'a> {
    /// For each metric, whether it is time and not a count, and its column.
    pub metrics: &'a [(bool, Option<usize>)],
    pub root: StackEnd,
    /// A profile that comes in chunks may have lost some, and their nodes with them.
    pub may_lack_parents: bool,
    /// The time of the input's first event, on this profile's clock.
    pub first_ns: i64,
}

impl V8Profile {
    pub fn new(detail: Detail) -> Self {
        Self { frames: Occurrences { detail, ..Occurrences::default() }, ..Self::default() }
    }

    pub fn first_time_ns(&self) -> Option<i64> {
        self.times_ns.iter().copied().min()
    }

    pub fn has_nodes(&self) -> bool {
        !self.nodes.is_empty()
    }

    pub fn has_samples(&self) -> bool {
        !self.samples.is_empty()
    }

    pub fn sample_count(&self) -> usize {
        self.samples.len()
    }

    /// Drops what a damaged chunk added, so that samples and times stay paired.
    pub fn truncate_samples(&mut self, count: usize) {
        self.samples.truncate(count);
        self.times_ns.truncate(count);
    }

    pub fn has_times(&self) -> bool {
        self.has_samples() && !self.times_ns.is_empty()
    }

    /// Adds each sample's duration, or else 1, to its stack.
    pub fn fold(mut self, target: &Target<'_>, profile: &mut Profile) -> Result<()> {
        let Profile { stacks, notes, context, .. } = profile;
        context.has_times |= self.has_times();
        let indices: HashMap<_, _> = self
            .nodes
            .iter()
            .enumerate()
            .filter_map(|(index, node)| Some((node.id?, index)))
            .collect();
        for (child, parent) in &self.child_links {
            match indices.get(child) {
                Some(&child) => self.nodes[child].parent = Parent::Index(*parent),
                None => notes.warn(
                    WarningKind::Structure,
                    None,
                    format_args!("child node {child} is missing"),
                ),
            }
        }
        for node in self.nodes.iter_mut().filter(|_| target.may_lack_parents) {
            if let Parent::Id(id) = node.parent
                && !indices.contains_key(&id)
            {
                notes.warn(
                    WarningKind::Structure,
                    None,
                    format_args!("parent node {id} is missing, so some stacks lack their callers"),
                );
                node.parent = Parent::None;
            }
        }
        let mut places = self.places(&indices, target.root, stacks)?;
        let own_of_root = stacks.child_named(target.root.node, ROOT_NAME)?;
        places.iter_mut().filter(|it| **it == target.root.node).for_each(|it| *it = own_of_root);
        if !self.has_samples() {
            notes.records_read += self.nodes.len() as u64;
            notes.book_read(self.nodes.iter().map(|node| i128::from(node.hits)).sum::<i128>());
            let mut hits = self.nodes.iter().zip(places);
            return hits.try_for_each(|(node, place)| stacks.add_nonzero(place, node.hits));
        }

        notes.saw_weight_in("samples");
        for &(is_time, column) in target.metrics {
            let weights = match is_time {
                true => durations(&self.times_ns, self.samples.len())?,
                false => vec![1; self.samples.len()],
            };
            // The counts and warnings are those of the main metric.
            let mut unheard = Notes::default();
            let notes = if column.is_none() { &mut *notes } else { &mut unheard };
            if let lost @ 1.. = self.samples.len() - weights.len() {
                notes.records_skipped += lost as u64;
                notes.warn(
                    WarningKind::MissingWeight,
                    None,
                    format_args!("{lost} samples have no time"),
                );
            }
            notes.records_read += weights.len() as u64;
            notes.book_read(weights.iter().map(|&weight| i128::from(weight)).sum::<i128>());
            for (index, (id, weight)) in self.samples.iter().zip(weights).enumerate() {
                let since_first_ns = || {
                    self.times_ns
                        .get(index)
                        .map_or(0, |&ns| i128::from(ns) - i128::from(target.first_ns))
                };
                if context.time_range.is_some_and(|range| !range.contains(since_first_ns())) {
                    notes.book_filtered(weight);
                    continue;
                }
                let node = match indices.get(id) {
                    Some(&index) => places[index],
                    None => {
                        let message =
                            format_args!("a sample's node {id} is missing; counted as {UNKNOWN}");
                        notes.warn(WarningKind::Structure, None, message);
                        stacks.unknown_below(target.root.node)?
                    }
                };
                stacks.add_to(column, node, weight)?;
            }
        }
        Ok(())
    }

    /// The stack of each node. `(root)` is the empty stack.
    fn places(
        &self,
        indices: &HashMap<i64, usize>,
        root: StackEnd,
        stacks: &mut Occurrences,
    ) -> Result<Vec<NodeId>> {
        let parent_of = |index: usize| match self.nodes[index].parent {
            Parent::None => Ok(None),
            Parent::Index(parent) => Ok(Some(parent)),
            Parent::Id(id) => match indices.get(&id) {
                Some(&parent) => Ok(Some(parent)),
                None => Err(Error::malformed(format_args!("parent node {id} is missing"))),
            },
        };
        let mut places: Vec<Option<StackEnd>> = vec![None; self.nodes.len()];
        let (mut unplaced, labels) = (Vec::new(), stacks.frames.adopt(&self.frames.frames)?);
        for first in 0..self.nodes.len() {
            let mut above = Some(first);
            while let Some(index) = above.filter(|&index| places[index].is_none()) {
                if unplaced.len() == self.nodes.len() {
                    return Err(Error::malformed("the nodes' parents form a cycle"));
                }
                unplaced.push(index);
                above = parent_of(index)?;
            }
            let mut place = above.and_then(|index| places[index]);
            while let Some(index) = unplaced.pop() {
                let label = labels[self.nodes[index].name as usize];
                let name = stacks.frames.names.get(label);
                let mut at = place.unwrap_or(root);
                if place.is_some() || name != ROOT_NAME {
                    at = StackEnd { node: stacks.tree.child(at.node, label)?, depth: at.depth + 1 };
                    check_depth(at.depth)?;
                }
                place = Some(at);
                places[index] = place;
            }
        }
        Ok(places.into_iter().flatten().map(|place| place.node).collect())
    }
}

/// A sample lasts until the next one in time, and the last one for the mean gap.
fn durations(times_ns: &[i64], samples: usize) -> Result<Vec<u64>> {
    let times_ns = &times_ns[..times_ns.len().min(samples)];
    let mut order: Vec<u32> =
        (0..u32::try_from(times_ns.len()).map_err(|_| Limit::Size)?).collect();
    order.sort_by_key(|&index| times_ns[index as usize]);
    let gap = |from: u32, to: u32| times_ns[to as usize].abs_diff(times_ns[from as usize]);
    let mut durations = vec![0; times_ns.len()];
    for pair in order.windows(2) {
        durations[pair[0] as usize] = gap(pair[0], pair[1]);
    }
    if let [first, .., last] = order[..] {
        durations[last as usize] = gap(first, last) / (order.len() as u64 - 1);
    }
    Ok(durations)
}
