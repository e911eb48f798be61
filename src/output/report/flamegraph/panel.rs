//! Writes the frames of one tree. `panel.js` places them and fits labels again by the same rules.

use std::fmt::Display;
use std::io::{self, Write};

use ahash::HashMap;

use super::graph::Graph;
use super::layout::{Gap, Layout, MARGIN, Place, PlacedFrame};
use crate::model::view::{Frame, FrameKind, Node};
use crate::output::report::cells;
use crate::output::report::labels::labels;
use crate::output::report::palette::{colour_of_change, colour_of_share};
use crate::output::report::quantity::{counted, fine_percent};
use crate::output::report::svg::{Pixels, Rgb, Text};

const PADDING: f64 = 4.0;

const LONGEST_NAME: usize = 2000;
/// The pixels between neighbours, which a thin frame cannot spare.
pub(super) const SPACING: f64 = 0.75;
pub(super) const THINNEST_SPACED: f64 = 3.0;
pub(super) const GAP_ADVICE: &str = "see `view` or --minwidth";

/// What is said of a frame or a gap, besides its name.
#[derive(Default)]
struct Figures {
    /// In brackets after the name.
    amount: String,
    /// The tooltip's second line.
    more: String,
    /// What may stand at its right end, the longest first.
    labels: Vec<String>,
    /// In a comparison, for the script.
    attributes: String,
}

pub(super) struct Panel<'p, 'v, 'a> {
    graph: &'p Graph<'p, 'p>,
    layout: &'p Layout<'v, 'a>,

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
            Some(graph.growth(graph.total_before(it.node)?, it.node.total()).abs())
        };
        let largest_change =
            layout.frames.iter().filter_map(growth).fold(f64::MIN_POSITIVE, f64::max);
        let (rows, whole) = (layout.rows(), layout.frames[0].place.weight);
        let pixels_per_weight = pixels / whole.max(1) as f64;
        Self { graph, layout, top, rows, whole, pixels_per_weight, largest_change, labels }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            r#"<g id="frames" class="panel" data-left-out="{}" data-hangs="{}" data-padding="{PADDING}" data-baseline="{}">"#,
            self.layout.left_out,
            self.graph.options.inverted,
            self.graph.options.look.baseline(),
        )?;
        let (mut leaf, mut shared_depth) = (None, None);
        for frame in &self.layout.frames {
            leaf = if frame.place.depth == 1 { Some(frame.node) } else { leaf };
            shared_depth = shared_depth.filter(|&it| it < frame.place.depth);
            self.frame(frame, leaf, shared_depth.is_some(), out)?;
            if frame.node.frame().kind == FrameKind::Shared {
                shared_depth.get_or_insert(frame.place.depth);
            }
        }
        self.layout.gaps.iter().try_for_each(|gap| self.gap(gap, out))?;
        writeln!(out, "</g>")
    }

    fn figures(&self, weight: u64, more: String) -> Figures {
        let share = fine_percent(weight.into(), self.whole.into());
        let amount = format!("{}, {share}", self.graph.amount(weight));
        Figures { amount, more, labels: vec![share], ..Figures::default() }
    }

    fn figures_of_change(&self, name: &str, sides @ [before, after]: [u64; 2]) -> Figures {
        let (graph, root) = (self.graph, self.graph.view.root());
        let [change, relative] = graph.change(name, before, after);
        let [was, is] = [(before, graph.total_before(root).unwrap_or(0)), (after, root.total())]
            .map(|(weight, whole)| fine_percent(weight.into(), whole.into()));
        let all =
            graph.change_in_all_paths(name, sides).map(|it| format!("; {it}")).unwrap_or_default();
        let short = if before.min(after) == 0 { &relative } else { &change };
        let labels = vec![format!("{change} ({relative})"), short.clone()];
        Figures {
            amount: format!("{}, {change}, {relative}", graph.both_amounts(before, after)),
            more: format!("{was} of before, {is} of after{all}"),
            attributes: format!(
                r#" data-before="{before}" data-after="{after}" data-labels="{}""#,
                Text(&labels.join("|"))
            ),
            labels,
        }
    }

    /// `first` is the frame's outermost ancestor.
    fn look_of(
        &self,
        &PlacedFrame { node, place, own }: &PlacedFrame<'_, '_>,
        frame: &Frame<'_>,
        first: Option<Node<'_, '_>>,
    ) -> (Rgb, Figures) {
        let (graph, look) = (self.graph, &self.graph.options.look);
        if let Some(before) = graph.total_before(node) {
            let growth = graph.growth(before, node.total()) / self.largest_change;
            let colour = colour_of_change(if look.negate { -growth } else { growth });
            return (colour, self.figures_of_change(node.name(), [before, node.total()]));
        }
        let share = place.weight as f64 / self.whole.max(1) as f64;
        let own = match first.filter(|_| graph.view.is_reversed()) {
            Some(_) if place.depth == 1 => format!("self {}", graph.amount(place.weight)),
            Some(leaf) => format!(
                "self {} in {}",
                graph.amount(place.weight),
                cells::fit_ends(leaf.name(), 60)
            ),
            None if graph.view.is_reversed() => "reversed".into(),
            None => format!("self {}", graph.amount(own)),
        };
        (
            if look.by_width { colour_of_share(share) } else { look.palette.colour(frame) },
            self.figures(place.weight, own),
        )
    }

    fn frame(
        &self,
        drawn: &PlacedFrame<'_, '_>,
        first: Option<Node<'_, '_>>,
        is_estimated: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let frame = match drawn.place.depth {
            0 => Frame::named("all"),
            _ => drawn.node.frame_or_inferred(),
        };
        let (fill, mut figures) = self.look_of(drawn, &frame, first);
        if is_estimated {
            figures.more += "; estimated, since a frame nearer the root has several callers";
            figures.attributes += r#" data-estimated="""#;
        }
        let [middle, short] = self.labels.get(frame.name).copied().unwrap_or([frame.name; 2]);
        let forms = [frame.name, middle, short].map(|form| cells::fit(form, LONGEST_NAME));
        let [name, middle, short] = forms.each_ref().map(|form| Text(form));
        let Place { depth, offset, weight } = drawn.place;
        let (link, [amount, more]) = (
            self.graph.options.links.get(frame.name),
            [&figures.amount, &figures.more].map(|it| Text(it)),
        );
        let anchor = link.map(|link| &link.attributes).filter(|it| !it.is_empty());
        anchor.iter().try_for_each(|attributes| write!(out, "<a{attributes}>"))?;
        write!(
            out,
            r#"<g data-offset="{offset}" data-weight="{weight}" data-depth="{depth}" data-name="{name}" data-middle="{middle}" data-short="{short}" data-amount="{amount}" data-more="{more}"{}><title>"#,
            figures.attributes,
        )?;
        match link.and_then(|link| link.title.as_deref()) {
            Some(title) => write!(out, "{}", Text(title))?,
            None => write!(out, "{name} ({amount})&#10;{more}")?,
        }
        write!(out, "</title>")?;
        self.rectangle(drawn.place, fill, &forms.each_ref().map(AsRef::as_ref), &figures, out)?;
        writeln!(out, "</g>{}", if anchor.is_some() { "</a>" } else { "" })
    }

    fn gap(&self, &Gap { place, callees, sides }: &Gap, out: &mut dyn Write) -> io::Result<()> {
        let Place { depth, offset, weight } = place;
        let what = format!("{} left out", counted(callees, "frame"));
        let figures = match self.graph.before {
            Some(_) => self.figures_of_change("", sides),
            None => self.figures(weight, String::new()),
        };
        write!(
            out,
            r#"<g class="gap" data-offset="{offset}" data-gap="{weight}" data-depth="{depth}" data-name="{what}" data-amount="{}"{}>"#,
            Text(&figures.amount),
            figures.attributes,
        )?;
        let advice = format!("{what}: {GAP_ADVICE}");
        self.rectangle(place, "url(#hatch)", &[&advice, &what, "…"], &figures, out)?;
        writeln!(out, "</g>")
    }

    /// With the first of `labels` that fits, or the start of the last.
    fn rectangle(
        &self,
        place: Place,
        fill: impl Display,
        labels: &[&str; 3],
        figures: &Figures,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let look = &self.graph.options.look;
        let row =
            if self.graph.options.inverted { place.depth } else { self.rows - 1 - place.depth };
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
        let fits =
            |figure: &&String| (cells::width(&label) + 2 + cells::width(figure)) as f64 <= room;
        if let Some(figure) = figures.labels.iter().find(fits) {
            let x = x + width - PADDING;
            write!(
                out,
                r#"<text class="share end" x="{x:.1}" y="{baseline}">{}</text>"#,
                Text(figure)
            )?;
        }
        Ok(())
    }
}
