//! Gathers each run's sums by frame, so that its stacks need not be kept.

use std::cmp::Reverse;

use super::change::Change;
use super::comparison::{Comparison, Frame};
use super::mann_whitney::MannWhitney;
use super::roots::aligning_rename;
use crate::diagnostics::{ErrorKind, Result, quote};
use crate::model::{Amount, Interner, Profile};
use crate::output::report::top::{self, Order};

struct RunSums {
    amount: Amount,
    /// Self and total, by the number of the name. It ends at the last name that the run has.
    frames: Vec<[u64; 2]>,
}

#[derive(Default)]
struct Side {
    runs: Vec<RunSums>,
    /// The weight that each name has as a root, by its number.
    as_root: Vec<u64>,
    /// The selecting patterns that have matched in none of its runs.
    unmatched: Vec<String>,
}

/// Repeated measurements of two sides. They are compared by their medians, with a test of
/// significance.
#[derive(Default)]
pub struct Runs {
    /// The heaviest run, in a unit in which each can be stated.
    largest: Amount,
    names: Interner,
    sides: [Side; 2],
    was_filtered: bool,
    /// The first warning that weight was lost.
    loss: Option<String>,
}

fn entry<T: Clone + Default>(list: &mut Vec<T>, at: u32) -> &mut T {
    list.resize(list.len().max(at as usize + 1), T::default());
    &mut list[at as usize]
}

impl Runs {
    /// Adds a run of the earlier side. Fails if its weights are not [alike](crate::Occurrences::merge) with the others'.
    pub fn add_before(&mut self, run: &Profile) -> Result<()> {
        self.add(0, run)
    }

    /// Adds a run of the later side.
    pub fn add_after(&mut self, run: &Profile) -> Result<()> {
        self.add(1, run)
    }

    fn add(
        &mut self,
        side: usize,
        Profile { stacks, notes, unmatched, .. }: &Profile,
    ) -> Result<()> {
        let amount = stacks.amount(0);
        let metric = self.largest.shared_metric(&amount)?;
        let total = self.largest.total_in(&metric.unit)?.max(amount.total_in(&metric.unit)?);
        self.largest = Amount { metric, total };

        self.loss = self.loss.take().or_else(|| notes.first_loss().map(ToString::to_string));
        self.was_filtered |= notes.weight_filtered > 0;
        let (side, view, mut frames) = (&mut self.sides[side], stacks.view(), Vec::new());
        match side.runs.is_empty() {
            true => side.unmatched.clone_from(unmatched),
            false => side.unmatched.retain(|it| unmatched.contains(it)),
        }
        for frame in top::sums(&view) {
            *entry(&mut frames, self.names.intern(frame.name.as_bytes())?) =
                [frame.own, frame.total];
        }
        let roots = match view.is_reversed() {
            true => Vec::from_iter(view.walk_weighted().map(|(node, _)| (node, node.own()))),
            false => view.root().unsorted_children().map(|node| (node, node.total())).collect(),
        };
        for (node, weight) in roots.into_iter().filter(|root| root.1 > 0) {
            let sum = entry(&mut side.as_root, self.names.intern(node.name().as_bytes())?);
            *sum = sum.saturating_add(weight);
        }
        side.runs.push(RunSums { amount, frames });
        Ok(())
    }

    fn counts(&self) -> [usize; 2] {
        self.sides.each_ref().map(|side| side.runs.len())
    }

    /// Fails as [`profiles`](super::profiles) does, and if the runs are too few for the test ever to
    /// find a change. Four on each side are enough.
    pub fn compare(&self, order: Order) -> Result<Comparison> {
        let [before, after] = self.counts();
        let test = MannWhitney::new([before, after]).ok_or_else(|| {
            ErrorKind::Undecidable(format!(
                "too few runs, {before} before and {after} after, ever to tell a change from noise; \
                 make at least 4 of each"
            ))
        })?;
        self.compare_with(Some(&test), order)
    }

    pub(super) fn compare_with(
        &self,
        test: Option<&MannWhitney>,
        order: Order,
    ) -> Result<Comparison> {
        let has_weight =
            self.sides.each_ref().map(|side| side.runs.iter().any(|run| run.amount.total > 0));
        let [before, after] = &self.sides;
        if let Some(pattern) = before.unmatched.iter().find(|it| after.unmatched.contains(it)) {
            let cause = format!(
                "{} matches no frame of either profile",
                quote::Excerpt(pattern.as_bytes())
            );
            return Err(ErrorKind::Undecidable(cause).into());
        } else if self.was_filtered && has_weight == [false; 2] {
            return Err(ErrorKind::Undecidable(
                "the filters match no weight in either profile".into(),
            )
            .into());
        }
        let (mut weights, unit) = ([Vec::new(), Vec::new()], &self.largest.metric.unit);
        // The change, and whether each side has any weight.
        let mut change = |weight: &dyn Fn(&RunSums) -> u64| {
            for (weights, side) in weights.iter_mut().zip(&self.sides) {
                weights.clear();
                weights.extend(
                    side.runs
                        .iter()
                        .map(|run| run.amount.convert(weight(run), unit).unwrap_or(u64::MAX)),
                );
            }
            (Change::of(&mut weights, test), weights.each_ref().map(|side| side.last() > Some(&0)))
        };
        let (total, idle) =
            (change(&|run| run.amount.total).0, change(&|run| run.amount.metric.idle).0);
        let frame = |id: u32| {
            let [(own, _), (total, [was_there, is_there])] = [0, 1].map(|column| {
                change(&|run| run.frames.get(id as usize).map_or(0, |sums| sums[column]))
            });
            Frame {
                name: self.names.text(id).into(),
                own,
                total,
                is_new: !was_there,
                is_gone: !is_there,
            }
        };
        let mut frames = Vec::from_iter(self.names.ids().map(frame));
        let key = |frame: &Frame| Reverse(frame.changes(order).map(Change::size));
        frames.sort_unstable_by(|a, b| key(a).cmp(&key(b)).then_with(|| a.name.cmp(&b.name)));
        Ok(Comparison {
            unit: unit.clone(),
            total,
            idle,
            frames,
            order,
            runs: test.map(|_| self.counts()),
            aligning_rename: self.aligning_rename(),
            obstacle: self.obstacle(),
        })
    }

    /// Why a gate could pass though the program got slower.
    fn obstacle(&self) -> Option<String> {
        if self.largest.is_share() {
            return Some(
                "the weights are shares of each run, and not amounts; choose another metric".into(),
            );
        }
        if let Some(loss) = &self.loss {
            return Some(format!(
                "weight may have been lost ({})",
                loss.replacen("warning: ", "", 1)
            ));
        }
        let why =
            if self.was_filtered { "the filters match no weight" } else { "there is no weight" };
        self.sides.iter().zip(["earlier", "later"]).find_map(|(side, which)| {
            let empty = side.runs.iter().filter(|run| run.amount.total == 0).count();
            match side.unmatched.first() {
                Some(pattern) => Some(format!(
                    "{} matches no frame of the {which} profile",
                    quote::Excerpt(pattern.as_bytes())
                )),
                None if side.runs.len() > 1 => {
                    (empty > 0).then(|| format!("{why} in {empty} of the {which} runs"))
                }
                None => (empty > 0).then(|| format!("{why} in the {which} profile")),
            }
        })
    }

    fn aligning_rename(&self) -> Option<(String, String)> {
        let [before, after] = self.sides.each_ref().map(|side| &side.as_root);
        if before.iter().zip(after).any(|(&before, &after)| before > 0 && after > 0) {
            return None;
        }
        let [before, after] = [before, after].map(|weights| {
            let roots = self.names.ids().zip(weights).filter(|root| *root.1 > 0);
            let mut roots =
                Vec::from_iter(roots.map(|(id, weight)| (Reverse(weight), self.names.text(id))));
            roots.sort_unstable();
            Vec::from_iter(roots.into_iter().map(|root| root.1))
        });
        aligning_rename(&before, &after)
    }
}
