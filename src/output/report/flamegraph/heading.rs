//! The title, and the line that says what the picture holds.

use std::io::{self, Write};

use super::graph::Graph;
use super::layout::MARGIN;
use crate::output::report::cells;
use crate::output::report::palette::legend_of_change;
use crate::output::report::quantity::{counted, idle_left_out, three_digits};
use crate::output::report::svg::{self, Text};

/// Of a wide letter in the title's font.
const TITLE_CHARACTER_WIDTH: f64 = 11.0;

pub(super) struct Heading {
    pub title: String,
    /// Each paragraph, with its class.
    paragraphs: Vec<(&'static str, String)>,
    room: f64,
}

fn summary(graph: &Graph<'_, '_>, left_out: usize) -> String {
    let root = graph.view.root();
    let total = graph.amount(root.total());
    let mut parts = Vec::new();
    if let Some(whole) = graph.total_before(root) {
        parts.push(format!("{} before, {total} after", graph.amount(whole)));
        parts.push(match graph.ratio() {
            1.0 => format!("{} in all", graph.relative_change(whole, root.total())),
            ratio => format!(
                "in the frames, before is scaled by {} to the same total",
                three_digits(ratio)
            ),
        });
        parts.push(legend_of_change(graph.options.look.negate));
        parts.push("width is before + after".into());
    } else {
        parts.push(format!("{total} in all"));
    }
    parts.extend(idle_left_out(graph.view.idle(), root.total(), graph.view.unit()));
    parts.extend(
        graph.view.is_reversed().then(|| "reversed: leaves first, then their callers".into()),
    );
    parts.extend(graph.sequence.map(|_| "in the order of the input".into()));
    parts.extend((left_out > 0).then(|| {
        let frames = counted(left_out, "thin or deep frame");
        format!("{frames} left out, in the hatched places: `collapse-any view` or --minwidth 0 shows them")
    }));
    parts.join(" · ")
}

impl Heading {
    pub fn new(graph: &Graph<'_, '_>, left_out: usize, room: f64) -> Self {
        let title = graph.options.title.clone().unwrap_or_else(|| {
            let kind = match (graph.before, graph.sequence) {
                (Some(_), _) => "Differential flame graph",
                (_, Some(_)) => "Flame chart",
                _ => "Flame graph",
            };
            format!("{kind}{}", if graph.view.is_reversed() { ", reversed" } else { "" })
        });
        let mut paragraphs = vec![("title", title.clone())];
        paragraphs.extend(graph.options.subtitle.clone().map(|text| ("subtitle", text)));
        paragraphs.push(("quiet", summary(graph, left_out)));
        Self { title, paragraphs, room }
    }

    /// Each line, with its class and height.
    fn lines(&self) -> impl Iterator<Item = (&str, &str, f64)> {
        self.paragraphs.iter().flat_map(|(class, text)| {
            let (width, height) = match *class {
                "title" => (TITLE_CHARACTER_WIDTH, 22.0),
                _ => (svg::CHARACTER_WIDTH, 18.0),
            };
            cells::wrap(text, (self.room / width) as usize).map(move |line| (*class, line, height))
        })
    }

    pub fn height(&self) -> f64 {
        self.lines().map(|line| line.2).sum::<f64>() + 2.0 * MARGIN
    }

    /// The script replaces the lines with the paragraphs, which the browser then wraps.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, r#"<g id="heading" data-height="{}""#, self.height())?;
        self.paragraphs
            .iter()
            .try_for_each(|(class, text)| write!(out, r#" data-{class}="{}""#, Text(text)))?;
        writeln!(out, ">")?;
        let mut y = MARGIN / 2.0;
        for (class, line, height) in self.lines() {
            y += height;
            writeln!(out, r#"<text class="{class}" x="{MARGIN}" y="{y}">{}</text>"#, Text(line))?;
        }
        writeln!(out, "</g>")
    }
}
