//! Writes the SVG. `interact.js` places frames and fits labels again by the same rules.

use std::io::{self, Write};

use super::layout::{Frame, lay_out};
use super::{Options, style};
use crate::model::{NodeId, Occurrences};
use crate::output::report::quantity::{grouped, percent, quantity};
use crate::output::report::svg::{self, Pixels, Text};

const MARGIN: f64 = 12.0;
const HEADER_HEIGHT: f64 = 78.0;
const ROW_HEIGHT: f64 = 19.0;
const PADDING: f64 = 4.0;
/// The room for `100.0%` at a frame's right end.
const SHARE_WIDTH: f64 = 60.0;
const LONGEST_NAME_PIXELS: f64 = 2000.0 * svg::CHARACTER_WIDTH;
const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("interact.js");

struct Graph<'a> {
    stacks: &'a Occurrences,
    totals: Vec<u64>,
    totals_before: Option<Vec<u64>>,
    pixels_per_weight: f64,
}

pub(super) fn draw(
    stacks: &Occurrences,
    before: Option<&[u64]>,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let width = f64::from(options.width.unwrap_or(1200).max(300));
    let graph = Graph {
        stacks,
        totals: stacks.tree.totals(),
        totals_before: before.map(|own| stacks.tree.totals_of(|node| own[node.index()])),
        pixels_per_weight: (width - 2.0 * MARGIN) / stacks.total().max(1) as f64,
    };
    let layout = lay_out(stacks, &graph.totals, width - 2.0 * MARGIN);
    let height = HEADER_HEIGHT + layout.rows as f64 * ROW_HEIGHT + MARGIN;
    svg::begin(out, (width, height), STYLE)?;

    writeln!(
        out,
        r#"<g id="frames" data-fluid="{}" data-left-out="{}" data-margin="{MARGIN}" data-padding="{PADDING}" data-share-width="{SHARE_WIDTH}">"#,
        options.width.is_none(),
        layout.left_out,
    )?;
    for frame in &layout.frames {
        let row = if options.inverted { frame.depth } else { layout.rows - 1 - frame.depth };
        graph.frame(frame, HEADER_HEIGHT + row as f64 * ROW_HEIGHT, out)?;
    }
    writeln!(
        out,
        "</g>\n<g id=\"header\"><rect class=\"page\" width=\"100%\" height=\"{}\"/>",
        HEADER_HEIGHT - 4.0
    )?;
    let title = if before.is_some() { "Differential flame graph" } else { "Flame graph" };
    let summary = graph.summary(layout.left_out);
    svg::heading(
        out,
        options.title.as_deref().unwrap_or(title),
        &svg::fit(&summary, width - 2.0 * MARGIN),
    )?;
    writeln!(
        out,
        "<text id=\"details\" x=\"{MARGIN}\" y=\"66\"/></g>\n<script><![CDATA[\n{SCRIPT}]]></script>\n</svg>"
    )
}

impl Graph<'_> {
    fn amount(&self, weight: u64) -> String {
        quantity(weight, self.stacks.unit())
    }

    fn summary(&self, left_out: usize) -> String {
        let total = self.amount(self.stacks.total());
        let mut parts = match &self.totals_before {
            None => vec![format!("{total} in all")],
            Some(before) => {
                let whole = before[NodeId::ROOT.index()];
                let mut parts = vec![format!("{} before, {total} after", self.amount(whole))];
                parts.push("red grew, blue shrank".into());
                let tree = &self.stacks.tree;
                let shown = tree
                    .ids()
                    .filter(|&node| node == NodeId::ROOT || self.totals[node.index()] > 0);
                let below = shown.flat_map(|node| tree.children(node));
                let gone: u64 = below
                    .filter(|it| self.totals[it.index()] == 0)
                    .map(|it| before[it.index()])
                    .sum();
                parts.extend(
                    (gone > 0)
                        .then(|| format!("{} was in frames that are gone", self.amount(gone))),
                );
                parts
            }
        };
        parts.extend(
            (left_out > 0)
                .then(|| format!("{} thin or deep frames left out", grouped(left_out as u64))),
        );
        parts.join(" · ")
    }

    fn frame(
        &self,
        &Frame { node, depth, offset }: &Frame,
        y: f64,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (tree, whole) = (&self.stacks.tree, self.stacks.total());
        let name = if depth == 0 { "all" } else { self.stacks.names.text(tree.label(node)) };
        let total = self.totals[node.index()];
        let share = percent(total.into(), whole.into());
        let (fill, more) = match self.totals_before.as_ref().map(|before| before[node.index()]) {
            None => (style::colour(name), format!("self {}", self.amount(tree.weight(node)))),
            Some(0) => (style::colour_of_change(0, total), "new".into()),
            Some(before) => {
                let sign = if total < before { '-' } else { '+' };
                let change = percent(total.abs_diff(before).into(), before.into());
                (
                    style::colour_of_change(before, total),
                    format!("was {}, {sign}{change}", self.amount(before)),
                )
            }
        };
        let (name, short) = (svg::fit(name, LONGEST_NAME_PIXELS), style::short_name(name));
        let (x, width) = (
            MARGIN + offset as f64 * self.pixels_per_weight,
            total as f64 * self.pixels_per_weight,
        );
        write!(
            out,
            r#"<g data-offset="{offset}" data-weight="{total}" data-depth="{depth}" data-short="{}"><title>{} ({}, {share})&#10;{}</title><rect x="{}" y="{}" width="{}" height="{}" rx="2" fill="{fill}"/>"#,
            Text(&svg::fit(short, LONGEST_NAME_PIXELS)),
            Text(&name),
            Text(&self.amount(total)),
            Text(&more),
            Pixels(x),
            y as u32,
            Pixels(if width > 3.0 { width - 0.75 } else { width }),
            ROW_HEIGHT as u32 - 1,
        )?;

        let (room, baseline) = (width - 2.0 * PADDING, y + 13.0);
        let label = if svg::text_width(&name) <= room { name } else { svg::fit(short, room) };
        if !label.is_empty() {
            write!(out, r#"<text x="{:.1}" y="{baseline}">{}</text>"#, x + PADDING, Text(&label))?;
        }
        if room - svg::text_width(&label) >= SHARE_WIDTH {
            write!(
                out,
                r#"<text class="share end" x="{:.1}" y="{baseline}">{share}</text>"#,
                x + width - PADDING
            )?;
        }
        writeln!(out, "</g>")
    }
}
