//! The metrics of a trace.

use crate::model::{Metric, Quantity};

pub(super) const METRICS: [Metric; 3] = [
    Metric::new("time", "nanoseconds").of(Quantity::WallTime),
    Metric::new("cpu", "nanoseconds").of(Quantity::CpuTime),
    Metric::new("samples", "samples"),
];
pub(super) const TIME: usize = 0;
pub(super) const CPU: usize = 1;
pub(super) const SAMPLES: usize = 2;
pub(super) const CALL_COUNT: usize = 3;
