//! Folds a text report.

use super::row::{self, Layout, Row};
use super::{ALLOC, BYTES, ENTRIES, INFO, TICKS, TIME, check_total, intern_centre};
use crate::collapse::shared::outline::Outline;
use crate::collapse::shared::weights::weight_or_skip;
use crate::diagnostics::{Error, Notes, Result, WarningKind};
use crate::input::Input;
use crate::model::Profile;
use crate::model::call_tree::CallCounts;
use crate::scan::bytes::{first_word, split_once};
use crate::scan::number::{self, Parsed};

/// The totals at the top of a report, and what its rows add up to.
#[derive(Default)]
struct Totals {
    stated_ticks: Option<u64>,
    stated_bytes: Option<u64>,
    ticks: u64,
    /// The root's inherited share of the folded percentage, in thousandths.
    root_permille: Option<u64>,
}

impl Totals {
    fn read_preamble(&mut self, line: &[u8]) -> Option<()> {
        let (name, value) = split_once(line, b'=')?;
        match name.trim_ascii() {
            b"total time" => {
                self.stated_ticks = number::unsigned(first_word(split_once(value, b'(')?.1).0).ok();
            }
            b"total alloc" => self.stated_bytes = number::grouped(first_word(value).0).ok(),
            _ => {}
        }
        Some(())
    }

    fn check(&self, layout: &Layout, column: usize, profile: &mut Profile) {
        let total = profile.stacks.total();
        if column == row::BYTES {
            check_total(self.stated_bytes, total, "bytes", profile);
        } else if layout.has_ticks {
            check_total(self.stated_ticks, self.ticks, "ticks", profile);
        } else {
            // Each row, and the root's own figure, may be rounded by half a thousandth.
            let slack = profile.notes.records_read / 2 + 1;
            let stated = self.root_permille.filter(|&stated| total + slack < stated);
            check_total(stated, total, "thousandths", profile);
        }
    }
}

/// Whether `text` starts with a line that `fold` needs.
pub(super) fn is_start(text: &[u8]) -> bool {
    text.starts_with(b"total time") || text.starts_with(b"COST CENTRE")
}

fn choose_column(asked: Option<&str>, layout: &Layout, profile: &mut Profile) -> Result<usize> {
    let offered = if layout.has_ticks { INFO.metrics } else { &[TIME, ALLOC, ENTRIES] };
    if let Some(asked) = asked.filter(|&name| name == TICKS.name || name == BYTES.name)
        && !layout.has_ticks
    {
        let advice = Some("run the program with `+RTS -P` to get ticks and bytes");
        return Err(Error::metric(asked, offered.iter().map(|metric| metric.name), advice));
    }
    Ok(match profile.choose_named_metric(asked, offered)? {
        "time" => row::OWN_TIME,
        "alloc" => row::OWN_ALLOC,
        "ticks" => row::TICKS,
        "bytes" => row::BYTES,
        _ => row::ENTRIES,
    })
}

#[inline]
fn value(row: &Row<'_>, column: usize) -> Parsed {
    match column {
        row::OWN_TIME..=row::INHERITED_ALLOC => row::permille(row.numbers[column]),
        _ => number::unsigned(row.numbers[column]),
    }
}

pub(super) fn fold(
    input: &mut Input<'_>,
    asked: Option<&str>,
    profile: &mut Profile,
    mut calls: Option<&mut CallCounts>,
) -> Result<()> {
    let mut totals = Totals::default();
    let layout = loop {
        let no_tree = || Error::malformed("the report has no cost-centre tree; it may be cut");
        let line = input.next_line()?.ok_or_else(no_tree)?;
        match Layout::from_header(line.bytes) {
            Some(layout) => break layout,
            None => totals.read_preamble(line.bytes),
        };
    };
    let column = choose_column(asked, &layout, profile)?;

    let Profile { stacks, notes, .. } = profile;
    let mut outline = Outline::default();
    let mut scratch = Vec::new();
    let mut first_stray_line = None;
    while let Some(line) = input.next_line()? {
        let previous = outline.indent();
        if !line.is_terminated && line.bytes.len() < layout.width && !line.bytes.is_empty() {
            line.skip(notes, "it is shorter than the header");
            break;
        }
        let is_second_root =
            |row: &Row<'_>| previous.is_some() && row.indent == 0 && !row.label.is_empty();
        let Some(row) = layout.split(line.bytes).filter(|row| !is_second_root(row)) else {
            match (previous, line.is_blank()) {
                (None, true) => continue,
                (None, false) => return Err(line.expected("the first row of the tree")),
                (Some(_), is_blank) => first_stray_line = (!is_blank).then_some(line.number),
            }
            break;
        };

        let below_previous = previous.map_or(0, |indent| indent + 1);
        let mut indent = row.indent;
        if row.label.is_empty() {
            let message = "an empty label hides this row's depth; put it under the row above";
            notes.warn(WarningKind::Structure, line.number, message);
            indent = below_previous;
        } else if indent > below_previous {
            let message = "a level is missing; the parent is taken to be the nearest outer row";
            notes.warn(WarningKind::Structure, line.number, message);
        }
        outline.enter(indent, intern_centre(row.module, row.label, &mut scratch, stacks)?)?;
        let node = outline.node(stacks)?;
        let weight = value(&row, column);
        if let Some(weight) = weight_or_skip(weight, row.numbers[column], line.number, notes)? {
            stacks.add(node, weight)?;
        }

        totals.ticks = totals.ticks.saturating_add(value(&row, row::TICKS).unwrap_or(0));
        if previous.is_none() && matches!(column, row::OWN_TIME | row::OWN_ALLOC) {
            totals.root_permille = value(&row, column + row::INHERITED_TIME - row::OWN_TIME).ok();
        }
        if let Some(calls) = &mut calls {
            calls.add(node, value(&row, row::ENTRIES).unwrap_or(0));
        }
    }
    if outline.indent().is_none() {
        return Err(Error::malformed("the cost-centre tree has no rows; the report may be cut"));
    }
    skip_tail(input, first_stray_line, notes)?;
    totals.check(&layout, column, profile);
    Ok(())
}

/// Two processes that write one file leave the longer report's tail behind. Its rows look valid,
/// so reading must not resume.
fn skip_tail(input: &mut Input<'_>, mut first: Option<u64>, notes: &mut Notes) -> Result<()> {
    let mut count = u64::from(first.is_some());
    while let Some(line) = input.next_line()? {
        if !line.is_blank() {
            first.get_or_insert(line.number);
            count += 1;
        }
    }
    if count > 0 {
        notes.records_skipped += count;
        let message = format_args!("the tree has ended; ignored {count} lines from here on");
        notes.warn(WarningKind::BadRecord, first, message);
    }
    Ok(())
}
