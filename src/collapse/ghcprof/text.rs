//! Folds a text report.

use super::row::{self, Layout, Row};
use super::scout::{Brief, Facts, RowScout, Rows};
use super::{BYTES, INFO, NS, RunTotals, TICKS, check_total, state_worth};
use crate::collapse::shared::cost_centre;
use crate::collapse::shared::grafter::Grafter;
use crate::collapse::shared::outline::Outline;
use crate::collapse::shared::weights::{extra_weight, weight_or_skip};
use crate::diagnostics::{Error, Notes, Result, WarningKind};
use crate::engine::{Run, Stitch, parse_in_blocks};
use crate::input::Input;
use crate::model::{Detail, Occurrences, Profile};
use crate::scan::bytes::{first_word, split_once, trim_padding};
use crate::scan::number::{self, BadNumber, Parsed};

/// The totals at the top of a report, and what its rows add up to.
#[derive(Default)]
struct Totals {
    stated: RunTotals,
    ticks: u64,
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

    fn check(&self, layout: &Layout, main: Measure, profile: &mut Profile) {
        let total = profile.stacks.total().checked_div(main.scale).unwrap_or(u64::MAX / 2);
        if main.column == row::BYTES {
            check_total(self.stated.bytes, total, "bytes", profile);
        } else if layout.has_ticks {
            check_total(self.stated.ticks, self.ticks, "ticks", profile);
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

/// Which of a row's numbers gives a metric, and what to multiply it by.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    pub column: usize,
    scale: u64,
}

impl Measure {
    fn of(metric: &str, layout: &Layout, run: &RunTotals) -> Self {
        let (column, scale) = match metric {
            "time" => (row::OWN_TIME, 1),
            "alloc" => (row::OWN_ALLOC, 1),
            "ticks" => (row::TICKS, 1),
            "bytes" => (row::BYTES, 1),
            "ns" if layout.has_ticks => (row::TICKS, run.tick_ns.unwrap_or(0)),
            "ns" => (row::OWN_TIME, run.time_ns().unwrap_or(0) / 1000),
            _ => (row::ENTRIES, 1),
        };
        Self { column, scale }
    }

    #[inline]
    pub fn scale(self, value: Parsed) -> Parsed {
        value?.checked_mul(self.scale).ok_or(BadNumber::TooLarge)
    }
}

/// The main metric, and the further ones.
fn choose_measures(
    asked: Option<&str>,
    layout: &Layout,
    run: &RunTotals,
    profile: &mut Profile,
) -> Result<(Measure, Vec<Measure>)> {
    let mut offered = INFO.metrics.to_vec();
    offered.retain(|metric| match *metric {
        TICKS | BYTES => layout.has_ticks,
        NS => run.time_ns().is_some(),
        _ => true,
    });
    if let Some(asked) = asked.filter(|&name| name == TICKS.name || name == BYTES.name)
        && !layout.has_ticks
    {
        let advice = Some("run the program with `+RTS -P` to get ticks and bytes");
        return Err(Error::metric(asked, offered.iter().map(|metric| metric.name), advice));
    }
    let main = profile.choose_named_metric(asked, &offered)?;
    state_worth(main, run, &mut profile.notes);
    let measure = |metric| Measure::of(metric, layout, run);
    Ok((measure(main), profile.offer_extras(&offered).into_iter().map(measure).collect()))
}

#[inline(always)]
fn value(row: &Row<'_>, column: usize) -> Parsed {
    row::value(row.numbers[column], column)
}

/// For the warning that the metric has no weight.
fn note_other_weights(has_weight: [bool; 5], notes: &mut Notes) {
    INFO.metrics
        .iter()
        .zip(has_weight)
        .filter(|it| it.1)
        .for_each(|it| notes.saw_weight_in(it.0.name));
}

struct Parser {
    layout: Layout,
    main: Measure,
    extras: Vec<Measure>,
    totals: Totals,
    outline: Outline,
    grafter: Grafter,
    scratch: Vec<u8>,
    has_weight: [bool; 5],
    /// Once the tree has ended: the first line after it that has text, and how many have.
    tail: Option<(Option<u64>, u64)>,
}

pub(super) fn fold(
    input: &mut Input<'_>,
    asked: Option<&str>,
    nthreads: usize,
    profile: &mut Profile,
) -> Result<()> {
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
        profile.notes.pass_over(line.bytes, line.number);
    };
    let (main, extras) = choose_measures(asked, &layout, &totals.stated, profile)?;
    let (outline, grafter, scratch, has_weight, tail) = Default::default();
    let mut parser =
        Parser { layout, main, extras, totals, outline, grafter, scratch, has_weight, tail };
    parse_in_blocks(&mut parser, input, profile, nthreads)?;
    if parser.outline.indent().is_none() {
        return Err(Error::malformed("the cost-centre tree has no rows; the report may be cut"));
    }
    if let Some((first, count @ 1..)) = parser.tail {
        profile.notes.records_skipped += count;
        let message = format_args!("the tree has ended; ignored {count} lines from here on");
        profile.notes.warn(WarningKind::BadRecord, first, message);
    }
    note_other_weights(parser.has_weight, &mut profile.notes);
    parser.totals.check(&layout, main, profile);
    Ok(())
}

impl Stitch for Parser {
    type Scout = RowScout;

    fn parse(
        &mut self,
        input: &mut Input<'_>,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<()> {
        let Self { layout, main, extras, totals, outline, scratch, has_weight, tail, .. } = self;
        let column = main.column;
        while tail.is_none()
            && let Some(line) = input.next_line()?
        {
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
                    (Some(_), is_blank) => {
                        *tail = Some(((!is_blank).then_some(line.number), u64::from(!is_blank)))
                    }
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
            outline.enter(
                indent,
                cost_centre::intern([row.module, row.label, row.source], scratch, stacks)?,
            )?;
            let node = outline.node(stacks)?;
            let unscaled = value(&row, column);
            let weight = main.scale(unscaled);
            if let Some(weight) = weight_or_skip(weight, row.numbers[column], line.number, notes)? {
                stacks.add(node, weight)?;
            }

            let ticks = if column == row::TICKS {
                unscaled
            } else {
                number::unsigned(row.numbers[row::TICKS])
            };
            totals.ticks = totals.ticks.saturating_add(ticks.unwrap_or(0));
            if previous.is_none() && matches!(column, row::OWN_TIME | row::OWN_ALLOC) {
                totals.root_permille =
                    value(&row, column + row::INHERITED_TIME - row::OWN_TIME).ok();
            }
            if stacks.total() == 0 {
                for (has_weight, place) in has_weight.iter_mut().zip(row::METRIC_PLACES) {
                    *has_weight = *has_weight || number::is_nonzero(row.numbers[place]);
                }
            }
            if let Some(calls) = &mut stacks.calls {
                calls.add(node, value(&row, row::ENTRIES).unwrap_or(0))?;
            }
            for (extra, measure) in extras.iter().enumerate() {
                let cell = row.numbers[measure.column];
                stacks.add_extra(
                    extra,
                    node,
                    extra_weight(
                        measure.scale(value(&row, measure.column)),
                        cell,
                        line.number,
                        notes,
                    )?,
                )?;
            }
        }
        // Two processes that write one file leave the longer report's tail behind. Its rows look
        // valid, so reading must not resume.
        while let Some((first, count)) = tail
            && let Some(line) = input.next_line()?
        {
            if !line.is_blank() {
                first.get_or_insert(line.number);
                *count += 1;
            }
        }
        Ok(())
    }

    fn scout(&self, Profile { stacks, .. }: &Profile) -> Option<RowScout> {
        let calls = stacks.calls.as_ref().map(|_| Measure { column: row::ENTRIES, scale: 1 });
        let further = self.extras.iter().copied().chain(calls).collect();
        RowScout::new(self.layout, self.main, further, stacks.detail == Detail::Lines)
    }

    fn brief(&mut self, Profile { stacks, .. }: &Profile) -> Brief {
        Brief { names: self.grafter.brief(), seeks_weight: stacks.total() == 0 }
    }

    fn stitch(
        &mut self,
        run: Run<Facts>,
        Rows { batch, further }: &mut Rows,
        text: &[u8],
        _: u64,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<bool> {
        let Self { layout, outline, grafter, scratch, .. } = self;
        let Facts { rows, ticks, further_total, has_weight } = run.facts;
        let sums = stacks.columns.iter().map(|it| &it.weights).chain(&stacks.calls);
        let has_room = sums.clone().all(|it| it.total().checked_add(further_total).is_some());
        if self.tail.is_some()
            || !outline.is_even_to(batch.rows[rows.start].depth.into())
            || !has_room
        {
            return Ok(false);
        }
        let count = sums.count();
        let intern = |[label, rest]: [&[u8]; 2], stacks: &mut Occurrences| {
            let module_width = layout.src.map_or(0, |src| src - layout.module);
            let (module, source) = rest.split_at(module_width.min(rest.len()));
            let names =
                Some([trim_padding(module), label, source]).filter(|it| row::is_module(it[0]));
            names.map(|names| cost_centre::intern(names, scratch, stacks)).transpose()
        };
        let Some(weight) = grafter.resolve(batch, rows.clone(), text, stacks, intern)? else {
            return Ok(false);
        };
        let Occurrences { tree, columns, calls, .. } = stacks;
        outline.graft(&batch.rows[rows.clone()], grafter, tree, |index, node, _| {
            let sums = columns.iter_mut().map(|it| &mut it.weights).chain(calls.as_mut());
            sums.zip(&further[(rows.start + index) * count..])
                .try_for_each(|(sum, &it)| sum.add(node, it))
        })?;
        self.totals.ticks = self.totals.ticks.saturating_add(ticks);
        self.has_weight = std::array::from_fn(|at| self.has_weight[at] || has_weight[at]);
        notes.records_read += run.lines;
        notes.book_read(weight);
        Ok(true)
    }
}
