//! The values that a format can fold.

/// A value that a format can fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metric {
    /// What `--metric` and the `metric` field of `Options` call it.
    pub name: &'static str,
    /// The [name](crate::Unit::name) of its unit.
    pub unit: &'static str,
}

impl Metric {
    /// What a format calls real time, if its default metric is a share of the run or a count of ticks.
    pub const REAL_TIME: Self = Self::new("ns", "nanoseconds");

    /// The first count of lines that end in two, as those of `diff` do. Only if it is asked for
    /// as a [further metric](crate::collapse::guess::Options::other_metrics) are they read so.
    pub const BEFORE: Self = Self::new("before", "unknown");

    /// A metric called `name`, whose unit is called `unit`.
    pub const fn new(name: &'static str, unit: &'static str) -> Self {
        Self { name, unit }
    }
}
