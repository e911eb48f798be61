//! UTF-16 to UTF-8, as a stream.

use std::io::{self, Read};

use super::peek::Peek;

/// The bytes that `byte_order` needs.
pub(super) const PROBE_BYTES: usize = 16;
const BLOCK_BYTES: usize = 32 << 10;
/// Stands for a broken code unit. The scrubber reports it with its line, like any invalid byte.
const INVALID: u8 = 0xff;

type ByteOrder = fn([u8; 2]) -> u16;

/// Knows UTF-16 by its byte-order mark, or by ASCII text with every other byte 0.
pub(super) fn byte_order(start: &[u8]) -> Option<ByteOrder> {
    let (units, _) = start.as_chunks::<2>();
    let orders: [ByteOrder; 2] = [u16::from_le_bytes, u16::from_be_bytes];
    orders.into_iter().find(|order| {
        let is_ascii = |&unit: &[u8; 2]| matches!(order(unit), 9..=126);
        let has_mark = units.first().is_some_and(|&unit| order(unit) == 0xfeff);
        let is_utf32 = units.get(1) == Some(&[0, 0]);
        (has_mark && !is_utf32) || (start.len() == PROBE_BYTES && units.iter().all(is_ascii))
    })
}

pub(super) struct Utf16<R> {
    inner: Peek<R>,
    order: ByteOrder,
    decoded: io::Cursor<Vec<u8>>,
}

impl<R: Read> Utf16<R> {
    pub fn new(inner: Peek<R>, order: ByteOrder) -> Self {
        Self { inner, order, decoded: io::Cursor::default() }
    }

    fn decode_block(&mut self) -> io::Result<()> {
        self.decoded.set_position(0);
        let text = self.decoded.get_mut();
        text.clear();
        let block = self.inner.peek(BLOCK_BYTES)?;
        let (mut units, odd_byte) = block.as_chunks::<2>();
        if let [whole @ .., last] = units
            && block.len() == BLOCK_BYTES
            && matches!((self.order)(*last), 0xd800..0xdc00)
        {
            units = whole; // the other half of the pair is in the next block
        }
        for decoded in char::decode_utf16(units.iter().copied().map(self.order)) {
            match decoded {
                Ok(c) if c.is_ascii() => text.push(c as u8),
                Ok(c) => text.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(_) => text.push(INVALID),
            }
        }
        text.extend(odd_byte.iter().map(|_| INVALID));
        let used = 2 * units.len() + odd_byte.len();
        io::BufRead::consume(&mut self.inner, used);
        Ok(())
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            self.decode_block()?;
        }
        self.decoded.read(into)
    }
}
