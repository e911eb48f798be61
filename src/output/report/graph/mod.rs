//! A call graph, in Graphviz's DOT language.
//!
//! ```
//! use collapse_any::{Format, Input, collapse::guess, report::graph};
//!
//! let input = Input::open("flamegraph-fixtures/xml-timings/made-example.xml")?;
//! let mut request = guess::Options::default();
//! request.count_calls = true;
//! let profile = guess::Folder::from(request).read(input)?;
//! let mut dot = Vec::new();
//! graph::write(&profile, &graph::Options::default(), &mut dot)?;
//! assert!(String::from_utf8(dot)?.contains(r#"n0 -> n1 [label="0.25\n1×"];"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dot;
mod model;

use std::io::{self, BufWriter, Write};

use crate::model::Profile;

/// How much of the graph to show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Past this many nodes, keep those with the largest totals; 0 keeps all. The default is 80.
    pub node_count: usize,
    /// Write `1.24 ms` and `310 MB`, for people, in place of bare seconds and counts.
    pub with_units: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { node_count: 80, with_units: false }
    }
}

/// Writes the call graph of any profile. Recursive calls count once.
///
/// Calls are shown for `xml-timings`, and for the other formats that count them if they were read
/// with [`count_calls`](crate::collapse::guess::Options::count_calls).
pub fn write(profile: &Profile, options: &Options, writer: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(writer);
    dot::write(
        &model::Graph::new(profile, options.node_count),
        profile,
        options.with_units,
        &mut out,
    )?;
    out.flush()
}
