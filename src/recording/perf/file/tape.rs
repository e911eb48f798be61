//! Cuts a stream of bytes into records, which stay in the blocks that they were read into.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::fields::Fields;
use super::kind;

/// Four times the longest record.
const BLOCK_BYTES: usize = 256 << 10;
const MOST_SPARE_BLOCKS: usize = 64;
const HEADER_BYTES: usize = 8;

#[derive(Clone)]
pub(crate) struct Record {
    block: Arc<Vec<u8>>,
    body: Range<u32>,
    pub kind: u32,
    pub misc: u16,
}

impl Record {
    #[inline]
    pub fn body(&self) -> &[u8] {
        &self.block[self.body.start as usize..self.body.end as usize]
    }

    #[inline]
    pub(crate) fn fields(&self) -> Fields<'_> {
        Fields(self.body())
    }

    #[inline]
    pub fn size(&self) -> usize {
        HEADER_BYTES + self.body.len()
    }
}

pub(crate) enum Next {
    Record(Record),
    /// The source has no more bytes, for now.
    Dry,
    Damaged,
}

#[derive(Default)]
pub(crate) struct Tape {
    block: Arc<Vec<u8>>,
    unread: Range<usize>,
    /// Oldest first. One is used again once no record lies in it.
    spares: VecDeque<Arc<Vec<u8>>>,
    /// Bytes that follow the last record and are no part of any.
    padding: u64,
    /// Of the next record.
    pub offset: u64,
}

impl Tape {
    /// Whether it stands inside a record.
    pub fn has_leftovers(&self) -> bool {
        !self.unread.is_empty() || self.padding > 0
    }

    pub fn unread(&self) -> &[u8] {
        &self.block[self.unread.clone()]
    }

    pub fn pass_over(&mut self, bytes: u64) {
        let here = bytes.min(self.unread.len() as u64);
        self.unread.start += here as usize;
        self.offset += here;
        self.padding = bytes - here;
    }

    #[inline]
    pub fn next(
        &mut self,
        mut read: impl FnMut(&mut [u8]) -> io::Result<usize>,
    ) -> io::Result<Next> {
        loop {
            let mut header = Fields(&self.block[self.unread.clone()]);
            if let (Some(kind), Some(misc), Some(size)) = (header.u32(), header.u16(), header.u16())
            {
                let (start, size) = (self.unread.start, usize::from(size));
                if size < HEADER_BYTES || !(1..=kind::HIGHEST).contains(&kind) {
                    return Ok(Next::Damaged);
                }
                if size <= self.unread.len() {
                    self.pass_over(size as u64);
                    let body = (start + HEADER_BYTES) as u32..(start + size) as u32;
                    return Ok(Next::Record(Record {
                        block: self.block.clone(),
                        body,
                        kind,
                        misc,
                    }));
                }
            }
            if !self.refill(&mut read)? {
                return Ok(Next::Dry);
            }
        }
    }

    /// Moves on to another block, with the start of a record that this one cut.
    #[inline(never)]
    fn refill(&mut self, read: &mut dyn FnMut(&mut [u8]) -> io::Result<usize>) -> io::Result<bool> {
        let spare = self.spares.pop_front_if(|block| Arc::strong_count(block) == 1);
        let mut block = spare.unwrap_or_else(|| Arc::new(vec![0; BLOCK_BYTES]));
        let (bytes, kept) = (Arc::make_mut(&mut block), self.unread.len());
        bytes[..kept].copy_from_slice(&self.block[self.unread.clone()]);
        let mut filled = kept;
        while filled < BLOCK_BYTES
            && let more @ 1.. = read(&mut bytes[filled..])?
        {
            filled += more;
        }
        if filled < BLOCK_BYTES / 4 {
            // A few records must not hold on to a whole block.
            self.block = Arc::new(bytes[..filled].to_vec());
            self.spares.push_front(block);
        } else {
            self.block = block.clone();
            self.spares.push_back(block);
        }
        if self.spares.len() > MOST_SPARE_BLOCKS {
            self.spares.pop_front();
        }
        self.unread = 0..filled;
        self.pass_over(self.padding);
        Ok(filled > kept)
    }
}
