//! Writes stacks as folded text, which is the plain form of the model.

use std::io::{self, Write};

use super::frame_table::FrameTable;
use super::order::Rows;
use super::tree::{NodeId, Tree};

/// Large enough to make system calls rare, small enough to stay in the processor's cache.
const BLOCK_BYTES: usize = 64 << 10;

/// Writes each stack, in order, followed by the numbers that `columns` gives for it.
pub(crate) fn write_rows<const N: usize>(
    frames: &FrameTable,
    tree: &Tree,
    writer: &mut dyn Write,
    columns: impl Fn(NodeId) -> [u64; N],
) -> io::Result<()> {
    let mut rows = Rows::new(frames, tree);
    let mut block = Vec::with_capacity(2 * BLOCK_BYTES);
    let mut digits = itoa::Buffer::new();
    while let Some(row) = rows.next_row(frames, tree) {
        block.extend_from_slice(row.prefix);
        block.extend_from_slice(row.leaf);
        for number in columns(row.node) {
            block.push(b' ');
            block.extend_from_slice(digits.format(number).as_bytes());
        }
        block.push(b'\n');
        if block.len() >= BLOCK_BYTES {
            writer.write_all(&block)?;
            block.clear();
        }
    }
    writer.write_all(&block)?;
    writer.flush()
}
