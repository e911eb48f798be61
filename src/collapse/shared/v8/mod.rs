//! V8's CPU profile, which is a file of its own and is also embedded in Chrome traces.

mod read;

use ahash::HashMap;

use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::model::{Interner, NodeId, Occurrences, Profile, StackEnd, UNKNOWN, check_depth};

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
    names: Interner,
    nodes: Vec<Node>,
    /// The id of a child, and the index of its parent.
    child_links: Vec<(i64, usize)>,
    samples: Vec<i64>,
    times_ns: Vec<i64>,
}

impl V8Profile {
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
    pub fn fold(mut self, by_time: bool, profile: &mut Profile) -> Result<()> {
        let Profile { stacks, notes, .. } = profile;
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
        let places = self.places(&indices, stacks)?;
        let add = |node: NodeId, weight: u64, stacks: &mut Occurrences| match node {
            _ if weight == 0 => Ok(()),
            Occurrences::ROOT => stacks.insert([ROOT_NAME], weight),
            _ => stacks.add(node, weight),
        };
        if !self.has_samples() {
            notes.records_read += self.nodes.len() as u64;
            return self
                .nodes
                .iter()
                .zip(places)
                .try_for_each(|(node, place)| add(place, node.hits, stacks));
        }

        let weights = if by_time {
            durations(&self.times_ns, self.samples.len())?
        } else {
            vec![1; self.samples.len()]
        };
        if let lost @ 1.. = self.samples.len() - weights.len() {
            notes.records_skipped += lost as u64;
            notes.warn(
                WarningKind::MissingWeight,
                None,
                format_args!("{lost} samples have no time"),
            );
        }
        notes.records_read += weights.len() as u64;
        for (id, weight) in self.samples.iter().zip(weights) {
            let Some(&index) = indices.get(id) else {
                let message = format_args!("a sample's node {id} is missing; counted as {UNKNOWN}");
                notes.warn(WarningKind::Structure, None, message);
                stacks.add_nonzero(Occurrences::ROOT, weight)?;
                continue;
            };
            add(places[index], weight, stacks)?;
        }
        Ok(())
    }

    /// The stack of each node. `(root)` is the empty stack.
    fn places(
        &self,
        indices: &HashMap<i64, usize>,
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
        let mut unplaced = Vec::new();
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
                let name = self.names.get(self.nodes[index].name);
                let mut at = place.unwrap_or(StackEnd::ROOT);
                if place.is_some() || name != ROOT_NAME {
                    at = StackEnd { node: stacks.child_named(at.node, name)?, depth: at.depth + 1 };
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
