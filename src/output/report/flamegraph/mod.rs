//! A flame graph, as one self-contained SVG.
//!
//! It reads as a plain picture. Opened in a browser, it also zooms and searches.
//!
//! ```
//! use collapse_any::{Occurrences, report::flamegraph};
//!
//! let mut stacks = Occurrences::new();
//! stacks.insert(["main", "parse"], 42)?;
//! let mut svg = Vec::new();
//! flamegraph::write(&stacks, &flamegraph::Options::default(), &mut svg)?;
//! assert!(String::from_utf8(svg)?.contains("<title>parse (42, 100.0%)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod draw;
mod graph;
mod heading;
mod layout;
mod links;
mod look;
mod options;
mod panel;

use std::io::{self, BufWriter, Write};

use graph::{Before, Graph};
pub use links::Links;
pub use look::{Colour, Look};
pub use options::Options;

pub use super::palette::Palette;
use crate::diagnostics::Error;
use crate::model::{Metric, Occurrences};
use crate::transform::differential::Diff;

/// Draws stacks. Frames too thin to see are left out; the graph marks their place, and says how many.
/// If the stacks have the further metric [`Metric::BEFORE`], it draws the change from that.
pub fn write(stacks: &Occurrences, options: &Options, writer: impl Write) -> io::Result<()> {
    let stacks = stacks.by_name();
    let view = stacks.view();
    let sequence = view.sequence().filter(|_| options.in_order);
    if options.in_order && sequence.is_none() {
        return Err(Error::malformed(
            "a flame chart needs folded text, whose lines are in the order of time",
        )
        .into());
    }
    let before = stacks.view_of(Metric::BEFORE.name).filter(|_| !options.in_order);
    let before = before.as_ref().map(|view| Before { view, scale: [1, 1] });
    write_buffered(&Graph::new(&view, before, sequence, options), writer)
}

/// Draws a comparison. A frame is as wide as its weight on both sides together, and red if it grew or
/// blue if it shrank.
pub fn write_diff(diff: &Diff, options: &Options, writer: impl Write) -> io::Result<()> {
    let before = Before { view: &diff.before(), scale: diff.scale() };
    write_buffered(&Graph::new(&diff.after(), Some(before), None, options), writer)
}

fn write_buffered(graph: &Graph<'_, '_>, writer: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, writer);
    draw::draw(graph, &mut out)?;
    out.flush()
}
