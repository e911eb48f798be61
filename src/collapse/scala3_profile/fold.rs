//! Adds the phases of each run to the stacks.

use std::ops::Range;

use super::parse::{Lines, shorten};
use super::run::{Measure, Phase, Run, Wanted};
use super::scout::{Brief, Facts, RunScout, Runs};
use crate::collapse::shared::grafter::Grafter;
use crate::diagnostics::Result;
use crate::engine::{self, Stitch, parse_in_blocks};
use crate::input::Input;
use crate::model::{Context, NameId, NodeId, Occurrences, Profile, TimeRange};

const BACKGROUND: &[u8] = b"[background]";
const COLLECTOR: &[u8] = b"[gc]";
const IDLE: &[u8] = b"[idle]";

/// A row's value: what the phase did, and what it spent waiting.
#[derive(Clone, Copy)]
struct Shares {
    working: u64,
    waiting: u64,
}

impl Shares {
    #[inline(always)]
    fn of(run: &Run, row: &Phase, measure: Measure) -> Self {
        let value = row.values[measure as usize];
        let waiting = match measure {
            Measure::Wall if row.is_background => row.idle_ns.min(value),
            Measure::Wall => run.paused_ns(&row.span_ns).min(value),
            _ => 0,
        };
        Self { working: value - waiting, waiting }
    }

    #[inline(always)]
    fn add(
        self,
        column: Option<usize>,
        node: NodeId,
        row: &Phase,
        stacks: &mut Occurrences,
    ) -> Result<()> {
        stacks.add_to(column, node, self.working)?;
        if self.waiting > 0 {
            let name = stacks.intern_folded(if row.is_background { IDLE } else { COLLECTOR })?;
            let node = stacks.child(node, name)?;
            stacks.add_to(column, node, self.waiting)?;
        }
        Ok(())
    }

    /// What falls in a time range. Pauses lie where they happened; all else is spread evenly.
    fn inside(
        self,
        range: TimeRange,
        first_ns: i64,
        run: &Run,
        row: &Phase,
        measure: Measure,
    ) -> Self {
        let Range { start, end } = row.span_ns;
        let inside = range.clip(start..end, first_ns);
        let has_pauses = measure == Measure::Wall && !row.is_background;
        let elapsed = |until: i64| until.max(start).abs_diff(start);
        let paused = |until: i64| run.paused_ns(&(start..until));
        let working = |until: i64| elapsed(until) - if has_pauses { paused(until) } else { 0 };
        // Both ends are rounded down from the span's start, so that adjacent ranges add up exactly.
        let part = |amount: u64, progress: &dyn Fn(i64) -> u64| match u128::from(progress(end)) {
            0 => {
                if range.contains(i128::from(start) - i128::from(first_ns)) {
                    amount
                } else {
                    0
                }
            }
            whole => {
                let until = |ns| u128::from(amount) * u128::from(progress(ns)) / whole;
                (until(inside.end) - until(inside.start)) as u64
            }
        };
        Self {
            working: part(self.working, &working),
            waiting: part(self.waiting, if has_pauses { &paused } else { &elapsed }),
        }
    }
}

struct RunFolder {
    main: Measure,
    extras: Vec<Measure>,
    /// The frame for each of the reader's names. It grows with them.
    frames: Vec<NameId>,
    first_ns: Option<i64>,
    /// The weight outside the time range.
    filtered: u64,
    read: i128,
}

struct Parser {
    lines: Lines,
    folder: RunFolder,
    grafter: Grafter,
    own_labels: [u32; 3],
}

pub(super) fn fold(
    input: &mut Input<'_>,
    wanted: Wanted,
    extras: Vec<Measure>,
    nthreads: usize,
    profile: &mut Profile,
) -> Result<()> {
    let folder = RunFolder {
        main: wanted.main,
        extras,
        frames: Vec::new(),
        first_ns: None,
        filtered: 0,
        read: 0,
    };
    let stacks = &mut profile.stacks;
    let own_labels = [
        stacks.intern(BACKGROUND)?.0,
        stacks.intern_folded(COLLECTOR)?.0,
        stacks.intern_folded(IDLE)?.0,
    ];
    let mut parser =
        Parser { lines: Lines::new(wanted), folder, grafter: Grafter::default(), own_labels };
    parse_in_blocks(&mut parser, input, profile, nthreads)?;
    let (Parser { mut lines, mut folder, .. }, Profile { stacks, notes, context, .. }) =
        (parser, profile);
    lines.finish(&mut |run| folder.add(run, stacks, context))?;
    context.has_times = lines.reader.console_clock_ns.is_none();
    notes.book_read(folder.read);
    notes.book_filtered(folder.filtered);
    Ok(())
}

impl Stitch for Parser {
    type Scout = RunScout;

    fn parse(
        &mut self,
        input: &mut Input<'_>,
        Profile { stacks, notes, context, .. }: &mut Profile,
    ) -> Result<()> {
        self.lines.read(input, notes, &mut |run| self.folder.add(run, stacks, context))
    }

    fn scout(&self, profile: &Profile) -> Option<RunScout> {
        (self.lines.are_plain() && profile.context.time_range.is_none())
            .then(|| RunScout::new(self.folder.main))
    }

    fn brief(&mut self, _: &Profile) -> Brief {
        Brief { names: self.grafter.brief(), own_labels: self.own_labels }
    }

    fn stitch(
        &mut self,
        run: engine::Run<Facts>,
        Runs { batch, runs, pauses_ns }: &mut Runs,
        text: &[u8],
        line: u64,
        Profile { stacks, notes, context, .. }: &mut Profile,
    ) -> Result<bool> {
        let (Facts { rows, runs: own_runs, records }, reader) = (run.facts, &mut self.lines.reader);
        // The plain parser would do this on reading the first line.
        reader
            .end_run(&mut |run| self.folder.add(run, stacks, context))
            .map_err(|error| error.at_line(line))?;
        let intern = |key: [&[u8]; 2], stacks: &mut Occurrences| {
            let name = match key {
                [phase, []] => stacks.intern(shorten(phase.trim_ascii())),
                [_, name] => stacks.intern(name),
            };
            name.map(Some)
        };
        let Some(weight) = self.grafter.resolve(batch, rows.clone(), text, stacks, intern)? else {
            return Ok(false);
        };
        self.grafter.add(
            &batch.rows[rows],
            [NodeId::ROOT].into_iter(),
            &mut stacks.tree,
            |_, _, _| Ok(()),
        )?;
        for run in &runs[own_runs] {
            reader.remember(run.id, run.output.of(text), &pauses_ns[run.pauses.clone()]);
        }
        notes.records_read += records;
        notes.book_read(weight);
        Ok(true)
    }
}

impl RunFolder {
    fn add(&mut self, run: &Run, stacks: &mut Occurrences, context: &mut Context) -> Result<()> {
        self.read +=
            run.rows.iter().map(|row| i128::from(row.values[self.main as usize])).sum::<i128>();
        for name in run.names.ids().skip(self.frames.len()) {
            self.frames.push(stacks.intern(run.names.get(name))?);
        }
        self.first_ns =
            self.first_ns.or_else(|| run.rows.iter().map(|row| row.span_ns.start).min());
        let output = stacks.intern(&run.output)?;
        if !self.extras.is_empty() || context.splits_samples() || context.time_range.is_some() {
            return run
                .rows
                .iter()
                .try_for_each(|row| self.add_in_context(run, row, output, stacks, context));
        }
        let root = stacks.child(Occurrences::ROOT, output)?;
        for row in &run.rows {
            let node = self.node(root, row, stacks)?;
            Shares::of(run, row, self.main).add(None, node, row, stacks)?;
        }
        Ok(())
    }

    fn add_in_context(
        &mut self,
        run: &Run,
        row: &Phase,
        output: NameId,
        stacks: &mut Occurrences,
        context: &mut Context,
    ) -> Result<()> {
        let thread = row.thread.map_or(&b""[..], |name| run.names.get(name));
        let root = context.thread_root(thread, stacks)?.node;
        let root = stacks.child(root, output)?;
        let node = self.node(root, row, stacks)?;
        for column in std::iter::once(None).chain((0..self.extras.len()).map(Some)) {
            let measure = column.map_or(self.main, |at| self.extras[at]);
            let mut shares = Shares::of(run, row, measure);
            if let Some((range, first_ns)) = context.time_range.zip(self.first_ns) {
                shares = shares.inside(range, first_ns, run, row, measure);
            }
            if column.is_none() {
                let outside = row.values[measure as usize] - shares.working - shares.waiting;
                self.filtered = self.filtered.saturating_add(outside);
            }
            shares.add(column, node, row, stacks)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn node(&self, root: NodeId, row: &Phase, stacks: &mut Occurrences) -> Result<NodeId> {
        let parent = match row.is_background {
            true => stacks.child_named(root, BACKGROUND)?,
            false => root,
        };
        let node = stacks.child(parent, self.frames[row.phase as usize])?;
        row.purpose.map_or(Ok(node), |purpose| stacks.child(node, self.frames[purpose as usize]))
    }
}
