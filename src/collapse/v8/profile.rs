//! The nodes and samples of a V8 profile, and their stacks.

use ahash::HashMap;

use super::lines::Lines;
use crate::diagnostics::{Error, Limit, Notes, Result, WarningKind};
use crate::engine::{Builder, Stacks, Time};
use crate::model::{Detail, GroupBy, NameId, NodeId, StackEnd, UNKNOWN};
use crate::scan::json::Number;

const ROOT_NAME: &[u8] = b"(root)";

#[derive(Clone, Copy)]
pub(super) enum Parent {
    None,
    Id(i64),
    Index(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub id: Option<i64>,
    pub name: NameId,
    pub parent: Parent,
    pub hits: u64,
}

/// Memory follows the number of samples, since they must be sorted by time.
#[derive(Default)]
pub(crate) struct V8Profile {
    /// Only its frames are used, since a trace may hold profiles that are not folded.
    pub(super) frames: Stacks,
    pub start_us: Option<Number>,
    /// Its nodes have bytes in place of hits.
    pub(super) is_of_heap: bool,
    pub(super) nodes: Vec<Node>,
    /// The id of a child, and the index of its parent.
    pub(super) child_links: Vec<(i64, usize)>,
    pub(super) samples: Vec<i64>,
    pub(super) times_ns: Vec<i64>,
    /// Only if they are wanted.
    pub(super) lines: Option<Lines>,
}

/// What to fold, and where.
pub(crate) struct Target {
    /// The metrics of the samples' durations and of their number.
    pub time: usize,
    pub samples: usize,
    pub root: StackEnd,
    /// A profile that comes in chunks may have lost some, and their nodes with them.
    pub may_lack_parents: bool,
    /// When this profile's clock starts, on that of the input.
    pub start_ns: i64,
}

impl V8Profile {
    pub fn new(out: &Builder<'_>) -> Self {
        // Other tools take a frame's line for its function's, so an export keeps that.
        let request = out.request();
        let wants_lines = request.group_by == GroupBy::Line
            || (request.by_function && request.detail == Detail::Lines);
        let lines = wants_lines.then(Lines::default);
        Self { frames: out.stacks.emptied(), lines, ..Self::default() }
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
        self.lines.iter_mut().for_each(|lines| lines.of_samples.truncate(count));
    }

    pub fn has_times(&self) -> bool {
        self.has_samples() && !self.times_ns.is_empty()
    }

    /// Adds each sample's duration, or else 1, to its stack.
    pub fn fold(mut self, target: &Target, out: &mut Builder<'_>) -> Result<()> {
        let Builder { stacks, notes, .. } = out;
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
        let parents = if self.lines.is_some() { stacks.tree().parents() } else { Vec::new() };
        // Adds to a node's own stack, or to the one that ends at a line of its function, and returns which.
        let add = |index: usize, line: u32, metric, weight, out: &mut Builder<'_>| {
            let mut place = places[index];
            if line > 0 {
                let name = out.stacks.adopt_at_line(&self.frames, self.nodes[index].name, line)?;
                place = out.stacks.child(parents[place.index()], name)?;
            }
            out.add(place, metric, weight).map(|()| place)
        };
        let spread = |index, metric, weight, out: &mut Builder<'_>| match &self.lines {
            Some(lines) => (lines.shares(index, weight).into_iter())
                .try_for_each(|(line, share)| add(index, line, metric, share, out).map(drop)),
            None => add(index, 0, metric, weight, out).map(drop),
        };
        if !self.has_samples() {
            notes.records_read += self.nodes.len() as u64;
            let mut nodes = self.nodes.iter().enumerate();
            return nodes.try_for_each(|(at, node)| spread(at, target.samples, node.hits, out));
        }

        out.note_weight_in(target.samples);
        for metric in [target.time, target.samples] {
            let weights = match metric == target.time {
                _ if !out.keeps(metric) => continue,
                true => durations(&self.times_ns, self.samples.len())?,
                false => vec![1; self.samples.len()],
            };
            // The counts and warnings are those of the main metric.
            let mut notes = Notes::default();
            if let lost @ 1.. = self.samples.len() - weights.len() {
                notes.records_skipped += lost as u64;
                notes.warn(
                    WarningKind::MissingWeight,
                    None,
                    format_args!("{lost} samples have no time"),
                );
            }
            notes.records_read += weights.len() as u64;
            // By node: the weight that is yet to be shared among its lines.
            let mut unplaced: Vec<Option<u64>> = vec![None; self.nodes.len()];
            let mut plotted = vec![None; if out.wants_timeline() { self.nodes.len() } else { 0 }];
            for (index, (id, weight)) in self.samples.iter().zip(weights).enumerate() {
                let time = self
                    .times_ns
                    .get(index)
                    .map_or(Time::Unknown, |ns| Time::At(ns.saturating_add(target.start_ns)));
                let Some(weight) = out.trim(metric, weight, &time, None) else { continue };
                let plot = |place: NodeId, out: &mut Builder<'_>| {
                    out.plot(place.index(), metric, weight, &time, None)
                };
                match (indices.get(id), self.lines.as_ref().map(|it| it.of_sample(index))) {
                    (Some(&node), Some(0)) => {
                        let sum = unplaced[node].get_or_insert(0);
                        *sum = sum.checked_add(weight).ok_or(Limit::Sum)?;
                        // The line that is sure to get a share stands for the function.
                        if out.wants_timeline() && weight > 0 {
                            let line =
                                || self.lines.as_ref().map_or(0, |it| it.shares(node, 1)[0].0);
                            let place = plotted[node]
                                .map_or_else(|| add(node, line(), metric, 0, out), Ok)?;
                            plot(*plotted[node].insert(place), out)?;
                        }
                    }
                    (Some(&node), line) => {
                        plot(add(node, line.unwrap_or(0), metric, weight, out)?, out)?
                    }
                    (None, _) => {
                        let message =
                            format_args!("a sample's node {id} is missing; counted as {UNKNOWN}");
                        notes.warn(WarningKind::Structure, None, message);
                        let unknown = out.stacks.unknown_below(target.root.node)?;
                        out.add(unknown, metric, weight)?;
                        plot(unknown, out)?;
                    }
                }
            }
            for (node, weight) in unplaced.into_iter().enumerate() {
                weight.map(|weight| spread(node, metric, weight, out)).transpose()?;
            }
            if out.is_main(metric) {
                out.notes.merge(notes);
            }
        }
        Ok(())
    }

    /// The stack of each node. `(root)` is the empty stack.
    fn places(
        &self,
        indices: &HashMap<i64, usize>,
        root: StackEnd,
        stacks: &mut Stacks,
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
        let (mut unplaced, names) = (Vec::new(), stacks.adopt(&self.frames)?);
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
                let (name, mut at) =
                    (names[self.nodes[index].name.0 as usize], place.unwrap_or(root));
                if place.is_some() || stacks.name(name) != ROOT_NAME {
                    at = stacks.descend(at, name)?;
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
