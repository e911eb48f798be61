//! The kernel's records, decompressed and in the order of their times.

use std::io::{self, Read};

use zstd::stream::raw::{Decoder, Operation};

use super::description::Description;
use super::kind;
use super::refusal::{refusal, second_recording};
use super::sorter::Sorter;
use super::tape::{Next, Record, Tape};
use crate::diagnostics::{Notes, Result, WarningKind};
use crate::recording::PERF_MAGIC;

/// `perf record -z` writes one zstd stream, in pieces that may end inside a record.
struct Inflater {
    decoder: Decoder<'static>,
    tape: Tape,
    piece: Vec<u8>,
    used: usize,
}

impl Inflater {
    fn next(&mut self) -> Next {
        let read = |into: &mut [u8]| loop {
            let status = self.decoder.run_on_buffers(&self.piece[self.used..], into)?;
            self.used += status.bytes_read;
            if status.bytes_written > 0 || status.bytes_read == 0 {
                return io::Result::Ok(status.bytes_written);
            }
        };
        self.tape.next(read).unwrap_or(Next::Damaged)
    }
}

pub(crate) struct Stream<'a> {
    pub description: Description,
    reader: &'a mut dyn Read,
    tape: Tape,
    inflater: Option<Inflater>,
    is_inflating: bool,
    sorter: Sorter,
    has_ended: bool,
    /// Why the records ended early.
    fault: Option<&'static str>,
    last_time: u64,
    late_changes: u64,
}

impl<'a> Stream<'a> {
    /// `offset` is where `reader` stands in the input.
    pub fn new(description: Description, reader: &'a mut dyn Read, offset: u64) -> Self {
        let mut tape = Tape::default();
        tape.offset = offset;
        Self {
            description,
            reader,
            tape,
            inflater: None,
            is_inflating: false,
            sorter: Sorter::default(),
            has_ended: false,
            fault: None,
            last_time: 0,
            late_changes: 0,
        }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Record>> {
        loop {
            if let Some((time, record)) = self.sorter.pop() {
                let is_late = self.sorter.was_hurried && (1..self.last_time).contains(&time);
                self.late_changes += u64::from(is_late && record.kind != kind::SAMPLE);
                self.last_time = self.last_time.max(time);
                return Ok(Some(record));
            }
            if self.has_ended {
                return Ok(None);
            }
            let offset = self.tape.offset;
            self.read_record().map_err(|error| error.at_offset(offset))?;
        }
    }

    fn end(&mut self, fault: Option<&'static str>) {
        (self.has_ended, self.fault) = (true, fault);
        self.sorter.end_input();
    }

    #[inline]
    fn read_record(&mut self) -> Result<()> {
        let next = match &mut self.inflater {
            Some(inflater) if self.is_inflating => inflater.next(),
            _ => self.tape.next(|into| self.reader.read(into))?,
        };
        match next {
            Next::Record(record) if record.kind == kind::DEFERRED_CHAIN => {
                return Err(refusal("deferred call chains are not supported"));
            }
            Next::Record(record) if record.kind < kind::ATTRIBUTE => {
                self.sorter.push(self.description.time_of(&record).unwrap_or(0), record);
            }
            Next::Record(record) => self.see_record_of_perf(&record)?,
            Next::Dry if self.is_inflating => self.is_inflating = false,
            Next::Dry => {
                let inner = self.inflater.iter().map(|inflater| &inflater.tape);
                let is_cut = inner.chain([&self.tape]).any(Tape::has_leftovers);
                self.end(is_cut.then_some("the recording ends inside a record"));
            }
            Next::Damaged if self.tape.unread().starts_with(PERF_MAGIC) => {
                return Err(second_recording());
            }
            Next::Damaged => self.end(Some("the rest of the recording is damaged")),
        }
        Ok(())
    }

    fn see_record_of_perf(&mut self, record: &Record) -> Result<()> {
        let mut fields = record.fields();
        match record.kind {
            kind::FINISHED_ROUND => {
                self.sorter.end_round();
                return Ok(());
            }
            kind::TRACING_DATA => {
                self.tape.pass_over(u64::from(fields.u32().unwrap_or(0)).next_multiple_of(8));
            }
            kind::COMPRESSED => self.inflate(Some(fields.0))?,
            kind::COMPRESSED_ALIGNED => {
                self.inflate(fields.u64().and_then(|length| fields.bytes(length)))?;
            }
            _ => self.description.see(record)?,
        }
        self.sorter.count(record.size());
        Ok(())
    }

    fn inflate(&mut self, piece: Option<&[u8]>) -> Result<()> {
        let Some(piece) = piece.filter(|_| !self.is_inflating) else {
            self.end(Some("a compressed record is damaged"));
            return Ok(());
        };
        let inflater = match &mut self.inflater {
            Some(inflater) => inflater,
            none => {
                let (decoder, tape) = (Decoder::new()?, Tape::default());
                none.insert(Inflater { decoder, tape, piece: Vec::new(), used: 0 })
            }
        };
        piece.clone_into(&mut inflater.piece);
        (inflater.used, self.is_inflating) = (0, true);
        Ok(())
    }

    /// Says what was wrong with the records. A fault before the first sample is an error.
    pub fn finish(&self, has_samples: bool, notes: &mut Notes) -> Result<()> {
        let offset = self.tape.offset;
        match self.fault {
            Some(fault) if !has_samples => return Err(refusal(fault).at_offset(offset)),
            Some(fault) => {
                let message = format_args!("byte {offset}: {fault}; kept the samples before");
                notes.skip(WarningKind::Cut, None, message);
            }
            None if self.description.attributes.is_empty() => {
                return Err(refusal("the recording declares no event").at_offset(offset));
            }
            None => {}
        }
        if let late @ 1.. = self.late_changes {
            let message = format_args!(
                "{late} changes to threads and mappings lie too far out of order, so some names may \
                 be missing or wrong; record with a smaller -m, or fold the output of `perf script`"
            );
            notes.warn(WarningKind::Structure, None, message);
        }
        Ok(())
    }
}
