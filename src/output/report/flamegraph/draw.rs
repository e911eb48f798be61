//! Writes the document: its heading, its panels and its script.

use std::io::{self, Write};

use super::graph::Graph;
use super::heading::Heading;
use super::layout::{Layout, MARGIN};
use super::panel::{GAP_ADVICE, Panel, PanelKind, SPACING, THINNEST_SPACED};
use crate::output::report::script;
use crate::output::report::svg::{self, Text};

const MODULES: [&str; 6] = [
    include_str!("../web/matcher.js"),
    include_str!("../web/text.js"),
    include_str!("../web/dom.js"),
    include_str!("panel.js"),
    include_str!("header.js"),
    include_str!("main.js"),
];
const HATCH: &str = r#"<pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path class="ground" d="M0 0h5v5H0z"/><path class="stripe" d="M0 0h2v5H0z"/></pattern>"#;

pub(super) fn draw(graph: &Graph<'_, '_>, out: &mut dyn Write) -> io::Result<()> {
    let (options, gone) = (graph.options, graph.gone()?);
    let width = f64::from(options.width.unwrap_or(1200).max(300));
    let (pixels, row, gone_view) = (width - 2.0 * MARGIN, options.look.row(), gone.view());
    let main = Layout::new(graph.view, graph.sequence, pixels, options.min_share);
    let gone_layout =
        (gone.total() > 0).then(|| Layout::new(&gone_view, None, pixels, options.min_share));
    let left_out = main.left_out + gone_layout.as_ref().map_or(0, |it| it.left_out);
    let heading = Heading::new(graph, left_out, gone.total(), pixels);
    let gone_top = heading.height() + main.rows() as f64 * row + MARGIN;
    let height = gone_top + gone_layout.as_ref().map_or(0.0, |it| it.rows() as f64 * row + MARGIN);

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
        r#"<g id="body" data-fluid="{}" data-margin="{MARGIN}" data-name-type="{}">"#,
        options.width.is_none(),
        Text(options.name_type.as_deref().unwrap_or_default()),
    )?;
    Panel::new(graph, &main, PanelKind::Main, heading.height(), pixels).write(out)?;
    gone_layout
        .iter()
        .try_for_each(|it| Panel::new(graph, it, PanelKind::Gone, gone_top, pixels).write(out))?;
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
