//! The one type in which both the fast and the tolerant reader of a tree give its rows.

use std::ops::Range;

/// A row of a tree. It lies below the last earlier row that is less deep.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// In the main metric.
    pub weight: u64,
    /// A frame's label, `LOOK_UP` or `UNIQUE`.
    pub label: u32,
    pub depth: u16,
    /// It has a value in the main metric, and so a line in the output.
    pub is_listed: bool,
    pub has_further: bool,
}

impl Row {
    /// The label is not known yet.
    pub(super) const LOOK_UP: u32 = u32::MAX;
    /// The same, for a name that will not come again.
    pub(super) const UNIQUE: u32 = u32::MAX - 1;
    /// A tokeniser leaves deeper rows to the tolerant reader.
    pub const MOST_DEPTH: usize = u16::MAX as usize;

    #[inline(always)]
    pub fn has_values(&self) -> bool {
        self.is_listed | self.has_further
    }
}

/// A row's value in a further metric.
#[derive(Clone, Copy)]
pub(in crate::engine) struct FurtherValue {
    pub weight: u64,
    pub metric: u32,
    /// It belongs to the next row that has any, and not to that of the value before it.
    pub starts_row: bool,
}

/// What is done with the values of one metric.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Demand {
    Nothing,
    /// They are added up, and given to no stack.
    Sum,
    Main {
        keeps_zeros: bool,
    },
    Further {
        keeps_zeros: bool,
    },
}

/// Rows, with their values in every metric that is wanted.
#[derive(Default)]
pub(in crate::engine) struct Rows {
    pub list: Vec<Row>,
    /// In the order of their rows.
    pub further: Vec<FurtherValue>,
    /// Metrics that are not kept, each with a sum of its values.
    pub sums: Vec<(usize, u64)>,
}

/// A part of some [`Rows`].
#[derive(Clone, Default)]
pub(in crate::engine) struct RowRange {
    pub rows: Range<usize>,
    pub further: Range<usize>,
    pub sums: Range<usize>,
    /// Of the main metric's values.
    pub total: u128,
    /// The least depth of its rows.
    pub outermost: u16,
}

impl Rows {
    #[inline]
    pub fn range(&self, rows: Range<usize>, further: Range<usize>, sums: Range<usize>) -> RowRange {
        let see = |(total, outermost): (u128, u16), row: &Row| {
            (total + u128::from(row.weight), outermost.min(row.depth))
        };
        let (total, outermost) = self.list[rows.clone()].iter().fold((0, u16::MAX), see);
        RowRange { rows, further, sums, total, outermost }
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.further.clear();
        self.sums.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, depth: usize, label: u32) {
        self.list.push(Row {
            weight: 0,
            label,
            depth: depth as u16,
            is_listed: false,
            has_further: false,
        });
    }

    /// Gives a row a value. Rows must get theirs in order.
    #[inline(always)]
    pub fn put(&mut self, row: usize, metric: usize, demand: Demand, weight: u64) {
        let row = &mut self.list[row];
        match demand {
            Demand::Main { keeps_zeros } => {
                (row.weight, row.is_listed) = (weight, keeps_zeros | (weight > 0))
            }
            Demand::Further { keeps_zeros } if keeps_zeros || weight > 0 => {
                let starts_row = !std::mem::replace(&mut row.has_further, true);
                self.further.push(FurtherValue { weight, metric: metric as u32, starts_row });
            }
            Demand::Sum => self.sums.push((metric, weight)),
            Demand::Further { .. } | Demand::Nothing => {}
        }
    }
}
