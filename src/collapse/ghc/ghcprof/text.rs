//! Folds a text report.

use super::metrics::{self, RunTotals, check_total};
use super::row::{self, CostRow, Layout, Measure, Measures};
use super::tokeniser::{RowTokeniser, Settings};
use crate::collapse::ghc::cost_centre;
use crate::diagnostics::{Error, Result, WarningKind};
use crate::engine::{Builder, Stacks, TreeReader, read_tree};
use crate::input::{Input, Line};
use crate::model::NameId;
use crate::scan::bytes::{first_word, split_once, trim_padding};
use crate::scan::number;

/// The totals at the top of a report.
#[derive(Default)]
struct Totals {
    stated: RunTotals,
    /// The root's inherited share of the folded percentage, in thousandths.
    root_permille: Option<u64>,
}

impl Totals {
    fn read_preamble(&mut self, line: &[u8]) -> Option<()> {
        let (name, value) = split_once(line, b'=')?;
        match name.trim_ascii() {
            b"total time" => {
                let (ticks, rest) = first_word(split_once(value, b'(')?.1);
                self.stated.ticks = number::unsigned(ticks).ok();
                let (length, unit) = first_word(split_once(rest, b'@')?.1);
                // Before version 7.4, GHC gave milliseconds.
                let scale =
                    if unit.trim_ascii_start().starts_with(b"ms") { 1_000_000 } else { 1000 };
                self.stated.tick_ns = number::unsigned(length).ok()?.checked_mul(scale);
            }
            b"total alloc" => self.stated.bytes = number::grouped(first_word(value).0).ok(),
            _ => {}
        }
        Some(())
    }

    fn check(&self, layout: &Layout, main: Measure, out: &mut Builder<'_>) {
        let total = out.stacks.tree().total().checked_div(main.scale).unwrap_or(u64::MAX / 2);
        if main.place == row::BYTES {
            check_total(self.stated.bytes, total, "bytes", &mut out.notes);
        } else if layout.has_ticks {
            check_total(self.stated.ticks, out.total(metrics::TICKS), "ticks", &mut out.notes);
        } else {
            // Each row, and the root's own figure, may be rounded by half a thousandth.
            let slack = out.notes.records_read / 2 + 1;
            let stated = self.root_permille.filter(|&stated| total + slack < stated);
            check_total(stated, total, "thousandths", &mut out.notes);
        }
    }
}

/// Whether `text` starts with a line that `fold` needs.
pub(super) fn is_start(text: &[u8]) -> bool {
    text.starts_with(b"total time") || text.starts_with(b"COST CENTRE")
}

fn measures(layout: &Layout, run: &RunTotals) -> Measures {
    let plain = |place| Measure { place, scale: 1 };
    let ns = match layout.has_ticks {
        true => Measure { place: row::TICKS, scale: run.tick_ns.unwrap_or(0) },
        false => Measure { place: row::OWN_TIME, scale: run.time_ns().unwrap_or(0) / 1000 },
    };
    let [time, alloc, ticks, bytes, entries] =
        [row::OWN_TIME, row::OWN_ALLOC, row::TICKS, row::BYTES, row::ENTRIES].map(plain);
    [ns, ticks, time, bytes, alloc, entries, entries, Measure { place: row::INHERITED_TIME, ..ns }]
}

struct Reader {
    layout: Layout,
    measures: Measures,
    main: Measure,
    totals: Totals,
    name: Vec<u8>,
    values: Vec<(usize, u64)>,
    /// Once the tree has ended: the first line after it that has text, and how many have.
    tail: Option<(Option<u64>, u64)>,
}

pub(super) fn fold(input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let mut totals = Totals::default();
    let mut why_no_tree = "the report has no cost-centre tree; it may be cut";
    let layout = loop {
        let line = input.next_line()?.ok_or_else(|| Error::malformed(why_no_tree))?;
        if let Some(layout) = Layout::from_header(line.bytes) {
            break layout;
        }
        if Layout::from_header(line.bytes.trim_ascii_start()).is_some() {
            why_no_tree =
                "the cost-centre tree is indented, but the text around it is not; remove either";
        }
        totals.read_preamble(line.bytes);
        out.notes.pass_over(line.bytes, line.number);
    };
    let offered = (0..=metrics::CALL_COUNT).filter(|&metric| match metric {
        metrics::TICKS | metrics::BYTES => layout.has_ticks,
        metrics::NS => totals.stated.time_ns().is_some(),
        _ => true,
    });
    let offered = Vec::from_iter(offered);
    let main = out.choose(offered.clone())?;
    let has_only_shares = !layout.has_ticks && out.keeps(metrics::NS);
    if has_only_shares {
        out.require(metrics::INHERITED_NS);
        out.choose(offered.iter().copied().chain([metrics::INHERITED_NS]))?;
    }
    totals.stated.set_unit_sizes(out);
    out.list_zeros();
    if layout.has_ticks {
        out.keep_total(metrics::TICKS);
    }

    let (measures, name, values) = (measures(&layout, &totals.stated), Vec::new(), Vec::new());
    let mut reader =
        Reader { layout, measures, main: measures[main], totals, name, values, tail: None };
    read_tree(&mut reader, input, out)?;
    if out.last_indent().is_none() {
        return Err(Error::malformed("the cost-centre tree has no rows; the report may be cut"));
    }
    if let Some((first, count @ 1..)) = reader.tail {
        out.notes.records_skipped += count;
        let message = format_args!("the tree has ended; ignored {count} lines from here on");
        out.notes.warn(WarningKind::BadRecord, first, message);
    }
    reader.totals.check(&layout, reader.main, out);
    if has_only_shares {
        // Each share below 0.05% is written as 0.0, and in a large program those add up.
        out.add_shortfalls(metrics::NS, metrics::INHERITED_NS, b"[too small to list]")?;
        out.choose(offered)?;
    }
    Ok(())
}

impl Reader {
    fn read_line(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> Result<()> {
        let previous = out.last_indent();
        if !line.is_terminated && line.bytes.len() < self.layout.width && !line.bytes.is_empty() {
            line.skip(&mut out.notes, "it is shorter than the header");
            return Ok(());
        }
        let is_second_root =
            |row: &CostRow<'_>| previous.is_some() && row.indent == 0 && !row.label.is_empty();
        let Some(row) = self.layout.split(line.bytes).filter(|row| !is_second_root(row)) else {
            match (previous, line.is_blank()) {
                (None, true) => {}
                (None, false) => return Err(line.expected("the first row of the tree")),
                (Some(_), is_blank) => {
                    out.notes.end_profile();
                    out.notes.pass_over(line.bytes, line.number);
                    self.tail = Some(((!is_blank).then_some(line.number), u64::from(!is_blank)))
                }
            }
            return Ok(());
        };

        let (mut indent, below_previous) = (row.indent, previous.map_or(0, |indent| indent + 1));
        if row.label.is_empty() {
            let message = "an empty label hides this row's depth; put it under the row above";
            out.notes.warn(WarningKind::Structure, line.number, message);
            indent = below_previous;
        } else if indent > below_previous {
            let message = "a level is missing; the parent is taken to be the nearest outer row";
            out.notes.warn(WarningKind::Structure, line.number, message);
        }
        if let (None, own @ (row::OWN_TIME | row::OWN_ALLOC)) = (previous, self.main.place) {
            self.totals.root_permille =
                row::permille(row.numbers[own + row::INHERITED_TIME - row::OWN_TIME]).ok();
        }

        self.values.clear();
        for (metric, measure) in self.measures.into_iter().enumerate() {
            if out.wants(metric) {
                let word = row.numbers[measure.place];
                self.values.extend(
                    out.value(metric, measure.of(word), word, line.number)?.map(|it| (metric, it)),
                );
            }
        }
        let name = cost_centre::intern(
            [row.module, row.label, row.source],
            &mut self.name,
            &mut out.stacks,
        )?;
        out.add_row(indent, name, self.values.iter().copied())
    }
}

impl TreeReader for Reader {
    type Tokeniser = RowTokeniser;

    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        while let Some(line) = input.next_line()? {
            match &mut self.tail {
                None => self.read_line(&line, out)?,
                Some(_) if line.is_blank() => {}
                // Two processes that write one file leave the longer report's tail behind. Its rows
                // look valid, so reading must not resume.
                Some((first, count)) => {
                    (*first, *count) = (first.or(Some(line.number)), *count + 1);
                    out.notes.pass_over(line.bytes, line.number);
                }
            }
        }
        Ok(())
    }

    fn settings(&self, out: &Builder<'_>) -> Option<Settings> {
        let Self { layout, measures, .. } = *self;
        let src = layout.src.filter(|&src| src > layout.module && self.tail.is_none())?;
        Some(Settings { layout, src, measures, keeps_sources: out.stacks.keeps_definitions() })
    }

    fn intern(&mut self, [label, rest]: [&[u8]; 2], stacks: &mut Stacks) -> Result<Option<NameId>> {
        let module_width = self.layout.src.map_or(0, |src| src - self.layout.module);
        let (module, source) = rest.split_at(module_width.min(rest.len()));
        let names = Some([trim_padding(module), label, source]).filter(|it| row::is_module(it[0]));
        names.map(|names| cost_centre::intern(names, &mut self.name, stacks)).transpose()
    }
}
