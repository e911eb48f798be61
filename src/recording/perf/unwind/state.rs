//! The registers of one frame, and the step to those of its caller.

use super::processor::Processor;
use crate::recording::perf::file::Sample;

pub(crate) const REGISTERS: usize = 32;
/// All that AArch64's calling convention keeps, and more than x86-64's does.
pub(crate) const MOST_SAVED: usize = 12;

/// How to get from an address to its caller.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// The usual case. The caller's stack pointer is a register plus `offset`, and the saved
    /// registers lie at offsets from that.
    Saved {
        base: u8,
        count: u8,
        offset: i32,
        registers: [u8; MOST_SAVED],
        slots: [i16; MOST_SAVED],
    },
    /// It must be read from the tables each time, as for a signal's frame.
    Intricate,
    /// A thread starts here.
    Outermost,
    /// There are no tables, as for JIT code, so the frame pointer is all there is.
    Missing,
}

/// Why there is no further caller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Outermost,
    /// The rest is beyond the copy of the stack.
    Cut,
    Lost,
}

#[derive(Clone)]
pub(crate) struct State<'a> {
    pub processor: &'static Processor,
    stack: &'a [u8],
    stack_start: u64,
    values: [u64; REGISTERS],
    /// A bit for each of `values` that is known.
    known: u32,
    pub address: u64,
    /// Whether the address follows a call, and is not that of an interrupted instruction.
    pub is_return: bool,
}

impl Rule {
    /// Whether the function has not saved its return address, or not yet.
    pub fn keeps_link_register(&self, processor: &Processor) -> bool {
        matches!(self, Self::Saved { count, registers, .. }
            if !registers[..usize::from(*count)].contains(&(processor.return_address as u8)))
    }
}

impl Processor {
    pub fn link_register(&self, sample: &Sample) -> Option<u64> {
        let value = sample.register(self.return_address as u8).filter(|_| self.has_link_register);
        Some(value? & self.address_mask)
    }
}

impl<'a> State<'a> {
    #[inline]
    pub fn new(processor: &'static Processor, sample: &'a Sample) -> Option<Self> {
        let (mut values, mut known) = ([0; REGISTERS], 0);
        for (at, &number) in processor.registers.iter().enumerate() {
            if let Some(value) = sample.register(number) {
                (values[at], known) = (value, known | 1 << at);
            }
        }
        let address = sample.register(processor.program_counter)?;
        let stack_start = values[usize::from(processor.stack_pointer)];
        let stack = sample.stack();
        Some(Self { processor, stack, stack_start, values, known, address, is_return: false })
    }

    #[inline]
    pub(crate) fn get(&self, register: u16) -> Result<u64, Stop> {
        let value =
            self.values.get(usize::from(register)).filter(|_| self.known >> register & 1 == 1);
        value.copied().ok_or(Stop::Lost)
    }

    #[inline]
    pub(crate) fn set(&mut self, register: u16, value: Option<u64>) {
        if let Some(slot) = self.values.get_mut(usize::from(register)) {
            *slot = value.unwrap_or(0);
            self.known = self.known & !(1 << register) | u32::from(value.is_some()) << register;
        }
    }

    #[inline]
    pub(crate) fn read(&self, address: u64) -> Result<u64, Stop> {
        let at = address.checked_sub(self.stack_start).ok_or(Stop::Lost)?;
        let word = usize::try_from(at).ok().and_then(|at| self.stack.get(at..)?.first_chunk());
        word.copied().map(u64::from_le_bytes).ok_or(Stop::Cut)
    }

    #[inline]
    pub(crate) fn restore(&mut self, register: u16, slot: u64) -> Result<(), Stop> {
        match self.read(slot) {
            Ok(value) => self.set(register, Some(value)),
            Err(stop) if register == self.processor.return_address => return Err(stop),
            // Tables may still name a slot that an epilogue has popped.
            Err(Stop::Lost) => {}
            Err(_) => self.set(register, None),
        }
        Ok(())
    }

    /// Ends a step, once the registers are restored. Each step must go up the stack, so that a
    /// walk ends; only a function that was interrupted may have no frame yet.
    #[inline]
    pub(crate) fn enter_caller(&mut self, from: u64, to: u64, is_signal: bool) -> Result<(), Stop> {
        let Processor { stack_pointer, return_address, address_mask, .. } = *self.processor;
        let address = self.get(return_address)? & address_mask;
        if address == 0 {
            return Err(Stop::Outermost);
        }
        if to < from || (to == from && (self.is_return || is_signal)) {
            return Err(Stop::Lost);
        }
        // AArch64 keeps the return address at a frame's low end, so one frame may reach past the dump.
        let within = if is_signal { to } else { from };
        if within.wrapping_sub(self.stack_start) > self.stack.len() as u64 {
            return Err(if is_signal { Stop::Lost } else { Stop::Cut });
        }
        self.set(stack_pointer, Some(to));
        (self.address, self.is_return) = (address, !is_signal);
        Ok(())
    }

    /// Steps by any rule but an intricate one, for which see `CallFrames::step`.
    #[inline]
    pub fn step(&mut self, rule: &Rule) -> Result<(), Stop> {
        let Processor { stack_pointer, frame_pointer, return_address, .. } = *self.processor;
        let from = self.get(stack_pointer)?;
        let to = match *rule {
            Rule::Saved { base, count, offset, ref registers, ref slots } => {
                let to = self.get(base.into())?.wrapping_add_signed(offset.into());
                for (&register, &slot) in registers.iter().zip(slots).take(count.into()) {
                    self.restore(register.into(), to.wrapping_add_signed(slot.into()))?;
                }
                to
            }
            Rule::Missing => {
                let record = self.get(frame_pointer)?;
                if record == 0 && self.is_return {
                    return Err(Stop::Outermost);
                }
                // Far from the stack, the register holds something else.
                if record < from || record - from > 1 << 20 || record % 8 != 0 {
                    return Err(Stop::Lost);
                }
                self.restore(return_address, record.wrapping_add(8))?;
                self.restore(frame_pointer, record)?;
                record.wrapping_add(16)
            }
            Rule::Outermost => return Err(Stop::Outermost),
            Rule::Intricate => return Err(Stop::Lost),
        };
        self.enter_caller(from, to, false)
    }
}
