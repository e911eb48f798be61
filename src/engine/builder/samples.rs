//! Weight that has a thread, labels or a time. They are settled before it is added, so memory still
//! follows the distinct stacks.

use std::ops::Range;

use super::state::Builder;
use crate::diagnostics::{ErrorKind, Result};
use crate::model::{Frame, Metric, NodeId, StackEnd, length_ns};

/// When some weight was measured, in nanoseconds on any one clock. A time range counts from the
/// first that a [`Builder`] is given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Time {
    /// The input does not say.
    Unknown,
    /// All of it counts at one instant.
    At(i64),
    /// It is spread evenly over a span.
    During(Range<i64>),
}

impl Time {
    pub(crate) fn at_unsigned(ns: Option<u64>) -> Self {
        ns.map_or(Self::Unknown, |ns| Self::At(ns.min(i64::MAX as u64) as i64))
    }
}

impl Builder<'_> {
    /// Adds one record: a stack, outermost frame first, with a value for each metric that was
    /// [offered](Self::offer). `thread` is empty if it is not known.
    pub fn sample<'f>(
        &mut self,
        thread: &str,
        labels: &[(&str, &str)],
        time: Time,
        frames: impl IntoIterator<Item: Into<Frame<'f>>>,
        values: &[u64],
    ) -> Result<()> {
        self.start_record(values)?;
        if self.excludes(&time, values) {
            return Ok(());
        }
        let root = self.root(thread.as_bytes(), labels)?;
        let mut at = root;
        for frame in frames {
            let name = self.stacks.intern_frame(frame.into())?;
            at = self.stacks.descend(at, name)?;
        }
        let node =
            if at.depth == root.depth { self.stacks.unknown_below(at.node)? } else { at.node };
        values
            .iter()
            .enumerate()
            .try_for_each(|(metric, &weight)| self.add_at(node, metric, weight, &time))
    }

    /// Checks and counts a record of a format of the user's own.
    pub(super) fn start_record(&mut self, values: &[u64]) -> Result<()> {
        if self.offer.declared.is_empty() {
            self.offer(&[Metric::new("count", "unknown")])?;
        }
        if values.len() != self.offer.declared.len() {
            let cause = format!(
                "the format gave {} values for {} metrics",
                values.len(),
                self.offer.declared.len()
            );
            return Err(ErrorKind::InvalidOption(cause).into());
        }
        self.notes.records_read += 1;
        Ok(())
    }

    /// Where the stack of a sample starts. `thread` is empty if it is not known.
    pub(crate) fn root<K: AsRef<[u8]>, V: AsRef<[u8]>>(
        &mut self,
        thread: &[u8],
        labels: &[(K, V)],
    ) -> Result<StackEnd> {
        self.roots.of_sample(&self.request.split_by, thread, labels, &mut self.stacks)
    }

    /// As `root`, in a format without labels.
    pub(crate) fn thread_root(&mut self, thread: &[u8]) -> Result<StackEnd> {
        self.root::<&str, &str>(thread, &[])
    }

    /// Whether readers must find the time of each sample.
    pub(crate) fn wants_times(&self) -> bool {
        self.request.time_range.is_some()
    }

    /// Says when the input's first event was, unless that is known. It need not have any weight.
    pub fn start_clock(&mut self, time: &Time) {
        if let Time::At(ns) | Time::During(Range { start: ns, .. }) = time {
            self.first_ns.get_or_insert(*ns);
        }
    }

    /// Whether another thread could apply the time range.
    pub(in crate::engine) fn is_clock_settled(&self) -> bool {
        !self.wants_times() || self.first_ns.is_some()
    }

    /// As `add`, for the part of the weight that is in the time range.
    #[inline(always)]
    pub(crate) fn add_at(
        &mut self,
        node: NodeId,
        metric: usize,
        weight: u64,
        time: &Time,
    ) -> Result<()> {
        match self.wants_times() {
            false => self.add(node, metric, weight),
            true => match self.trim(metric, weight, time, None) {
                Some(inside) => self.add(node, metric, inside),
                None => Ok(()),
            },
        }
    }

    /// Adds a stretch of time to a stack.
    #[inline(always)]
    pub(crate) fn add_span(
        &mut self,
        node: NodeId,
        metric: usize,
        span_ns: Range<i64>,
    ) -> Result<()> {
        self.add_at(node, metric, length_ns(&span_ns), &Time::During(span_ns))
    }

    /// Whether a record lies wholly outside the time range. Its values are then accounted for, and
    /// the reader can spare itself its stack.
    #[inline]
    pub(crate) fn excludes(&mut self, time: &Time, values: &[u64]) -> bool {
        if !self.wants_times() {
            return false;
        }
        let is_outside = self.part_in_range(time).is_none();
        for (metric, &weight) in values.iter().enumerate() {
            self.account_for_range(metric, weight, if is_outside { 0 } else { weight }, time);
        }
        is_outside
    }

    fn account_for_range(&mut self, metric: usize, weight: u64, kept: u64, time: &Time) {
        let sums = &mut self.offer.declared[metric].sums;
        sums.omitted.filtered += i128::from(weight - kept);
        sums.has_times |= *time != Time::Unknown;
        sums.has_untimed_weight |= *time == Time::Unknown && weight > 0;
    }

    /// `None` if none of it is. An unknown time counts as that of the first event.
    fn part_in_range(&mut self, time: &Time) -> Option<Range<i64>> {
        self.start_clock(time);
        let (range, first_ns) = (self.request.time_range?, self.first_ns.unwrap_or(0));
        let instant_ns = match time {
            Time::During(span) if !span.is_empty() => {
                return Some(range.clip(span.clone(), first_ns)).filter(|it| !it.is_empty());
            }
            Time::During(Range { start: ns, .. }) | Time::At(ns) => *ns,
            Time::Unknown => first_ns,
        };
        range
            .contains(i128::from(instant_ns) - i128::from(first_ns))
            .then_some(instant_ns..instant_ns)
    }

    /// The part of a weight that is in the time range, if any is; the rest is filtered out. If the
    /// weight is not spread evenly, `progress` says how far it has come by each instant.
    #[inline(never)]
    pub(crate) fn trim(
        &mut self,
        metric: usize,
        weight: u64,
        time: &Time,
        progress: Option<&dyn Fn(i64) -> u64>,
    ) -> Option<u64> {
        if !self.wants_times() {
            return Some(weight);
        }
        let kept = match time {
            Time::During(span) => {
                let elapsed = |ns: i64| length_ns(&(span.start..ns));
                let progress = progress.unwrap_or(&elapsed);
                match u128::from(progress(span.end)) {
                    0 => self.part_in_range(&Time::At(span.start)).map(|_| weight),
                    // Both ends are rounded down from the span's start, so that adjacent ranges add up exactly.
                    whole => self.part_in_range(time).map(|inside| {
                        let until = |ns| u128::from(weight) * u128::from(progress(ns)) / whole;
                        (until(inside.end) - until(inside.start)) as u64
                    }),
                }
            }
            _ => self.part_in_range(time).map(|_| weight),
        };
        self.account_for_range(metric, weight, kept.unwrap_or(0), time);
        kept
    }
}
