//! The hottest frames.
//!
//! ```
//! use collapse_any::{Occurrences, report::top};
//!
//! let mut stacks = Occurrences::new();
//! stacks.insert(["main", "f", "f"], 3)?;
//! stacks.insert(["main"], 1)?;
//! let frames = top::frames(&stacks, top::Order::Own);
//! assert_eq!((frames[0].name, frames[0].own, frames[0].total), ("f", 3, 3));
//! # Ok::<(), collapse_any::Error>(())
//! ```

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};

use super::inclusive_total::sums_by;
use super::quantity::{idle_left_out, percent, quantity};
use super::table::{Screen, Table, TableRow};
use crate::model::Occurrences;
use crate::model::view::View;

/// What to sort frames by, heaviest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// The weight of the stacks that end in the frame.
    #[default]
    Own,
    /// The weight of the stacks that hold the frame.
    Total,
}

/// One name, over all stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The frame's name.
    pub name: &'a str,
    /// The weight of the stacks whose leaf it is, whether or not they were reversed.
    pub own: u64,
    /// The weight of the stacks that hold it, each once however often it recurs.
    pub total: u64,
}

/// Every frame that has weight, in no order.
pub(super) fn sums<'a>(view: &View<'a>) -> Vec<Frame<'a>> {
    let sums = sums_by(view, |at| Some(view.frame_name(at)));
    sums.into_iter().map(|(name, own, total)| Frame { name, own, total }).collect()
}

/// Every frame that has weight, in `order`.
pub fn frames(stacks: &Occurrences, order: Order) -> Vec<Frame<'_>> {
    let mut frames = sums(&stacks.view());
    frames.sort_unstable_by_key(|frame| match order {
        Order::Own => (Reverse((frame.own, frame.total)), frame.name),
        Order::Total => (Reverse((frame.total, frame.own)), frame.name),
    });
    frames
}

/// Writes `frames` of `stacks` as a table. With `columns`, names are shortened so that lines fit in that many.
pub fn write_table(
    frames: &[Frame<'_>],
    stacks: &Occurrences,
    columns: Option<usize>,
    writer: impl Write,
) -> io::Result<()> {
    let cell = |weight: u64| {
        [quantity(weight, stacks.unit()), percent(weight.into(), stacks.total().into())]
    };
    let mut table = Table::new(&["self", "self%", "total", "total%"], &[3, 1]);
    for frame in frames {
        let cells = [cell(frame.own), cell(frame.total)].concat();
        table.push(TableRow { cells, name: frame.name.into(), ..TableRow::default() });
    }
    let mut out = BufWriter::new(writer);
    let screen = Screen { columns, colour: false };
    table.write(screen, &mut out)?;
    screen.say_after_gap(idle_left_out(stacks.idle(), stacks.total(), stacks.unit()), &mut out)?;
    out.flush()
}
