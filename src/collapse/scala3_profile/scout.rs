//! The fast path: whole runs, exactly as the compiler writes them, that no other run interrupted.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem::Finder;

use super::parse::{GC_FIELDS, INFO_MIDDLE, is_pause};
use super::run::{Measure, Run};
use crate::collapse::shared::batch::{Batch, Row};
use crate::collapse::shared::name_cache::NameCache;
use crate::engine::{self, Digest, Scout};
use crate::input::Block;
use crate::scan::bytes::split_once;
use crate::scan::csv::Splitter;
use crate::scan::marks::{Marks, Span};
use crate::scan::number;
use crate::scan::vector::{Simd, WIDTH, Window, four_numbers, low_bits, vectorised};

const FIRST_MEASUREMENT: usize = 10;

pub(super) struct Brief {
    pub names: Arc<NameCache>,
    /// Of `[background]`, `[gc]` and `[idle]`.
    pub own_labels: [u32; 3],
}

#[derive(Default)]
pub(super) struct Facts {
    pub rows: Range<usize>,
    pub runs: Range<usize>,
    pub records: u64,
}

/// What a later row of a run would need.
pub(super) struct Summary {
    pub id: i64,
    pub output: Span,
    pub pauses: Range<usize>,
}

#[derive(Default)]
pub(super) struct Runs {
    /// A phase's name is the first piece of its key, and any other name the second.
    pub batch: Batch,
    pub runs: Vec<Summary>,
    pub pauses_ns: Vec<Range<i64>>,
}

struct Info {
    id: i64,
    output: Span,
}

struct Phase {
    span_ns: Range<i64>,
    name: Span,
    value: u64,
    /// A pool thread's purpose and idle time.
    background: Option<(Span, u64)>,
}

pub(super) struct RunScout {
    measure: Measure,
    /// For line ends and for commas.
    marks: [Marks; 2],
    splitter: Splitter,
    info_middle: Finder<'static>,
    /// Only its pauses are used.
    run: Run,
    phases: Vec<Phase>,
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

/// `commas` are those of the line, which ends at `end`.
#[inline(always)]
fn read_phase<S: Simd>(
    simd: S,
    text: &[u8],
    commas: &[u32; 15],
    end: usize,
    is_background: bool,
    (info, measure): (&Info, Measure),
) -> Option<Phase> {
    let cell = |at: usize| commas[at - 1] as usize + 1..commas[at] as usize;
    let spans = [cell(1), cell(2), cell(3), cell(FIRST_MEASUREMENT + measure.column())];
    let [start_ns, end_ns, id, value] = four_numbers(simd, text, spans)?;

    // The other measurements must be numbers too, and short enough to fit.
    let (mut at, end) =
        (commas[FIRST_MEASUREMENT - 1] as usize, end - usize::from(text[end - 1] == b' '));
    let mut is_plain =
        id == info.id as u64 && (2..=19).contains(&end.wrapping_sub(commas[14] as usize));
    for pair in commas[FIRST_MEASUREMENT - 1..].windows(2) {
        is_plain &= (2..=19).contains(&(pair[1] - pair[0]));
    }
    while at < end {
        let window = Window::at(simd, text, at);
        is_plain &= !(window.digits() | window.equal_to(b',')) & low_bits(end - at) == 0;
        at += WIDTH;
    }
    let background = match is_background {
        true => Some((
            trimmed(text, cell(6)),
            number::unsigned(&text[cell(FIRST_MEASUREMENT + 1)]).ok()?,
        )),
        false => None,
    };
    let span_ns = start_ns as i64..end_ns as i64;
    is_plain.then_some(Phase { span_ns, name: Span::new(cell(5)), value, background })
}

impl RunScout {
    pub fn new(measure: Measure) -> Self {
        let (marks, run, phases) = Default::default();
        Self {
            measure,
            marks,
            splitter: Splitter::new(b','),
            info_middle: Finder::new(INFO_MIDDLE),
            run,
            phases,
        }
    }

    /// Takes a line of the run that `info` opened. Returns whether it is a record.
    #[inline(always)]
    fn read_line<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        line: Range<usize>,
        commas: &[u32],
        info: &Info,
    ) -> Option<bool> {
        let bytes = &text[line.clone()];
        let is_background = match &text[line.start..*commas.first()? as usize] {
            tag if tag == b"EventType(main)" || tag == b"MAIN" || tag == b"main" => false,
            b"EventType(background)" | b"BACKGROUND" | b"background" => true,
            _ => return self.read_rare_line(bytes),
        };
        self.phases.push(read_phase(
            simd,
            text,
            commas.try_into().ok()?,
            line.end,
            is_background,
            (info, self.measure),
        )?);
        Some(true)
    }

    #[inline(never)]
    fn read_rare_line(&mut self, line: &[u8]) -> Option<bool> {
        if self.info_middle.find(line).is_some() {
            return None;
        }
        if line.starts_with(b"header(") {
            return Some(false);
        }
        let cells = self.splitter.split(line);
        let is_collection =
            matches!(cells.cell(0), b"GC" | b"EventType(GC)") && cells.len() >= GC_FIELDS;
        let span_ns = clock(cells.cell(1)).filter(|_| is_collection)?..clock(cells.cell(2))?;
        if is_pause(cells) {
            self.run.pauses_ns.push(span_ns);
        }
        Some(true)
    }

    #[inline(always)]
    fn add_run(
        &mut self,
        Info { id, output, .. }: Info,
        [background, collector, idle]: [u32; 3],
        Runs { batch, runs, pauses_ns }: &mut Runs,
    ) {
        let (none, is_wall) = (Span::default(), self.measure == Measure::Wall);
        self.run.merge_pauses();
        runs.push(Summary {
            id,
            output,
            pauses: pauses_ns.len()..pauses_ns.len() + self.run.pauses_ns.len(),
        });
        pauses_ns.extend_from_slice(&self.run.pauses_ns);
        batch.push(Row::new(0, 0), [none, output]);
        for phase in &self.phases {
            let (mut depth, mut key) = (1, [phase.name, none]);
            let (label, waiting) = match phase.background {
                None => (collector, self.run.paused_ns(&phase.span_ns)),
                Some((purpose, idle_ns)) => {
                    batch.push(Row { label: background, ..Row::new(depth, 0) }, [none; 2]);
                    depth += 1;
                    if purpose.len() > 0 {
                        batch.push(Row::new(depth, 0), key);
                        (depth, key) = (depth + 1, [none, purpose]);
                    }
                    (idle, idle_ns)
                }
            };
            let waiting = if is_wall { waiting.min(phase.value) } else { 0 };
            batch.push(Row::new(depth, phase.value - waiting), key);
            if waiting > 0 {
                batch.push(Row { label, ..Row::new(depth + 1, waiting) }, [none; 2]);
            }
        }
    }

    /// A run is whole only when the next `info` line is there.
    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        (mut start, ends, mut commas): (usize, &[u32], &[u32]),
        labels: [u32; 3],
        digest: &mut Digest<Self>,
    ) {
        // The open run, with where it starts: its byte, its line and its first record.
        let (mut open, mut records) = (None::<(Info, usize, usize, u64)>, 0);
        for (number, &end) in ends.iter().enumerate() {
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
                if let Some((info, first_byte, first_line, first_record)) =
                    open.replace((next, start, number, records))
                {
                    let (first_row, first_run) =
                        (digest.batch.batch.rows.len(), digest.batch.runs.len());
                    self.add_run(info, labels, &mut digest.batch);
                    let mut joined = digest
                        .runs
                        .pop_if(|last| last.bytes.end == first_byte)
                        .unwrap_or(engine::Run {
                            bytes: first_byte..first_byte,
                            lines: 0,
                            facts: Facts {
                                rows: first_row..first_row,
                                runs: first_run..first_run,
                                records: 0,
                            },
                        });
                    (joined.bytes.end, joined.facts.rows.end) =
                        (start, digest.batch.batch.rows.len());
                    joined.lines += (number - first_line) as u64;
                    joined.facts.runs.end += 1;
                    joined.facts.records += records - first_record;
                    digest.runs.push(joined);
                }
                self.phases.clear();
                self.run.pauses_ns.clear();
            } else if let Some((info, ..)) = &open {
                match self.read_line(simd, text, line, own_commas, info) {
                    Some(is_record) => records += u64::from(is_record),
                    None => open = None,
                }
            }
            start = end as usize + 1;
        }
    }
}

impl Scout for RunScout {
    type Brief = Brief;
    type Facts = Facts;
    type Batch = Runs;

    fn digest(
        &mut self,
        brief: Brief,
        block: &mut Block,
        lines: Range<usize>,
        digest: &mut Digest<Self>,
    ) {
        let (text, mut marks) = (&block.text[..], std::mem::take(&mut self.marks));
        let Runs { batch, runs, pauses_ns } = &mut digest.batch;
        batch.truncate(0);
        runs.clear();
        pauses_ns.clear();
        // The compiler writes no quotes; a spreadsheet has, if there are any.
        let end =
            memchr::memchr(b'"', &text[lines.clone()]).map_or(lines.end, |at| lines.start + at);
        let ([ends, commas], span) = (&mut marks, lines.start..end);
        let lines =
            (lines.start, ends.find(text, span.clone(), [b'\n']), commas.find(text, span, [b',']));
        vectorised!(simd => self.read(simd, text, lines, brief.own_labels, digest));
        digest.batch.batch.look_up(&brief.names, text);
        self.marks = marks;
    }
}
