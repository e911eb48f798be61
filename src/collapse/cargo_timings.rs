//! The HTML report of `cargo build --timings`.
//!
//! ```
//! use collapse_any::collapse::{Collapse, cargo_timings};
//!
//! let text = r#"const UNIT_DATA = [{"name": "memchr", "target": "", "start": 0, "duration": 0.5}];"#;
//! let mut folded = Vec::new();
//! cargo_timings::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"memchr;lib 500000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use std::ops::Range;

use serde::Deserialize;

use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Error, ErrorKind, Limit, Notes, Result, WarningKind};
use crate::engine::{Builder, Roles, Time, Verdict};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::{Frame, Job, Metric, NodeId, Parts, Quantity};
use crate::scan::bytes::{contains, join};
use crate::scan::number;

const TITLE: &str = "<title>Cargo Build Timings";
const UNITS: &[u8] = b"const UNIT_DATA =";
const MOST_INDENT: usize = 64;
const TIME: usize = 0;

declare_format! {
    name: "cargo-timings",
    description: "cargo's build timings (HTML)",
    command: "cargo build --timings  # then fold target/cargo-timings/cargo-timing.html",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::WallTime)],
    parts: [Module, Time],
    properties: [HasJobs, HasSchedule],
    roles: roles,
}

declare_options! {
    /// `time`, the only one.
    metric,
}

/// A library's time is in sections, if cargo is new enough. That of a build script is a phase of its own.
fn roles<'a>(frame: &Frame<'a>, callers: &[&'a str]) -> Roles<'a> {
    match callers.len() {
        0 => Roles::unit(frame.name),
        1 if !frame.name.starts_with("build") => Roles::default(),
        _ => Roles::phase(frame.name),
    }
}

/// One run of the compiler or of a build script. Times are seconds.
#[derive(Default)]
struct Unit {
    name: Vec<u8>,
    /// Empty for a library.
    target: Vec<u8>,
    id: Option<u64>,
    /// The units that had waited only for this one: for all of it, and for its metadata.
    unblocks: [Vec<u64>; 2],
    start: Option<f64>,
    duration: Option<f64>,
    /// The names, one after another; and where each ends, with its span from the unit's start.
    section_names: Vec<u8>,
    sections: Vec<(usize, Range<f64>)>,
}

#[derive(Deserialize)]
struct Section {
    start: f64,
    end: f64,
}

fn nanoseconds(seconds: f64) -> Result<i64> {
    // Half of the range, so that a start and a duration can be added.
    if seconds * 1e9 < (i64::MAX / 2) as f64 {
        Ok((seconds * 1e9).round() as i64)
    } else {
        Err(Limit::Sum.into())
    }
}

impl Unit {
    fn add_section(&mut self, name: &[u8], span: Range<f64>) {
        self.section_names.extend_from_slice(name);
        self.sections.push((self.section_names.len(), span));
    }

    fn read(&mut self, json: &mut Json<'_, '_>) -> Result<()> {
        const KEYS: [&str; 11] = [
            "i",
            "name",
            "target",
            "start",
            "duration",
            "sections",
            "rmeta_time",
            "unblocked_units",
            "unblocked_rmeta_units",
            "unlocked_units",
            "unlocked_rmeta_units",
        ];
        [&mut self.name, &mut self.target, &mut self.section_names]
            .into_iter()
            .for_each(Vec::clear);
        self.sections.clear();
        self.unblocks.iter_mut().for_each(Vec::clear);
        (self.id, self.start, self.duration) = (None, None, None);
        let seconds =
            |value: &[u8]| serde_json::from_slice(value).ok().filter(|&it: &f64| it >= 0.0);
        let mut metadata_ready = None;
        json.for_each_key(&KEYS, |json, key| {
            match key {
                "name" => self.name.extend_from_slice(&json.text()?),
                "target" => self.target.extend_from_slice(json.text()?.trim_ascii()),
                "start" => self.start = seconds(json.value()?),
                "duration" => self.duration = seconds(json.value()?),
                "rmeta_time" => metadata_ready = seconds(json.value()?),
                "i" => self.id = number::unsigned(json.value()?).ok(),
                _ if key.ends_with("_units") => json.for_each_item(|json| {
                    self.unblocks[usize::from(key.contains("rmeta"))]
                        .extend(number::unsigned(json.value()?));
                    Ok(())
                })?,
                _ => json.for_each_item(|json| {
                    if let Ok((name, Section { start, end })) =
                        serde_json::from_slice::<(&str, _)>(json.value()?)
                    {
                        self.add_section(name.as_bytes(), start..end);
                    }
                    Ok(())
                })?,
            }
            Ok(())
        })?;
        // Older versions state only when the front end was done.
        if let Some((ready, end)) =
            metadata_ready.zip(self.duration).filter(|_| self.sections.is_empty())
        {
            self.add_section(b"frontend", 0.0..ready);
            self.add_section(b"codegen", ready..end);
        }
        Ok(())
    }

    fn fold(&self, line: u64, out: &mut Builder<'_>) -> Result<()> {
        let Some((start, duration)) = self.start.zip(self.duration) else {
            let message = format_args!(
                "skipped the unit {}, whose start or duration is unreadable",
                Excerpt(&self.name)
            );
            out.notes.skip(WarningKind::BadWeight, line, message);
            return Ok(());
        };
        out.notes.records_read += 1;
        let (start, duration) = (nanoseconds(start)?, nanoseconds(duration)?);
        let child = |parent, name: &[u8], out: &mut Builder<'_>| {
            let name = out
                .stacks
                .intern_with(name, || Parts { module: &self.name, ..Parts::default() })?;
            out.stacks.child(parent, name)
        };
        let target = if self.target.is_empty() { b"lib" } else { &self.target[..] };
        let node = child(child(NodeId::ROOT, &self.name, out)?, target, out)?;
        out.job(|_| {
            let name = join(&self.name, b' ', &self.target, &mut Vec::new()).trim_ascii().to_vec();
            // `app "bin"` and `bin "app"` name the program too.
            let kind = if target.contains(&b'"') { b"program or test" } else { target };
            let metadata = self.sections.first().and_then(|it| nanoseconds(it.1.end).ok());
            let times = [duration, metadata.unwrap_or(duration).clamp(0, duration)];
            let unblocks = self
                .unblocks
                .iter()
                .zip(times)
                .flat_map(|(ids, ns)| ids.iter().map(move |&id| (id, start + ns)));
            Job {
                id: self.id,
                unblocks: unblocks.collect(),
                ..Job::new(&name, kind, start..start + duration)
            }
        });
        // Time in no section is the target's own. Sections are cut to fit, so the total is the unit's.
        let (mut now, mut name_start) = (0, 0);
        for (name_end, span) in &self.sections {
            let from = nanoseconds(span.start)?.clamp(now, duration);
            let to = nanoseconds(span.end)?.clamp(from, duration);
            let section = child(node, &self.section_names[name_start..*name_end], out)?;
            out.add_span(node, TIME, start + now..start + from)?;
            out.add_span(section, TIME, start + from..start + to)?;
            out.phase(start + from..start + to, |stacks| stacks.name(stacks.leaf(section)));
            (now, name_start) = (to, *name_end);
        }
        out.add_span(node, TIME, start + now..start + duration)
    }
}

/// Moves past the next `const UNIT_DATA =`, if there is one. What lies outside the page may be another profile.
fn find_units(input: &mut Input<'_>, mut is_in_page: bool, notes: &mut Notes) -> Result<bool> {
    loop {
        let ahead = input.look_ahead(MOST_INDENT + UNITS.len())?;
        let indent =
            ahead.iter().take(MOST_INDENT).take_while(|byte| b" \t".contains(byte)).count();
        if ahead[indent..].starts_with(UNITS) {
            input.advance(indent + UNITS.len());
            return Ok(true);
        }
        let Some(line) = input.next_line()? else { return Ok(false) };
        match line.bytes.trim_ascii() {
            b"<html>" => is_in_page = true,
            b"</html>" => is_in_page = false,
            _ if is_in_page => {}
            _ => notes.pass_over(line.bytes, line.number),
        }
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    Verdict::from_signature(contains(head.text(), TITLE) || contains(head.text(), UNITS), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    out.start_clock(&Time::At(0));
    let (mut unit, mut has_units) = (Unit::default(), false);
    while find_units(input, has_units, &mut out.notes)? {
        has_units = true;
        let read = Json::here(input).for_each_item(|json| {
            let line = json.line();
            unit.read(json).and_then(|()| unit.fold(line, out))
        });
        match read {
            Err(error)
                if matches!(error.kind(), ErrorKind::Malformed(_))
                    && out.notes.records_read > 0 =>
            {
                let message = format_args!("{}; kept the units before", error.kind());
                out.notes.skip(WarningKind::Cut, error.line(), message);
            }
            read => read?,
        }
    }
    if has_units {
        Ok(())
    } else {
        Err(Error::malformed(
            "found no UNIT_DATA, which follows the table; the report may be truncated",
        ))
    }
}
