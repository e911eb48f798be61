//! A reader that can look ahead, on pipes too.

use std::io::{self, BufRead, Read};

/// How much `fill_buf` asks for.
const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct Peek<R> {
    inner: R,
    ahead: Vec<u8>,
    at: usize,
    /// A terminal would wait for more if it were read again after its end.
    has_ended: bool,
}

impl<R: Read> Peek<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, ahead: Vec::new(), at: 0, has_ended: false }
    }

    /// The next `length` bytes; fewer only at the end of the input.
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        let missing = length.saturating_sub(self.ahead.len() - self.at);
        if missing > 0 && !self.has_ended {
            self.ahead.drain(..self.at);
            self.at = 0;
            self.ahead.reserve(missing);
            let read = (&mut self.inner).take(missing as u64).read_to_end(&mut self.ahead)?;
            self.has_ended = read < missing;
        }
        let ahead = &self.ahead[self.at..];
        Ok(&ahead[..length.min(ahead.len())])
    }
}

impl<R: Read> Read for Peek<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.at < self.ahead.len() {
            let read = (&self.ahead[self.at..]).read(into)?;
            self.at += read;
            return Ok(read);
        }
        while !self.has_ended && !into.is_empty() {
            match self.inner.read(into) {
                Ok(0) => self.has_ended = true,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
        Ok(0)
    }
}

impl<R: Read> BufRead for Peek<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.ahead.len() {
            self.peek(BUFFER_BYTES)?;
        }
        Ok(&self.ahead[self.at..])
    }

    fn consume(&mut self, length: usize) {
        self.at = self.ahead.len().min(self.at.saturating_add(length));
    }
}
