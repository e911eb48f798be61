//! Writes stacks as folded text, which is the plain form of the model.

use std::io::{self, Write};

use super::frame_table::FrameTable;
use super::order::{Order, Rows};
use super::tree::{NodeId, Tree};
use crate::diagnostics::Unit;

/// Large enough to make system calls rare, small enough to stay in the processor's cache.
pub(crate) const BLOCK_BYTES: usize = 256 << 10;

/// A name up to this long is copied with whatever follows it, which needs no call.
const SHORT_BYTES: usize = 32;
const MOST_DIGITS: usize = u64::MAX.ilog10() as usize + 1;

/// Whether a stack would be read as a comment, or as such a stack with a backslash to escape it.
#[cold]
pub(crate) fn needs_escape(stack: &[u8]) -> bool {
    let backslashes = stack.iter().take_while(|&&byte| byte == b'\\').count();
    matches!(stack[backslashes..], [b'#'] | [b'#', b' ', ..])
}

/// Writes a number without zeros at the end of its decimals, and returns its length.
#[cold]
fn put_decimal(number: u64, decimals: usize, room: &mut [u8]) -> usize {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(number).as_bytes();
    let length = digits.len().max(decimals + 1);
    let point = length - decimals;
    room[..length].fill(b'0');
    room[length - digits.len()..length].copy_from_slice(digits);
    room.copy_within(point..length, point + 1);
    room[point] = b'.';
    room[point + 1..=length]
        .iter()
        .rposition(|&it| it != b'0')
        .map_or(point, |last| point + 2 + last)
}

/// Lines, in a buffer that has room after them.
#[derive(Default)]
pub(crate) struct Text {
    buffer: Vec<u8>,
    length: usize,
}

impl Text {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// `name` is the leaf with what follows it in memory, and its length.
    #[inline(always)]
    fn push_line<const N: usize>(
        &mut self,
        callers: &[u8],
        (name, name_length): (&[u8], usize),
        numbers: [u64; N],
        decimals: usize,
    ) {
        let most = callers.len() + name_length + SHORT_BYTES + N * (2 + MOST_DIGITS) + 2;
        if self.buffer.len() < self.length + most {
            self.buffer.resize(self.length + most + (16 << 10), 0);
        }
        let (room, mut at) = (&mut self.buffer[self.length..], callers.len());
        room[..at].copy_from_slice(callers);
        match name.first_chunk::<SHORT_BYTES>() {
            Some(short) if name_length <= SHORT_BYTES => {
                room[at..at + SHORT_BYTES].copy_from_slice(short)
            }
            _ => room[at..at + name_length].copy_from_slice(&name[..name_length]),
        }
        at += name_length;
        if matches!(room[0], b'#' | b'\\') && needs_escape(&room[..at]) {
            room.copy_within(..at, 1);
            (room[0], at) = (b'\\', at + 1);
        }
        for number in numbers {
            room[at] = b' ';
            if decimals > 0 {
                at += 1 + put_decimal(number, decimals, &mut room[at + 1..]);
                continue;
            }
            let mut digits = itoa::Buffer::new();
            let digits = digits.format(number).as_bytes();
            room[at + 1..][..digits.len()].copy_from_slice(digits);
            at += 1 + digits.len();
        }
        room[at] = b'\n';
        self.length += at + 1;
    }
}

/// The lines of a tree: each stack, followed by the numbers that `columns` gives for it.
pub(crate) struct Lines<'a, C> {
    pub frames: &'a FrameTable,
    pub tree: &'a Tree,
    pub order: Order,
    decimals: usize,
    columns: C,
}

impl<'a, const N: usize, C: Fn(NodeId) -> [u64; N]> Lines<'a, C> {
    pub fn new(frames: &'a FrameTable, tree: &'a Tree, unit: &Unit, columns: C) -> Self {
        Self {
            frames,
            tree,
            order: Order::of_listed(frames),
            decimals: unit.decimals() as usize,
            columns,
        }
    }

    pub fn rows(&self) -> Rows {
        self.order.rows(self.frames, self.tree)
    }

    /// Fills `block` until it has `limit` bytes. Returns false if the rows ran out first.
    pub fn render(&self, rows: &mut Rows, block: &mut Text, limit: usize) -> bool {
        block.length = 0;
        let Self { order, frames, tree, decimals, columns } = self;
        while block.length < limit {
            let row = rows.visit_next(
                order,
                frames,
                tree,
                #[inline(always)]
                |callers, node| {
                    block.push_line(
                        callers,
                        frames.names.get_padded(tree.label(node)),
                        columns(node),
                        *decimals,
                    );
                },
            );
            if row.is_none() {
                return false;
            }
        }
        true
    }

    /// Writes what is left of `rows`.
    pub fn write_rest(
        &self,
        rows: &mut Rows,
        block: &mut Text,
        writer: &mut dyn Write,
    ) -> io::Result<()> {
        loop {
            let has_more = self.render(rows, block, BLOCK_BYTES / 2);
            writer.write_all(block.bytes())?;
            if !has_more {
                return Ok(());
            }
        }
    }

    pub fn write(&self, writer: &mut dyn Write) -> io::Result<()> {
        self.write_rest(&mut self.rows(), &mut Text::default(), writer)?;
        writer.flush()
    }
}
