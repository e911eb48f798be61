//! The fast path: whole runs, exactly as the compiler writes them, that no other run interrupted.

use std::convert::Infallible;
use std::ops::Range;

use memchr::memmem::Finder;

use super::parse::{GC_FIELDS, INFO_MIDDLE, is_pause};
use super::run::{self, Measure, Phase, PhaseFrame};
use crate::engine::Tokeniser;
use crate::engine::rows::{Batch, RowName, Run};
use crate::model::NameId;
use crate::scan::bytes::{is_digits, split_once};

use crate::scan::marks::{Marks, Span};
use crate::scan::number;
use crate::scan::vector::{Simd, WIDTH, Window, four_numbers, low_bits, vectorised};

const FIRST_MEASUREMENT: usize = 10;

/// The frames that are in no row.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct OwnFrames {
    pub background: NameId,
    pub collector: NameId,
    pub idle: NameId,
}

/// What a later row of each run would need.
#[derive(Default)]
pub(super) struct Summaries {
    runs: Vec<(Info, Range<usize>)>,
    pauses_ns: Vec<Range<i64>>,
}

impl Summaries {
    /// The id, the output directory and the pauses of each run in some lines.
    pub fn within(&self, bytes: &Range<usize>) -> impl Iterator<Item = (i64, Span, &[Range<i64>])> {
        let before =
            |end: usize| self.runs.partition_point(|(info, _)| (info.output.start as usize) < end);
        let runs = self.runs[before(bytes.start)..before(bytes.end)].iter();
        runs.map(|(info, pauses)| (info.id, info.output, &self.pauses_ns[pauses.clone()]))
    }
}

struct Info {
    id: i64,
    output: Span,
}

pub(super) struct RunTokeniser {
    /// For line ends and for commas.
    marks: [Marks; 2],

    info_middle: Finder<'static>,
    /// Only its pauses are used.
    run: run::Run,
    phases: Vec<Phase<Span>>,
}

#[inline(always)]
fn clock(digits: &[u8]) -> Option<i64> {
    number::unsigned(digits).ok()?.try_into().ok()
}

fn trimmed(text: &[u8], span: Range<usize>) -> Span {
    let start = span.end - text[span.clone()].trim_ascii_start().len();
    Span::new(start..start + text[span].trim_ascii().len())
}

fn read_info(text: &[u8], line: Range<usize>) -> Option<Info> {
    let (id, _) = split_once(text[line.clone()].strip_prefix(b"info, ")?, b',')?;
    let output = text[line.start + "info, ".len() + id.len()..line.end]
        .strip_prefix(INFO_MIDDLE.as_bytes())?;
    let output = Some(trimmed(text, line.end - output.len()..line.end))
        .filter(|it| it.len() > 0 && !it.of(text).ends_with(b","))?;
    Some(Info { id: clock(id)?, output })
}

/// Whether a span of at most 63 bytes is commas that are each followed by 1 to 15 digits.
#[inline(always)]
fn are_numbers<S: Simd>(simd: S, text: &[u8], span: Range<usize>) -> bool {
    let (window, inside) = (Window::at(simd, text, span.start), low_bits(span.len()));
    let (digits, commas) = (window.digits() & inside, window.equal_to(b',') & inside);
    let sixteen_digits = [1, 2, 4, 8].into_iter().fold(digits, |run, shift| run & run >> shift);
    span.len() < WIDTH && (inside ^ digits ^ commas) | (commas << 1 & !digits) | sixteen_digits == 0
}

/// As `are_numbers`, for any length and up to 18 digits.
#[cold]
fn are_long_numbers(text: &[u8], span: Range<usize>) -> bool {
    text[span].split(|&byte| byte == b',').skip(1).all(|cell| cell.len() <= 18 && is_digits(cell))
}

/// `commas` are those of the line, which ends at `end`.
#[inline(always)]
fn read_phase<S: Simd>(
    simd: S,
    text: &[u8],
    commas: &[u32; 15],
    end: usize,
    is_background: bool,
    info: &Info,
    batch: &Batch,
) -> Option<Phase<Span>> {
    let measure = Measure::ALL[batch.main()];
    let cell = |at: usize| commas[at - 1] as usize + 1..commas[at] as usize;
    let spans = [cell(1), cell(2), cell(3), cell(FIRST_MEASUREMENT + measure.column())];
    let [start_ns, end_ns, id, value] = four_numbers(simd, text, spans)?;

    // The other measurements must be numbers too, and short enough to fit.
    let (at, end) =
        (commas[FIRST_MEASUREMENT - 1] as usize, end - usize::from(text[end - 1] == b' '));
    let is_plain = id == info.id as u64
        && (are_numbers(simd, text, at..end) || are_long_numbers(text, at..end));
    let measurement =
        |column: usize| number::unsigned(&text[cell(FIRST_MEASUREMENT + column)]).ok();
    // Those that are not wanted may be anything.
    let mut values = [value; 4];
    if !batch.wants_only_main() {
        for other in Measure::ALL {
            values[other as usize] = measurement(other.column())?;
        }
    }
    let (purpose, idle_ns) = match is_background {
        true => (Some(trimmed(text, cell(6))).filter(|it| it.len() > 0), measurement(1)?),
        false => (None, 0),
    };
    let (span_ns, phase) = (start_ns as i64..end_ns as i64, Span::new(cell(5)));
    is_plain.then_some(Phase {
        is_background,
        span_ns,
        phase,
        purpose,
        thread: None,
        values,
        idle_ns,
    })
}

impl Default for RunTokeniser {
    fn default() -> Self {
        let (marks, run, phases) = Default::default();
        Self { marks, info_middle: Finder::new(INFO_MIDDLE), run, phases }
    }
}

impl RunTokeniser {
    /// Takes a line of the run that `info` opened. Returns whether it is a record.
    #[inline(always)]
    fn read_line<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        line: Range<usize>,
        commas: &[u32],
        info: &Info,
        batch: &Batch,
    ) -> Option<bool> {
        let is_background = match &text[line.start..*commas.first()? as usize] {
            tag if tag == b"EventType(main)" || tag == b"MAIN" || tag == b"main" => false,
            b"EventType(background)" | b"BACKGROUND" | b"background" => true,
            _ => return self.read_rare_line(text, line, commas),
        };
        self.phases.push(read_phase(
            simd,
            text,
            commas.try_into().ok()?,
            line.end,
            is_background,
            info,
            batch,
        )?);
        Some(true)
    }

    #[inline(never)]
    fn read_rare_line(&mut self, text: &[u8], line: Range<usize>, commas: &[u32]) -> Option<bool> {
        let bytes = &text[line.clone()];
        if self.info_middle.find(bytes).is_some() {
            return None;
        } else if bytes.starts_with(b"header(") {
            return Some(false);
        }
        let commas: &[u32; GC_FIELDS - 1] = commas.first_chunk()?;
        let cell = |at: usize| &text[commas[at - 1] as usize + 1..commas[at] as usize];
        let is_collection =
            matches!(&text[line.start..commas[0] as usize], b"GC" | b"EventType(GC)");
        let span_ns = clock(cell(1)).filter(|_| is_collection)?..clock(cell(2))?;
        if is_pause(cell(5).trim_ascii(), cell(6).trim_ascii()) {
            self.run.pauses_ns.push(span_ns);
        }
        Some(true)
    }

    /// A phase's name is the first piece of its row's name, and any other name the second.
    #[inline(always)]
    fn add_run(
        &mut self,
        info: Info,
        own: &OwnFrames,
        batch: &mut Batch,
        Summaries { runs, pauses_ns }: &mut Summaries,
    ) {
        let none = Span::default();
        self.run.merge_pauses();
        batch.push(0, RowName::of([none, info.output]));
        runs.push((info, pauses_ns.len()..pauses_ns.len() + self.run.pauses_ns.len()));
        pauses_ns.extend_from_slice(&self.run.pauses_ns);
        for phase in &self.phases {
            let Ok(()) = phase.for_each_row::<Infallible>(
                &self.run,
                #[inline(always)]
                |depth, frame, values| {
                    let name = match frame {
                        PhaseFrame::Phase(name) => RowName::of([name, none]),
                        PhaseFrame::Purpose(name) => RowName::of([none, name]),
                        PhaseFrame::Background => RowName::known(own.background),
                        PhaseFrame::Collector => RowName::known(own.collector),
                        PhaseFrame::Idle => RowName::known(own.idle),
                    };
                    let row = batch.push(depth, name);
                    batch.put_each(
                        row,
                        #[inline(always)]
                        |metric| Some(values[metric]),
                    );
                    Ok(())
                },
            );
        }
    }

    /// A run is whole only when the next `info` line is there.
    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        (mut start, ends, mut commas): (usize, &[u32], &[u32]),
        own: &OwnFrames,
        batch: &mut Batch,
        summaries: &mut Summaries,
    ) {
        // The compiler's run that is open, with its lines and records so far; and the whole ones just before it.
        let (mut open, mut whole) = (None::<(Info, u64, u64)>, Run::default());
        for &end in ends {
            let line = start
                ..end as usize
                    - usize::from(end as usize > start && text[end as usize - 1] == b'\r');
            let count = match commas.get(14..16) {
                Some(&[last, next]) if last < end && next > end => 15,
                _ => commas.iter().take_while(|&&at| at < end).count(),
            };
            let own_commas;
            (own_commas, commas) = commas.split_at(count);
            if text[start] == b'i'
                && let Some(next) = read_info(text, line.clone())
            {
                match open.replace((next, 1, 0)) {
                    Some((info, lines, records)) => {
                        self.add_run(info, own, batch, summaries);
                        (whole.bytes.end, whole.rows.end) = (start, batch.len());
                        (whole.lines, whole.records) =
                            (whole.lines + lines, whole.records + records);
                    }
                    None => {
                        let next = Run {
                            bytes: start..start,
                            rows: batch.len()..batch.len(),
                            ..Run::default()
                        };
                        batch.end_run(std::mem::replace(&mut whole, next));
                    }
                }
                self.phases.clear();
                self.run.pauses_ns.clear();
            } else if let Some((info, lines, records)) = &mut open {
                match self.read_line(simd, text, line, own_commas, info, batch) {
                    Some(is_record) => {
                        (*lines, *records) = (*lines + 1, *records + u64::from(is_record))
                    }
                    None => open = None,
                }
            }
            start = end as usize + 1;
        }
        batch.end_run(whole);
    }
}

impl Tokeniser for RunTokeniser {
    type Settings = OwnFrames;
    type Extra = Summaries;

    fn tokenise(
        &mut self,
        own: &OwnFrames,
        text: &[u8],
        lines: Range<usize>,
        batch: &mut Batch,
        summaries: &mut Summaries,
    ) {
        let mut marks = std::mem::take(&mut self.marks);
        summaries.runs.clear();
        summaries.pauses_ns.clear();
        // The compiler writes no quotes; a spreadsheet has, if there are any.
        let end =
            memchr::memchr(b'"', &text[lines.clone()]).map_or(lines.end, |at| lines.start + at);
        let ([ends, commas], span) = (&mut marks, lines.start..end);
        let lines =
            (lines.start, ends.find(text, span.clone(), [b'\n']), commas.find(text, span, [b',']));
        vectorised!(simd => self.read(simd, text, lines, own, batch, summaries));
        self.marks = marks;
    }
}
