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

use super::cells;
use super::quantity::{percent, quantity};
use crate::diagnostics::quote::Escaped;
use crate::model::Occurrences;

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
    /// The weight of the stacks that end in it.
    pub own: u64,
    /// The weight of the stacks that hold it, each once however often it recurs.
    pub total: u64,
}

/// Every frame that has weight, in `order`.
pub fn frames(stacks: &Occurrences, order: Order) -> Vec<Frame<'_>> {
    let (view, first_of_name) = (stacks.view(), stacks.frames.first_of_each_name());
    let mut frames: Vec<_> =
        view.frames().map(|it| Frame { name: it.name, own: 0, total: 0 }).collect();
    let (mut path, mut times_open) = (Vec::new(), vec![0u32; frames.len()]);
    for (node, depth) in view.walk() {
        path.drain(depth..).for_each(|name: usize| times_open[name] -= 1);
        let name = first_of_name[node.frame_index().unwrap_or_default()] as usize;
        frames[name].own += node.own();
        frames[name].total += if times_open[name] == 0 { node.total() } else { 0 };
        times_open[name] += 1;
        path.push(name);
    }
    frames.retain(|frame| frame.total > 0);
    frames.sort_unstable_by_key(|frame| match order {
        Order::Own => (Reverse((frame.own, frame.total)), frame.name),
        Order::Total => (Reverse((frame.total, frame.own)), frame.name),
    });
    frames
}

/// Writes `frames` of `stacks` as a table. With `columns`, names are cut so that lines fit in that many.
pub fn write_table(
    frames: &[Frame<'_>],
    stacks: &Occurrences,
    columns: Option<usize>,
    writer: impl Write,
) -> io::Result<()> {
    let cell = |weight: u64| {
        [quantity(weight, stacks.unit()), percent(weight.into(), stacks.total().into())]
    };
    let header = (["self", "self%", "total", "total%"].map(String::from).to_vec(), "frame");
    let rows =
        frames.iter().map(|frame| ([cell(frame.own), cell(frame.total)].concat(), frame.name));
    let rows: Vec<_> = [header].into_iter().chain(rows).collect();
    let widths =
        [0, 1, 2, 3].map(|at| rows.iter().map(|row| row.0[at].chars().count()).max().unwrap_or(0));
    let room = columns
        .map_or(usize::MAX, |all| all.saturating_sub(widths.iter().map(|w| w + 2).sum()).max(8));

    let mut out = BufWriter::new(writer);
    for (numbers, name) in &rows {
        for (number, width) in numbers.iter().zip(widths) {
            write!(out, "{:>width$}  ", Escaped(number).to_string())?;
        }
        writeln!(out, "{}", cells::fit(&Escaped(name).to_string(), room))?;
    }
    out.flush()
}
