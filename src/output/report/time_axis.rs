//! What the Gantt charts share: a scale of time, its grid, and packing spans into rows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};
use std::ops::Range;

use super::quantity::quantity;
use crate::diagnostics::Unit;
use crate::model::length_ns;

pub(super) const WIDTH: f64 = 1200.0;
pub(super) const MARGIN: f64 = 12.0;
pub(super) const LANES_TOP: f64 = 64.0;
pub(super) const STYLE: &str = "\
.grid{stroke:#d8dee4}.lane{fill:#f6f8fa}.gc{fill:#1f2328}.label{fill:#111;pointer-events:none}
.phase:hover,.long{stroke:#1f2328}.odd{fill-opacity:.65}
@media(prefers-color-scheme:dark){.grid{stroke:#30363d}.lane{fill:#161b22}.gc{fill:#e6edf3}.long{stroke:#fff}.odd{fill-opacity:.8}}
";
/// For the heaviest kinds. Light enough to carry dark labels.
const PALETTE: [&str; 10] = [
    "#7fb1e3", "#f5a85c", "#8ccb7e", "#ee8683", "#bba0dc", "#6fcfc8", "#ecd463", "#f3a9cf",
    "#c9a58a", "#b9cf6a",
];

pub(super) fn colour(rank: usize) -> String {
    // Steps of the golden angle keep the hues apart, however many there are.
    let muted = || super::svg::hsl(rank as f64 * 137.508, 0.3, 0.66 + 0.06 * (rank % 3) as f64);
    PALETTE.get(rank).map_or_else(|| muted().to_string(), |&hex| hex.into())
}

pub(super) fn time(ns: u64) -> String {
    quantity(ns, &Unit::Nanoseconds)
}

/// Gives each span the first row that is free. Spans must come in the order of their starts.
#[derive(Default)]
pub(super) struct RowPacker {
    busy: BinaryHeap<Reverse<(i64, usize)>>,
    free: BinaryHeap<Reverse<usize>>,
}

impl RowPacker {
    pub fn row_for(&mut self, span: &Range<i64>) -> usize {
        while let Some(&Reverse((_, row))) =
            self.busy.peek().filter(|Reverse((end, _))| *end <= span.start)
        {
            self.busy.pop();
            self.free.push(Reverse(row));
        }
        let Reverse(row) = self.free.pop().unwrap_or(Reverse(self.busy.len()));
        self.busy.push(Reverse((span.end, row)));
        row
    }
}

pub(super) struct TimeAxis {
    pub extent_ns: Range<i64>,
    pub left: f64,
    pixels_per_ns: f64,
}

impl TimeAxis {
    /// `widest_label` is that of the lanes, in pixels.
    pub fn new(extent_ns: Range<i64>, widest_label: f64) -> Self {
        let left = widest_label.min(WIDTH / 4.0).ceil() + 3.0 * MARGIN;
        let pixels_per_ns = (WIDTH - left - 2.0 * MARGIN) / length_ns(&extent_ns).max(1) as f64;
        Self { extent_ns, left, pixels_per_ns }
    }

    pub fn offset_ns(&self, clock_ns: i64) -> u64 {
        length_ns(&(self.extent_ns.start..clock_ns))
    }

    pub fn offsets_ns(&self, span: &Range<i64>) -> Range<u64> {
        self.offset_ns(span.start)..self.offset_ns(span.end)
    }

    /// The left edge and the width of a span, which is never too thin to see.
    pub fn place(&self, span: &Range<i64>) -> (f64, f64) {
        let x = self.left + self.offset_ns(span.start) as f64 * self.pixels_per_ns;
        (x, (length_ns(span) as f64 * self.pixels_per_ns).max(0.3))
    }

    pub fn draw(&self, bottom: f64, out: &mut dyn Write) -> io::Result<()> {
        let span_ns = length_ns(&self.extent_ns);
        let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let step = steps.find(|step| span_ns / step < 12).unwrap_or(u64::MAX);
        let (unit_ns, unit) = match span_ns {
            1_000_000_000.. => (1e9, "s"),
            1_000_000.. => (1e6, "ms"),
            _ => (1e3, "µs"),
        };
        for ns in (0..=span_ns / step).map(|tick| (tick * step) as f64) {
            let x = self.left + ns * self.pixels_per_ns;
            writeln!(
                out,
                r#"<line class="grid" x1="{x:.1}" x2="{x:.1}" y1="{LANES_TOP}" y2="{bottom}"/><text class="quiet middle" x="{x:.1}" y="{}">{} {unit}</text>"#,
                bottom + 16.0,
                ns / unit_ns,
            )?;
        }
        Ok(())
    }
}
