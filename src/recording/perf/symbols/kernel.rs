//! The kernel's symbols, from a `kallsyms` list of the build that was recorded.

use std::path::Path;

use super::contents::Contents;
use super::files::read_regular;
use super::kallsyms::{Kallsyms, PAGE_BYTES};
use super::search::{KernelSymbols, Search};
use crate::recording::perf::file::BuildId;

pub(crate) const KERNEL_NAME: &[u8] = b"[kernel.kallsyms]";
/// What follows the length of a build id in the kernel's notes: their type and owner.
const ID_NOTE: &[u8] = b"\x03\0\0\0GNU\0";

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

fn find_kallsyms(search: &Search) -> Option<KernelSymbols> {
    let kernel = search.kernel.get()?;
    let (anchor, recorded) = &kernel.anchor;
    // Without the right to see them, addresses are 0.
    let read = |path: &Path| {
        let list = (*recorded != 0).then(|| Kallsyms::read(path))??;
        let listed = list.functions_of(b"")?.start_of(anchor).filter(|&address| address != 0)?;
        Some(KernelSymbols { shift: recorded.wrapping_sub(listed), list })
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
    let Some(KernelSymbols { list, shift }) = search.kallsyms.get_or_init(|| find_kallsyms(search))
    else {
        return Contents::default();
    };
    let wanted = module.map(|(name, _)| listed_name(name)).unwrap_or_default();
    let Some(symbols) = list.functions_of(&wanted) else { return Contents::default() };
    // A module lies elsewhere each time that it is loaded.
    let first = symbols.first_address().unwrap_or(0);
    if module.is_some_and(|(_, start)| *shift != 0 || first.wrapping_sub(start) >= PAGE_BYTES) {
        return Contents::default();
    }
    Contents { symbols: symbols.clone(), shift: *shift, ..Contents::default() }
}
