//! `perf record --off-cpu` sums short waits, and writes them last with times that it makes up.

use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Time};
use crate::model::NodeId;

/// Less a microsecond, since `perf script` rounds down.
const FIRST_MADE_UP_NS: u64 = (u64::MAX << 32) - 1000;

/// The time of a sample, unless it is made up.
#[inline]
pub(super) fn real_time(ns: Option<u64>) -> Option<u64> {
    ns.filter(|&ns| ns < FIRST_MADE_UP_NS)
}

/// Refuses a time range for a sample that sums waits from the whole recording.
#[inline]
pub(super) fn check_time(ns: Option<u64>, out: &Builder<'_>) -> Result<()> {
    match out.has_time_range() && real_time(ns) != ns {
        true => Err(Error::malformed(
            "perf summed some of this off-CPU time, so a time range cannot apply; \
             leave the range out, or record with --off-cpu-thresh 0",
        )),
        false => Ok(()),
    }
}

/// Adds and plots a sample. One with a made-up time is not plotted, so its profile gets no timeline.
#[inline]
pub(super) fn add_sample(
    node: NodeId,
    period: u64,
    ns: Option<u64>,
    out: &mut Builder<'_>,
) -> Result<()> {
    if real_time(ns) == ns {
        out.plot_each(node.index(), &[period, 1], &Time::at_unsigned(ns))?;
    }
    out.add_each(node, &[period, 1])
}
