//! Reads the numbers and records that a chunk is made of.

use std::fmt;

use crate::diagnostics::Error;

/// Damage, at an offset in its chunk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub at: usize,
    pub cause: &'static str,
}

impl Fault {
    /// As an error reads, but free until it is shown, since few warnings are.
    pub fn in_input(self, chunk_offset: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| write!(f, "{}", self.into_error(chunk_offset)))
    }

    pub fn into_error(self, chunk_offset: u64) -> Error {
        Error::malformed(self.cause).at_offset(chunk_offset.saturating_add(self.at as u64))
    }
}

pub(crate) type Decoded<T> = Result<T, Fault>;

/// A place in a chunk. `bytes` starts where the chunk does, and ends where reading must stop.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at }
    }

    pub fn fault(&self, cause: &'static str) -> Fault {
        Fault { at: self.at, cause }
    }

    #[cold]
    fn overrun(&self) -> Fault {
        self.fault("a value runs past the end of its record")
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Decoded<u8> {
        let byte = *self.bytes.get(self.at).ok_or_else(|| self.overrun())?;
        self.at += 1;
        Ok(byte)
    }

    /// Seven bits to a byte, lowest first, except that a ninth byte has eight.
    #[inline(always)]
    pub fn number(&mut self) -> Decoded<u64> {
        let mut number = 0;
        for place in 0..8 {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << (7 * place);
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Ok(number | u64::from(self.byte()?) << 56)
    }

    #[inline]
    pub fn take(&mut self, length: u64) -> Decoded<&'a [u8]> {
        let taken =
            usize::try_from(length).ok().and_then(|it| self.bytes.get(self.at..)?.get(..it));
        let taken = taken.ok_or_else(|| self.overrun())?;
        self.at += taken.len();
        Ok(taken)
    }

    /// Moves past a record, which starts with its whole size and its type. Returns the type and
    /// the rest. For `None` it has not moved.
    #[inline(always)]
    pub fn record(&mut self) -> Option<(u64, Cursor<'a>)> {
        let mut body = *self;
        let end = self.at.checked_add(usize::try_from(body.number().ok()?).ok()?)?;
        body.bytes = self.bytes.get(..end)?;
        let type_id = body.number().ok()?;
        self.at = end;
        Some((type_id, body))
    }
}
