//! A sample's thread, labels and time. They are settled before its weight is added, so memory
//! still follows the distinct stacks.

use std::ops::Range;
use std::str::FromStr;

use super::frame::FrameKind;
use super::frame_cache::StackEnd;
use super::interner::Interner;
use super::occurrences::Occurrences;
use crate::diagnostics::{Error, ErrorKind, Result};
use crate::scan::number::Decimal;

/// It is 0 for a span that ends before it starts.
pub(crate) fn length_ns(span: &Range<i64>) -> u64 {
    span.end.max(span.start).abs_diff(span.start)
}

/// Only an error message needs the labels' keys, so only this many are kept.
const MOST_KEYS: usize = 100;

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
    pub(crate) fn contains(self, since_first_ns: i128) -> bool {
        (self.start_ns.into()..self.end_ns.into()).contains(&since_first_ns.max(0))
    }

    /// The part of `span` that is inside, on a clock that read `first_ns` at the first event.
    pub(crate) fn clip(self, span: Range<i64>, first_ns: i64) -> Range<i64> {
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

/// What was asked of samples' context, and what the input turned out to have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub split_by: Vec<SplitBy>,
    pub time_range: Option<TimeRange>,
    pub has_threads: bool,
    pub has_times: bool,
    pub label_keys: Interner,
    scratch: Vec<u8>,
}

impl Context {
    pub fn new(split_by: &[SplitBy], time_range: Option<TimeRange>) -> Self {
        Self { split_by: split_by.to_vec(), time_range, ..Self::default() }
    }

    /// Whether parsers must find each sample's thread and labels. The input's name is not their job.
    pub fn splits_samples(&self) -> bool {
        self.split_by.iter().any(|split| *split != SplitBy::Input)
    }

    /// Where the stack of a sample starts. `thread` is empty if it is not known.
    pub fn root<K: AsRef<[u8]>, V: AsRef<[u8]>>(
        &mut self,
        thread: &[u8],
        labels: &[(K, V)],
        stacks: &mut Occurrences,
    ) -> Result<StackEnd> {
        let mut at = StackEnd::ROOT;
        self.has_threads |= !thread.is_empty();
        for split in &self.split_by {
            let (name, kind): (&[u8], _) = match split {
                SplitBy::Input => continue,
                SplitBy::Thread if thread.is_empty() => (b"[unknown thread]", FrameKind::Thread),
                SplitBy::Thread => (thread, FrameKind::Thread),
                SplitBy::Label(wanted) => {
                    spell_label(wanted, labels, &mut self.scratch);
                    for key in
                        labels.iter().filter(|it| !it.1.as_ref().is_empty()).map(|it| it.0.as_ref())
                    {
                        if self.label_keys.len() < MOST_KEYS || key == wanted.as_bytes() {
                            self.label_keys.intern(key)?;
                        }
                    }
                    (&self.scratch, FrameKind::Group)
                }
            };
            let name = stacks.intern_split_root(name, kind)?;
            at = StackEnd { node: stacks.child(at.node, name)?, depth: at.depth + 1 };
        }
        Ok(at)
    }

    /// As `root`, in a format without labels.
    pub fn thread_root(&mut self, thread: &[u8], stacks: &mut Occurrences) -> Result<StackEnd> {
        self.root::<&str, &str>(thread, &[], stacks)
    }

    /// Takes over what another thread saw of the same input.
    pub fn join(&mut self, other: &Context) -> Result<()> {
        self.has_threads |= other.has_threads;
        self.has_times |= other.has_times;
        let keys = &other.label_keys;
        keys.ids().try_for_each(|id| self.label_keys.intern(keys.get(id)).map(drop))
    }
}

/// A key with several values gets them all in one frame, since its weight must count once.
fn spell_label<K: AsRef<[u8]>, V: AsRef<[u8]>>(key: &str, labels: &[(K, V)], into: &mut Vec<u8>) {
    key.as_bytes().clone_into(into);
    let values = labels.iter().filter(|it| it.0.as_ref() == key.as_bytes()).map(|it| it.1.as_ref());
    for value in values.filter(|value| !value.is_empty()) {
        into.push(if into.len() == key.len() { b'=' } else { b',' });
        into.extend_from_slice(value);
    }
    if into.len() == key.len() {
        into.extend_from_slice(b"=[none]");
    }
}
