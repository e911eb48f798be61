//! The Gantt chart.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};
use std::ops::Range;

use ahash::HashMap;

use super::{PhaseTotal, ScalaRuns, TaskRun, length_ns};
use crate::diagnostics::Unit;
use crate::output::report::quantity::{percent, quantity};
use crate::output::report::svg::{self, Text};

const TITLE: &str = "Scala compiler phases";
const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 12.0;
const LANES_TOP: f64 = 64.0;
const ROW_HEIGHT: f64 = 48.0;
const BAR_HEIGHT: f64 = 26.0;
const LEGEND_COLUMNS: usize = 3;
const LEGEND_ROW_HEIGHT: f64 = 20.0;
const STYLE: &str = "\
.grid{stroke:#d8dee4}.lane{fill:#f6f8fa}.gc{fill:#1f2328}.label{fill:#111;pointer-events:none}
.phase:hover{stroke:#1f2328}
@media(prefers-color-scheme:dark){.grid{stroke:#30363d}.lane{fill:#161b22}.gc{fill:#e6edf3}}
";
/// For the longest phases. Light enough to carry dark labels.
const PALETTE: [&str; 10] = [
    "#7fb1e3", "#f5a85c", "#8ccb7e", "#ee8683", "#bba0dc", "#6fcfc8", "#ecd463", "#f3a9cf",
    "#c9a58a", "#b9cf6a",
];

/// A task's runs. Those that overlap in time get rows of their own.
struct Lane<'a> {
    task: &'a str,
    rows: Vec<Vec<&'a TaskRun>>,
}

fn extent<'a>(runs: impl IntoIterator<Item = &'a TaskRun>) -> Range<i64> {
    let spans = runs.into_iter().flat_map(|run| &run.phases).map(|phase| phase.span_ns.clone());
    spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

/// The collector's pauses, as far as they lie between a run's first and last phase.
fn pauses(run: &TaskRun) -> impl Iterator<Item = Range<i64>> {
    let Range { start, end } = extent([run]);
    let clipped = run.pauses_ns.iter().map(move |pause| pause.start.max(start)..pause.end.min(end));
    clipped.filter(|pause| !pause.is_empty())
}

/// The time that any of the spans covers.
fn covered_ns(spans: impl Iterator<Item = Range<i64>>) -> u64 {
    let (mut spans, mut reached) = (Vec::from_iter(spans), i64::MIN);
    spans.sort_unstable_by_key(|span| span.start);
    let new_part = |span: Range<i64>| {
        let part = span.start.max(reached)..span.end;
        reached = reached.max(span.end);
        length_ns(&part)
    };
    spans.into_iter().map(new_part).sum()
}

fn lanes(runs: &[TaskRun]) -> Vec<Lane<'_>> {
    let mut by_start: Vec<_> = runs.iter().collect();
    by_start.sort_by_cached_key(|&run| extent([run]).start);
    let (mut lanes, mut places) = (Vec::<Lane<'_>>::new(), HashMap::default());
    for run in by_start {
        let (at, busy, free) = places.entry(&run.task).or_insert_with(|| {
            lanes.push(Lane { task: &run.task, rows: Vec::new() });
            (lanes.len() - 1, BinaryHeap::<Reverse<(i64, usize)>>::new(), BinaryHeap::new())
        });
        // The first row that is free takes the run.
        let (rows, Range { start, end }) = (&mut lanes[*at].rows, extent([run]));
        while let Some(&Reverse((_, row))) = busy.peek().filter(|Reverse((end, _))| *end <= start) {
            busy.pop();
            free.push(Reverse(row));
        }
        let Reverse(row) = free.pop().unwrap_or(Reverse(rows.len()));
        rows.resize_with(rows.len().max(row + 1), Vec::new);
        rows[row].push(run);
        busy.push(Reverse((end, row)));
    }
    lanes
}

fn time(ns: u64) -> String {
    quantity(ns, &Unit::Nanoseconds)
}

struct Chart<'a> {
    build: &'a ScalaRuns,
    /// By phase name.
    colours: Vec<String>,
    extent_ns: Range<i64>,
    left: f64,
    pixels_per_ns: f64,
}

pub(super) fn draw(build: &ScalaRuns, out: &mut dyn Write) -> io::Result<()> {
    let (lanes, totals) = (lanes(&build.runs), build.totals_of(|phase| length_ns(&phase.span_ns)));
    let mut colours = vec![String::new(); totals.len()];
    for (rank, total) in totals.iter().enumerate() {
        // Steps of the golden angle keep the hues apart, however many there are.
        let muted = || svg::hsl(rank as f64 * 137.508, 0.3, 0.66 + 0.06 * (rank % 3) as f64);
        colours[total.number] = PALETTE.get(rank).map_or_else(muted, |&hex| hex.into());
    }
    let widest = lanes.iter().map(|lane| svg::text_width(lane.task)).fold(0.0, f64::max);
    let left = widest.min(WIDTH / 4.0).ceil() + 3.0 * MARGIN;
    let extent_ns = extent(&build.runs);
    let pixels_per_ns = (WIDTH - left - 2.0 * MARGIN) / length_ns(&extent_ns).max(1) as f64;
    let chart = Chart { build, colours, extent_ns, left, pixels_per_ns };

    let rows: usize = lanes.iter().map(|lane| lane.rows.len()).sum();
    let lanes_bottom = LANES_TOP + rows as f64 * ROW_HEIGHT;
    let legend_top = lanes_bottom + 48.0;
    let legend_rows = (totals.len() + 1).div_ceil(LEGEND_COLUMNS);
    let height = legend_top + legend_rows as f64 * LEGEND_ROW_HEIGHT + MARGIN;
    svg::begin(out, TITLE, (WIDTH, height), STYLE)?;
    let (runs, span) = (build.runs.len(), time(length_ns(&chart.extent_ns)));
    let plural = if runs == 1 { "" } else { "s" };
    svg::heading(out, TITLE, &format!("{runs} run{plural} over {span}"))?;
    chart.lane_bands(&lanes, out)?;
    chart.axis(lanes_bottom, out)?;
    for (index, row) in lanes.iter().flat_map(|lane| &lane.rows).enumerate() {
        let top = LANES_TOP + index as f64 * ROW_HEIGHT + 7.0;
        row.iter().try_for_each(|run| chart.bars(run, top, out))?;
    }
    chart.legend(&totals, legend_top, legend_rows, out)?;
    writeln!(out, "</svg>")
}

impl Chart<'_> {
    fn offset_ns(&self, clock_ns: i64) -> u64 {
        length_ns(&(self.extent_ns.start..clock_ns))
    }

    /// The left edge and the width of a span, which is never too thin to see.
    fn place(&self, span: &Range<i64>) -> (f64, f64) {
        let x = self.left + self.offset_ns(span.start) as f64 * self.pixels_per_ns;
        (x, (length_ns(span) as f64 * self.pixels_per_ns).max(0.3))
    }

    fn lane_bands(&self, lanes: &[Lane<'_>], out: &mut dyn Write) -> io::Result<()> {
        let mut top = LANES_TOP;
        for lane in lanes {
            let height = lane.rows.len() as f64 * ROW_HEIGHT;
            writeln!(
                out,
                r#"<g><title>{}: {}</title><rect class="lane" x="{MARGIN}" y="{top}" width="{}" height="{}" rx="4"/><text x="{}" y="{}">{}</text></g>"#,
                Text(lane.task),
                time(covered_ns(lane.rows.iter().flatten().map(|&run| extent([run])))),
                WIDTH - 2.0 * MARGIN,
                height - 4.0,
                MARGIN + 8.0,
                top + 24.0,
                Text(&svg::fit(lane.task, self.left - 2.5 * MARGIN)),
            )?;
            top += height;
        }
        Ok(())
    }

    fn axis(&self, bottom: f64, out: &mut dyn Write) -> io::Result<()> {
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

    fn bars(&self, run: &TaskRun, top: f64, out: &mut dyn Write) -> io::Result<()> {
        let run_time = time(length_ns(&extent([run])));
        for phase in &run.phases {
            let name = self.build.phase_names.text(phase.name);
            let (x, width) = self.place(&phase.span_ns);
            writeln!(
                out,
                r#"<rect class="phase" x="{x:.2}" y="{top}" width="{width:.2}" height="{BAR_HEIGHT}" fill="{}"><title>{}: {}, from {}&#10;{}, run {}: {}</title></rect>"#,
                self.colours[phase.name as usize],
                Text(name),
                time(length_ns(&phase.span_ns)),
                time(self.offset_ns(phase.span_ns.start)),
                Text(&run.task),
                run.id,
                run_time,
            )?;
            // A few letters of a name only add noise; the legend has it whole.
            let label = svg::fit(name, width - 6.0);
            if label == name || label.chars().count() >= 7 {
                let (x, y) = (x + 3.0, top + 17.0);
                writeln!(out, r#"<text class="label" x="{x:.1}" y="{y}">{}</text>"#, Text(&label))?;
            }
        }
        for pause in pauses(run) {
            let (x, width) = self.place(&pause);
            writeln!(
                out,
                r#"<rect class="gc" x="{x:.2}" y="{}" width="{:.2}" height="5"><title>GC pause: {}, from {}</title></rect>"#,
                top + BAR_HEIGHT + 2.0,
                width.max(1.0),
                time(length_ns(&pause)),
                time(self.offset_ns(pause.start)),
            )?;
        }
        Ok(())
    }

    fn legend(
        &self,
        totals: &[PhaseTotal<'_>],
        top: f64,
        rows: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let whole = totals.iter().map(|total| total.weight).sum();
        let phases = totals.iter().map(|total| {
            let swatch = format!(r#"fill="{}""#, self.colours[total.number]);
            (swatch, total.name, total.weight)
        });
        // A pause stops every run of its process, and each reports it.
        let paused_ns = covered_ns(self.build.runs.iter().flat_map(pauses)).into();
        let entries = phases.chain([(r#"class="gc""#.into(), "GC pause", paused_ns)]);

        let column_width = (WIDTH - MARGIN) / LEGEND_COLUMNS as f64;
        for (index, (swatch, name, ns)) in entries.enumerate() {
            let x = MARGIN + (index / rows) as f64 * column_width;
            let y = top + (index % rows) as f64 * LEGEND_ROW_HEIGHT;
            writeln!(
                out,
                r#"<g transform="translate({x} {y})"><title>{}</title><rect {swatch} width="12" height="12" rx="2"/><text x="18" y="10">{}</text><text class="quiet end" x="{}" y="10">{}</text><text class="quiet end" x="{}" y="10">{}</text></g>"#,
                Text(name),
                Text(&svg::fit(name, column_width - 150.0)),
                column_width - 68.0,
                time(ns.try_into().unwrap_or(u64::MAX)),
                column_width - 20.0,
                percent(ns, whole),
            )?;
        }
        Ok(())
    }
}
