//! Writes the document: its heading, its frames and its script.

use std::io::{self, Write};

use super::graph::Graph;
use super::heading::Heading;
use super::layout::{Layout, MARGIN};
use super::panel::{GAP_ADVICE, Panel, SPACING, THINNEST_SPACED};

use crate::output::report::script::{self, unit_table};
use crate::output::report::svg::{self, Text};

const MODULES: [&str; 7] = [
    include_str!("../web/matcher.js"),
    include_str!("../web/text.js"),
    include_str!("../web/dom.js"),
    include_str!("../web/amounts.js"),
    include_str!("panel.js"),
    include_str!("header.js"),
    include_str!("main.js"),
];
const HATCH: &str = r#"<pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path class="ground" d="M0 0h5v5H0z"/><path class="stripe" d="M0 0h2v5H0z"/></pattern>"#;

/// All that the script needs to write the weight of a search.
fn unit_attributes(graph: &Graph<'_, '_>) -> String {
    let unit = graph.unit();
    format!(
        r#"data-unit="{}" data-factor="{}" data-ratio="{}""#,
        Text(&unit_table(&unit)),
        graph.options.factor.unwrap_or(1.0),
        graph.ratio(),
    )
}

pub(super) fn draw(graph: &Graph<'_, '_>, out: &mut dyn Write) -> io::Result<()> {
    let options = graph.options;
    let width = f64::from(options.width.unwrap_or(1200).max(300));
    let pixels = width - 2.0 * MARGIN;
    let layout = Layout::new(graph, pixels);
    let heading = Heading::new(graph, layout.left_out, pixels);
    let height = heading.height() + layout.rows() as f64 * options.look.row() + MARGIN;

    let style = options.look.style().map_err(io::Error::other)?;
    svg::begin(out, &heading.title, (width, height), &style)?;
    options.notes.iter().try_for_each(|notes| writeln!(out, "<desc>{}</desc>", Text(notes)))?;
    write!(out, "<defs>{HATCH}")?;
    if let Some([top, bottom]) = &options.look.background {
        write!(
            out,
            r#"<linearGradient id="background" x2="0" y2="1"><stop stop-color="{top}"/><stop offset="1" stop-color="{bottom}"/></linearGradient>"#
        )?;
    }
    writeln!(out, "</defs>")?;
    heading.write(out)?;
    writeln!(
        out,
        r#"<g id="body" data-fluid="{}" data-margin="{MARGIN}" data-name-type="{}" {}>"#,
        options.width.is_none(),
        Text(options.name_type.as_deref().unwrap_or_default()),
        unit_attributes(graph),
    )?;
    Panel::new(graph, &layout, heading.height(), pixels).write(out)?;
    let script = script::join(
        &[
            ("SPACING", &SPACING),
            ("THINNEST_SPACED", &THINNEST_SPACED),
            ("GAP_ADVICE", &GAP_ADVICE),
        ],
        &MODULES,
    );
    writeln!(out, "</g>\n<script><![CDATA[\n{script}]]></script>\n</svg>")
}
