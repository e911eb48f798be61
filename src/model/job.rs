//! A piece of a build, for a Gantt chart.

use std::ops::Range;

/// Something that ran from one time to another, beside other such things.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// What it made or did.
    pub name: String,
    /// What it has in common with similar jobs: a file's extension, a kind of target, or a program.
    pub kind: String,
    /// When it ran, in nanoseconds.
    pub span_ns: Range<i64>,
    /// Its steps in order, each with its span, if the input has any.
    pub phases: Vec<(String, Range<i64>)>,
    pub(crate) id: Option<u64>,
    /// The id of each job that waited for this one last, and when that could start.
    pub(crate) unblocks: Vec<(u64, i64)>,
}

/// It is 0 for a span that ends before it starts.
pub(crate) fn length_ns(span: &Range<i64>) -> u64 {
    span.end.max(span.start).abs_diff(span.start)
}

impl Job {
    pub(crate) fn new(name: &[u8], kind: &[u8], span_ns: Range<i64>) -> Self {
        let [name, kind] = [name, kind].map(|text| String::from_utf8_lossy(text).into_owned());
        Self { name, kind, span_ns, phases: Vec::new(), id: None, unblocks: Vec::new() }
    }

    /// One that follows another of its name lengthens that.
    pub(crate) fn add_phase(&mut self, name: &[u8], span_ns: Range<i64>) {
        match self.phases.last_mut().filter(|last| last.0.as_bytes() == name) {
            Some(last) => last.1.end = span_ns.end,
            None => self.phases.push((String::from_utf8_lossy(name).into(), span_ns)),
        }
    }
}
