//! Weight that has a thread, labels or a time. They are settled before it is added, so memory still
//! follows the distinct stacks.

use std::ops::Range;

use super::state::Builder;
use crate::diagnostics::{ErrorKind, Result};
use crate::engine::request::TimeRange;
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

    /// The span over which weight is spread. Without one, it counts at an instant.
    pub(super) fn spread(&self, progress: Progress<'_>) -> Option<&Range<i64>> {
        match self {
            Self::During(span) if progress.map_or(length_ns(span), |it| it(span.end)) > 0 => {
                Some(span)
            }
            _ => None,
        }
    }
}

/// For weight that is not spread evenly: how far it has come by each instant.
pub(super) type Progress<'a> = Option<&'a dyn Fn(i64) -> u64>;

/// It is rounded down from the span's start, so that adjacent ranges add up exactly.
pub(super) fn weight_until(ns: i64, weight: u64, span: &Range<i64>, progress: Progress<'_>) -> u64 {
    let until = |ns| u128::from(progress.map_or(length_ns(&(span.start..ns)), |it| it(ns)));
    match ns {
        _ if ns == span.end => weight,
        _ if ns == span.start => 0,
        _ => (u128::from(weight) * until(ns) / until(span.end)) as u64,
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
        if self.wants_timeline() {
            let id = labels.iter().find(|it| it.0.as_ref() == b"tid");
            self.enter_thread(thread, id.map_or(b"", |it| it.1.as_ref()))?;
        }
        self.roots.of_sample(&self.request.split_by, thread, labels, &mut self.stacks)
    }

    /// As `root`, in a format without labels.
    pub(crate) fn thread_root(&mut self, thread: &[u8]) -> Result<StackEnd> {
        self.root::<&str, &str>(thread, &[])
    }

    /// Whether readers must find the time of each sample.
    pub(crate) fn wants_times(&self) -> bool {
        self.has_time_range() || self.wants_timeline()
    }

    pub(crate) fn has_time_range(&self) -> bool {
        self.request.time_range.is_some()
    }

    /// Says when the input's first event was, unless that is known. It need not have any weight.
    pub fn start_clock(&mut self, time: &Time) {
        if let Time::At(ns) | Time::During(Range { start: ns, .. }) = time {
            self.first_ns.get_or_insert(*ns);
        }
    }

    /// For another thread's `start_clock`.
    #[cfg(feature = "perf-data")]
    pub(crate) fn first_ns(&self) -> Option<i64> {
        self.first_ns
    }

    /// Whether another thread could apply the time range.
    pub(in crate::engine) fn is_clock_settled(&self) -> bool {
        !self.wants_times() || self.first_ns.is_some()
    }

    /// As `add` and `plot`, for the part of the weight that is in the time range.
    #[inline(always)]
    pub(crate) fn add_at(
        &mut self,
        node: NodeId,
        metric: usize,
        weight: u64,
        time: &Time,
    ) -> Result<()> {
        if !self.wants_times() {
            return self.add(node, metric, weight);
        }
        self.plot(node.index(), metric, weight, time, None)?;
        self.trim(metric, weight, time, None)
            .map_or(Ok(()), |inside| self.add(node, metric, inside))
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
        if !self.has_time_range() {
            return false;
        }
        let is_outside = self.part_in_range(time, time.spread(None).is_some()).is_none();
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
    pub(super) fn part_in_range(&mut self, time: &Time, is_spread: bool) -> Option<Range<i64>> {
        self.start_clock(time);
        let (range, first_ns) =
            (self.request.time_range.unwrap_or(TimeRange::ALL), self.first_ns.unwrap_or(0));
        let instant_ns = match time {
            Time::During(span) if is_spread => {
                return Some(range.clip(span.clone(), first_ns)).filter(|it| !it.is_empty());
            }
            Time::During(Range { start: ns, .. }) | Time::At(ns) => *ns,
            Time::Unknown => first_ns,
        };
        range
            .contains(i128::from(instant_ns) - i128::from(first_ns))
            .then_some(instant_ns..instant_ns)
    }

    /// The part of a weight that is in the time range, if any is; the rest is filtered out.
    #[inline(never)]
    pub(crate) fn trim(
        &mut self,
        metric: usize,
        weight: u64,
        time: &Time,
        progress: Progress<'_>,
    ) -> Option<u64> {
        if !self.has_time_range() {
            return Some(weight);
        }
        let spread = time.spread(progress);
        let kept = self.part_in_range(time, spread.is_some()).map(|inside| {
            let until = |ns, span| weight_until(ns, weight, span, progress);
            spread.map_or(weight, |span| until(inside.end, span) - until(inside.start, span))
        });
        self.account_for_range(metric, weight, kept.unwrap_or(0), time);
        kept
    }
}
