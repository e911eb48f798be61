//! Gives the builder the phases of each run.

use super::parse::{Lines, shorten};
use super::run::{self, Measure, Phase, PhaseFrame, Wanted};
use super::tokeniser::{OwnFrames, RunTokeniser, Summaries};
use crate::diagnostics::Result;
use crate::engine::rows::Run;
use crate::engine::{Builder, Stacks, Time, TreeReader, read_tree};
use crate::input::Input;
use crate::model::{Job, NameId, length_ns};

struct Frames {
    own: OwnFrames,
    /// One for each of the reader's names. It grows with them.
    named: Vec<NameId>,
}

struct Reader {
    lines: Lines,
    frames: Frames,
}

pub(super) fn fold(input: &mut Input<'_>, wanted: Wanted, out: &mut Builder<'_>) -> Result<()> {
    let own = OwnFrames {
        background: out.stacks.intern("[background]")?,
        collector: out.stacks.intern_folded(b"[gc]")?,
        idle: out.stacks.intern_folded(b"[idle]")?,
    };
    let mut reader =
        Reader { lines: Lines::new(wanted), frames: Frames { own, named: Vec::new() } };
    read_tree(&mut reader, input, out)?;
    reader.lines.finish(&mut |run| reader.frames.add(run, out))
}

/// Adds what falls in the time range. Pauses lie where they happened; all else is spread evenly.
fn add_timed_row(
    (depth, name): (usize, NameId),
    values: [u64; 4],
    frame: PhaseFrame<u32>,
    phase: &Phase,
    run: &run::Run,
    out: &mut Builder<'_>,
) -> Result<()> {
    let time =
        if run.is_from_console { Time::Unknown } else { Time::During(phase.span_ns.clone()) };
    let paused = |until: i64| run.paused_ns(&(phase.span_ns.start..until));
    let working = |until: i64| length_ns(&(phase.span_ns.start..until)) - paused(until);
    let progress = |metric| -> Option<&dyn Fn(i64) -> u64> {
        match frame {
            _ if phase.is_background || metric != Measure::Wall as usize => None,
            PhaseFrame::Collector => Some(&paused),
            _ => Some(&working),
        }
    };
    let kept: [_; 4] =
        std::array::from_fn(|it| out.trim(it, values[it], &time, progress(it)).unwrap_or(0));
    out.add_row(depth, name, kept.into_iter().enumerate())?;
    if out.wants_timeline() && kept != [0; 4] {
        let stack = out.last_row()?.index();
        (0..values.len())
            .try_for_each(|it| out.plot(stack, it, values[it], &time, progress(it)))?;
    }
    Ok(())
}

impl Frames {
    fn add(&mut self, run: &run::Run, out: &mut Builder<'_>) -> Result<()> {
        for name in run.names.ids().skip(self.named.len()) {
            self.named.push(out.stacks.intern(run.names.get(name))?);
        }
        if let Some(first_ns) = run.rows.iter().map(|row| row.span_ns.start).min() {
            out.start_clock(&Time::At(first_ns));
        }
        let spans = run.rows.iter().map(|row| row.span_ns.clone()).filter(|_| !run.is_from_console);
        if let Some(span_ns) = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) {
            out.job(|_| Job::new(&run.output, b"run", span_ns));
            for row in run.rows.iter().filter(|row| !row.is_background) {
                out.phase(row.span_ns.clone(), |stacks| {
                    stacks.name(self.named[row.phase as usize])
                });
            }
        }
        let output = out.stacks.intern(&run.output)?;
        for (index, phase) in run.rows.iter().enumerate() {
            if out.request().wants_threads() {
                let root = out.thread_root(phase.thread.map_or(b"", |name| run.names.get(name)))?;
                out.restart_rows(root.node);
            }
            if index == 0 || out.last_indent().is_none() {
                out.add_row(0, output, [])?;
            }
            phase.for_each_row(run, |depth, frame, values| {
                let name = match frame {
                    PhaseFrame::Phase(name) | PhaseFrame::Purpose(name) => {
                        self.named[name as usize]
                    }
                    PhaseFrame::Background => self.own.background,
                    PhaseFrame::Collector => self.own.collector,
                    PhaseFrame::Idle => self.own.idle,
                };
                match out.wants_times() {
                    true => add_timed_row((depth, name), values, frame, phase, run, out),
                    false => out.add_row(depth, name, values.into_iter().enumerate()),
                }
            })?;
        }
        Ok(())
    }
}

impl TreeReader for Reader {
    type Tokeniser = RunTokeniser;

    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        let mut notes = std::mem::take(&mut out.notes);
        let read = self.lines.read(input, &mut notes, &mut |run| self.frames.add(run, out));
        out.notes = notes;
        read
    }

    fn settings(&self, out: &Builder<'_>) -> Option<OwnFrames> {
        let needs_context =
            out.wants_times() || out.request().wants_threads() || out.request().keep_jobs;
        (self.lines.are_plain() && !needs_context).then_some(self.frames.own)
    }

    fn intern(&mut self, pieces: [&[u8]; 2], stacks: &mut Stacks) -> Result<Option<NameId>> {
        match pieces {
            [phase, []] => stacks.intern(shorten(phase.trim_ascii())).map(Some),
            [_, name] => stacks.intern(name).map(Some),
        }
    }

    /// The lines open runs of their own, and a later row may still belong to one of those.
    fn skip_run(
        &mut self,
        depth: usize,
        (run, summaries, text): (&Run, &Summaries, &[u8]),
        out: &mut Builder<'_>,
    ) -> Result<Option<usize>> {
        let reader = &mut self.lines.reader;
        reader.end_run(&mut |run| self.frames.add(run, out))?;
        summaries
            .within(&run.bytes)
            .for_each(|(id, output, pauses_ns)| reader.remember(id, output.of(text), pauses_ns));
        Ok(Some(depth))
    }
}
