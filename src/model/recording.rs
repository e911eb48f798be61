//! How and when a profile was recorded, for the exports that keep it.

/// What is not known is empty, or 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Recording {
    /// What the sampling period counts, and in what unit: `cpu`, `nanoseconds`.
    pub period_type: Option<[String; 2]>,
    pub period: i64,
    /// Since the Unix epoch.
    pub start_ns: i64,
    pub duration_ns: i64,
}

impl Recording {
    /// As pprof merges: the earliest start, the sum of the durations, and the longest period.
    pub fn merge(&mut self, other: &Recording) {
        if self.period_type != other.period_type {
            self.period_type = None;
        }
        self.period = if self.period_type.is_some() { self.period.max(other.period) } else { 0 };
        let starts = [self.start_ns, other.start_ns].into_iter().filter(|&ns| ns != 0);
        self.start_ns = starts.min().unwrap_or(0);
        self.duration_ns = self.duration_ns.saturating_add(other.duration_ns);
    }
}
