//! The chart of a build's jobs.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};

use ahash::HashMap;

use super::lanes::Lane;
use crate::model::Job;
use crate::model::length_ns;
use crate::names::path::suffixes;
use crate::output::report::cells;
use crate::output::report::explorer::{Explorer, LONGEST_LISTED};
use crate::output::report::quantity::{counted, percent};
use crate::output::report::svg::{self, Text};
use crate::output::report::time_axis::{LANES_TOP, MARGIN, STYLE, TimeAxis, WIDTH, colour, time};

const TITLE: &str = "Build jobs";
const ROW_HEIGHT: f64 = 28.0;
const BAR_HEIGHT: f64 = 20.0;
const PHASE_HEIGHT: f64 = 5.0;
const THINNEST_MARKED: f64 = 4.0;
const LEGEND_COLUMNS: usize = 3;
const MOST_KINDS_LISTED: usize = 12;
/// Neighbours that together are thinner are drawn as one bar.
const THINNEST_PIXELS: f64 = 0.5;

fn busy(lanes: &[Lane]) -> String {
    let sum = |part: fn(&Lane) -> u64| lanes.iter().map(|lane| u128::from(part(lane))).sum();
    percent(sum(|lane| lane.busy_ns), sum(|lane| lane.build_ns))
}

/// Each kind of job and of phase with its time, the longest first.
fn kinds(lanes: &[Lane]) -> Vec<(&str, u64)> {
    let mut sums: HashMap<&str, u64> = HashMap::default();
    for job in lanes.iter().flat_map(|lane| &lane.jobs) {
        let phases = job.phases.iter().map(|(name, span)| (name, span));
        for (kind, span) in phases.chain([(&job.kind, &job.span_ns)]) {
            let sum = sums.entry(kind).or_default();
            *sum = sum.saturating_add(length_ns(span));
        }
    }
    let mut kinds = Vec::from_iter(sums);
    kinds.sort_unstable_by_key(|&(kind, ns)| (Reverse(ns), kind));
    kinds
}

fn bars(
    mut jobs: &[Job],
    axis: &TimeAxis,
    ranks: &HashMap<&str, usize>,
    longest: &[&Job],
    y: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut is_odd = false;
    while let Some(first) = jobs.first() {
        let is_near =
            |job: &&Job| axis.place(&(first.span_ns.start..job.span_ns.end)).1 < THINNEST_PIXELS;
        let together;
        (together, jobs) = jobs.split_at(jobs.iter().take_while(is_near).count().max(1));
        let (x, width) =
            axis.place(&(first.span_ns.start..together[together.len() - 1].span_ns.end));
        let name =
            if together.len() > 1 { &counted(together.len(), "short job") } else { &first.name };
        let place = longest
            .iter()
            .position(|&it| std::ptr::eq(it, first))
            .filter(|_| width >= THINNEST_MARKED);
        // Thin neighbours have no gap between them, so they differ in shade.
        is_odd = !is_odd && width <= THINNEST_MARKED;
        let class = if place.is_some() {
            " long"
        } else if is_odd {
            " odd"
        } else {
            ""
        };
        writeln!(
            out,
            r#"<rect class="phase{class}" x="{x:.2}" y="{y}" width="{:.2}" height="{BAR_HEIGHT}" fill="{}"><title>{}: {}, from {}&#10;{}</title></rect>"#,
            if width > 3.0 { width - 1.0 } else { width },
            colour(ranks[first.kind.as_str()]),
            Text(name),
            time(together.iter().map(|job| length_ns(&job.span_ns)).sum()),
            time(axis.offset_ns(first.span_ns.start)),
            Text(&first.kind),
        )?;
        for (phase, span) in first.phases.iter().filter(|_| width >= THINNEST_MARKED) {
            let ((x, width), y, fill) =
                (axis.place(span), y + BAR_HEIGHT - PHASE_HEIGHT, colour(ranks[phase.as_str()]));
            writeln!(
                out,
                r#"<rect x="{x:.2}" y="{y}" width="{width:.2}" height="{PHASE_HEIGHT}" fill="{fill}"><title>{}: {}</title></rect>"#,
                Text(phase),
                time(length_ns(span)),
            )?;
        }
        // Of a path, the file's name says most.
        let room = ((width - 6.0) / svg::CHARACTER_WIDTH) as usize;
        let label =
            if cells::width(name) <= room { name } else { name.rsplit('/').next().unwrap_or(name) };
        let number = place.map(|it| (it + 1).to_string()).filter(|it| it.len() <= room);
        if let Some(label) =
            (room >= cells::width(label).min(7)).then_some(label).or(number.as_deref())
        {
            writeln!(
                out,
                r#"<text class="label" x="{:.1}" y="{}">{}</text>"#,
                x + 3.0,
                y + 12.0,
                Text(&cells::fit(label, room))
            )?;
        }
    }
    Ok(())
}

fn legend(kinds: &[(&str, u64)], top: f64, out: &mut dyn Write) -> io::Result<()> {
    let width = (WIDTH - MARGIN) / LEGEND_COLUMNS as f64;
    for (rank, &(kind, ns)) in kinds.iter().enumerate() {
        let (x, y) = (
            MARGIN + (rank % LEGEND_COLUMNS) as f64 * width,
            top + (rank / LEGEND_COLUMNS) as f64 * BAR_HEIGHT,
        );
        writeln!(
            out,
            r#"<g transform="translate({x} {y})"><rect fill="{}" width="12" height="12" rx="2"/><text x="18" y="10">{} <tspan class="quiet">{}</tspan></text></g>"#,
            colour(rank),
            Text(&svg::fit(kind, width - 100.0)),
            time(ns),
        )?;
    }
    Ok(())
}

fn list_longest(jobs: &[&Job], top: f64, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        r#"<text class="quiet" x="{MARGIN}" y="{top}">The longest jobs, which are outlined above</text>"#
    )?;
    for (job, place) in jobs.iter().zip(1..) {
        let y = top + f64::from(place) * BAR_HEIGHT;
        let (took, from) = (time(length_ns(&job.span_ns)), time(job.span_ns.start as u64));
        writeln!(
            out,
            r#"<g transform="translate({MARGIN} {y})"><text class="end" x="16">{place}</text><text class="end" x="90">{took}</text><text class="quiet" x="104">from {from}</text><text x="210">{}</text></g>"#,
            Text(&cells::fit_ends(&job.name, 130)),
        )?;
    }
    Ok(())
}

/// With as much of its input's path as tells that from the others.
fn lane_labels(lanes: &[Lane]) -> Vec<String> {
    let inputs = BTreeSet::from_iter(lanes.iter().map(|lane| lane.input.as_str()));
    let mut counts: HashMap<&str, usize> = HashMap::default();
    inputs.iter().flat_map(|it| suffixes(it)).for_each(|it| *counts.entry(it).or_default() += 1);
    let label = |lane: &Lane| {
        let end = suffixes(&lane.input).find(|it| counts[it] == 1).unwrap_or(&lane.input);
        // What tells them apart comes first.
        let name = if inputs.len() > 1 { cells::fit(end, 26) } else { "lane".into() };
        format!("{name} {}: {} busy", lane.number, busy(std::slice::from_ref(lane)))
    };
    lanes.iter().map(label).collect()
}

pub(crate) fn draw(lanes: &[Lane], scope: Option<String>, out: &mut dyn Write) -> io::Result<()> {
    let labels = lane_labels(lanes);
    let mut longest = Vec::from_iter(lanes.iter().flat_map(|lane| &lane.jobs));
    longest.sort_by_key(|job| Reverse(length_ns(&job.span_ns)));
    longest.truncate(LONGEST_LISTED);
    let longest_ns = lanes.iter().map(|lane| lane.build_ns).max().unwrap_or(0);
    let widest = labels.iter().map(|label| svg::text_width(label)).fold(0.0, f64::max);
    let (axis, kinds) =
        (TimeAxis::new(0..longest_ns.try_into().unwrap_or(i64::MAX), widest), kinds(lanes));
    let listed = &kinds[..kinds.len().min(MOST_KINDS_LISTED)];
    let bottom = LANES_TOP + lanes.len() as f64 * ROW_HEIGHT;
    let list_top = bottom + 60.0 + listed.len().div_ceil(LEGEND_COLUMNS) as f64 * BAR_HEIGHT;
    let height = list_top + longest.len() as f64 * BAR_HEIGHT + MARGIN;

    svg::begin(out, TITLE, (WIDTH, height), STYLE)?;
    let jobs = counted(lanes.iter().map(|lane| lane.jobs.len()).sum(), "job");
    let summary = format!(
        "{jobs} over {}, in {}, {} busy",
        time(longest_ns),
        counted(lanes.len(), "lane"),
        busy(lanes)
    );
    let summary = summary + &scope.map(|it| format!("; {it}")).unwrap_or_default();
    svg::heading(out, TITLE, &summary)?;
    let tops = || (0..).map(|row| LANES_TOP + f64::from(row) * ROW_HEIGHT);
    for (label, y) in labels.iter().zip(tops()) {
        let (width, height) = (WIDTH - 2.0 * MARGIN, ROW_HEIGHT - 2.0);
        writeln!(
            out,
            r#"<rect class="lane" x="{MARGIN}" y="{y}" width="{width}" height="{height}" rx="4"/>"#
        )?;
        writeln!(out, r#"<text x="{}" y="{}">{}</text>"#, MARGIN + 8.0, y + 17.0, Text(label))?;
    }
    axis.draw(bottom, out)?;
    let ranks = kinds.iter().map(|kind| kind.0).zip(0..).collect();
    lanes
        .iter()
        .zip(tops())
        .try_for_each(|(lane, y)| bars(&lane.jobs, &axis, &ranks, &longest, y + 3.0, out))?;
    legend(listed, bottom + 40.0, out)?;
    list_longest(&longest, list_top, out)?;

    let mut explorer = Explorer::new(TITLE, &summary);
    kinds
        .iter()
        .enumerate()
        .for_each(|(rank, &(kind, ns))| explorer.kind(kind, &colour(rank), &time(ns)));
    for (lane, label) in lanes.iter().zip(&labels) {
        explorer.lane(label);
        for job in &lane.jobs {
            explorer.job(&job.name, &job.kind, axis.offsets_ns(&job.span_ns));
            job.phases.iter().for_each(|(name, span)| explorer.phase(name, axis.offsets_ns(span)));
        }
    }
    explorer.write(out)
}
