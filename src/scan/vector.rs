//! Sixty-four bytes at a time, with the widest instructions that the processor has.
//!
//! Code that uses a [`Window`] is generic over [`Simd`], and is entered through [`vectorised`]. All
//! of it must be `#[inline(always)]`, closures too, or it is compiled for the narrowest.

use std::ops::Range;

pub(crate) use fearless_simd::Simd;
use fearless_simd::prelude::*;
use fearless_simd::{Level, i8x64, u8x16, u8x64, u16x32, u32x8, u32x16, u64x8};

pub(crate) const WIDTH: usize = 64;

/// Evaluates an expression with a [`Simd`] for this processor.
macro_rules! vectorised {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!($crate::scan::vector::level(), $simd => $body)
    };
}
pub(crate) use vectorised;

/// As `vectorised`, with the instructions that every such processor has. Nothing is chosen at run
/// time, so it suits a scan of a few bytes.
macro_rules! at_baseline {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::baseline(), $simd => $body)
    };
}
pub(super) use at_baseline;

/// As [`Window`], for sixteen bytes.
pub(super) struct Bytes16<S: Simd>(u8x16<S>);

impl<S: Simd> Bytes16<S> {
    #[inline(always)]
    pub fn of(simd: S, bytes: &[u8; 16]) -> Self {
        Self(u8x16::load_array_ref(simd, bytes))
    }

    #[inline(always)]
    pub fn equal_to(self, byte: u8) -> u32 {
        self.0.simd_eq(byte).to_bitmask() as u32
    }

    #[inline(always)]
    pub fn within(self, first: u8, last: u8) -> u32 {
        (self.0 - first).simd_le(last - first).to_bitmask() as u32
    }
}

#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if tests::USES_BASELINE.get() {
        return Level::baseline();
    }
    Level::new()
}

#[derive(Clone, Copy)]
pub(crate) struct Window<S: Simd>(u8x64<S>);

/// In each mask, bit `n` stands for byte `n`.
impl<S: Simd> Window<S> {
    /// `text` must be padded, so that it has 64 bytes from `start` on.
    #[inline(always)]
    pub fn at(simd: S, text: &[u8], start: usize) -> Self {
        let start = start as u32 as usize; // so that one comparison checks both ends
        Self(u8x64::from_slice(simd, &text[start..start + WIDTH]))
    }

    #[inline(always)]
    pub fn equal_to(self, byte: u8) -> u64 {
        self.0.simd_eq(byte).to_bitmask()
    }

    #[inline(always)]
    pub fn within(self, first: u8, last: u8) -> u64 {
        (self.0 - first).simd_le(last - first).to_bitmask()
    }

    #[inline(always)]
    pub fn digits(self) -> u64 {
        self.within(b'0', b'9')
    }

    #[inline(always)]
    pub fn unlike(self, other: Self) -> u64 {
        !self.0.simd_eq(other.0).to_bitmask()
    }
}

/// The lowest `count` bits.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count < WIDTH { !(u64::MAX << count) } else { u64::MAX }
}

/// Where the first `byte` from `start` on is, or with `is_wanted` false the first other byte. It
/// gives up at `limit`, and then returns that or more.
#[inline(always)]
pub(crate) fn find<S: Simd>(
    simd: S,
    text: &[u8],
    span: Range<usize>,
    byte: u8,
    is_wanted: bool,
) -> usize {
    let mut at = span.start;
    loop {
        let equal = Window::at(simd, text, at).equal_to(byte);
        let found = if is_wanted { equal } else { !equal };
        at += found.trailing_zeros() as usize;
        if found != 0 || at >= span.end {
            return at;
        }
    }
}

/// Where a span ends without the spaces that pad it. There must be 64 bytes before it.
#[inline(always)]
pub(crate) fn end_of_padded<S: Simd>(simd: S, text: &[u8], span: Range<usize>) -> usize {
    let mut end = span.end;
    loop {
        let spaces = Window::at(simd, text, end - WIDTH).equal_to(b' ').leading_ones();
        end -= spaces as usize;
        if spaces < WIDTH as u32 || end <= span.start {
            return end.max(span.start);
        }
    }
}

/// Whether two padded texts are the same for `length` bytes from their given starts.
#[inline(always)]
pub(crate) fn are_equal<S: Simd>(
    simd: S,
    a: (&[u8], usize),
    b: (&[u8], usize),
    length: usize,
) -> bool {
    let (mut done, mut differences) = (0, 0);
    loop {
        let unlike = Window::at(simd, a.0, a.1 + done).unlike(Window::at(simd, b.0, b.1 + done));
        differences |= unlike & low_bits(length - done);
        done += WIDTH;
        if done >= length {
            return differences == 0;
        }
    }
}

/// A quick hash of pieces of padded text. It has no key, so a table that uses it bounds its probes.
#[derive(Clone, Copy)]
pub(crate) struct Hasher<S: Simd>(u32x16<S>);

impl<S: Simd> Hasher<S> {
    /// Odd, and different in each lane.
    const FACTORS: [u32; 16] = {
        let (mut factors, mut lane) = ([0x9e37_79b1u32; 16], 1);
        while lane < factors.len() {
            factors[lane] = factors[lane - 1].wrapping_mul(0x85eb_ca6b).rotate_left(13) | 1;
            lane += 1;
        }
        factors
    };

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self(u32x16::load_array(simd, Self::FACTORS))
    }

    #[inline(always)]
    pub fn write(&mut self, text: &[u8], start: usize, length: usize) {
        /// A window on this keeps the first bytes of another.
        const KEEP: [u8; 2 * WIDTH] = {
            let mut keep = [0; 2 * WIDTH];
            keep.split_at_mut(WIDTH).0.copy_from_slice(&[0xff; WIDTH]);
            keep
        };
        let (simd, mut done) = (self.0.simd, 0);
        loop {
            let keep = Window::at(simd, &KEEP, WIDTH - (length - done).min(WIDTH));
            let words: u32x16<S> = (Window::at(simd, text, start + done).0 & keep.0).bitcast();
            let mixed = (self.0 ^ words) * u32x16::load_array(simd, Self::FACTORS);
            self.0 = mixed ^ (mixed >> 15);
            done += WIDTH;
            if done >= length {
                return;
            }
        }
    }

    #[inline(always)]
    pub fn finish(self) -> u32 {
        self.0.reduce_sum()
    }
}

/// A weak hash of a text that may run to kilobytes: Fletcher's sums, in each lane.
#[inline(always)]
pub(crate) fn sum_of_block<S: Simd>(simd: S, text: &[u8]) -> u32 {
    let mut short = [0; WIDTH];
    let last = text.last_chunk().unwrap_or_else(|| {
        short[..text.len()].copy_from_slice(text);
        &short
    });
    let factors = u32x16::load_array(simd, Hasher::<S>::FACTORS);
    let mut sums: u32x16<S> = u8x64::load_array_ref(simd, last).bitcast();
    let mut weighted = u32x16::splat(simd, text.len() as u32);
    for block in text.as_chunks().0 {
        weighted += sums;
        sums += u8x64::load_array_ref(simd, block).bitcast::<u32x16<S>>();
    }
    let mixed = (sums ^ (sums >> 15)) * factors + weighted;
    let mixed = (mixed ^ (mixed >> 15)) * factors;
    (mixed ^ (mixed >> 15)).reduce_sum()
}

/// Four numbers in padded text. `None` unless each is 1 to 16 digits.
#[inline(always)]
pub(crate) fn four_numbers<S: Simd>(
    simd: S,
    text: &[u8],
    spans: [Range<usize>; 4],
) -> Option<[u64; 4]> {
    /// A piece of this keeps the last bytes of another.
    const KEEP: [u8; 32] = {
        let mut keep = [0; 32];
        keep.split_at_mut(16).1.copy_from_slice(&[0xff; 16]);
        keep
    };
    let mut lanes = [u8x16::splat(simd, 0); 4];
    for (lane, span) in lanes.iter_mut().zip(spans) {
        let keep = KEEP.get(span.len()..span.len() + 16).filter(|_| !span.is_empty())?;
        let bytes = u8x16::from_slice(simd, &text[span.end - 16..span.end]);
        *lane = (bytes - b'0') & u8x16::from_slice(simd, keep);
    }
    let digits = lanes[0].combine(lanes[1]).combine(lanes[2].combine(lanes[3]));
    if digits.simd_gt(9).to_bitmask() != 0 {
        return None;
    }
    let pairs = (digits.bitcast::<u16x32<S>>() * (10 << 8 | 1)) >> 8;
    let fours = (pairs.bitcast::<u32x16<S>>() * (100 << 16 | 1)) >> 16;
    let fours: u64x8<S> = fours.bitcast();
    let eights = ((fours & 0xffff) * 10_000 + (fours >> 32)).to_array();
    Some([0, 2, 4, 6].map(|at| eights[at] * 100_000_000 + eights[at + 1]))
}

/// Writes the places of a mask's set bits, from `start` on, and some junk after them.
#[inline(always)]
pub(crate) fn write_places<S: Simd>(
    simd: S,
    mut mask: u64,
    start: u32,
    usual_count: usize,
    room: &mut [u32; WIDTH + 8],
) {
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx512().is_some() && mask.count_ones() <= 16 {
        const PLACES: [u8; WIDTH] = {
            let (mut places, mut at) = ([0; WIDTH], 0);
            while at < WIDTH {
                places[at] = at as u8;
                at += 1;
            }
            places
        };
        let mask = fearless_simd::mask8x64::from_bitmask(simd, mask);
        let (low, high) =
            u8x64::load_array(simd, PLACES).compress(mask).split().0.split().0.widen();
        let (low, high) = low.combine(high).widen();
        return (low.combine(high) + start).store_slice(&mut room[..16]);
    }
    if usual_count > 8 {
        static PLACES_IN_BYTE: [[u32; 8]; 256] = {
            let (mut table, mut at) = ([[0; 8]; 256], 0);
            while at < 256 * 8 {
                let (byte, bit) = (at / 8, at % 8);
                table[byte][(byte & !(usize::MAX << bit)).count_ones() as usize] = bit as u32;
                at += 1;
            }
            table
        };
        let (mut count, mut start) = (0, u32x8::splat(simd, start));
        for byte in mask.to_le_bytes() {
            let places = u32x8::load_array_ref(simd, &PLACES_IN_BYTE[usize::from(byte)]);
            (places + start).store_slice(&mut room[count..count + 8]);
            (count, start) = (count + byte.count_ones() as usize, start + 8);
        }
        return;
    }
    // Writing a few places whether or not they are there saves a branch that nothing predicts.
    for places in room.chunks_exact_mut(usual_count) {
        for place in places {
            *place = start + mask.trailing_zeros();
            mask &= mask.wrapping_sub(1);
        }
        if mask == 0 {
            break;
        }
    }
}

/// Whether text is ASCII without a NUL or an escape character.
pub(crate) fn is_plain(text: &[u8]) -> bool {
    #[inline(always)]
    fn are_plain<S: Simd>(simd: S, blocks: &[[u8; WIDTH]]) -> bool {
        // As signed numbers, NUL and all that is not ASCII are below 1. An escape is made 0.
        let mut least = i8x64::splat(simd, 1);
        for block in blocks {
            let bytes: i8x64<S> = u8x64::load_array_ref(simd, block).bitcast();
            least = least.min(bytes.min(bytes ^ 0x1b));
        }
        least.reduce_min() > 0
    }
    let (blocks, tail) = text.as_chunks();
    tail.iter().all(|&byte| byte as i8 > 0 && byte != 0x1b)
        && vectorised!(simd => are_plain(simd, blocks))
}

/// Starts to bring an item into the cache, so that several misses overlap.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index).cast::<i8>();
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        Level::baseline().as_sse2().into_iter().for_each(|sse2| fetch(sse2, address));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[cfg(test)]
pub(super) mod tests {
    use std::cell::Cell;

    use proptest::prelude::*;

    use super::*;
    use crate::scan::marks::Marks;

    thread_local! {
        pub static USES_BASELINE: Cell<bool> = const { Cell::new(false) };
    }

    #[inline(always)]
    fn hash<S: Simd>(simd: S, text: &[u8], span: Range<usize>) -> u32 {
        let mut hasher = Hasher::new(simd);
        hasher.write(text, span.start, span.len());
        hasher.finish()
    }

    proptest! {
        #![proptest_config(crate::scan::seeded(256))]

        #[test]
        fn four_numbers_match_the_standard_library(texts: [(u64, u8); 4], junk in "[/:]?", uses_baseline: bool) {
            USES_BASELINE.set(uses_baseline);
            let mut texts = texts.map(|(number, shift)| (number >> (8 + shift % 56)).to_string());
            texts[2].push_str(&junk);
            let mut padded = vec![b'7'; 16];
            let spans = texts.each_ref().map(|text| {
                padded.extend(text.bytes());
                padded.len() - text.len()..padded.len()
            });
            let parsed = texts.map(|text| text.parse::<u64>().ok().filter(|_| text.len() <= 16));
            let found = vectorised!(simd => four_numbers(simd, &padded, spans));
            prop_assert_eq!(found.map(Vec::from), parsed.into_iter().collect::<Option<Vec<_>>>());
        }

        #[test]
        fn the_widest_and_the_narrowest_match_plain_loops(
            text in " {0,90}[a,7]{0,100}[a,7 \n\u{1b}\0é]{0,3} {0,90}",
            uses_baseline: bool,
        ) {
            USES_BASELINE.set(uses_baseline);
            let padded = [&[b'x'; WIDTH], text.as_bytes(), &[b'x'; 4 * WIDTH]].concat();
            let (bytes, span) = (text.as_bytes(), WIDTH..WIDTH + text.len());
            let places = |is_wanted: fn(u8) -> bool| Vec::from_iter(span.clone().filter(|&at| is_wanted(padded[at])));

            prop_assert_eq!(is_plain(bytes), text.is_ascii() && !text.contains(['\0', '\u{1b}']));
            let end = vectorised!(simd => end_of_padded(simd, &padded, span.clone()));
            prop_assert_eq!(end - WIDTH, text.trim_end_matches(' ').len());
            let start = vectorised!(simd => find(simd, &padded, span.clone(), b' ', false));
            prop_assert_eq!(span.end - start, text.trim_start_matches(' ').len());
            let digits = vectorised!(simd => Window::at(simd, &padded, WIDTH).digits());
            let expected = places(|byte| byte == b'7').into_iter().filter(|&at| at < 2 * WIDTH);
            prop_assert_eq!(digits, expected.map(|at| 1 << (at - WIDTH)).sum::<u64>());
            let mut marks = Marks::default();
            let found = marks.find(&padded, span.clone(), [b',', b'\n']).iter().map(|&at| at as usize);
            prop_assert_eq!(Vec::from_iter(found), places(|byte| b",\n".contains(&byte)));

            let other = [bytes, &[b'y'; 4 * WIDTH]].concat();
            let same_for = |length| vectorised!(simd => are_equal(simd, (&padded, WIDTH), (&other, 0), length));
            prop_assert!(same_for(bytes.len()) && !same_for(bytes.len() + 1));
            let here = vectorised!(simd => hash(simd, &padded, span.clone()));
            USES_BASELINE.set(!uses_baseline);
            prop_assert_eq!(here, vectorised!(simd => hash(simd, &other, 0..bytes.len())));
        }
    }
}
