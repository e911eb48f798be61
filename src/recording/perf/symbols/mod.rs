//! What is mapped into the recorded processes, and the names of its functions.
//!
//! A module's files are opened when a sample first needs them, by whichever thread has that sample.

mod binary;
mod changes;
mod contents;
mod elf;
mod elf_symbols;
mod files;
mod jit_map;
mod kallsyms;
mod kernel;
mod lines;
mod search;
mod split_dwarf;
mod stubs;
mod table;

use std::sync::{Arc, OnceLock};

use super::file::{BuildId, Identity};
use crate::names::spelling;
pub(crate) use contents::{Contents, Doubt};
pub(crate) use kernel::KERNEL_NAME;
pub(crate) use lines::Place;
pub(crate) use search::{Kernel, Search};

/// Where a module's symbols come from.
pub(crate) enum Origin {
    File {
        path: Vec<u8>,
        identity: Identity,
        /// When it was first mapped, on the recording's clock.
        mapped_ns: u64,
    },
    /// The library that the kernel maps into every process.
    Vdso(Option<BuildId>),
    /// The list that a JIT compiler writes, at the module's name.
    JitMap,
    Kernel,
    /// `start` is where it was loaded.
    KernelModule {
        start: u64,
    },
    /// One function, as the recording names it.
    Function(Arc<[u8]>),
    Nowhere,
}

pub(crate) struct Module {
    /// Different for each module of a recording, and never 0.
    pub id: u32,
    /// As `perf script` prints it.
    pub name: Vec<u8>,
    origin: Origin,
    contents: OnceLock<Contents>,
}

impl Module {
    pub fn new(id: u32, name: Vec<u8>, origin: Origin) -> Self {
        Self { id, name, origin, contents: OnceLock::new() }
    }

    /// A file that gives names only if it has this build id.
    #[cfg(feature = "json")]
    pub fn of_build(path: &[u8], hex_id: &str) -> Option<Self> {
        let byte = |digits| table::hex(digits).map(|it| it as u8);
        let id = BuildId::new(&hex_id.as_bytes().chunks(2).map(byte).collect::<Option<Vec<_>>>()?)?;
        let origin =
            Origin::File { path: path.into(), identity: Identity::Build(id), mapped_ns: 0 };
        Some(Self::new(1, path.into(), origin))
    }

    /// `None` if no sample has needed its files.
    pub fn doubt(&self) -> Option<Doubt> {
        let contents = self.contents.get()?;
        let lacks_parts = contents.lines.as_ref().is_some_and(|lines| lines.lacks_parts());
        contents.doubt.or(lacks_parts.then_some(Doubt::LacksDebugParts))
    }

    /// Whether a sample has been looked up in a file of its.
    pub fn has_used_a_file(&self) -> bool {
        self.contents.get().is_some_and(|contents| !contents.segments.is_empty())
    }

    pub fn contents(&self, search: &Search) -> &Contents {
        self.contents.get_or_init(|| match &self.origin {
            Origin::File { path, identity, mapped_ns } => {
                binary::load_file(path, *identity, *mapped_ns, search)
            }
            Origin::Vdso(id) => binary::load_vdso(*id, search),
            Origin::JitMap => match search.jit_map(&self.name) {
                Some(text) => {
                    Contents { symbols: jit_map::read(text).into(), ..Contents::default() }
                }
                None => Contents::default(),
            },
            Origin::Kernel => kernel::load(None, search),
            Origin::KernelModule { start } => kernel::load(Some((&self.name, *start)), search),
            Origin::Function(_) | Origin::Nowhere => Contents::default(),
        })
    }

    pub fn function_at(&self, address: u64, search: &Search) -> Option<Arc<[u8]>> {
        let symbols = &self.contents(search).symbols;
        match &self.origin {
            Origin::Function(name) => Some(name.clone()),
            Origin::JitMap => symbols.name_at(address, |name| name.into()),
            _ => symbols.name_at(address, spelling::readable),
        }
    }
}
