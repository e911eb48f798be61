//! What one unit of weight stands for, where that changes from run to run. Percentages from two runs
//! cannot be compared: 10% of a long run is more time than 10% of a short one.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnitSize {
    /// Over the runs, in any unit that they share.
    least: u128,
    most: u128,
    /// What differs, such as `the runs' lengths`.
    subject: &'static str,
    /// The metric in which runs can be summed and compared.
    remedy: &'static str,
}

impl UnitSize {
    pub fn new(amount: u128, subject: &'static str, remedy: &'static str) -> Self {
        Self { least: amount, most: amount, subject, remedy }
    }

    pub fn with(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most), ..self }
    }

    pub fn differs(self) -> bool {
        self.least != self.most
    }
}

impl fmt::Display for UnitSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, remedy, .. } = self;
        write!(f, "{subject} differ, so equal weights are not equal amounts; use --metric {remedy}")
    }
}
