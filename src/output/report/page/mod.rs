//! One self-contained HTML page that holds the whole profile.
//!
//! ```
//! use collapse_any::{Format, Input, collapse::guess, report::page};
//!
//! let profile = guess::Folder::default().read(Input::new(&b"main;parse 42\n"[..])?)?;
//! let mut html = Vec::new();
//! page::write(&profile, None, &page::Options::default(), &mut html)?;
//! assert!(html.starts_with(b"<!doctype html>"));
//! # Ok::<(), collapse_any::Error>(())
//! ```

mod contents;
mod encode;
mod homes;
mod lines;
mod paths;
mod timeline;

use std::io::{BufWriter, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::palette::{self, colour_of_change, legend_of_change};
use super::svg::Text;
use super::{SourceDirectory, abridge, quantity, script, source_files};
use crate::diagnostics::Result;
use crate::engine::hand_over::make_and_write;
use crate::model::Profile;
use crate::model::timeline::MOST_SLICES;
use contents::Contents;

const MODULES: [&str; 20] = [
    include_str!("../web/matcher.js"),
    include_str!("../web/text.js"),
    include_str!("../web/dom.js"),
    include_str!("../web/amounts.js"),
    include_str!("decode.js"),
    include_str!("sums.js"),
    include_str!("cells.js"),
    include_str!("branches.js"),
    include_str!("scope.js"),
    include_str!("state.js"),
    include_str!("layout.js"),
    include_str!("figures.js"),
    include_str!("paint.js"),
    include_str!("flame.js"),
    include_str!("table.js"),
    include_str!("details.js"),
    include_str!("source.js"),
    include_str!("timeline.js"),
    include_str!("controls.js"),
    include_str!("main.js"),
];

fn script() -> String {
    // The steps are closest near 0, where the colour changes fastest.
    let steps = Vec::from_iter((-32..=32i32).map(|it| f64::from(it * it.abs()) / 1024.0));
    let colours = Vec::from_iter(steps.iter().map(|&it| colour_of_change(it).to_string()));
    script::join(
        &[
            ("LABEL_COLOUR", &palette::LABEL_COLOUR),
            ("MATCH_COLOUR", &palette::MATCH_COLOUR),
            ("CHANGE_STEPS", &steps),
            ("CHANGE_COLOURS", &colours),
            ("CHANGE_LEGEND", &legend_of_change(false)),
            ("HERE", &quantity::HERE),
            ("MOST_SLICES", &MOST_SLICES),
            ("CONTEXT_LINES", &source_files::CONTEXT_LINES),
            ("ROUNDS", &abridge::ROUNDS),
            ("WORD_LEAD", &abridge::WORD_LEAD),
        ],
        &MODULES,
    )
}

/// How the page opens.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The heading, if not `Profile`.
    pub title: Option<String>,
    /// Where to find source for the page to hold. Without it, the page holds none.
    pub source: Option<SourceDirectory>,
    /// With two or more, one makes the data while another compresses it. The bytes never depend on that.
    pub nthreads: usize,
}

/// Writes the page: of `profile`, or of its change from `base`. Fails if their weights are not
/// [alike](crate::Occurrences::merge).
///
/// It has every metric that was read, and shows files, lines and a
/// [timeline](crate::Request::timeline) if they were kept. A reversed
/// profile opens bottom-up. Paths in home directories are made relative to their common root.
pub fn write(
    profile: &Profile,
    base: Option<&Profile>,
    options: &Options,
    writer: impl Write,
) -> Result<()> {
    write_with_report(profile, base, options, |_| Ok(String::new()), writer)
}

/// `report` gives the HTML of a first view, if there is to be one. It gets what takes homes out of a text.
pub(super) fn write_with_report(
    profile: &Profile,
    base: Option<&Profile>,
    options: &Options,
    report: impl FnOnce(&dyn Fn(&str) -> String) -> Result<String>,
    writer: impl Write,
) -> Result<()> {
    let contents = Contents::new(profile, base)?;
    let mut out = BufWriter::with_capacity(64 << 10, writer);
    write!(
        out,
        include_str!("page.html"),
        title = Text(options.title.as_deref().unwrap_or("Profile")),
        style = include_str!("style.css"),
        report = report(&|text| contents.without_homes(text))?,
    )?;
    write!(out, r#"<script id="data" type="text/plain">"#)?;
    // The default level takes most of the run, for a page that is 2% smaller.
    let mut packer = GzEncoder::new(EncoderWriter::new(out, &BASE64_STANDARD), Compression::new(2));
    make_and_write(
        options.nthreads,
        |out| encode::write(&contents, options.source.as_ref(), out),
        &mut packer,
    )?;
    let mut out = packer.finish()?.finish()?;
    writeln!(out, "</script>\n<script>\n{}</script>", script())?;
    Ok(out.flush()?)
}
