//! An input's bytes as they are, for binary formats.

use std::io::{self, BufRead, Read, Seek, Write};
use std::sync::Arc;

use super::plain_file::{Counted, PlainFile};
use super::reader::Input;
use super::text::TextSource;
use crate::diagnostics::{Error, ErrorKind, Result};

struct RawBytes<'a, 'r>(&'a mut TextSource<'r>);

impl Read for RawBytes<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.raw.read(into).inspect(|&length| self.0.notes.bytes_read += length as u64)
    }
}

impl BufRead for RawBytes<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.raw.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.0.notes.bytes_read += length as u64;
        self.0.raw.consume(length);
    }
}

impl Input<'_> {
    /// The bytes that are left, decompressed and otherwise unchanged. It is an error to ask for
    /// them after reading text.
    pub fn raw_bytes(&mut self) -> Result<impl BufRead> {
        if self.source.has_started_text() {
            let cause = "an input that has been read as text no longer has its raw bytes";
            return Err(ErrorKind::InvalidOption(cause.into()).into());
        }
        Ok(RawBytes(&mut self.source))
    }

    /// Takes what [`raw_bytes`](Self::raw_bytes) would give, in a form that can seek. A plain file
    /// is used where it lies. A pipe or a compressed stream is first copied to a temporary file,
    /// which has no name and so is never left behind.
    pub fn seekable(&mut self) -> Result<impl Read + Seek + Send + use<>> {
        let is_unread = self.source.notes.bytes_read == 0 && !self.source.has_started_text();
        let mut file = match self.source.plain_file.take() {
            Some(PlainFile { file, progress }) if is_unread && file.metadata()?.is_file() => {
                self.source.replace_bytes(Box::new(io::empty()));
                self.source.notes.bytes_read = file.metadata()?.len();
                Counted(file, progress)
            }
            _ => {
                let in_spool = |error| {
                    Error::from(error).in_file(format_args!(
                        "a temporary file in {} (set TMPDIR to move it)",
                        std::env::temp_dir().display()
                    ))
                };
                let (mut spool, mut bytes) =
                    (tempfile::tempfile().map_err(in_spool)?, self.raw_bytes()?);
                let mut buffer = vec![0; 256 << 10];
                while let length @ 1.. = bytes.read(&mut buffer)? {
                    spool.write_all(&buffer[..length]).map_err(in_spool)?;
                }
                Counted(Arc::new(spool), None)
            }
        };
        file.rewind()?;
        Ok(file)
    }
}
