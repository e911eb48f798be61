//! The chart of a build's jobs.

use std::cmp::Reverse;
use std::io::{self, Write};

use ahash::HashMap;

use super::lanes::Lane;
use crate::model::Job;
use crate::model::length_ns;
use crate::output::report::cells;
use crate::output::report::quantity::{counted, percent};
use crate::output::report::svg::{self, Text};
use crate::output::report::time_axis::{LANES_TOP, MARGIN, STYLE, TimeAxis, WIDTH, colour, time};

const TITLE: &str = "Build jobs";
const ROW_HEIGHT: f64 = 28.0;
const BAR_HEIGHT: f64 = 20.0;
const LEGEND_COLUMNS: usize = 3;
const MOST_KINDS_LISTED: usize = 12;
/// Neighbours that together are thinner are drawn as one bar.
const THINNEST_PIXELS: f64 = 0.5;

fn busy(lanes: &[Lane]) -> String {
    let sum = |part: fn(&Lane) -> u64| lanes.iter().map(|lane| u128::from(part(lane))).sum();
    percent(sum(|lane| lane.busy_ns), sum(|lane| lane.build_ns))
}

/// Each kind of job with its time, the longest first.
fn kinds(lanes: &[Lane]) -> Vec<(&str, u64)> {
    let mut sums: HashMap<&str, u64> = HashMap::default();
    for job in lanes.iter().flat_map(|lane| &lane.jobs) {
        let sum = sums.entry(&job.kind).or_default();
        *sum = sum.saturating_add(length_ns(&job.span_ns));
    }
    let mut kinds = Vec::from_iter(sums);
    kinds.sort_unstable_by_key(|&(kind, ns)| (Reverse(ns), kind));
    kinds
}

fn bars(
    mut jobs: &[Job],
    axis: &TimeAxis,
    ranks: &HashMap<&str, usize>,
    y: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    while let Some(first) = jobs.first() {
        let is_near =
            |job: &&Job| axis.place(&(first.span_ns.start..job.span_ns.end)).1 < THINNEST_PIXELS;
        let together;
        (together, jobs) = jobs.split_at(jobs.iter().take_while(is_near).count().max(1));
        let (x, width) =
            axis.place(&(first.span_ns.start..together[together.len() - 1].span_ns.end));
        let name =
            if together.len() > 1 { &counted(together.len(), "short job") } else { &first.name };
        writeln!(
            out,
            r#"<rect class="phase" x="{x:.2}" y="{y}" width="{:.2}" height="{BAR_HEIGHT}" fill="{}"><title>{}: {}, from {}&#10;{}</title></rect>"#,
            if width > 3.0 { width - 1.0 } else { width },
            colour(ranks[first.kind.as_str()]),
            Text(name),
            time(together.iter().map(|job| length_ns(&job.span_ns)).sum()),
            time(axis.offset_ns(first.span_ns.start)),
            Text(&first.kind),
        )?;
        // Of a path, the file's name says most.
        let room = ((width - 6.0) / svg::CHARACTER_WIDTH) as usize;
        let label =
            if cells::width(name) <= room { name } else { name.rsplit('/').next().unwrap_or(name) };
        if room >= cells::width(label).min(7) {
            writeln!(
                out,
                r#"<text class="label" x="{:.1}" y="{}">{}</text>"#,
                x + 3.0,
                y + 14.0,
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

pub(super) fn draw(lanes: &[Lane], scope: Option<String>, out: &mut dyn Write) -> io::Result<()> {
    let has_several = lanes.iter().filter(|lane| lane.number == 1).count() > 1;
    let label = |lane: &Lane| {
        let input = lane.input.rsplit(['/', '\\']).next().filter(|_| has_several);
        let name = input.map_or("lane".into(), |name| cells::fit_ends(name, 22));
        format!("{name} {}: {} busy", lane.number, busy(std::slice::from_ref(lane)))
    };
    let labels = Vec::from_iter(lanes.iter().map(label));
    let longest_ns = lanes.iter().map(|lane| lane.build_ns).max().unwrap_or(0);
    let widest = labels.iter().map(|label| svg::text_width(label)).fold(0.0, f64::max);
    let (axis, kinds) =
        (TimeAxis::new(0..longest_ns.try_into().unwrap_or(i64::MAX), widest), kinds(lanes));
    let listed = &kinds[..kinds.len().min(MOST_KINDS_LISTED)];
    let bottom = LANES_TOP + lanes.len() as f64 * ROW_HEIGHT;
    let height = bottom + 40.0 + listed.len().div_ceil(LEGEND_COLUMNS) as f64 * BAR_HEIGHT + MARGIN;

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
        .try_for_each(|(lane, y)| bars(&lane.jobs, &axis, &ranks, y + 3.0, out))?;
    legend(listed, bottom + 40.0, out)?;
    writeln!(out, "</svg>")
}
