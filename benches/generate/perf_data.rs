//! Writes perf recordings in pipe mode, which `perf script` accepts. The tests use it too.

use std::io;

use super::{CALL_PATHS, FUNCTIONS, Generator, name};

/// The ids of a process and of a thread.
pub type Task = (u32, u32);

/// The entries of a chain that say whose addresses follow.
pub const KERNEL: u64 = -128i64 as u64;
pub const USER: u64 = -512i64 as u64;
/// The address, task, time, chain and period.
const USUAL_FIELDS: u64 = 0b1_0010_0111;
const MILLISECOND_NS: u64 = 1_000_000;

pub fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

fn padded(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(8), 0);
    bytes
}

/// A recording of `cpu-clock`, in which each sample has a period of 1.
pub struct Recording {
    pub bytes: Vec<u8>,
    /// Of the next record. It grows by a millisecond with each.
    pub time_ns: u64,
}

impl Recording {
    /// `fields` are those that samples have after the usual ones.
    pub fn new(fields: u64, branch_fields: u64, registers: u64) -> Self {
        let bytes = [&b"PERFILE2"[..], &words(&[16])].concat();
        let mut recording = Self { bytes, time_ns: MILLISECOND_NS };
        let mut attribute = [0; 17];
        attribute[..6].copy_from_slice(&[pair(1, 128), 0, 1, USUAL_FIELDS | fields, 0, 1 << 18]);
        (attribute[9], attribute[10], attribute[16]) = (branch_fields, registers, 1);
        recording.record(64, 0, &words(&attribute));
        recording
    }

    pub fn record(&mut self, kind: u32, misc: u16, body: &[u8]) -> &mut Self {
        let size = u16::try_from(8 + body.len()).expect("a short record");
        self.bytes.extend(words(&[pair(kind, u32::from(size) << 16 | u32::from(misc))]));
        self.bytes.extend(body);
        self
    }

    fn stamp(&mut self, (pid, tid): Task) -> Vec<u8> {
        self.time_ns += MILLISECOND_NS;
        words(&[pair(pid, tid), self.time_ns - MILLISECOND_NS])
    }

    /// A record of the kernel that is no sample.
    pub fn change(&mut self, kind: u32, misc: u16, task: Task, body: &[u8]) -> &mut Self {
        let stamp = self.stamp(task);
        self.record(kind, misc, &[body, &stamp].concat())
    }

    pub fn name(&mut self, task: Task, name: &str) -> &mut Self {
        self.change(3, 0, task, &[words(&[pair(task.0, task.1)]), padded(name)].concat())
    }

    pub fn fork(&mut self, child: Task, parent: Task) -> &mut Self {
        let body = words(&[pair(child.0, parent.0), pair(child.1, parent.1), self.time_ns]);
        self.change(7, 0, child, &body)
    }

    /// Maps a page of code from the start of a file.
    pub fn map(&mut self, task: Task, start: u64, path: &str, id: Option<[u8; 20]>) -> &mut Self {
        let identity = id.map_or(vec![0; 24], |id| [&[20, 0, 0, 0][..], &id].concat());
        let place = words(&[pair(task.0, task.1), start, 4096, 0]);
        let body = [place, identity, words(&[pair(5, 2)]), padded(path)].concat();
        self.change(10, 2 | u16::from(id.is_some()) << 14, task, &body)
    }

    /// Declares 256 bytes of code that the kernel made.
    pub fn kernel_function(&mut self, start: u64, name: &str) -> &mut Self {
        self.change(17, 0, (0, 0), &[words(&[start, pair(256, 1)]), padded(name)].concat())
    }

    /// `chain` is a marker and addresses, innermost first. `more` has the further fields.
    pub fn sample(&mut self, task: Task, chain: &[u64], more: &[u8]) -> &mut Self {
        let ip = words(&[chain.get(1).copied().unwrap_or(0)]);
        let period_and_chain = words(&[&[1, chain.len() as u64], chain].concat());
        let body = [&ip, &self.stamp(task), &period_and_chain, more].concat();
        self.record(9, if chain.first() == Some(&KERNEL) { 1 } else { 2 }, &body)
    }

    pub fn end_round(&mut self) -> &mut Self {
        self.record(68, 0, &[])
    }
}

impl Generator<'_> {
    /// Its functions are of the one kind that a recording names itself, so it needs no other file.
    pub(super) fn perf_data(&mut self) -> io::Result<()> {
        let functions = FUNCTIONS.min(self.bytes_left / 1000 + 50);
        let start = |function: usize| 0xffff_ffff_a000_0000 + 256 * (function % functions) as u64;
        let paths: Vec<(_, Vec<_>)> = self.call_paths(|function| start(function) + 9);
        let mut recording = Recording::new(0, 0, 0);
        (0..functions).for_each(|it| _ = recording.kernel_function(start(it), &name(it, 4, "_")));
        (0..4).for_each(|it| _ = recording.name((4100, 4100 + it), &format!("worker-{it}")));
        while self.bytes_left > 0 {
            for _ in 0..500 {
                let (leaf, callers) = &paths[self.random.skewed(CALL_PATHS)];
                let address = start(*leaf) + self.random.below(200) as u64;
                let chain = [&[KERNEL, address], &callers[..]].concat();
                recording.sample((4100, 4100 + *leaf as u32 % 4), &chain, &[]);
            }
            let round = std::mem::take(&mut recording.end_round().bytes);
            self.bytes_left = self.bytes_left.saturating_sub(round.len());
            self.out.write_all(&round)?;
        }
        Ok(())
    }
}
