//! Writes the frames of one tree. `panel.js` places them and fits labels again by the same rules.

use std::fmt::Display;
use std::io::{self, Write};

use ahash::HashMap;

use super::graph::Graph;
use super::layout::{Gap, Layout, MARGIN, Place, PlacedFrame};
use crate::model::view::{Frame, Node};
use crate::output::report::cells;
use crate::output::report::labels::labels;
use crate::output::report::palette::{colour_of_change, colour_of_share};
use crate::output::report::quantity::{GONE, NEW, counted, percent};
use crate::output::report::svg::{Pixels, Rgb, Text};

const PADDING: f64 = 4.0;
/// The room for `100.0%` at a frame's right end.
const SHARE_CHARACTERS: f64 = 8.0;
const LONGEST_NAME: usize = 2000;
/// The pixels between neighbours, which a thin frame cannot spare.
pub(super) const SPACING: f64 = 0.75;
pub(super) const THINNEST_SPACED: f64 = 3.0;
pub(super) const GAP_ADVICE: &str = "see `view` or --minwidth";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PanelKind {
    Main,
    /// The frames that only the earlier profile has. They hang from their root.
    Gone,
}

pub(super) struct Panel<'p, 'v, 'a> {
    graph: &'p Graph<'p, 'p>,
    layout: &'p Layout<'v, 'a>,
    kind: PanelKind,
    top: f64,
    rows: usize,
    whole: u64,
    pixels_per_weight: f64,
    largest_change: f64,
    /// The shorter forms of each name, the longer first.
    labels: HashMap<&'a str, [&'a str; 2]>,
}

impl<'p, 'v, 'a> Panel<'p, 'v, 'a> {
    pub fn new(
        graph: &'p Graph<'p, 'p>,
        layout: &'p Layout<'v, 'a>,
        kind: PanelKind,
        top: f64,
        pixels: f64,
    ) -> Self {
        let mut names = Vec::from_iter(layout.frames.iter().map(|frame| frame.node.name()));
        names.sort_unstable();
        names.dedup();
        let labels = names
            .iter()
            .zip(labels(&names))
            .map(|(&name, it)| (name, [&name[it.middle], &name[it.short]]));
        let labels = labels.filter(|_| !graph.options.look.keep_starts).collect();
        let growth = |it: &PlacedFrame<'_, '_>| {
            Some(graph.growth(graph.total_before(it.node)?, it.place.weight).abs())
        };
        let largest_change =
            layout.frames.iter().filter_map(growth).fold(f64::MIN_POSITIVE, f64::max);
        let (rows, whole) = (layout.rows(), layout.frames[0].place.weight);
        let pixels_per_weight = pixels / whole.max(1) as f64;
        Self { graph, layout, kind, top, rows, whole, pixels_per_weight, largest_change, labels }
    }

    fn hangs(&self) -> bool {
        self.graph.options.inverted || self.kind == PanelKind::Gone
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            r#"<g id="{}" class="panel" data-left-out="{}" data-hangs="{}" data-padding="{PADDING}" data-baseline="{}">"#,
            if self.kind == PanelKind::Gone { "gone" } else { "frames" },
            self.layout.left_out,
            self.hangs(),
            self.graph.options.look.baseline(),
        )?;
        let mut leaf = None;
        for frame in &self.layout.frames {
            leaf = if frame.place.depth == 1 { Some(frame.node) } else { leaf };
            self.frame(frame, leaf, out)?;
        }
        self.layout.gaps.iter().try_for_each(|gap| self.gap(gap, out))?;
        writeln!(out, "</g>")
    }

    fn amount(&self, weight: u64) -> String {
        match self.kind {
            PanelKind::Main => self.graph.amount(weight),
            PanelKind::Gone => self.graph.amount_before(weight),
        }
    }

    fn share(&self, weight: u64) -> String {
        percent(weight.into(), self.whole.into())
    }

    /// The colour, and the tooltip's second line. `first` is the frame's outermost ancestor.
    fn look_of(
        &self,
        &PlacedFrame { node, place, own }: &PlacedFrame<'_, '_>,
        frame: &Frame<'_>,
        first: Option<Node<'_, '_>>,
    ) -> (Rgb, String) {
        let (graph, look) = (self.graph, &self.graph.options.look);
        let of_change = |growth: f64| colour_of_change(if look.negate { -growth } else { growth });
        let share = place.weight as f64 / self.whole.max(1) as f64;
        if self.kind == PanelKind::Gone {
            return (of_change(-share), GONE.into());
        } else if let Some(before) = graph.total_before(node) {
            let colour = of_change(graph.growth(before, place.weight) / self.largest_change);
            let change = format!(
                "was {}, {}",
                graph.amount_before(before),
                graph.change(before, place.weight)
            );
            return (colour, if before == 0 { NEW.into() } else { change });
        }
        let own = match first.filter(|_| graph.view.is_reversed()) {
            Some(_) if place.depth == 1 => format!("self {}", self.amount(place.weight)),
            Some(leaf) => format!(
                "self {} in {}",
                self.amount(place.weight),
                cells::fit_ends(leaf.name(), 60)
            ),
            None if graph.view.is_reversed() => "reversed".into(),
            None => format!("self {}", self.amount(own)),
        };
        (if look.by_width { colour_of_share(share) } else { look.palette.colour(frame) }, own)
    }

    fn frame(
        &self,
        drawn: &PlacedFrame<'_, '_>,
        first: Option<Node<'_, '_>>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let frame = match (drawn.place.depth, self.kind) {
            (0, PanelKind::Main) => Frame::named("all"),
            (0, PanelKind::Gone) => Frame::named("gone, at a scale of their own"),
            _ => drawn.node.frame_or_inferred(),
        };
        let (fill, more) = self.look_of(drawn, &frame, first);
        let [middle, short] = self.labels.get(frame.name).copied().unwrap_or([frame.name; 2]);
        let forms = [frame.name, middle, short].map(|form| cells::fit(form, LONGEST_NAME));
        let [name, middle, short] = forms.each_ref().map(|form| Text(form));
        let Place { depth, offset, weight } = drawn.place;
        let (amount, link) = (self.amount(weight), self.graph.options.links.get(frame.name));
        let anchor = link.map(|link| &link.attributes).filter(|it| !it.is_empty());
        anchor.iter().try_for_each(|attributes| write!(out, "<a{attributes}>"))?;
        write!(
            out,
            r#"<g data-offset="{offset}" data-weight="{weight}" data-depth="{depth}" data-name="{name}" data-middle="{middle}" data-short="{short}" data-amount="{}" data-more="{}"><title>"#,
            Text(&amount),
            Text(&more),
        )?;
        match link.and_then(|link| link.title.as_deref()) {
            Some(title) => write!(out, "{}", Text(title))?,
            None => write!(
                out,
                "{name} ({}, {})&#10;{}",
                Text(&amount),
                self.share(weight),
                Text(&more)
            )?,
        }
        write!(out, "</title>")?;
        self.rectangle(drawn.place, fill, &forms.each_ref().map(AsRef::as_ref), out)?;
        writeln!(out, "</g>{}", if anchor.is_some() { "</a>" } else { "" })
    }

    fn gap(&self, &Gap { place, callees }: &Gap, out: &mut dyn Write) -> io::Result<()> {
        let Place { depth, offset, weight } = place;
        let what = format!("{} left out", counted(callees, "frame"));
        write!(
            out,
            r#"<g class="gap" data-offset="{offset}" data-gap="{weight}" data-depth="{depth}" data-name="{what}" data-amount="{}">"#,
            Text(&self.amount(weight)),
        )?;
        let advice = format!("{what}: {GAP_ADVICE}");
        self.rectangle(place, "url(#hatch)", &[&advice, &what, "…"], out)?;
        writeln!(out, "</g>")
    }

    /// With the first of `labels` that fits, or the start of the last.
    fn rectangle(
        &self,
        place: Place,
        fill: impl Display,
        labels: &[&str; 3],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let look = &self.graph.options.look;
        let row = if self.hangs() { place.depth } else { self.rows - 1 - place.depth };
        let (x, y) = (
            MARGIN + place.offset as f64 * self.pixels_per_weight,
            self.top + row as f64 * look.row(),
        );
        let width = place.weight as f64 * self.pixels_per_weight;
        write!(
            out,
            r#"<rect x="{}" y="{}" width="{}" height="{}" rx="2" fill="{fill}"/>"#,
            Pixels(x),
            y as u64,
            Pixels(if width > THINNEST_SPACED { width - SPACING } else { width }),
            look.row() as u64 - 1,
        )?;
        let (room, baseline) =
            ((width - 2.0 * PADDING) / look.character_width(), y + look.baseline());
        let fitting = labels.iter().find(|label| cells::width(label) as f64 <= room);
        let label = cells::fit(fitting.unwrap_or(&labels[2]), room as usize);
        if !label.is_empty() {
            write!(out, r#"<text x="{:.1}" y="{baseline}">{}</text>"#, x + PADDING, Text(&label))?;
        }
        if room - cells::width(&label) as f64 >= SHARE_CHARACTERS {
            let (x, share) = (x + width - PADDING, self.share(place.weight));
            write!(out, r#"<text class="share end" x="{x:.1}" y="{baseline}">{share}</text>"#)?;
        }
        Ok(())
    }
}
