//! The functions of an ELF file: those of its symbol tables, and the stubs that call other modules.

use ahash::HashMap;
use object::elf::{self, Rela64, Sym32, Sym64};
use object::read::elf::{Rela, Sym};
use object::{Architecture, LittleEndian, Pod};

use super::elf::Elf;
use super::table::{Symbol, SymbolTable};

const STUB_BYTES: u64 = 16;
/// The relocations that have a stub: a jump slot, or a function that is chosen at run time.
const STUB_RELOCATIONS: [u32; 4] = [7, 37, 1026, 1032];

fn entries<T: Pod>(bytes: &[u8]) -> &[T] {
    object::slice_from_all_bytes(bytes).unwrap_or_default()
}

#[derive(Default)]
struct Collector {
    symbols: Vec<Symbol>,
    text: Vec<u8>,
}

impl Collector {
    /// Returns where the table's names start in the text.
    fn add_table(&mut self, file: &mut Elf, symbols: &[u8], names: &str) -> usize {
        let (base, mut names) = (self.text.len(), file.read(names));
        match base {
            0 => self.text = names,
            _ => self.text.append(&mut names),
        }
        match file.is_64_bit {
            true => self.add_symbols::<Sym64<LittleEndian>>(file, entries(symbols), base),
            false => self.add_symbols::<Sym32<LittleEndian>>(file, entries(symbols), base),
        }
        base
    }

    fn add_symbols<S: Sym<Endian = LittleEndian>>(
        &mut self,
        file: &Elf,
        symbols: &[S],
        base: usize,
    ) {
        let code = file.sections.iter().filter(|it| it.name.contains("text"));
        let code_ends: HashMap<_, _> =
            code.map(|it| (it.index, it.address.saturating_add(it.size))).collect();
        let section_ends: HashMap<_, _> = (file.sections.iter().filter(|it| it.address != 0))
            .map(|it| (it.index, it.address.saturating_add(it.size)))
            .collect();
        // A Thumb function's address is marked by its lowest bit.
        let mask = if file.architecture == Architecture::Arm { !1 } else { !0 };
        self.symbols.extend(symbols.iter().filter_map(|symbol| {
            let name = base + symbol.st_name(LittleEndian) as usize;
            let section = usize::from(symbol.st_shndx(LittleEndian).0);
            let is_visible =
                [elf::STV_DEFAULT, elf::STV_PROTECTED].contains(&symbol.st_visibility());
            let limit = match symbol.st_type() {
                elf::STT_FUNC | elf::STT_GNU_IFUNC | elf::STT_OBJECT => {
                    section_ends.get(&section)?
                }
                // A label of assembly code. Arm's `$x` and `$d` only tell code from data.
                elf::STT_NOTYPE if is_visible && *self.text.get(name)? != b'$' => {
                    code_ends.get(&section)?
                }
                _ => return None,
            };
            let start = symbol.st_value(LittleEndian).into() & mask;
            let size: u64 = symbol.st_size(LittleEndian).into();
            let end = if size == 0 { *limit } else { start.saturating_add(size) };
            let rank = match symbol.st_bind() {
                elf::STB_WEAK => 0,
                elf::STB_GLOBAL => 2,
                _ => 1,
            };
            (name > base).then_some(Symbol { start, end, name, has_size: size > 0, rank })
        }));
    }

    /// Stubs are in the order of the slots that they jump through.
    fn add_stubs(
        &mut self,
        file: &mut Elf,
        imports: &[Sym64<LittleEndian>],
        base: usize,
    ) -> Option<()> {
        let header_bytes = match (file.architecture, file.section(".plt.sec")) {
            (Architecture::X86_64, Some(_)) => 0,
            (Architecture::X86_64, None) => STUB_BYTES,
            (Architecture::Aarch64, _) => 2 * STUB_BYTES,
            _ => return None,
        };
        let table = file.read(".rela.plt");
        let mut slots = Vec::from_iter(entries::<Rela64<LittleEndian>>(&table));
        let all = slots.len() as u64;
        slots.retain(|slot| STUB_RELOCATIONS.contains(&slot.r_type(LittleEndian, false).0));
        slots.sort_by_key(|slot| slot.r_offset(LittleEndian));
        // Thread-local variables add up to two stubs at the end. Any other size is another layout.
        let least = header_bytes + STUB_BYTES * slots.len() as u64;
        let most = least + if all > slots.len() as u64 { 2 * STUB_BYTES } else { 0 };
        let section = file.section(".plt.sec").or(file.section(".plt"))?;
        let mut start = section
            .address
            .checked_add(header_bytes)
            .filter(|_| (least..=most).contains(&section.size))?;
        for slot in slots {
            let import = imports.get(slot.r_sym(LittleEndian, false) as usize)?;
            let target = base + import.st_name(LittleEndian) as usize;
            let (name, end) = (self.text.len(), start.checked_add(STUB_BYTES)?);
            let length = memchr::memchr(0, self.text.get(target..)?)?;
            self.text.extend_from_within(target..target + length);
            self.text.extend_from_slice(b"@plt\0");
            self.symbols.push(Symbol { start, end, name, has_size: true, rank: 0 });
            start = end;
        }
        Some(())
    }
}

pub(crate) fn read(binary: &mut Elf, debug: Option<&mut Elf>) -> SymbolTable {
    let mut collector = Collector::default();
    let full = debug.filter(|debug| debug.has(".symtab")).unwrap_or(binary);
    let symbols = full.read(".symtab");
    collector.add_table(full, &symbols, ".strtab");
    let symbols = binary.read(".dynsym");
    let base = collector.add_table(binary, &symbols, ".dynstr");
    collector.add_stubs(binary, entries(&symbols), base);
    SymbolTable::new(collector.symbols, collector.text)
}
