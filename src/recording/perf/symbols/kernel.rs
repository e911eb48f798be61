//! The kernel's symbols, from a `kallsyms` list of the build that was recorded.

use std::path::Path;

use super::contents::Contents;
use super::search::{Kallsyms, Search, read_regular};
use super::table::{Symbol, SymbolTable, hex};
use crate::recording::perf::file::BuildId;
use crate::scan::bytes::{first_word, lines};

pub(crate) const KERNEL_NAME: &[u8] = b"[kernel.kallsyms]";
const PAGE_BYTES: u64 = 4096;
/// What follows the length of a build id in the kernel's notes: their type and owner.
const ID_NOTE: &[u8] = b"\x03\0\0\0GNU\0";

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

fn id_in(root: &Path) -> Option<BuildId> {
    let notes = read_regular(&root.join("sys/kernel/notes"))?;
    let (before, note) = notes.split_at(memchr::memmem::find(&notes, ID_NOTE)?);
    let length = u32::from_le_bytes(*before.last_chunk()?);
    BuildId::new(note[ID_NOTE.len()..].get(..length as usize)?)
}

/// Whether this machine runs the recorded kernel, as far as the recording tells.
pub(crate) fn is_running(search: &Search) -> bool {
    let release = || read_regular("/proc/sys/kernel/osrelease".as_ref());
    search.kernel.get().is_some_and(|kernel| match kernel.build_id {
        Some(id) => id_in(Path::new("/")) == Some(id),
        None => {
            kernel.release.is_empty()
                || release().is_some_and(|it| it.trim_ascii() == kernel.release)
        }
    })
}

fn find_kallsyms(search: &Search) -> Option<Kallsyms> {
    let kernel = search.kernel.get()?;
    let (anchor, recorded) = &kernel.anchor;
    // Without the right to see them, addresses are 0.
    let read = |path: &Path| {
        let text = read_regular(path).filter(|_| *recorded != 0)?;
        let listed =
            entries(&text).find(|it| it.name == anchor).filter(|it| it.address != 0)?.address;
        Some(Kallsyms { shift: recorded.wrapping_sub(listed), text })
    };
    let in_root = |root: &Path| {
        let is_same_build = match (kernel.build_id, id_in(root)) {
            (Some(recorded), Some(found)) => Some(recorded == found),
            _ => None,
        };
        let is_own = root == Path::new("/");
        if is_same_build == Some(false) || (is_own && !is_running(search)) {
            return None;
        }
        // Without an id, only the same address shows that it is the same boot.
        read(&root.join("proc/kallsyms")).filter(|it| is_same_build.is_some() || it.shift == 0)
    };
    let listed = search.places(Path::new("/"), true).iter().find_map(|root| in_root(root));
    let cached = || search.cached(kernel.build_id, "kallsyms").iter().find_map(|path| read(path));
    listed.or_else(cached)
}

/// `[nf_nat]` for `/lib/modules/6.1/nf-nat.ko.xz`.
fn listed_name(module: &[u8]) -> Vec<u8> {
    let name = String::from_utf8_lossy(module);
    let name =
        name.rsplit('/').next().and_then(|name| name.split(".ko").next()).unwrap_or_default();
    format!("[{}]", name.trim_matches(['[', ']']).replace('-', "_")).into()
}

/// Loads the kernel proper, or a module given by its name and start.
pub(crate) fn load(module: Option<(&[u8], u64)>, search: &Search) -> Contents {
    let Some(Kallsyms { text, shift }) = search.kallsyms.get_or_init(|| find_kallsyms(search))
    else {
        return Contents::default();
    };
    let wanted = module.map(|(name, _)| listed_name(name)).unwrap_or_default();
    let (mut symbols, mut names) = (Vec::new(), Vec::new());
    // Of several at one address, perf shows the last.
    for (entry, rank) in entries(text).filter(|it| it.module == wanted).zip(0..=u32::MAX) {
        let start = entry.address.wrapping_add(*shift);
        symbols.push(Symbol { start, end: start, name: names.len(), has_size: false, rank });
        names.extend_from_slice(entry.name);
        names.push(0);
    }
    let last = symbols.iter().map(|symbol| symbol.start).max().unwrap_or(0);
    symbols.iter_mut().for_each(|symbol| symbol.end = last.saturating_add(PAGE_BYTES));
    // A module lies elsewhere each time that it is loaded.
    let first = symbols.iter().map(|symbol| symbol.start).min().unwrap_or(0);
    if module.is_some_and(|(_, start)| *shift != 0 || first.wrapping_sub(start) >= PAGE_BYTES) {
        return Contents::default();
    }
    Contents { symbols: SymbolTable::new(symbols, names), ..Contents::default() }
}
