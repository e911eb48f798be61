//! What a caller may choose.

use super::links::Links;
use super::look::Look;
use crate::diagnostics::Unit;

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
