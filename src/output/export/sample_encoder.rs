//! pprof's `Sample` message. Samples are nearly all of a profile's bytes, and a stack shares most of
//! its locations with the one before, so they are encoded here and not by prost.

use crate::scan::number::push_leb128;

const SAMPLE_KEY: u8 = 2 << 3 | 2;
const LOCATIONS_KEY: u8 = 1 << 3 | 2;
const VALUES_KEY: u8 = 2 << 3 | 2;

#[derive(Default)]
pub(super) struct SampleEncoder {
    /// The locations of the open stack, leaf first, so it grows from its end.
    locations: Vec<u8>,
    /// How many bytes the stack has down to each depth.
    lengths: Vec<usize>,
    numbers: Vec<u8>,
    sample: Vec<u8>,
}

#[inline]
fn push_field(key: u8, content: &[u8], into: &mut Vec<u8>) {
    into.push(key);
    push_leb128(content.len() as u64, into);
    into.extend_from_slice(content);
}

impl SampleEncoder {
    /// Makes a location the leaf of the open stack, below as many as `depth` of those before.
    #[inline]
    pub fn enter(&mut self, depth: usize, location: u64) {
        self.numbers.clear();
        push_leb128(location, &mut self.numbers);
        self.lengths.truncate(depth);
        let length = self.lengths.last().unwrap_or(&0) + self.numbers.len();
        self.lengths.push(length);
        if self.locations.len() < length {
            self.locations.splice(..0, vec![0; length]);
        }
        let start = self.locations.len() - length;
        self.locations[start..][..self.numbers.len()].copy_from_slice(&self.numbers);
    }

    /// Appends the open stack as a sample, unless all of its values are 0.
    #[inline]
    pub fn push(&mut self, values: impl Iterator<Item = u64>, into: &mut Vec<u8>) {
        self.numbers.clear();
        values.for_each(|value| push_leb128(value, &mut self.numbers));
        if self.numbers.iter().all(|&byte| byte == 0) {
            return;
        }
        let start = self.locations.len() - self.lengths.last().unwrap_or(&0);
        self.sample.clear();
        push_field(LOCATIONS_KEY, &self.locations[start..], &mut self.sample);
        push_field(VALUES_KEY, &self.numbers, &mut self.sample);
        push_field(SAMPLE_KEY, &self.sample, into);
    }
}
