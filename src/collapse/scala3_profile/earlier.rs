//! Runs that may still be going on. A build server compiles several projects at once into one
//! file, so a row belongs to the run whose id it has, and not to the last `info` line.

use std::collections::VecDeque;
use std::ops::Range;

use super::run::{Phase, Run};
use crate::diagnostics::Result;

/// More than any machine compiles at once.
const MOST_RUNS: usize = 256;

#[derive(Default)]
struct Earlier {
    id: i64,
    serial: u64,
    output: Vec<u8>,
    pauses_ns: Vec<Range<i64>>,
    /// Written since the last `info` line.
    late_rows: Vec<Phase>,
}

#[derive(Default)]
pub(super) struct EarlierRuns {
    runs: VecDeque<Earlier>,
    /// For its buffers.
    spare: Earlier,
    has_late_rows: bool,
    /// The ids of the runs that are no longer remembered lie in here.
    forgotten: Option<(i64, i64)>,
}

impl EarlierRuns {
    /// Takes a row of the latest earlier run with this id. Gives it back if there is none.
    pub fn take(&mut self, id: i64, row: Phase) -> Option<Phase> {
        let Some(run) = self.runs.iter_mut().rfind(|run| run.id == id) else { return Some(row) };
        run.late_rows.push(row);
        self.has_late_rows = true;
        None
    }

    pub fn has_forgotten(&self, id: i64) -> bool {
        self.forgotten.is_some_and(|(first, last)| (first..=last).contains(&id))
    }

    /// Visits the run that has just ended, and then the rows that earlier ones wrote during it.
    pub fn end(&mut self, run: &mut Run, visit: &mut impl FnMut(&Run) -> Result<()>) -> Result<()> {
        run.merge_pauses();
        visit(run)?;
        self.remember(run.id, run.serial, &run.output, &run.pauses_ns);
        let next_serial = run.serial + 1;
        if std::mem::take(&mut self.has_late_rows) {
            let pauses_ns = run.pauses_ns.clone();
            for earlier in self.runs.iter_mut().filter(|it| !it.late_rows.is_empty()) {
                // A pause stops every run of the process.
                (run.id, run.serial, run.rows) =
                    (earlier.id, earlier.serial, std::mem::take(&mut earlier.late_rows));
                run.output.clone_from(&earlier.output);
                run.pauses_ns.clone_from(&earlier.pauses_ns);
                run.pauses_ns.extend_from_slice(&pauses_ns);
                run.merge_pauses();
                visit(run)?;
            }
        }
        run.serial = next_serial;
        self.forget_oldest();
        Ok(())
    }

    pub fn remember(&mut self, id: i64, serial: u64, output: &[u8], pauses_ns: &[Range<i64>]) {
        let mut ended = Earlier { id, serial, ..std::mem::take(&mut self.spare) };
        output.clone_into(&mut ended.output);
        pauses_ns.clone_into(&mut ended.pauses_ns);
        self.runs.push_back(ended);
    }

    pub fn forget_oldest(&mut self) {
        if self.runs.len() > MOST_RUNS
            && let Some(oldest) = self.runs.pop_front()
        {
            let (first, last) = self.forgotten.unwrap_or((oldest.id, oldest.id));
            self.forgotten = Some((first.min(oldest.id), last.max(oldest.id)));
            self.spare = oldest;
        }
    }
}
