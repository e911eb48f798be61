//! The stubs through which a module calls functions whose address the loader fills in.

use std::ops::Range;

use ahash::HashMap;
use object::elf::{self, Rela64, Sym64};
use object::read::elf::{Rela, Sym};
use object::{Architecture, LittleEndian};

use super::elf::{Elf, entries};

type Relocation = Rela64<LittleEndian>;

const STUB_BYTES: u64 = 16;
/// The relocations that have a stub: a jump slot, or a function that is chosen at run time.
const STUB_RELOCATIONS: [u32; 4] = [7, 37, 1026, 1032];
/// x86-64's `endbr64`, and its jump through a slot at a distance from the next instruction.
const LANDING_PAD: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
const JUMP: [u8; 2] = [0xff, 0x25];

pub(super) struct Stub {
    pub addresses: Range<u64>,
    /// Where the name of the function starts in `.dynstr`.
    pub target: u32,
}

struct Targets<'a> {
    imports: &'a [Sym64<LittleEndian>],
    /// The names of the functions that are chosen at run time, by the address of the code that chooses.
    chosen: HashMap<u64, u32>,
}

impl<'a> Targets<'a> {
    fn new(imports: &'a [Sym64<LittleEndian>]) -> Self {
        let mut chosen =
            Vec::from_iter(imports.iter().filter(|it| it.st_type() == elf::STT_GNU_IFUNC));
        // The last alias stays, and a weak one is the less known: `index` for `strchr`.
        chosen.sort_by_key(|it| it.st_bind() != elf::STB_WEAK);
        let chosen = chosen.iter().map(|it| (it.st_value(LittleEndian), it.st_name(LittleEndian)));
        Self { imports, chosen: chosen.collect() }
    }

    fn stub(&self, start: u64, bytes: u64, slot: &Relocation) -> Option<Stub> {
        let target = match slot.r_sym(LittleEndian, false) {
            0 => {
                self.chosen.get(&slot.r_addend(LittleEndian).cast_unsigned()).copied().unwrap_or(0)
            }
            number => self.imports.get(number as usize)?.st_name(LittleEndian),
        };
        Some(Stub { addresses: start..start.checked_add(bytes)?, target })
    }
}

/// These stubs are in the order of the slots that they jump through.
fn in_order(file: &mut Elf, targets: &Targets<'_>) -> Option<Vec<Stub>> {
    let header_bytes = match (file.architecture, file.section(".plt.sec")) {
        (Architecture::X86_64, Some(_)) => 0,
        (Architecture::X86_64, None) => STUB_BYTES,
        (Architecture::Aarch64, _) => 2 * STUB_BYTES,
        _ => return None,
    };
    let table = file.read(".rela.plt");
    let mut slots = Vec::from_iter(entries::<Relocation>(&table));
    let all = slots.len() as u64;
    slots.retain(|slot| STUB_RELOCATIONS.contains(&slot.r_type(LittleEndian, false).0));
    slots.sort_by_key(|slot| slot.r_offset(LittleEndian));
    // Thread-local variables add up to two stubs at the end. Any other size is another layout.
    let least = header_bytes + STUB_BYTES * slots.len() as u64;
    let most = least + if all > slots.len() as u64 { 2 * STUB_BYTES } else { 0 };
    let section = file.section(".plt.sec").or(file.section(".plt"))?;
    let first = section
        .address
        .checked_add(header_bytes)
        .filter(|_| (least..=most).contains(&section.size))?;
    let stubs = slots.iter().zip((first..=u64::MAX).step_by(STUB_BYTES as usize));
    Some(stubs.filter_map(|(slot, start)| targets.stub(start, STUB_BYTES, slot)).collect())
}

/// A function whose address is taken too, as libc's `malloc` is, has its stub in `.plt.got`. Only
/// the stub's code says which slot is its own.
fn by_their_code(file: &mut Elf, targets: &Targets<'_>) -> Option<Vec<Stub>> {
    let section = file.section(".plt.got").filter(|_| file.architecture == Architecture::X86_64);
    let (first, code) = (section?.address, file.read(".plt.got"));
    let bytes = if code.starts_with(&LANDING_PAD) { STUB_BYTES } else { STUB_BYTES / 2 };
    let slot_and_start = |(code, start): (&[u8], u64)| {
        let at = memchr::memmem::find(code, &JUMP)? + JUMP.len();
        let distance = i32::from_le_bytes(*code[at..].first_chunk()?);
        Some((start.wrapping_add(at as u64 + 4).wrapping_add_signed(distance.into()), start))
    };
    let stubs = code.chunks(bytes as usize).zip((first..=u64::MAX).step_by(bytes as usize));
    let starts: HashMap<_, _> = stubs.filter_map(slot_and_start).collect();
    let table = file.read(".rela.dyn");
    let stub =
        |slot: &Relocation| targets.stub(*starts.get(&slot.r_offset(LittleEndian))?, bytes, slot);
    Some(entries(&table).iter().filter_map(stub).collect())
}

pub(super) fn find(file: &mut Elf, imports: &[Sym64<LittleEndian>]) -> Vec<Stub> {
    let targets = Targets::new(imports);
    [in_order(file, &targets), by_their_code(file, &targets)]
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}
