//! Reads the lines of a profile into runs, for folding and for the reports.

use std::ops::Range;

use memchr::memmem::Finder;

use super::console;
use super::earlier::EarlierRuns;
use super::run::{Measure, Phase, Run, Wanted};
use crate::diagnostics::{Error, Notes, Result, WarningKind};
use crate::engine::skip_row;
use crate::input::{Input, Line};
use crate::model::Interner;
use crate::model::UNKNOWN;
use crate::scan::bytes::{is_digits, starts_with_ignoring_case};
use crate::scan::csv::{Cells, DELIMITERS, Splitter};
use crate::scan::number;

const PHASE_COLUMNS: [&str; 16] = [
    "header(main/background)",
    "startNs",
    "endNs",
    "runId",
    "phaseId",
    "phaseName",
    "purpose",
    "task-count",
    "threadId",
    "threadName",
    "runNs",
    "idleNs",
    "cpuTimeNs",
    "userTimeNs",
    "allocatedByte",
    "heapSize",
];
const THREAD_NAME: usize = 9;
pub(super) const INFO_MIDDLE: &str = ", version, 2, output,";
pub(super) const GC_FIELDS: usize = 9;
/// A thread's name may hold commas, so the measurements are counted from the right.
const MEASUREMENTS: usize = 6;

#[derive(PartialEq)]
enum Tag {
    Info,
    Header,
    Main,
    Background,
    Gc,
    Unknown,
}

#[inline]
fn tag_of(cell: &[u8]) -> Tag {
    let bare = cell.strip_prefix(b"EventType(").and_then(|rest| rest.strip_suffix(b")"));
    match bare.unwrap_or(cell) {
        b"main" | b"MAIN" => Tag::Main,
        b"background" | b"BACKGROUND" => Tag::Background,
        b"GC" => Tag::Gc,
        _ if cell.eq_ignore_ascii_case(b"info") => Tag::Info,
        _ if starts_with_ignoring_case(cell, "header(") => Tag::Header,
        _ => Tag::Unknown,
    }
}

/// ZGC and Shenandoah also report their concurrent cycles, which pause nothing. Before JDK 17, the
/// collector `ZGC` reported only those, as if they were major collections.
pub(super) fn is_pause(collector: &[u8], action: &[u8]) -> bool {
    action != b"end of GC cycle" && collector != b"ZGC"
}

/// The delimiter of a line that opens a run: `info`, then a number.
pub(super) fn delimiter_of(line: &[u8]) -> Option<u8> {
    let line = line.trim_ascii_start();
    if !starts_with_ignoring_case(line.strip_prefix(b"\"").unwrap_or(line), "info") {
        return None;
    }
    DELIMITERS.into_iter().find(|&delimiter| {
        let mut splitter = Splitter::new(delimiter);
        let cells = splitter.split(line);
        tag_of(cells.cell(0)) == Tag::Info && is_digits(cells.cell(1)) && cells.len() > 2
    })
}

/// `MegaPhase{a  b  c}` becomes `[a..c]`. A member may hold single spaces.
pub(super) fn shorten(phase: &[u8]) -> Vec<u8> {
    let Some(members) = phase.strip_prefix(b"MegaPhase{").and_then(|rest| rest.strip_suffix(b"}"))
    else {
        return phase.to_vec();
    };
    let first = memchr::memmem::find(members, b"  ").map_or(members, |at| &members[..at]);
    let last = memchr::memmem::rfind(members, b"  ").map_or(members, |at| &members[at + 2..]);
    [b"[", first, b"..", last, b"]"].concat()
}

/// Whether a line is the header of the phase rows, with its columns in any order.
pub(super) fn is_header(line: &[u8]) -> bool {
    Columns::from_header(line).is_some()
}

/// Where a spreadsheet's user has moved the columns.
struct Columns {
    delimiter: u8,
    /// `None` if they are as the compiler wrote them, with none added.
    places: Option<[usize; 16]>,
}

impl Columns {
    fn from_header(line: &[u8]) -> Option<Self> {
        let mut splitter = Splitter::for_header(line, PHASE_COLUMNS[0])?;
        let (delimiter, header) = (splitter.delimiter, splitter.split(line));
        let mut places = [0; 16];
        for (place, name) in places.iter_mut().zip(PHASE_COLUMNS) {
            *place = header.position(name)?;
        }
        let is_unchanged = places.iter().copied().eq(0..header.filled_len());
        Some(Self { delimiter, places: (!is_unchanged).then_some(places) })
    }
}

#[inline(always)]
fn integer(cell: &[u8], line: &Line<'_>, notes: &mut Notes) -> Option<i64> {
    number::signed(cell).map_err(|_| skip_row(cell, line.number, notes)).ok()
}

pub(super) struct Reader {
    wanted: Wanted,
    run: Run,
    is_in_run: bool,
    /// `run` has not been visited yet.
    is_run_open: bool,
    earlier: EarlierRuns,

    /// Phase names as written, and the number of each in the run's names.
    written_names: Interner,
    short_names: Vec<u32>,
    last_name: u32,
    /// Where the last phase from the console ended.
    console_clock_ns: i64,
}

impl Reader {
    #[inline(always)]
    fn phase_name(&mut self, written: &[u8]) -> Result<u32> {
        self.last_name = match self.written_names.find_after(self.last_name, written) {
            Some(known) => known,
            None => {
                self.short_names.push(self.run.names.intern(&shorten(written.trim_ascii()))?);
                self.written_names.push(written)?
            }
        };
        Ok(self.short_names[self.last_name as usize])
    }

    #[inline]
    fn read_row(
        &mut self,
        cells: Cells<'_>,
        line: &Line<'_>,
        notes: &mut Notes,
        visit: &mut impl FnMut(&Run) -> Result<()>,
    ) -> Result<()> {
        match tag_of(cells.cell(0)) {
            Tag::Info => {
                let Some((id, is_whole)) = self.read_info(cells, line, notes)? else {
                    return Ok(());
                };
                self.end_run(visit)?;
                let pieces =
                    (5..cells.filled_len()).map(|at| cells.untrimmed(at).unwrap_or_default());
                match is_whole {
                    true => self.start_run(id, pieces),
                    false => self.start_run(id, [UNKNOWN.as_bytes()].into_iter()),
                }
            }
            Tag::Header => line.warn_if_unterminated(notes),
            Tag::Main | Tag::Background if !self.is_in_run => {
                line.skip(notes, "a phase before any `info` line");
            }
            tag @ (Tag::Main | Tag::Background) => {
                if let Some(row) = self.read_phase(cells, line, notes) {
                    self.push_phase(row, tag, cells, line.number, notes)?;
                }
            }
            // Before the first run: a title, a build tool's chatter, or an early collection.
            Tag::Gc | Tag::Unknown if !self.is_in_run => notes.pass_over(line.bytes, line.number),
            Tag::Gc => _ = self.read_pause(cells, line, notes),
            Tag::Unknown if cells.filled_len() == 0 => {}
            Tag::Unknown if self.run.is_from_console => {
                line.warn_if_unterminated(notes);
                notes.pass_over(line.bytes, line.number)
            }
            Tag::Unknown => line.skip(notes, "unknown kind of row"),
        }
        Ok(())
    }

    #[inline(never)]
    fn read_console(
        &mut self,
        entry: console::Entry<'_>,
        line: &Line<'_>,
        notes: &mut Notes,
        visit: &mut impl FnMut(&Run) -> Result<()>,
    ) -> Result<()> {
        self.run.is_from_console = true;
        let opening = match entry {
            console::Entry::Start(id, output) => Some((id, output)),
            console::Entry::Phase(..) => (!self.is_in_run).then_some((0, &b""[..])),
        };
        if let Some((id, output)) = opening {
            self.end_run(visit)?;
            self.start_run(id, [output].into_iter());
        }
        match entry {
            console::Entry::Start(..) => line.warn_if_unterminated(notes),
            console::Entry::Phase(_, None) => {
                line.skip(notes, "expected six figures after the phase")
            }
            console::Entry::Phase(name, Some(values)) => {
                line.warn_if_unterminated(notes);
                let start = self.console_clock_ns;
                let end = start.saturating_add(values[0].max(0));
                self.console_clock_ns = end;
                let row = Phase {
                    phase: self.phase_name(name)?,
                    ..self.measured(start..end, values, line, notes)
                };
                self.run.rows.push(row);
            }
        }
        Ok(())
    }

    /// Returns the run's id, if that can be read, and whether the line has its output directory too.
    fn read_info(
        &mut self,
        cells: Cells<'_>,
        line: &Line<'_>,
        notes: &mut Notes,
    ) -> Result<Option<(i64, bool)>> {
        let (Ok(id), 3..) = (number::signed(cells.cell(1)), cells.len()) else {
            line.skip(notes, "expected `info`, a run's id and a version");
            return Ok(None);
        };
        let says = |at, word: &str| cells.cell(at).eq_ignore_ascii_case(word.as_bytes());
        let is_half_written = match says(2, "version") {
            true => says(3, "2") || number::unsigned(cells.cell(3)).is_err(),
            false => {
                b"version".starts_with(cells.cell(2))
                    || (self.is_in_run && (cells.filled_len() > 3 || !line.is_terminated))
            }
        };
        if says(2, "version") && says(3, "2") && says(4, "output") {
            line.warn_if_unterminated(notes);
            Ok(Some((id, true)))
        } else if is_half_written {
            line.skip(notes, "expected `version, 2, output`");
            Ok(Some((id, false)).filter(|_| line.is_terminated))
        } else {
            Err(line.expected("`version, 2, output`: only version 2 of this layout can be read"))
        }
    }

    /// The output directory comes in the pieces between its commas.
    fn start_run<'a>(&mut self, id: i64, pieces: impl Iterator<Item = &'a [u8]>) {
        let Run { output, rows, pauses_ns, .. } = &mut self.run;
        rows.clear();
        pauses_ns.clear();
        output.clear();
        for (at, piece) in pieces.enumerate() {
            output.extend_from_slice(if at > 0 { b"," } else { b"" });
            output.extend_from_slice(piece);
        }
        output.truncate(output.trim_ascii_end().len());
        output.drain(..output.len() - output.trim_ascii_start().len());
        if output.is_empty() {
            output.push(b'.');
        }
        (self.run.id, self.is_in_run, self.is_run_open) = (id, true, true);
    }

    pub fn end_run(&mut self, visit: &mut impl FnMut(&Run) -> Result<()>) -> Result<()> {
        match std::mem::take(&mut self.is_run_open) {
            true => self.earlier.end(&mut self.run, visit),
            false => Ok(()),
        }
    }

    /// Takes note of a run that was read elsewhere, after `end_run`.
    pub fn remember(&mut self, id: i64, output: &[u8], pauses_ns: &[Range<i64>]) {
        self.earlier.remember(id, self.run.serial, output, pauses_ns);
        self.earlier.forget_oldest();
        self.run.serial += 1;
    }

    fn read_pause(&mut self, cells: Cells<'_>, line: &Line<'_>, notes: &mut Notes) -> Option<()> {
        if cells.len() < GC_FIELDS {
            line.skip(notes, "a GC row has 9 fields");
            return None;
        }
        line.warn_if_unterminated(notes);
        let span = integer(cells.cell(1), line, notes)?..integer(cells.cell(2), line, notes)?;
        notes.records_read += 1;
        if is_pause(cells.cell(5), cells.cell(6)) {
            self.run.pauses_ns.push(span);
        }
        Some(())
    }

    #[inline(always)]
    fn read_phase(
        &mut self,
        cells: Cells<'_>,
        line: &Line<'_>,
        notes: &mut Notes,
    ) -> Option<Phase> {
        let fields = cells.filled_len();
        if fields < PHASE_COLUMNS.len() {
            line.skip(notes, "a phase row has 16 fields");
            return None;
        }
        // The compiler ends a phase row with a space, so that shows it to be whole.
        if !line.bytes.ends_with(b" ") {
            line.warn_if_unterminated(notes);
        }
        let span_ns = integer(cells.cell(1), line, notes)?..integer(cells.cell(2), line, notes)?;
        let mut values = [0; MEASUREMENTS];
        for (value, at) in values.iter_mut().zip(fields - MEASUREMENTS..) {
            *value = integer(cells.cell(at), line, notes)?;
        }
        Some(self.measured(span_ns, values, line, notes))
    }

    #[inline(always)]
    fn measured(
        &mut self,
        span_ns: Range<i64>,
        values: [i64; MEASUREMENTS],
        line: &Line<'_>,
        notes: &mut Notes,
    ) -> Phase {
        let (value, [_, idle, ..]) = (values[self.wanted.main.column()], values);
        if value < 0 {
            let message = format_args!("the negative measurement {value} counts as 0");
            notes.warn(WarningKind::BadWeight, line.number, message);
        }
        notes.records_read += 1;
        let values = Measure::ALL.map(|measure| values[measure.column()].max(0) as u64);

        Phase {
            is_background: false,
            span_ns,
            phase: 0,
            purpose: None,
            thread: None,
            values,
            idle_ns: idle.max(0) as u64,
        }
    }

    #[inline(always)]
    fn push_phase(
        &mut self,
        mut row: Phase,
        tag: Tag,
        cells: Cells<'_>,
        line: u64,
        notes: &mut Notes,
    ) -> Result<()> {
        row.is_background = tag == Tag::Background;
        row.phase = self.phase_name(cells.cell(5))?;
        if row.is_background && !cells.cell(6).is_empty() {
            row.purpose = Some(self.run.names.intern(cells.cell(6))?);
        }
        if self.wanted.threads {
            let name = cells.span(THREAD_NAME..cells.filled_len() - MEASUREMENTS);
            row.thread = Some(self.run.names.intern(name.trim_ascii())?);
        }
        let Some(id) = number::signed(cells.cell(3)).ok().filter(|&id| id != self.run.id) else {
            self.run.rows.push(row);
            return Ok(());
        };
        if let Some(row) = self.earlier.take(id, row) {
            if self.earlier.has_forgotten(id) {
                let message =
                    format_args!("run {id} began too many runs ago; billed this row to the latest");
                notes.warn(WarningKind::Structure, line, message);
            }
            self.run.rows.push(row);
        }
        Ok(())
    }
}

/// Calls `visit` with each run.
pub(crate) fn read_runs(
    input: &mut Input<'_>,
    wanted: Wanted,
    notes: &mut Notes,
    mut visit: impl FnMut(&Run) -> Result<()>,
) -> Result<()> {
    let mut lines = Lines::new(wanted);
    lines.read(input, notes, &mut visit)?;
    lines.finish(&mut visit)
}

/// Cuts lines into cells for a [`Reader`].
pub(super) struct Lines {
    pub reader: Reader,
    splitter: Splitter,
    reordered: Splitter,
    places: Option<[usize; 16]>,
    has_header: bool,
    /// Moved columns show only in the header, and the first `info` line is above that.
    line_above: Vec<u8>,
    info_middle: Finder<'static>,
}

impl Lines {
    pub fn new(wanted: Wanted) -> Self {
        let reader = Reader {
            wanted,
            run: Run::default(),
            is_in_run: false,
            is_run_open: false,
            earlier: EarlierRuns::default(),

            written_names: Interner::default(),
            short_names: Vec::new(),
            last_name: 0,
            console_clock_ns: 0,
        };
        let [splitter, reordered] = [b','; 2].map(Splitter::new);
        let info_middle = Finder::new(INFO_MIDDLE);
        Self {
            reader,
            splitter,
            reordered,
            places: None,
            has_header: false,
            line_above: Vec::new(),
            info_middle,
        }
    }

    /// Whether the rest of the input will be cut as the compiler wrote it.
    pub fn are_plain(&self) -> bool {
        self.has_header && self.splitter.delimiter == b',' && self.places.is_none()
    }

    pub fn read(
        &mut self,
        input: &mut Input<'_>,
        notes: &mut Notes,
        visit: &mut impl FnMut(&Run) -> Result<()>,
    ) -> Result<()> {
        let Self { reader, splitter, reordered, places, has_header, line_above, info_middle } =
            self;
        while let Some(mut line) = input.next_line()? {
            if !*has_header && let Some(entry) = console::Entry::of(line.bytes) {
                reader.read_console(entry, &line, notes, visit)?;
                continue;
            }
            // After a killed run, the next one is appended to the line that was cut.
            if let Some(middle) = info_middle.find(line.bytes)
                && let Some(start @ 1..) = memchr::memmem::rfind(&line.bytes[..middle], b"info, ")
                && reader.is_in_run
                && !line.bytes[..start].trim_ascii().is_empty()
            {
                let cut = Line { bytes: &line.bytes[..start], ..line };
                cut.skip(notes, "it was cut, and another run follows");
                line.bytes = &line.bytes[start..];
            }
            if !*has_header && reader.run.rows.is_empty() {
                if let Some(columns) = Columns::from_header(line.bytes) {
                    (*has_header, splitter.delimiter, *places) =
                        (true, columns.delimiter, columns.places);
                    if !reader.is_in_run {
                        let cells = reorder(splitter.split(line_above), *places, reordered);
                        reader.read_row(cells, &line, notes, visit)?;
                    }
                } else if !reader.is_in_run && !line.is_blank() {
                    splitter.delimiter = delimiter_of(line.bytes).unwrap_or(b',');
                    line.bytes.clone_into(line_above);
                }
            }
            let cells = reorder(splitter.split(line.bytes), *places, reordered);
            reader.read_row(cells, &line, notes, visit)?;
        }
        Ok(())
    }

    pub fn finish(&mut self, visit: &mut impl FnMut(&Run) -> Result<()>) -> Result<()> {
        if !self.reader.is_in_run {
            return Err(Error::malformed("found no `info` line, which opens a Scala compiler run"));
        }
        self.reader.end_run(visit)
    }
}

/// Puts moved columns back. A row that is too short to have been moved stays as it is.
#[inline(always)]
fn reorder<'a>(cells: Cells<'a>, places: Option<[usize; 16]>, into: &'a mut Splitter) -> Cells<'a> {
    match places {
        Some(places) if cells.len() >= places.len() => {
            into.assemble(places.iter().map(|&at| cells.untrimmed(at)))
        }
        _ => cells,
    }
}
