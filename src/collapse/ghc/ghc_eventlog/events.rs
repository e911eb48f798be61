//! The container: a header that declares the size of each type of event, and then the events.
//! Numbers are big-endian.

use std::io::{self, BufRead, BufReader, Read};

use crate::diagnostics::{Error, ErrorKind, Result};

pub(super) const MAGIC: &[u8] = b"hdrbhetb";
const END_OF_DATA: u16 = 0xffff;
/// As a declared size: each event then states its own.
const VARIABLE: u16 = 0xffff;

#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub kind: u16,
    pub time_ns: u64,
    pub payload: &'a [u8],
}

pub(super) struct Events<R> {
    reader: BufReader<R>,
    offset: u64,
    /// By type.
    sizes: Vec<Option<u16>>,
    payload: Vec<u8>,
}

impl<R: Read> Events<R> {
    fn error(&self, cause: &str) -> Error {
        Error::malformed(cause).at_offset(self.offset)
    }

    #[inline]
    fn count(&mut self, read: io::Result<()>, length: usize) -> Result<()> {
        match read {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(self.error("the eventlog is truncated"))
            }
            read => Ok(read.map(|()| self.offset += length as u64)?),
        }
    }

    #[inline]
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        let read = self.reader.read_exact(&mut bytes);
        self.count(read, N).map(|()| bytes)
    }

    /// Passes over something that comes after its length.
    fn skip_counted(&mut self) -> Result<()> {
        let length = u32::from_be_bytes(self.bytes()?);
        self.offset += io::copy(&mut self.reader.by_ref().take(length.into()), &mut io::sink())?;
        Ok(())
    }

    fn expect(&mut self, marker: &[u8; 4]) -> Result<()> {
        if self.bytes()? == *marker {
            Ok(())
        } else {
            Err(self.error("the eventlog's header is damaged"))
        }
    }

    /// Reads the header.
    pub fn new(reader: R) -> Result<Self> {
        let reader = BufReader::with_capacity(64 << 10, reader);
        let mut events =
            Self { reader, offset: 0, sizes: Vec::new(), payload: vec![0; u16::MAX.into()] };
        if events.bytes::<8>()? != MAGIC {
            return Err(Error::malformed("this is no GHC eventlog: it does not start with `hdrb`"));
        }
        while events.bytes()? == *b"etb\0" {
            let kind = usize::from(u16::from_be_bytes(events.bytes()?));
            events.sizes.resize(events.sizes.len().max(kind + 1), None);
            events.sizes[kind] = Some(u16::from_be_bytes(events.bytes()?));
            // A description, and room for extensions.
            events.skip_counted()?;
            events.skip_counted()?;
            events.expect(b"ete\0")?;
        }
        events.expect(b"hdre")?;
        events.expect(b"datb").map(|()| events)
    }

    pub fn declares(&self, kind: u16) -> bool {
        self.sizes.get(usize::from(kind)).is_some_and(Option::is_some)
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Event<'_>>> {
        let kind = u16::from_be_bytes(self.bytes()?);
        if kind == END_OF_DATA {
            let is_at_end = self.reader.fill_buf()?.is_empty();
            return if is_at_end {
                Ok(None)
            } else {
                match self.reader.fill_buf()?.starts_with(&MAGIC[..4]) {
                    true => Err(ErrorKind::Joined(
                        "a second eventlog follows; give each its own file".into(),
                    )
                    .into()),
                    false => Err(self.error("ignored what follows the end of the eventlog")),
                }
            };
        }
        let Some(&Some(size)) = self.sizes.get(usize::from(kind)) else {
            return Err(self.error("found a type of event that the header does not declare"));
        };
        let time_ns = u64::from_be_bytes(self.bytes()?);
        let size =
            usize::from(if size == VARIABLE { u16::from_be_bytes(self.bytes()?) } else { size });
        let read = self.reader.read_exact(&mut self.payload[..size]);
        self.count(read, size)?;
        Ok(Some(Event { kind, time_ns, payload: &self.payload[..size] }))
    }
}
