//! The builder itself: metrics are offered to it, and weight is added through it.

use super::offer::{Declared, Offer};
use super::outline::Outline;
use super::roots::Roots;
use super::stacks::Stacks;
use super::totals::Totals;
use crate::diagnostics::{Account, Limit, Notes, Result, Unit, WarningKind};
use crate::engine::bad_weight::{Unreadable, skip_weight};
use crate::engine::request::Request;
use crate::engine::rows::Rows;
use crate::model::timeline::ThreadId;
use crate::model::{
    Column, Detail, GroupBy, Job, Metric, NodeId, Occurrences, Quantity, Recording, UnitSize,
};
use crate::scan::number::{BadNumber, Parsed};

/// Why weight that was read is in no stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Omission {
    /// Its record is damaged or repeated. The reader warns, since it knows the line and the cause.
    Damaged,
    /// A thread was waiting.
    Idle,
    /// Another record counts the same work, or replaces it.
    CountedElsewhere,
}

/// Makes a [`Profile`](crate::Profile) of what a [`Format`](crate::Format) finds in one input.
///
/// A reader says what the input holds, and decides nothing else. The builder picks the metrics,
/// applies the [`Request`], checks for overflow and keeps the [`Account`].
pub struct Builder<'a> {
    /// The frames and call paths so far.
    pub stacks: Stacks,
    /// Where a reader reports damage.
    pub notes: Notes,
    pub(super) request: &'a Request,
    pub(super) offer: Offer,
    pub(super) roots: Roots,
    pub(super) outline: Outline,
    pub(super) totals: Totals,
    /// Reused for each row that a reader gives singly, and for the nodes of rows with further values.
    pub(super) single_row: Rows,
    pub(super) row_nodes: Vec<NodeId>,
    /// The time of the input's first event.
    pub(super) first_ns: Option<i64>,
    /// That of what is plotted next. A reader that remembers a root must remember this with it.
    pub(crate) thread: ThreadId,
    /// A stack whose weight is 0 has a line all the same.
    pub(super) lists_zeros: bool,
    /// What `add_fraction` gave to the stacks whose order is kept, by their place.
    pub(super) fractions_in_order: ahash::HashMap<usize, i128>,
    pub(super) has_settled_decimals: bool,
    pub(super) jobs: Vec<Job>,
    /// Jobs of earlier builds, which are not listed.
    pub(crate) earlier_jobs: usize,
    pub(crate) recording: Option<Recording>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(request: &'a Request) -> Self {
        let detail =
            if request.group_by == GroupBy::Function { request.detail } else { Detail::Lines };
        Self {
            stacks: Stacks::new(detail, request.by_function),
            notes: Notes::default(),
            request,
            offer: Offer::default(),
            roots: Roots::default(),
            outline: Outline::default(),
            totals: Totals::default(),
            single_row: Rows::default(),
            row_nodes: Vec::new(),
            first_ns: None,
            thread: ThreadId::default(),
            lists_zeros: false,
            fractions_in_order: Default::default(),
            has_settled_decimals: false,
            jobs: Vec::new(),
            earlier_jobs: 0,
            recording: None,
        }
    }

    /// What was asked for. A reader needs it only to skip work that is not wanted.
    pub fn request(&self) -> &'a Request {
        self.request
    }

    /// Says which metrics the input has, the default first, before any weight is added. Values are
    /// then given in this order. It fails, and lists them, if another was asked for.
    pub fn offer(&mut self, metrics: &[Metric]) -> Result<()> {
        self.offer_some(metrics, |_| true).map(drop)
    }

    /// As `offer`, for an input that has only some. Returns the main one.
    pub(crate) fn offer_some(
        &mut self,
        metrics: &[Metric],
        has: impl Fn(usize) -> bool,
    ) -> Result<usize> {
        let first = self.offer.declared.len();
        metrics.iter().for_each(|&metric| _ = self.declare(metric));
        self.choose((0..metrics.len()).filter(|&at| has(at)).map(|at| first + at))
    }

    /// Numbers a metric. Until `choose` is called, weight is gathered in all that are declared.
    pub(crate) fn declare(&mut self, metric: Metric) -> usize {
        self.offer.declare(metric.into(), self.request, &mut self.stacks.all)
    }

    /// As `declare`, for one that the input names.
    pub(crate) fn declare_named(&mut self, column: Column) -> usize {
        self.offer.declare(column.into(), self.request, &mut self.stacks.all)
    }

    /// Says which of the declared metrics the input has, the default first, and returns the main one.
    /// It may be called again with fewer, once more is known.
    pub(crate) fn choose(&mut self, offered: impl IntoIterator<Item = usize>) -> Result<usize> {
        self.offer.choose(&Vec::from_iter(offered), self.request, &mut self.stacks.all)
    }

    /// As `choose`, but the main metric may be another. No weight may have been added.
    pub(crate) fn choose_anew(
        &mut self,
        offered: impl IntoIterator<Item = usize>,
    ) -> Result<usize> {
        self.offer.main = None;
        self.choose(offered)
    }

    /// For a unit that the input shows late. `choose` must follow.
    pub(crate) fn set_unit(&mut self, metric: usize, unit: Unit, quantity: Quantity) {
        let column = &mut self.offer.declared[metric].column;
        (column.unit, column.quantity) = (unit, quantity);
    }

    /// For a metric that turns out to measure something else. `choose` must follow.
    #[cfg(feature = "jfr")]
    pub(crate) fn redeclare(&mut self, metric: usize, column: Column) {
        self.offer.declared[metric].column = column;
    }

    /// For an input whose default is not the first of its metrics.
    #[cfg(feature = "pprof")]
    pub(crate) fn set_default(&mut self, metric: usize) {
        self.offer.default = Some(metric);
    }

    /// For a reader that knows that a metric has weight without finding its values.
    pub(crate) fn note_weight_in(&mut self, metric: usize) {
        let unkept = &mut self.offer.declared[metric].sums.unkept;
        *unkept = (*unkept).max(1);
    }

    /// Says that `per_unit` of a metric's values make one unit. Each stack is rounded once, after it
    /// is summed: rounding each value would lose every small one.
    pub(crate) fn set_scale(&mut self, metric: usize, per_unit: u64, remedy: &'static str) {
        self.offer.declared[metric].scale = Some((per_unit, remedy));
    }

    /// Says what one unit of a metric stands for in this run.
    pub(crate) fn set_unit_size(&mut self, metric: usize, size: Option<UnitSize>) {
        self.offer.declared[metric].column.unit_size = size;
    }

    /// Keeps a metric that was not asked for, since the reader needs it. `choose` must follow.
    pub(crate) fn require(&mut self, metric: usize) {
        self.offer.declared[metric].is_required = true;
    }

    /// Has `total` count a metric even if it is not kept.
    pub(crate) fn keep_total(&mut self, metric: usize) {
        self.offer.declared[metric].is_summed = true;
    }

    /// Gives a line to each stack that is added, even if its weight is 0.
    pub(crate) fn list_zeros(&mut self) {
        self.lists_zeros = true;
    }

    #[inline]
    pub(crate) fn is_main(&self, metric: usize) -> bool {
        self.offer.main == Some(metric)
    }

    #[inline]
    pub(crate) fn keeps(&self, metric: usize) -> bool {
        self.offer.declared[metric].place.is_some()
    }

    /// Whether a reader must find a metric's values. While the main one has no weight, the others are
    /// wanted too, so that the user can be told which has some.
    #[inline]
    pub(crate) fn wants(&self, metric: usize) -> bool {
        let Declared { place, is_summed, is_offered, is_auxiliary, sums, .. } =
            &self.offer.declared[metric];
        place.is_some()
            || *is_summed
            || self.offer.main.is_none()
            || (self.stacks.all.total() == 0 && *is_offered && !is_auxiliary && sums.unkept == 0)
    }

    /// The sum of a metric's values in the tree, or of those that were not kept.
    #[inline]
    pub(crate) fn total(&self, metric: usize) -> u64 {
        let Declared { place, sums, .. } = &self.offer.declared[metric];
        place.map_or(sums.unkept, |place| self.stacks.all.tree.total_in(place))
    }

    /// The weight of a metric that has not reached the stacks.
    pub(crate) fn omitted(&self, metric: usize) -> Account {
        self.offer.declared[metric].sums.omitted
    }

    /// Judges the cell that holds a metric's value. For the main metric it counts the record, or skips
    /// it with a warning. A number past the limit is an error, unless the metric is not kept.
    #[inline(always)]
    pub(crate) fn value(
        &mut self,
        metric: usize,
        parsed: Parsed,
        cell: &[u8],
        line: u64,
    ) -> Result<Option<u64>> {
        match parsed {
            Ok(_) => self.notes.records_read += u64::from(self.is_main(metric)),
            Err(bad) => self.report_unreadable(metric, bad, cell, line)?,
        }
        Ok(parsed.ok())
    }

    #[cold]
    fn report_unreadable(
        &mut self,
        metric: usize,
        bad: BadNumber,
        cell: &[u8],
        line: u64,
    ) -> Result<()> {
        match (self.offer.declared[metric].place, bad) {
            (None, _) => {}
            (Some(0), _) | (_, BadNumber::TooLarge) => {
                skip_weight(bad, cell, line, &mut self.notes)?
            }
            (Some(_), BadNumber::Junk) => {
                let message =
                    format_args!("skipped the weight of another metric: {}", Unreadable(cell));
                self.notes.warn(WarningKind::BadWeight, line, message);
            }
        }
        Ok(())
    }

    /// Adds weight of one metric to a stack. That of the empty stack goes to `[unknown]`.
    #[inline(always)]
    pub(crate) fn add(&mut self, mut node: NodeId, metric: usize, weight: u64) -> Result<()> {
        let lists_zero = self.lists_zeros && self.is_main(metric);
        if node == NodeId::ROOT && (weight > 0 || lists_zero) {
            node = self.stacks.unknown_below(node)?;
        }
        let Declared { place, sums, .. } = &mut self.offer.declared[metric];
        match *place {
            Some(0) if weight > 0 || lists_zero => self.stacks.all.tree.add(node, weight),
            Some(place) if weight > 0 => self.stacks.all.tree.add_in(place, node, weight),
            Some(_) => {
                self.totals.see_zero(metric, node);
                Ok(())
            }
            None if self.offer.main.is_none() => self.add_exact(node, metric, weight.into()),
            None => {
                sums.unkept = sums.unkept.saturating_add(weight);
                Ok(())
            }
        }
    }

    /// As `add`, with a value for each metric.
    #[inline(always)]
    pub(crate) fn add_each(&mut self, node: NodeId, values: &[u64]) -> Result<()> {
        values.iter().enumerate().try_for_each(|(metric, &weight)| self.add(node, metric, weight))
    }

    /// As `add`, for a value that may be negative, or whose sum may be too large until it is scaled.
    /// A flame graph cannot show a negative sum, so in the end those are left out, with a warning.
    pub(crate) fn add_exact(&mut self, mut node: NodeId, metric: usize, value: i128) -> Result<()> {
        if self.offer.main.is_some() && !self.keeps(metric) {
            return self.add(node, metric, value.clamp(0, u64::MAX.into()) as u64);
        } else if node == NodeId::ROOT {
            node = self.stacks.unknown_below(node)?;
        }
        let sum = self.offer.declared[metric].sums.exact.entry(node).or_default();
        *sum = sum.checked_add(value).ok_or(Limit::Sum)?;
        Ok(())
    }

    /// Accounts for weight that is in no stack. `metric` is its place among those offered.
    pub fn omit(&mut self, why: Omission, metric: usize, weight: impl Into<i128>) {
        let Some(Declared { sums, .. }) = self.offer.declared.get_mut(metric) else { return };
        let sum = match why {
            Omission::Damaged => &mut sums.omitted.skipped,
            Omission::Idle => &mut sums.omitted.idle,
            Omission::CountedElsewhere => &mut sums.omitted.adjusted,
        };
        *sum = sum.saturating_add(weight.into());
    }

    /// As `add`, for the weight of a waiting thread that the user chose to keep.
    pub(crate) fn add_idle(&mut self, node: NodeId, metric: usize, weight: u64) -> Result<()> {
        let sum = &mut self.offer.declared[metric].sums.idle_but_kept;
        *sum = sum.saturating_add(weight);
        self.add(node, metric, weight)
    }

    /// Says that the order of the input has a meaning. Returns whether it is wanted.
    pub(crate) fn offer_order(&mut self) -> bool {
        self.stacks.all.sequence = self.request.keep_order.then(Vec::new);
        self.request.keep_order
    }

    /// As `add`, for the main metric of an input whose order has a meaning.
    #[inline(always)]
    pub(crate) fn add_in_order(&mut self, node: NodeId, metric: usize, weight: u64) -> Result<()> {
        self.stacks.all.sequence.iter_mut().for_each(|rows| rows.push((node, weight)));
        self.add(node, metric, weight)
    }

    /// Gives every stack another last frame, or for `None` takes that away.
    pub(crate) fn rename_leaves(
        &mut self,
        rename: impl Fn(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<()> {
        let mut scratch = self.stacks.emptied();
        self.stacks.all.move_leaves(|stacks, leaf, parent| {
            let Some(name) = rename(stacks.frames.names.get(stacks.tree.label(leaf))) else {
                return Ok(parent);
            };
            let name = scratch.intern_folded(&name)?;
            let name = stacks.frames.adopt_one(&scratch.all.frames, name.0)?;
            stacks.tree.child(parent, name)
        })
    }

    /// Adds the stacks of a map that was filled elsewhere, in its main metric.
    pub(crate) fn add_map(&mut self, stacks: Occurrences) -> Result<()> {
        self.stacks.all.absorb(stacks)
    }

    /// Lists a job of a build, if those were asked for.
    pub(crate) fn job(&mut self, job: impl FnOnce(&Stacks) -> Job) {
        if self.request.keep_jobs {
            self.jobs.push(job(&self.stacks));
        }
    }

    /// Lists a step of the last job, unless it lies in the step before.
    pub(crate) fn phase(
        &mut self,
        span_ns: std::ops::Range<i64>,
        name: impl FnOnce(&Stacks) -> &[u8],
    ) {
        let follows =
            |job: &&mut Job| job.phases.last().is_none_or(|last| last.1.end <= span_ns.start);
        if let Some(job) = self.jobs.last_mut().filter(follows) {
            job.add_phase(name(&self.stacks), span_ns);
        }
    }

    /// An empty builder, for another thread to read part of the same input into.
    pub(crate) fn fork(&self) -> Self {
        let mut fork = Self::new(self.request);
        (fork.stacks.all, fork.notes) = (self.stacks.all.emptied(), self.notes.fork());
        Self {
            offer: self.offer.fork(),
            first_ns: self.first_ns,
            lists_zeros: self.lists_zeros,
            ..fork
        }
    }

    /// Takes over what a fork has read. The names and nodes of both are void afterwards.
    pub(crate) fn join(&mut self, mut fork: Self) -> Result<()> {
        self.notes.interleave(fork.notes);
        self.roots.join(&fork.roots)?;
        // It is the smaller that is copied.
        let swaps = self.stacks.all.tree.len() < fork.stacks.all.tree.len();
        if swaps {
            std::mem::swap(&mut self.stacks, &mut fork.stacks);
        }
        let labels = self.stacks.all.frames.adopt(&fork.stacks.all.frames)?;
        let places = self.stacks.all.add_relabelled(&fork.stacks.all, &labels)?;
        for (ours, mut theirs) in self.offer.declared.iter_mut().zip(fork.offer.declared) {
            if swaps {
                std::mem::swap(&mut ours.sums, &mut theirs.sums);
            }
            ours.sums.join(theirs.sums, &places);
        }
        Ok(())
    }

    /// Holds room for weight that forks have, so that a sum overflows where it would on one thread.
    /// Returns false if there is none.
    pub(in crate::engine) fn reserve(&mut self, weight: u64) -> bool {
        self.stacks.all.tree.add(NodeId::ROOT, weight).is_ok()
    }

    pub(in crate::engine) fn release_reserved(&mut self) -> Result<()> {
        self.stacks.all.tree.set(NodeId::ROOT, 0)
    }
}

/// For a reader that also feeds a report, which has only notes.
impl AsMut<Notes> for Builder<'_> {
    fn as_mut(&mut self) -> &mut Notes {
        &mut self.notes
    }
}

impl std::fmt::Debug for Builder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Builder").field("request", self.request).finish_non_exhaustive()
    }
}
