//! The fields of a sample.

use std::ops::Range;

use super::attribute::{Attribute, has};
use super::description::Description;
use super::fields::Fields;
use super::tape::Record;

const COUNTER_TIMES: u64 = 0b11;
const COUNTER_ID: u64 = 1 << 2;
const COUNTER_GROUP: u64 = 1 << 3;
const COUNTER_LOST: u64 = 1 << 4;
const BRANCH_INDEX: u64 = 1 << 17;
const BRANCH_COUNTERS: u64 = 1 << 19;
const REGISTERS_OF_64_BITS: u64 = 2;

/// Entries of a call chain from here up say whose addresses follow.
const FIRST_MARKER: u64 = -4095i64 as u64;
const KERNEL_MARKER: u64 = -128i64 as u64;
const USER_MARKER: u64 = -512i64 as u64;

/// Whose address space an address is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Kernel,
    User,
    /// A virtual machine's.
    Guest,
    /// Such as a hypervisor's.
    Other,
}

impl Mode {
    pub(crate) fn of(record: &Record) -> Self {
        match record.misc & 7 {
            1 => Self::Kernel,
            2 => Self::User,
            4 | 5 => Self::Guest,
            _ => Self::Other,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Sample {
    record: Record,
    /// The place of its event among the attributes.
    pub event: usize,
    pub ip: Option<u64>,
    /// The ids of the process and the thread.
    pub task: Option<(i32, i32)>,
    pub time_ns: Option<u64>,
    pub cpu: Option<u32>,
    pub period: Option<u64>,
    pub is_64_bit: bool,
    register_mask: u64,
    // These lie in the record's body.
    counters: Range<u16>,
    chain: Range<u16>,
    registers: Range<u16>,
    stack: Range<u16>,
}

/// Reads a sample's fields in their order, each only if the event has it.
struct Layout<'a> {
    attribute: &'a Attribute,
    fields: Fields<'a>,
    length: usize,
}

impl Layout<'_> {
    #[inline]
    fn word(&mut self, field: u64) -> Option<Option<u64>> {
        if self.attribute.has(field) { self.fields.u64().map(Some) } else { Some(None) }
    }

    #[inline]
    fn words(&mut self, count: u64) -> Option<Range<u16>> {
        let start = self.length - self.fields.0.len();
        Some(start as u16..(start + self.fields.words(count)?.len()) as u16)
    }

    /// Each counter starts with its value, and ends with its id and its losses.
    fn counters(&mut self) -> Option<Range<u16>> {
        let format = self.attribute.counter_fields;
        if format & COUNTER_GROUP == 0 {
            return self.words(words_per_counter(format));
        }
        let count = self.fields.u64()?;
        self.words((format & COUNTER_TIMES).count_ones().into())?;
        self.words(count.checked_mul(words_per_counter(format))?)
    }

    /// Where the raw data lies.
    fn raw_data(&mut self) -> Option<Range<usize>> {
        let length = if self.attribute.has(has::RAW) { self.fields.u32()? } else { 0 };
        let start = self.length - self.fields.0.len();
        Some(start..start + self.fields.bytes(length.into())?.len())
    }

    fn pass_over_branches(&mut self) -> Option<()> {
        if let Some(count) = self.word(has::BRANCHES)? {
            let flag = |flag| u64::from(self.attribute.branch_fields & flag != 0);
            let words = count.checked_mul(3 + flag(BRANCH_COUNTERS))?;
            self.words(words.checked_add(flag(BRANCH_INDEX))?)?;
        }
        Some(())
    }

    /// The dump has a fixed size, and is followed by how much of it was filled.
    #[inline]
    fn stack(&mut self) -> Option<Range<u16>> {
        let Some(size @ 1..) = self.word(has::STACK)? else { return Some(0..0) };
        let start = self.words(size / 8)?.start;
        Some(start..start + self.fields.u64().filter(|&filled| filled <= size / 8 * 8)? as u16)
    }
}

fn words_per_counter(format: u64) -> u64 {
    let times = if format & COUNTER_GROUP == 0 { COUNTER_TIMES } else { 0 };
    1 + u64::from((format & (times | COUNTER_ID | COUNTER_LOST)).count_ones())
}

fn word_at(bytes: &[u8], index: usize) -> Option<u64> {
    bytes.as_chunks().0.get(index).copied().map(u64::from_le_bytes)
}

impl Sample {
    /// Returns `None` if it is damaged, or of no known event.
    #[inline]
    pub fn parse(record: Record, description: &Description) -> Option<Self> {
        let event = description.place_of_writer(&record)?;
        let attribute = &description.attributes[event];
        let mut layout = Layout { attribute, fields: record.fields(), length: record.body().len() };
        layout.word(has::IDENTIFIER)?;
        let ip = layout.word(has::IP)?;
        let task = layout.word(has::TID)?.map(|ids| (ids as i32, (ids >> 32) as i32));
        let time_ns = layout.word(has::TIME)?;
        layout.fields.bytes(attribute.bytes_of(has::ADDRESS | has::ID | has::STREAM) as u64)?;
        let cpu = layout.word(has::CPU)?.map(|cpu| cpu as u32);
        let period = layout.word(has::PERIOD)?.or(attribute.fixed_period());
        let counters = if attribute.has(has::COUNTERS) { layout.counters()? } else { 0..0 };
        let depth = layout.word(has::CHAIN)?.unwrap_or(0);
        let chain = layout.words(depth)?;
        let raw = layout.raw_data()?;
        layout.pass_over_branches()?;
        // A thread of the kernel has no user registers.
        let abi = layout.word(has::REGISTERS)?.unwrap_or(0);
        let register_mask = if abi == 0 { 0 } else { attribute.registers };
        let registers = layout.words(register_mask.count_ones().into())?;
        let stack = layout.stack()?;
        let is_64_bit = abi == REGISTERS_OF_64_BITS;
        let sample = Self {
            record,
            event,
            ip,
            task,
            time_ns,
            cpu,
            period,
            is_64_bit,
            register_mask,
            counters,
            chain,
            registers,
            stack,
        };
        match attribute.has(has::RAW) && attribute.is_off_cpu() {
            true => sample.into_off_cpu(raw, attribute),
            false => Some(sample),
        }
    }

    /// A BPF program writes these samples, and puts the thread that waited, the nanoseconds and
    /// the chain in the raw data. The usual fields describe that program.
    fn into_off_cpu(self, raw: Range<usize>, attribute: &Attribute) -> Option<Self> {
        let fields = Fields(self.record.body().get(raw.clone())?);
        let mut layout = Layout { attribute, fields, length: raw.end };
        let task = Some((layout.fields.i32()?, layout.fields.i32()?));
        let (period, depth) = (Some(layout.fields.u64()?), layout.fields.u64()?);
        let chain = layout.words(depth)?;
        Some(Self { ip: None, task, period, chain, register_mask: 0, stack: 0..0, ..self })
    }

    #[inline]
    fn part(&self, range: &Range<u16>) -> &[u8] {
        &self.record.body()[range.start.into()..range.end.into()]
    }

    pub fn mode(&self) -> Mode {
        Mode::of(&self.record)
    }

    /// The id and value of each counter that was read with it, as `perf record -e '{a,b}:S'` does.
    #[inline]
    pub fn counters(
        &self,
        attribute: &Attribute,
    ) -> impl ExactSizeIterator<Item = (u64, u64)> + use<'_> {
        let format = attribute.counter_fields;
        let counters = if format & COUNTER_ID == 0 { &[] } else { self.part(&self.counters) };
        let words = words_per_counter(format) as usize;
        let id_at = words.saturating_sub(1 + usize::from(format & COUNTER_LOST != 0));
        let word = |counter, at| word_at(counter, at).unwrap_or(0);
        counters.chunks_exact(8 * words).map(move |it| (word(it, id_at), word(it, 0)))
    }

    /// The addresses that the kernel collected, innermost first. With each is whether it is the
    /// first of its address space, and so no return address.
    #[inline]
    pub fn chain(&self) -> impl Iterator<Item = (Mode, u64, bool)> {
        let (mut mode, mut is_first) = (Mode::User, true);
        let entries = self.part(&self.chain).as_chunks().0.iter().copied().map(u64::from_le_bytes);
        entries.filter_map(move |entry| {
            if entry < FIRST_MARKER {
                return Some((mode, entry, std::mem::take(&mut is_first)));
            }
            mode = match entry {
                KERNEL_MARKER => Mode::Kernel,
                USER_MARKER => Mode::User,
                _ => Mode::Other,
            };
            is_first = true;
            None
        })
    }

    /// One of the user's registers, by perf's number, which is below 64.
    #[inline]
    pub fn register(&self, number: u8) -> Option<u64> {
        let before = (self.register_mask & ((1 << number) - 1)).count_ones() as usize;
        word_at(self.part(&self.registers), before)
            .filter(|_| self.register_mask >> number & 1 == 1)
    }

    /// A copy of the user's stack, from the stack pointer up.
    #[inline]
    pub fn stack(&self) -> &[u8] {
        self.part(&self.stack)
    }
}
