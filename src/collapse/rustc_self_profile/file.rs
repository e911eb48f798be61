//! The pages of a measureme file. Each belongs to one of three streams.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::strings::{Strings, little_endian};
use crate::diagnostics::{Error, Result};

pub(super) const MAGIC: &[u8] = b"MMPD";
/// The file and each stream start with a magic number and a version.
const HEADER: usize = 8;
const PAGE_HEADER: u64 = 5;
/// The end of an event is at least this if it is an instant or a count.
const NO_END: u64 = (1 << 48) - 2;

pub(super) struct Event {
    pub kind: u64,
    pub label: u64,
    pub thread: u64,
    pub span_ns: Range<u64>,
}

pub(super) struct File<R> {
    source: R,
    /// The bytes in the number of a string.
    id_size: usize,
    event_pages: Vec<Range<u64>>,
}

fn append(source: &mut (impl Read + Seek), span: Range<u64>, to: &mut Vec<u8>) -> io::Result<()> {
    source.seek(SeekFrom::Start(span.start))?;
    source.take(span.end - span.start).read_to_end(to).map(drop)
}

impl<R: Read + Seek> File<R> {
    pub fn open(mut source: R) -> Result<(Self, Strings)> {
        let (length, mut header) = (source.seek(SeekFrom::End(0))?, Vec::new());
        append(&mut source, 0..HEADER as u64, &mut header)?;
        let id_size = match header.strip_prefix(MAGIC).map(little_endian) {
            Some(8) => 4,
            Some(9) => 8,
            Some(other) => {
                return Err(Error::malformed(format_args!(
                    "version {other} of measureme's format is not read; convert it with `crox`"
                )));
            }
            None => return Err(Error::malformed("expected `MMPD` at the start")),
        };
        let (mut event_pages, mut data, mut index, mut at) =
            (Vec::new(), Vec::new(), Vec::new(), HEADER as u64);
        while at < length {
            header.clear();
            append(&mut source, at..at + PAGE_HEADER, &mut header)?;
            let page = at + PAGE_HEADER
                ..at + PAGE_HEADER + little_endian(header.get(1..).unwrap_or_default());
            let start = std::mem::replace(&mut at, page.end);
            match header.first() {
                _ if at > length => {
                    return Err(Error::malformed(
                        "the input is cut short, and rustc writes the names last",
                    )
                    .at_offset(start));
                }
                Some(0) if event_pages.is_empty() => event_pages
                    .push(page.start + HEADER as u64..page.end.max(page.start + HEADER as u64)),
                Some(0) => event_pages.push(page),
                Some(1) => append(&mut source, page, &mut data)?,
                Some(2) => append(&mut source, page, &mut index)?,
                _ => return Err(Error::malformed("a page is of no known kind").at_offset(start)),
            }
        }
        let strings = Strings::new(data, index.get(HEADER..).unwrap_or_default(), id_size);
        Ok((Self { source, id_size, event_pages }, strings))
    }

    /// Only events that last are visited.
    pub fn for_each_event_backwards(
        mut self,
        mut visit: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let (mut bytes, size) = (Vec::new(), 2 * self.id_size + 16);
        for page in self.event_pages.into_iter().rev() {
            bytes.clear();
            append(&mut self.source, page.clone(), &mut bytes)?;
            let damaged = |cause| Error::malformed(cause).at_offset(page.start);
            if bytes.len() % size > 0 {
                return Err(damaged("a page ends inside an event"));
            }
            for event in bytes.rchunks(size) {
                let (ids, numbers) = event.split_at(2 * self.id_size);
                let (kind, label) = ids.split_at(self.id_size);
                let [thread, start, end, upper] =
                    [0, 4, 8, 12].map(|at| little_endian(&numbers[at..at + 4]));
                let span_ns = start | (upper >> 16) << 32..end | (upper & 0xffff) << 32;
                if span_ns.end < span_ns.start {
                    return Err(damaged("an event ends before it starts"));
                } else if span_ns.end < NO_END {
                    visit(Event {
                        kind: little_endian(kind),
                        label: little_endian(label),
                        thread,
                        span_ns,
                    })?;
                }
            }
        }
        Ok(())
    }
}
