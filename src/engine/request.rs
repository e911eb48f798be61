//! All that a user asks of reading. It never changes once it is built.

use std::ops::Range;
use std::str::FromStr;

use super::threads::DEFAULT_NTHREADS;
use crate::diagnostics::{Error, ErrorKind, Judge, Result};
use crate::model::{Detail, GroupBy, Part};
use crate::scan::number::Decimal;

/// What to read from a profile, in whichever format. It is also `collapse::guess::Options`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The most threads to use. The result never depends on it.
    pub nthreads: usize,
    /// The metric to fold, if not the format's default.
    pub metric: Option<String>,
    /// The name of the format to assume, without detection.
    pub format: Option<String>,
    /// Also keep the call counts of formats that have them, for a call graph.
    pub count_calls: bool,
    /// Options of single formats, by the names that [`FormatInfo::flags`](crate::collapse::FormatInfo::flags)
    /// lists, each with its value. The value of a switch is ignored.
    pub flags: Vec<(String, String)>,
    /// Have [`read_all`](crate::collapse::guess::Folder::read_all) fail if the inputs hold no byte,
    /// even where `format` names one that would read them as a profile without samples.
    pub refuse_empty: bool,
    /// What to keep of each frame.
    pub detail: Detail,
    /// Also keep what tells two functions of one name apart, for a [`Survey`](crate::transform::Survey).
    pub by_function: bool,
    /// The grouping that a [`Transform`](crate::transform::Transform) will apply. The parts that it
    /// needs are kept, and an input that has none of them is refused.
    pub group_by: GroupBy,
    /// Frames to put at the root of every stack, outermost first.
    pub split_by: Vec<SplitBy>,
    /// Keep only this stretch of each input. The rest counts as filtered out.
    pub time_range: Option<TimeRange>,
    /// Also keep when, and on which thread, each stack got its weight, for the timeline of a page.
    pub timeline: bool,
    /// Further metrics to keep in the same pass, if every input has them.
    /// [`Occurrences::view_of`](crate::Occurrences::view_of) shows them.
    pub other_metrics: Vec<String>,
    /// Keep every metric that all inputs have.
    pub all_metrics: bool,
    /// Also keep the order of the lines of folded text, for a flame chart. Memory then follows the lines.
    pub keep_order: bool,
    /// What counts without a unit count, such as `ms`, `bytes` or `samples`. Without it, folded text
    /// joins only folded text. Times become nanoseconds.
    pub unit: Option<String>,
    /// Where inferno's default differs from ours, take inferno's, as its command names do.
    pub inferno_defaults: bool,
    /// It may have no weight in its default metric, if another input has.
    pub(crate) is_part_of_sum: bool,
    /// Also list the jobs of a build, for a Gantt chart.
    pub(crate) keep_jobs: bool,
    /// Looks for other profiles in the text that a reader passes over.
    pub(crate) judge: Option<Judge>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            nthreads: *DEFAULT_NTHREADS,
            metric: None,
            format: None,
            count_calls: false,
            flags: Vec::new(),
            refuse_empty: false,
            detail: Detail::Names,
            by_function: false,
            group_by: GroupBy::Function,
            split_by: Vec::new(),
            time_range: None,
            timeline: false,
            other_metrics: Vec::new(),
            all_metrics: false,
            keep_order: false,
            unit: None,
            inferno_defaults: false,
            is_part_of_sum: false,
            keep_jobs: false,
            judge: None,
        }
    }
}

impl Request {
    /// The place of the metric to fold, among `offered`. Nothing else picks one.
    pub(crate) fn pick_metric<'a>(
        &self,
        mut offered: impl Iterator<Item = &'a str>,
        default: Option<&str>,
    ) -> Option<usize> {
        offered
            .position(|name| self.metric.as_deref().or(default).is_none_or(|asked| asked == name))
    }

    /// What an input must have besides names and weights.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Part> {
        let splits = self.split_by.iter().filter_map(|split| match split {
            SplitBy::Input => None,
            SplitBy::Thread => Some(Part::Thread),
            SplitBy::Label(_) => Some(Part::Label),
        });
        splits.chain(self.group_by.part()).chain(self.time_range.map(|_| Part::Time))
    }

    /// Whether readers must find each sample's thread and labels.
    pub(crate) fn wants_threads(&self) -> bool {
        self.timeline || self.split_by.iter().any(|split| *split != SplitBy::Input)
    }

    /// The value of each use of one format's flag.
    pub(crate) fn values_of(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |given| given.0 == flag).map(|given| given.1.as_str())
    }
}

/// What to put at the root of every stack. It parses from `input`, `thread` or `label:KEY`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplitBy {
    /// The input's name.
    Input,
    /// The thread's name, or `[unknown thread]`.
    Thread,
    /// `KEY=VALUE` for the label with this key, or `KEY=[none]`.
    Label(String),
}

impl FromStr for SplitBy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text, text.strip_prefix("label:")) {
            ("input", _) => Ok(Self::Input),
            ("thread", _) => Ok(Self::Thread),
            (_, Some(key)) if !key.is_empty() => Ok(Self::Label(key.to_owned())),
            _ => Err(ErrorKind::InvalidOption("expected input, thread or label:KEY".into()).into()),
        }
    }
}

/// A stretch of time, counted from an input's first event. It includes its start and not its end.
///
/// It parses from seconds: `1.5..3`, `..3` or `1.5..`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeRange {
    start_ns: u64,
    end_ns: u64,
}

impl TimeRange {
    pub(super) const ALL: Self = Self { start_ns: 0, end_ns: u64::MAX };

    /// From nanoseconds. The end must come after the start.
    pub fn new(range_ns: Range<u64>) -> Result<Self> {
        if range_ns.is_empty() {
            return Err(
                ErrorKind::InvalidOption("the range must end after it starts".into()).into()
            );
        }
        Ok(Self { start_ns: range_ns.start, end_ns: range_ns.end })
    }

    /// An instant before the first event counts as 0, so that adjacent ranges miss nothing.
    pub(super) fn contains(self, since_first_ns: i128) -> bool {
        (self.start_ns.into()..self.end_ns.into()).contains(&since_first_ns.max(0))
    }

    /// The part of `span` that is inside, on a clock that read `first_ns` at the first event.
    pub(super) fn clip(self, span: Range<i64>, first_ns: i64) -> Range<i64> {
        let on_clock =
            |ns: u64| if ns == 0 { i64::MIN } else { first_ns.saturating_add_unsigned(ns) };
        let clamp = |ns| on_clock(ns).clamp(span.start, span.end.max(span.start));
        clamp(self.start_ns)..clamp(self.end_ns)
    }
}

impl FromStr for TimeRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let nanoseconds = |seconds: &str, if_empty| match Decimal::parse(seconds.as_bytes()) {
            Some((seconds, b"" | b"s")) => seconds.shifted(9).ok(),
            _ => seconds.is_empty().then_some(if_empty),
        };
        let ends = text.split_once("..");
        let range =
            ends.and_then(|(start, end)| Some(nanoseconds(start, 0)?..nanoseconds(end, u64::MAX)?));
        let expected = "expected START..END in seconds, such as 1.5..3; either may be left out";
        Self::new(range.ok_or_else(|| ErrorKind::InvalidOption(expected.into()))?)
    }
}
