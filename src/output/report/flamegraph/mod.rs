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
mod layout;
mod style;

use std::io::{self, BufWriter, Write};

use crate::model::Occurrences;
use crate::model::view::View;
use crate::transform::differential::Diff;

/// How to draw a flame graph.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The heading, if not `Flame graph`.
    pub title: Option<String>,
    /// In pixels, 300 at least. The default is 1200 as a picture, and the window's width in a browser.
    pub width: Option<u32>,
    /// Put the root at the top.
    pub inverted: bool,
}

/// Draws stacks. Frames too thin to see are left out, and the graph says how many.
pub fn write(stacks: &Occurrences, options: &Options, writer: impl Write) -> io::Result<()> {
    write_buffered(&stacks.by_name().view(), None, options, writer)
}

/// Draws the later profile of a comparison, red where a frame grew and blue where it shrank.
pub fn write_diff(diff: &Diff, options: &Options, writer: impl Write) -> io::Result<()> {
    write_buffered(&diff.after(), Some((&diff.before(), diff.scale())), options, writer)
}

fn write_buffered(
    view: &View<'_>,
    before: Option<draw::Before<'_, '_>>,
    options: &Options,
    writer: impl Write,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, writer);
    draw::draw(view, before, options, &mut out)?;
    out.flush()
}
