//! Gathers each run's sums by frame, so that its stacks need not be kept.

use std::cmp::Reverse;

use super::change::Change;
use super::comparison::{Comparison, Frame};
use super::mann_whitney::{LEVEL_OF_FRAMES, MannWhitney};
use super::relabelling::Relabelling;
use super::roots::aligning_rename;
use super::sample::Sample;
use crate::diagnostics::{ErrorKind, Result, quote};
use crate::model::{Amount, Interner, Profile};
use crate::output::report::top::{self, Order};
use crate::scan::number::common_divisor_of;

/// What one run has of one name.
struct FrameSums {
    name: u32,
    run: u32,
    own_and_total: [u64; 2],
}

#[derive(Default)]
struct Side {
    runs: Vec<Amount>,
    frames: Vec<FrameSums>,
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
        let (side, view) = (&mut self.sides[side], stacks.view());
        match side.runs.is_empty() {
            true => side.unmatched.clone_from(unmatched),
            false => side.unmatched.retain(|it| unmatched.contains(it)),
        }
        for frame in top::sums(&view) {
            let (name, run) = (self.names.intern(frame.name.as_bytes())?, side.runs.len() as u32);
            side.frames.push(FrameSums { name, run, own_and_total: [frame.own, frame.total] });
        }
        let roots = match view.is_reversed() {
            true => Vec::from_iter(view.walk_weighted().map(|(node, _)| (node, node.own()))),
            false => view.root().unsorted_children().map(|node| (node, node.total())).collect(),
        };
        for (node, weight) in roots.into_iter().filter(|root| root.1 > 0) {
            let sum = entry(&mut side.as_root, self.names.intern(node.name().as_bytes())?);
            *sum = sum.saturating_add(weight);
        }
        side.runs.push(amount);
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
            self.sides.each_ref().map(|side| side.runs.iter().any(|run| run.total > 0));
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
        let (mut samples, unit) = (<[Sample; 2]>::default(), &self.largest.metric.unit);
        let convert = |run: &Amount, weight| run.convert(weight, unit).unwrap_or(u64::MAX);
        let [total, idle] =
            [|run: &Amount| run.total, |run: &Amount| run.metric.idle].map(|weight| {
                for (sample, Side { runs, .. }) in samples.iter_mut().zip(&self.sides) {
                    sample.refill(runs.len(), runs.iter().map(|run| convert(run, weight(run))));
                }
                Change::of(&samples, test)
            });
        let by_name = self.sides.each_ref().map(|side| {
            let mut frames = Vec::from_iter(&side.frames);
            frames.sort_by_key(|it| it.name);
            frames
        });
        let mut rests = by_name.each_ref().map(Vec::as_slice);
        let weight_of = |side: usize, it: &FrameSums, column: usize| {
            convert(&self.sides[side].runs[it.run as usize], it.own_and_total[column])
        };
        let own_weights = by_name
            .iter()
            .enumerate()
            .flat_map(|(side, all)| all.iter().map(move |it| weight_of(side, it, 0)));
        let step = common_divisor_of(own_weights);
        let (mut relabelling, mut statistics, mut by_run) =
            (test.map(|_| Relabelling::new(self.counts())), Vec::new(), Vec::new());
        let frame = |id: u32| {
            let sums = rests.each_mut().map(|rest| {
                let count = rest.iter().take_while(|it| it.name == id).count();
                rest.split_off(..count).unwrap_or_default()
            });
            let [own, total] = [0, 1].map(|column| {
                by_run.clear();
                for (side, (sample, sums)) in samples.iter_mut().zip(sums).enumerate() {
                    let weights = sums.iter().map(|it| {
                        (side * before.runs.len() + it.run as usize, weight_of(side, it, column))
                    });
                    sample.refill(self.sides[side].runs.len(), weights.clone().map(|it| it.1));
                    by_run.extend(weights.filter(|it| it.1 > 0));
                }
                statistics.extend(relabelling.as_mut().map(|it| it.add(&by_run, step)));
                Change::of(&samples, test)
            });
            let [was_there, is_there] = sums.map(|it| !it.is_empty());
            Frame {
                name: self.names.text(id).into(),
                own,
                total,
                is_new: !was_there,
                is_gone: !is_there,
            }
        };
        let mut frames = Vec::from_iter(self.names.ids().map(frame));
        if let Some((test, p_of)) = test.zip(relabelling.map(Relabelling::finish)) {
            for (change, statistic) in
                frames.iter_mut().flat_map(|it| [&mut it.own, &mut it.total]).zip(statistics)
            {
                (change.adjusted_p, change.level) =
                    (Some(p_of(statistic)), test.level(LEVEL_OF_FRAMES));
            }
            frames.retain(|it| it.total.before > 0 || it.total.after > 0);
        }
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
            let empty = side.runs.iter().filter(|run| run.total == 0).count();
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
