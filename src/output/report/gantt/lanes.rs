//! Puts the jobs of a build in lanes.

use crate::model::{Job, length_ns};
use crate::names::path::file_name;
use crate::output::report::time_axis::RowPacker;
use crate::transform::Transform;

/// Jobs that ran one after another. A build has as many lanes as it had jobs at once.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lane {
    /// The input that it is from.
    pub input: String,
    /// Counted from 1 in each input.
    pub number: usize,
    /// In order. Their times count from the start of the build's first job.
    pub jobs: Vec<Job>,
    /// The sum of its jobs.
    pub busy_ns: u64,
    /// From the start of the build's first job to the end of its last.
    pub build_ns: u64,
}

/// Lanes and times are those of the whole build, whichever jobs the filter keeps.
pub(crate) fn lanes_of(mut jobs: Vec<Job>, input: &str, filter: &Transform) -> Vec<Lane> {
    // The trace of one compilation says only that the compiler ran.
    if let [only] = &mut jobs[..]
        && only.name == only.kind
    {
        only.name = file_name(input).into();
    }
    jobs.sort_by_key(|job| (job.span_ns.start, job.span_ns.end));
    let origin = jobs.first().map_or(0, |job| job.span_ns.start);
    let build_ns = length_ns(&(origin..jobs.iter().map(|job| job.span_ns.end).max().unwrap_or(0)));
    let (mut lanes, mut packer) = (Vec::<Lane>::new(), RowPacker::default());
    for mut job in jobs {
        let row = packer.row_for(&job.span_ns);
        if row == lanes.len() {
            lanes.push(Lane {
                input: input.into(),
                number: row + 1,
                jobs: Vec::new(),
                busy_ns: 0,
                build_ns,
            });
        }
        if filter.keeps([job.name.as_bytes(), job.kind.as_bytes()].into_iter()) {
            for span in job.phases.iter_mut().map(|it| &mut it.1).chain([&mut job.span_ns]) {
                *span = span.start.saturating_sub(origin)..span.end.saturating_sub(origin);
            }
            lanes[row].busy_ns += length_ns(&job.span_ns);
            lanes[row].jobs.push(job);
        }
    }
    lanes
}
