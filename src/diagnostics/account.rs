//! Where all the weight that was read went.

/// Where the weight of the main metric went. With `kept` as the total of the stacks,
/// `read = kept + skipped + idle + filtered + adjusted`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// What the input's readable records state.
    pub read: i128,
    /// In records that were damaged or repeated, and in stacks whose sum is negative.
    pub skipped: i128,
    /// Idle weight that is left out.
    pub idle: i128,
    /// Left out by a filter or a time range.
    pub filtered: i128,
    /// Lost to rounding, or in fitting callees to their caller. It is negative if weight was added.
    pub adjusted: i128,
}

impl Account {
    /// For weight of which all was kept.
    pub(crate) fn of(kept: u64) -> Self {
        Self { read: kept.into(), ..Self::default() }
    }

    pub(crate) fn convert(&mut self, convert: impl Fn(i128) -> i128) {
        let Self { read, skipped, idle, filtered, adjusted } = self;
        [read, skipped, idle, filtered, adjusted].into_iter().for_each(|it| *it = convert(*it));
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.read += other.read;
        self.skipped += other.skipped;
        self.idle += other.idle;
        self.filtered += other.filtered;
        self.adjusted += other.adjusted;
    }
}
