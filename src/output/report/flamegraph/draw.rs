//! Writes the SVG. `interact.js` places frames and fits labels again by the same rules.

use std::io::{self, Write};

use super::layout::{Frame, lay_out};
use super::{Options, style};
use crate::model::view::{self, Node, View};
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

/// The earlier profile, and what to multiply and then divide its weights by.
pub(super) type Before<'v, 'a> = (&'v View<'a>, [u64; 2]);

struct Graph<'v, 'a> {
    view: &'v View<'a>,
    before: Option<Before<'v, 'a>>,
    pixels_per_weight: f64,
}

/// `+12.5%` or `-64.8%`.
fn change([before, after]: [u64; 2]) -> String {
    let sign = if after < before { '-' } else { '+' };
    format!("{sign}{}", percent(after.abs_diff(before).into(), before.into()))
}

pub(super) fn draw(
    view: &View<'_>,
    before: Option<Before<'_, '_>>,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let width = f64::from(options.width.unwrap_or(1200).max(300));
    let pixels_per_weight = (width - 2.0 * MARGIN) / view.root().total().max(1) as f64;
    let graph = Graph { view, before, pixels_per_weight };
    let layout = lay_out(view, width - 2.0 * MARGIN);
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

impl Graph<'_, '_> {
    fn amount(&self, weight: u64) -> String {
        quantity(weight, self.view.unit())
    }

    /// A node's total in the earlier profile, if there is one.
    fn total_before(&self, node: Node<'_, '_>) -> Option<u64> {
        Some(self.before?.0.node(node.id())?.total())
    }

    /// An earlier weight as the picture states it.
    fn amount_before(&self, weight: u64) -> String {
        let [times, over] = self.before.map_or([1, 1], |before| before.1).map(u128::from);
        match ((u128::from(weight) * times + over / 2) / over) as u64 {
            0 if weight > 0 && times > 0 => format!("under {}", self.amount(1)),
            scaled => self.amount(scaled),
        }
    }

    /// Two numbers in the ratio of an earlier weight, once it is scaled, to a later one.
    fn ratio(&self, before: u64, after: u64) -> [u64; 2] {
        let [times, over] = self.before.map_or([1, 1], |before| before.1).map(u128::from);
        let (before, after) = (u128::from(before) * times, u128::from(after) * over);
        let excess_bits = 64u32.saturating_sub((before | after).leading_zeros());
        [before, after].map(|it| (it >> excess_bits) as u64)
    }

    fn summary(&self, left_out: usize) -> String {
        let root = self.view.root();
        let total = self.amount(root.total());
        let mut parts = match self.total_before(root) {
            None => vec![format!("{total} in all")],
            Some(whole) => {
                let mut parts =
                    vec![format!("{} before, {total} after", self.amount_before(whole))];
                parts.extend(
                    (whole > 0)
                        .then(|| format!("{} in all", change(self.ratio(whole, root.total())))),
                );
                parts.push("red grew, blue shrank".into());
                let is_gone = |&(node, depth): &(Node<'_, '_>, usize)| {
                    node.total() == 0
                        && (depth == 0 || node.parent().is_some_and(|it| it.total() > 0))
                };
                let gone: u64 =
                    self.view.walk().filter(is_gone).filter_map(|it| self.total_before(it.0)).sum();
                parts.extend(
                    (gone > 0).then(|| {
                        format!("{} was in frames that are gone", self.amount_before(gone))
                    }),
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
        &Frame { node, depth, offset }: &Frame<'_, '_>,
        y: f64,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let frame = if depth == 0 { view::Frame::named("all") } else { node.frame_or_inferred() };
        let (name, total) = (frame.name, node.total());
        let share = percent(total.into(), self.view.root().total().into());
        let (fill, more) = match self.total_before(node) {
            None => (style::colour(&frame), format!("self {}", self.amount(node.own()))),
            Some(0) => (style::colour_of_change([0, total]), "new".into()),
            Some(before) => (
                style::colour_of_change(self.ratio(before, total)),
                format!(
                    "was {}, {}",
                    self.amount_before(before),
                    change(self.ratio(before, total))
                ),
            ),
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
