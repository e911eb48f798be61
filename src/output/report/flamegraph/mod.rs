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
mod palette;
mod panel;

use std::io::{self, BufWriter, Write};

use graph::{Before, Graph};
pub use links::Links;
pub use look::{Colour, Look};
pub use palette::Palette;

use crate::diagnostics::{Error, Unit};
use crate::model::{Metric, Occurrences};
use crate::transform::differential::Diff;

/// How to draw a flame graph.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The heading, if not `Flame graph`.
    pub title: Option<String>,
    /// A line below the heading.
    pub subtitle: Option<String>,
    /// Text to keep in the file, without showing it.
    pub notes: Option<String>,
    /// In pixels, 300 at least. The default is 1200 as a picture, and the window's width in a browser.
    pub width: Option<u32>,
    /// Put the root at the top.
    pub inverted: bool,
    /// Leave out the frames with less than this percentage of the weight, and no others.
    pub min_share: Option<f64>,
    /// Draw a flame chart: the stacks in the order of the input, merged only with their neighbours.
    /// They must have been read with [`keep_order`](crate::collapse::guess::Options::keep_order).
    pub in_order: bool,
    /// What to call the weights, in place of their own unit.
    pub unit: Option<Unit>,
    /// What to multiply each weight that is shown by.
    pub factor: Option<f64>,
    /// What to put before the name of the frame under the pointer, such as `Function:`.
    pub name_type: Option<String>,
    /// Tooltips and links for some frames.
    pub links: Links,
    /// Colours, fonts and sizes.
    pub look: Look,
}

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
    write_buffered(&Graph { view: &view, before, sequence, options }, writer)
}

/// Draws the later profile of a comparison, red where a frame grew and blue where it shrank, and
/// below it the frames that are gone.
pub fn write_diff(diff: &Diff, options: &Options, writer: impl Write) -> io::Result<()> {
    let before = Before { view: &diff.before(), scale: diff.scale() };
    write_buffered(
        &Graph { view: &diff.after(), before: Some(before), sequence: None, options },
        writer,
    )
}

fn write_buffered(graph: &Graph<'_, '_>, writer: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, writer);
    draw::draw(graph, &mut out)?;
    out.flush()
}
