//! The Gantt chart.

use std::io::{self, Write};
use std::ops::Range;

use ahash::HashMap;

use super::runs::{PhaseTotal, ScalaRuns, TaskRun};
use crate::model::length_ns;
use crate::output::report::explorer::Explorer;
use crate::output::report::quantity::percent;
use crate::output::report::svg::{self, Text};
use crate::output::report::time_axis::{
    LANES_TOP, MARGIN, RowPacker, STYLE, TimeAxis, WIDTH, colour, time,
};

const TITLE: &str = "Scala compiler phases";
const PAUSE: &str = "GC pause";
const ROW_HEIGHT: f64 = 48.0;
const BAR_HEIGHT: f64 = 26.0;
const LEGEND_COLUMNS: usize = 3;
const LEGEND_ROW_HEIGHT: f64 = 20.0;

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
        let (at, packer) = places.entry(&run.task).or_insert_with(|| {
            lanes.push(Lane { task: &run.task, rows: Vec::new() });
            (lanes.len() - 1, RowPacker::default())
        });
        let (rows, row) = (&mut lanes[*at].rows, packer.row_for(&extent([run])));
        rows.resize_with(rows.len().max(row + 1), Vec::new);
        rows[row].push(run);
    }
    lanes
}

struct Chart<'a> {
    build: &'a ScalaRuns,
    /// By phase name.
    colours: Vec<String>,
    axis: TimeAxis,
}

pub(super) fn draw(build: &ScalaRuns, out: &mut dyn Write) -> io::Result<()> {
    let (lanes, totals) = (lanes(&build.runs), build.totals_of(|phase| length_ns(&phase.span_ns)));
    let mut colours = vec![String::new(); totals.len()];
    for (rank, total) in totals.iter().enumerate() {
        colours[total.number] = colour(rank);
    }
    let widest = lanes.iter().map(|lane| svg::text_width(lane.task)).fold(0.0, f64::max);
    let chart = Chart { build, colours, axis: TimeAxis::new(extent(&build.runs), widest) };

    let rows: usize = lanes.iter().map(|lane| lane.rows.len()).sum();
    let lanes_bottom = LANES_TOP + rows as f64 * ROW_HEIGHT;
    let legend_top = lanes_bottom + 48.0;
    let legend_rows = (totals.len() + 1).div_ceil(LEGEND_COLUMNS);
    let height = legend_top + legend_rows as f64 * LEGEND_ROW_HEIGHT + MARGIN;
    svg::begin(out, TITLE, (WIDTH, height), STYLE)?;
    let (runs, span) = (build.runs.len(), time(length_ns(&chart.axis.extent_ns)));
    let plural = if runs == 1 { "" } else { "s" };
    let summary = format!("{runs} run{plural} over {span}");
    svg::heading(out, TITLE, &summary)?;
    chart.lane_bands(&lanes, out)?;
    chart.axis.draw(lanes_bottom, out)?;
    for (index, row) in lanes.iter().flat_map(|lane| &lane.rows).enumerate() {
        let top = LANES_TOP + index as f64 * ROW_HEIGHT + 7.0;
        row.iter().try_for_each(|run| chart.bars(run, top, out))?;
    }
    chart.legend(&totals, legend_top, legend_rows, out)?;
    chart.explorer(&summary, &lanes, &totals).write(out)
}

impl Chart<'_> {
    /// A phase is a job here, and the pauses in it are its phases.
    fn explorer(&self, summary: &str, lanes: &[Lane<'_>], totals: &[PhaseTotal<'_>]) -> Explorer {
        let mut explorer = Explorer::new(TITLE, summary);
        for total in totals {
            explorer.kind(
                total.name,
                &self.colours[total.number],
                &time(total.weight.try_into().unwrap_or(u64::MAX)),
            );
        }
        explorer.kind(PAUSE, "#818b98", &time(covered_ns(self.build.runs.iter().flat_map(pauses))));
        for (task, row) in
            lanes.iter().flat_map(|lane| lane.rows.iter().map(|row| (lane.task, row)))
        {
            explorer.lane(task);
            for (run, phase) in
                row.iter().flat_map(|run| run.phases.iter().map(move |it| (run, it)))
            {
                let (name, span) = (self.build.phase_names.text(phase.name), &phase.span_ns);
                explorer.job(&format!("{name}, run {}", run.id), name, self.axis.offsets_ns(span));
                let inside = pauses(run).map(|it| it.start.max(span.start)..it.end.min(span.end));
                inside
                    .filter(|it| !it.is_empty())
                    .for_each(|it| explorer.phase(PAUSE, self.axis.offsets_ns(&it)));
            }
        }
        explorer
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
                Text(&svg::fit(lane.task, self.axis.left - 2.5 * MARGIN)),
            )?;
            top += height;
        }
        Ok(())
    }

    fn bars(&self, run: &TaskRun, top: f64, out: &mut dyn Write) -> io::Result<()> {
        let run_time = time(length_ns(&extent([run])));
        for phase in &run.phases {
            let name = self.build.phase_names.text(phase.name);
            let (x, width) = self.axis.place(&phase.span_ns);
            writeln!(
                out,
                r#"<rect class="phase" x="{x:.2}" y="{top}" width="{width:.2}" height="{BAR_HEIGHT}" fill="{}"><title>{}: {}, from {}&#10;{}, run {}: {}</title></rect>"#,
                self.colours[phase.name as usize],
                Text(name),
                time(length_ns(&phase.span_ns)),
                time(self.axis.offset_ns(phase.span_ns.start)),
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
            let (x, width) = self.axis.place(&pause);
            writeln!(
                out,
                r#"<rect class="gc" x="{x:.2}" y="{}" width="{:.2}" height="5"><title>GC pause: {}, from {}</title></rect>"#,
                top + BAR_HEIGHT + 2.0,
                width.max(1.0),
                time(length_ns(&pause)),
                time(self.axis.offset_ns(pause.start)),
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
        let entries = phases.chain([(r#"class="gc""#.into(), PAUSE, paused_ns)]);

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
