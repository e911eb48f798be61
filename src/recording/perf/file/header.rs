//! The header of a recording that was written to a file, and the sections that it points to.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::description::Description;
use super::fields::Fields;
use super::refusal::{hardware_trace, refusal, second_recording};
use crate::diagnostics::limits::LINE_BYTES;
use crate::diagnostics::{Error, Notes, Result, WarningKind};
use crate::recording::PERF_MAGIC;

pub(crate) const PIPE_HEADER_BYTES: usize = 16;
const HEADER_BYTES: u64 = 104;
/// An offset and a size.
const POINTER_BYTES: u64 = 16;
const HARDWARE_TRACE: u64 = 18;

pub(crate) fn is_big_endian(start: &[u8]) -> bool {
    start.iter().take(PERF_MAGIC.len()).eq(PERF_MAGIC.iter().rev())
}

/// Whether the recording was written to a pipe, and so has only records.
pub(crate) fn is_pipe(start: &[u8]) -> Result<bool> {
    match start.strip_prefix(PERF_MAGIC) {
        Some(size) => Ok(Fields(size).u64() == Some(PIPE_HEADER_BYTES as u64)),
        None if is_big_endian(start) => {
            Err(refusal("a recording from a big-endian machine is not supported"))
        }
        None => {
            Err(Error::malformed("this is no perf recording: it does not start with `PERFILE2`"))
        }
    }
}

fn pointer(fields: &mut Fields<'_>) -> Option<Range<u64>> {
    let start = fields.u64()?;
    Some(start..start.checked_add(fields.u64()?)?)
}

fn damaged(offset: u64) -> Error {
    refusal("the recording's header is damaged").at_offset(offset)
}

struct Sections<'a, R> {
    file: &'a mut R,
    length: u64,
    /// Sections that overlap must not add up to much more than the file.
    budget: u64,
    /// From the first byte of the events' ids and attributes to their last.
    setup: Range<u64>,
}

impl<R: Read + Seek> Sections<'_, R> {
    /// `None` if it is not all there.
    fn read(&mut self, range: &Range<u64>) -> Result<Option<Vec<u8>>> {
        let size = range.end - range.start;
        if range.end > self.length || size > self.budget.min(LINE_BYTES as u64) {
            return Ok(None);
        }
        self.budget -= size;
        let mut bytes = vec![0; size as usize];
        self.file.seek(SeekFrom::Start(range.start))?;
        self.file.read_exact(&mut bytes)?;
        Ok(Some(bytes))
    }

    fn has_recording_at(&mut self, start: u64) -> Result<bool> {
        let magic = self.read(&(start..start + PERF_MAGIC.len() as u64))?;
        Ok(magic.is_some_and(|it| it == PERF_MAGIC))
    }

    fn attributes(&mut self, table: Range<u64>, each: u64, into: &mut Description) -> Result<()> {
        let is_whole = |it: &Vec<u8>| !it.is_empty() && (it.len() as u64).is_multiple_of(each);
        let entries = self.read(&table)?.filter(is_whole);
        self.setup = table.clone();
        for entry in entries.ok_or_else(|| damaged(table.start))?.chunks(each as usize) {
            let (attribute, ids) = entry.split_at(entry.len() - POINTER_BYTES as usize);
            let ids = pointer(&mut Fields(ids)).ok_or_else(|| damaged(table.start))?;
            into.add_attribute(attribute, &self.read(&ids)?.ok_or_else(|| damaged(table.start))?)?;
            if !ids.is_empty() {
                self.setup = self.setup.start.min(ids.start)..self.setup.end.max(ids.end);
            }
        }
        Ok(())
    }

    /// Returns where the last one ends, or `None` if some are cut off.
    fn features(
        &mut self,
        features: &[u64],
        start: u64,
        into: &mut Description,
    ) -> Result<Option<u64>> {
        let mut end = start + POINTER_BYTES * features.len() as u64;
        let Some(table) = self.read(&(start..end))? else { return Ok(None) };
        let mut table = Fields(&table);
        for &feature in features {
            let range = pointer(&mut table).ok_or_else(|| damaged(start))?;
            end = end.max(range.end);
            // `perf inject` puts the attributes after the records, and over its first sections.
            let is_overwritten = range.start < self.setup.end && self.setup.start < range.end;
            if Description::needs_feature(feature) && range.end <= self.length && !is_overwritten {
                let read = self.read(&range)?.and_then(|it| into.add_feature(feature, Fields(&it)));
                read.ok_or_else(|| damaged(range.start))?;
            }
        }
        Ok((end <= self.length).then_some(end.max(self.setup.end)))
    }
}

struct Header {
    /// The size of an attribute's entry.
    each: u64,
    attributes: Range<u64>,
    records: Range<u64>,
    features: Vec<u64>,
}

fn parse(mut fields: Fields<'_>) -> Option<Header> {
    fields.bytes(8)?;
    fields.u64().filter(|&size| size >= HEADER_BYTES)?;
    let each = fields.u64().filter(|&size| size > POINTER_BYTES)?;
    let (attributes, records) = (pointer(&mut fields)?, pointer(&mut fields)?);
    let (_unused, bits) = (fields.bytes(POINTER_BYTES)?, fields.bytes(32)?);
    let features = (0..256).filter(|bit| bits[*bit as usize / 8] >> (bit % 8) & 1 == 1).collect();
    (records.start >= HEADER_BYTES).then_some(Header { each, attributes, records, features })
}

/// Returns where the records are, and leaves `file` at the first.
pub(crate) fn read_header(
    file: &mut (impl Read + Seek),
    notes: &mut Notes,
) -> Result<(Description, Range<u64>)> {
    let length = file.seek(SeekFrom::End(0))?;
    let mut sections = Sections { file, length, budget: length, setup: 0..0 };
    let header = sections.read(&(0..HEADER_BYTES))?.and_then(|it| parse(Fields(&it)));
    let Header { each, attributes, mut records, features } = header.ok_or_else(|| damaged(0))?;
    if features.contains(&HARDWARE_TRACE) {
        return Err(hardware_trace());
    }
    let mut description = Description::default();
    sections.attributes(attributes, each, &mut description)?;
    let mut warn = |kind, message: String| notes.warn(kind, None, message);
    if records.is_empty() || records.end > length {
        let cause = match records.end.saturating_sub(length) {
            0 => "perf did not finish the recording".into(),
            missing => format!("the recording is cut, and {missing} bytes of records are missing"),
        };
        warn(WarningKind::Cut, format!("{cause}; kept its whole samples"));
        records = records.start.min(length)..length;
    } else {
        match sections.features(&features, records.end, &mut description)? {
            None => warn(
                WarningKind::Cut,
                "the recording is cut after its samples, and may have lost its build ids".into(),
            ),
            Some(end) if sections.has_recording_at(end)? => {
                return Err(second_recording().at_offset(end));
            }
            Some(end) if end < length => warn(
                WarningKind::BadRecord,
                format!("ignored {} bytes after the end of the recording", length - end),
            ),
            Some(_) => {}
        }
    }
    if description.has_several_files {
        return Err(refusal("a recording in several files, from --threads, is not supported"));
    }
    file.seek(SeekFrom::Start(records.start))?;
    Ok((description, records))
}
