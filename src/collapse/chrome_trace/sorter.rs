//! Sorts millions of small records in a fraction of their size.
//!
//! Each batch is sorted and then packed as differences from the record before, which are mostly
//! a byte or two. The batches are merged as they are read back.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use crate::scan::number::push_leb128;

const BATCH_RECORDS: usize = 1 << 16;
const NEARBY_RECORDS: usize = 256;

#[derive(Default)]
pub(super) struct Sorter<const N: usize> {
    batch: Vec<[i64; N]>,
    packed: Vec<Box<[u8]>>,
}

fn pack<const N: usize>(records: &[[i64; N]]) -> Box<[u8]> {
    let (mut bytes, mut previous) = (Vec::new(), [0; N]);
    for &record in records {
        for (value, before) in record.into_iter().zip(std::mem::replace(&mut previous, record)) {
            let difference = value.wrapping_sub(before);
            push_leb128(((difference << 1) ^ (difference >> 63)) as u64, &mut bytes);
        }
    }
    bytes.into()
}

/// The record after `record`, if `bytes` has one.
fn unpack<const N: usize>(
    mut record: [i64; N],
    bytes: &mut impl Iterator<Item = u8>,
) -> Option<[i64; N]> {
    for value in &mut record {
        let mut zigzag = 0;
        for shift in (0..64).step_by(7) {
            let byte = bytes.next()?;
            zigzag |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        *value = value.wrapping_add((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
    }
    Some(record)
}

impl<const N: usize> Sorter<N> {
    pub fn push(&mut self, record: [i64; N]) {
        // A span is written after the few inside it, so this leaves long runs for the sort to find.
        let later = self.batch.iter().rev().take(NEARBY_RECORDS).take_while(|it| **it > record);
        self.batch.insert(self.batch.len() - later.count(), record);
        if self.batch.len() == BATCH_RECORDS {
            self.end_batch();
        }
    }

    fn end_batch(&mut self) {
        self.batch.sort();
        self.packed.push(pack(&self.batch));
        self.batch.clear();
    }

    pub fn into_sorted(mut self) -> impl Iterator<Item = [i64; N]> {
        self.end_batch();
        let mut batches: Vec<_> = self.packed.into_iter().map(|bytes| bytes.into_iter()).collect();
        let first = |(index, bytes)| Some(Reverse((unpack([0; N], bytes)?, index)));
        let mut fronts: BinaryHeap<_> = batches.iter_mut().enumerate().filter_map(first).collect();
        std::iter::from_fn(move || {
            let mut front = fronts.peek_mut()?;
            let Reverse((record, index)) = *front;
            match unpack(record, &mut batches[index]) {
                Some(next) => *front = Reverse((next, index)),
                None => _ = PeekMut::pop(front),
            }
            Some(record)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_what_a_plain_sort_gives() {
        let scrambled =
            (0..3 * BATCH_RECORDS as i64).map(|n| [n % 3, n.wrapping_mul(0x5851_f42d_4c95_7f2d)]);
        let mut records: Vec<_> =
            scrambled.chain([[i64::MIN, i64::MAX], [i64::MAX, i64::MIN]]).collect();
        let mut sorter = Sorter::default();
        records.iter().for_each(|&record| sorter.push(record));
        records.sort();
        assert!(sorter.into_sorted().eq(records));
    }
}
