//! A `kallsyms` list. The kernel is slow to write it, so all the recordings of a run share one reading.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use ahash::HashMap;

use super::files::read_regular;
use super::table::{Symbol, SymbolTable, hex};
use crate::scan::bytes::{first_word, lines, words};

pub(super) const PAGE_BYTES: u64 = 4096;
/// This machine's list, and a few from perf's cache or from other machines.
const MOST_KEPT: usize = 4;

/// The oldest first.
static KEPT: Mutex<Vec<(Version, Arc<Kallsyms>)>> = Mutex::new(Vec::new());

/// The functions of each module, by a name such as `[ext4]`. That of the kernel proper is empty.
pub(crate) struct Kallsyms(HashMap<Vec<u8>, Arc<SymbolTable>>);

struct Entry<'a> {
    address: u64,
    name: &'a [u8],
    /// Such as `[ext4]`; empty for the kernel proper.
    module: &'a [u8],
}

/// The functions among lines of `ADDRESS TYPE NAME [MODULE]`.
fn entries(text: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    lines(text).filter_map(|line| {
        let (address, rest) = first_word(line);
        let (kind, rest) = first_word(rest);
        let (name, module) = first_word(rest);
        let is_function = matches!(kind, [b'T' | b't' | b'W' | b'w']) && !name.starts_with(b"$");
        Some(Entry {
            address: hex(address).filter(|_| is_function)?,
            name,
            module: module.trim_ascii(),
        })
    })
}

/// What shows that a list is still the one that was read.
#[derive(PartialEq)]
struct Version {
    path: PathBuf,
    written: Option<(u64, SystemTime)>,
    /// The kernel's own list has no size or time, and changes with the modules that are loaded.
    modules: Vec<u8>,
}

impl Version {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(|it| it.is_file())?;
        let (mut written, mut modules) = (None, Vec::new());
        if file.len() > 0 {
            written = Some((file.len(), file.modified().ok()?));
        } else if let Some(text) = read_regular(&path.with_file_name("modules")) {
            let name_and_address = lines(&text).flat_map(|line| words(line).step_by(5));
            modules.extend(name_and_address.flatten());
        }
        Some(Self { path: path.to_owned(), written, modules })
    }
}

impl Kallsyms {
    fn parse(text: &[u8]) -> Self {
        let mut modules = HashMap::<&[u8], (Vec<Symbol>, Vec<u8>)>::default();
        // Of several at one address, perf shows the last.
        for (entry, rank) in entries(text).zip(0..=u32::MAX) {
            let ((symbols, names), start) =
                (modules.entry(entry.module).or_default(), entry.address);
            symbols.push(Symbol { start, end: start, name: names.len(), has_size: false, rank });
            names.extend_from_slice(entry.name);
            names.push(0);
        }
        let tables = modules.into_iter().map(|(module, (mut symbols, names))| {
            let last = symbols.iter().map(|symbol| symbol.start).max().unwrap_or(0);
            symbols.iter_mut().for_each(|symbol| symbol.end = last.saturating_add(PAGE_BYTES));
            (module.to_vec(), Arc::new(SymbolTable::new(symbols, names)))
        });
        Self(tables.collect())
    }

    pub fn read(path: &Path) -> Option<Arc<Self>> {
        let version = Version::of(path)?;
        // Inputs that are read side by side wait here for the first.
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, list)) = kept.iter().find(|it| it.0 == version) {
            return Some(list.clone());
        }
        let list = Arc::new(Self::parse(&read_regular(path)?));
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        kept.push((version, list.clone()));
        Some(list)
    }

    pub fn functions_of(&self, module: &[u8]) -> Option<&Arc<SymbolTable>> {
        self.0.get(module)
    }
}
