//! The functions of an ELF file: those of its symbol tables, and the stubs that call other modules.

use std::ops::Range;

use ahash::HashMap;
use object::elf::{self, Sym32, Sym64};
use object::read::elf::Sym;
use object::{Architecture, LittleEndian};

use super::elf::{Elf, entries};
use super::stubs::{self, Stub};
use super::table::{Symbol, SymbolTable};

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

    /// `base` is where the names of the dynamic symbols start in the text.
    fn add_stub(&mut self, Stub { addresses, target }: Stub, base: usize) -> Option<()> {
        let (name, target) = (self.text.len(), base + target as usize);
        let length = memchr::memchr(0, self.text.get(target..)?)?;
        self.text.extend_from_within(target..target + length);
        self.text.extend_from_slice(b"@plt\0");
        let Range { start, end } = addresses;
        self.symbols.push(Symbol { start, end, name, has_size: true, rank: 0 });
        Some(())
    }
}

pub(crate) fn read(binary: &mut Elf, debug: Option<&mut Elf>) -> SymbolTable {
    let mut collector = Collector::default();
    let debug = debug.filter(|debug| debug.has(".symtab"));
    let is_stripped = debug.is_none() && !binary.has(".symtab");
    let mut embedded = is_stripped.then(|| binary.embedded_symbols()).flatten();
    let full = debug.or(embedded.as_mut()).unwrap_or(binary);
    let symbols = full.read(".symtab");
    collector.add_table(full, &symbols, ".strtab");
    let symbols = binary.read(".dynsym");
    let base = collector.add_table(binary, &symbols, ".dynstr");
    for stub in stubs::find(binary, entries(&symbols)) {
        collector.add_stub(stub, base);
    }
    SymbolTable::new(collector.symbols, collector.text)
}
