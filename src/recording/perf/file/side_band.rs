//! The records that say what became of threads and their memory.

use std::ops::Range;

use super::description::BuildId;
use super::fields::{Fields, until_nul};
use super::kind;
use super::sample::Mode;
use super::tape::Record;

/// In a mapping: it holds data. In a fork: perf made it up, and will list the child's mappings.
const SPECIAL: u16 = 1 << 13;
const HAS_BUILD_ID: u16 = 1 << 14;
const WAS_FILTERED: u16 = 1 << 15;
const EXECUTABLE: u32 = 4;
const HUGE_PAGES: u32 = 0x4_0000;
const UNREGISTERED: u16 = 1;

/// What tells a mapped file from another of the same path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Unknown,
    Build(BuildId),
    Inode { major: u32, minor: u32, number: u64, generation: u64 },
}

pub(crate) struct Mapped<'a> {
    pub mode: Mode,
    pub task: (i32, i32),
    pub addresses: Range<u64>,
    /// In the file. For the kernel, the address of the symbol that ends its path.
    pub offset: u64,
    pub is_code: bool,
    pub has_huge_pages: bool,
    pub path: &'a [u8],
    pub identity: Identity,
}

/// A task is the id of a process and that of a thread.
pub(crate) enum SideBand<'a> {
    Mapped(Mapped<'a>),
    Named {
        task: (i32, i32),
        name: &'a [u8],
    },
    Forked {
        task: (i32, i32),
        parent: (i32, i32),
        copies_memory: bool,
    },
    Exited {
        tid: i32,
    },
    /// Code that the kernel made, such as a BPF program. It has no name once it is gone.
    KernelCode {
        addresses: Range<u64>,
        name: Option<&'a [u8]>,
    },
    LostRecords(u64),
    LostSamples(u64),
    Other,
}

fn span(start: u64, length: u64) -> Range<u64> {
    start..start.saturating_add(length)
}

fn identity(misc: u16, mut fields: Fields<'_>) -> Option<Identity> {
    if misc & HAS_BUILD_ID != 0 {
        let length = fields.u32()? & 0xff;
        return BuildId::new(fields.bytes(length.into())?).map(Identity::Build);
    }
    let (major, minor, number) = (fields.u32()?, fields.u32()?, fields.u64()?);
    (number != 0).then_some(Identity::Inode { major, minor, number, generation: fields.u64()? })
}

fn mapped(record: &Record) -> Option<Mapped<'_>> {
    let mut fields = record.fields();
    let task = (fields.i32()?, fields.i32()?);
    let (addresses, offset) = (span(fields.u64()?, fields.u64()?), fields.u64()?);
    let (mut file, mut is_code) = (None, record.misc & SPECIAL == 0);
    let mut has_huge_pages = false;
    if record.kind == kind::MMAP2 {
        file = identity(record.misc, Fields(fields.bytes(24)?));
        let (protection, flags) = (fields.u32()?, fields.u32()?);
        (is_code, has_huge_pages) = (protection & EXECUTABLE != 0, flags & HUGE_PAGES != 0);
    }
    let (mode, identity) = (Mode::of(record), file.unwrap_or(Identity::Unknown));
    let path = until_nul(fields.0);
    Some(Mapped { mode, task, addresses, offset, is_code, has_huge_pages, path, identity })
}

impl<'a> SideBand<'a> {
    /// Returns `None` if it is damaged.
    pub fn parse(record: &'a Record) -> Option<Self> {
        let mut fields = record.fields();
        Some(match record.kind {
            kind::MMAP | kind::MMAP2 => Self::Mapped(mapped(record)?),
            kind::COMM => {
                Self::Named { task: (fields.i32()?, fields.i32()?), name: until_nul(fields.0) }
            }
            kind::FORK | kind::EXIT => {
                let (pid, parent_pid) = (fields.i32()?, fields.i32()?);
                let (tid, parent_tid) = (fields.i32()?, fields.i32()?);
                let (parent, copies_memory) =
                    ((parent_pid, parent_tid), record.misc & SPECIAL == 0);
                match record.kind {
                    kind::FORK => Self::Forked { task: (pid, tid), parent, copies_memory },
                    _ => Self::Exited { tid },
                }
            }
            kind::KSYMBOL => {
                let addresses = span(fields.u64()?, fields.u32()?.into());
                let (_kind, flags) = (fields.u16()?, fields.u16()?);
                let name = (flags & UNREGISTERED == 0).then(|| until_nul(fields.0));
                Self::KernelCode { addresses, name }
            }
            kind::LOST => Self::LostRecords(fields.u64().and(fields.u64())?),
            kind::LOST_SAMPLES if record.misc & WAS_FILTERED == 0 => {
                Self::LostSamples(fields.u64()?)
            }
            _ => Self::Other,
        })
    }
}
