//! Where the recorded machine's files may be found here.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::files::{as_path, read_regular};
use super::kallsyms::Kallsyms;
use crate::recording::perf::file::BuildId;
use crate::recording::perf::recording_time::RecordingTime;

/// The kernel that was recorded.
#[derive(Clone, Default)]
pub(crate) struct Kernel {
    pub build_id: Option<BuildId>,
    pub release: Vec<u8>,
    /// A symbol with the address that it had, since each boot moves the kernel.
    pub anchor: (Vec<u8>, u64),
}

pub(crate) struct KernelSymbols {
    pub list: Arc<Kallsyms>,
    /// What to add to its addresses.
    pub shift: u64,
}

pub(crate) struct Search {
    symfs: Option<PathBuf>,
    /// `perf record` copies the binaries that it has seen there.
    cache: Option<PathBuf>,
    pub(crate) wants_lines: bool,
    /// These are set before the first sample is folded.
    pub wants_call_frames: OnceLock<bool>,
    pub kernel: OnceLock<Kernel>,
    pub recorded: OnceLock<RecordingTime>,
    pub(crate) kallsyms: OnceLock<Option<KernelSymbols>>,
}

/// `ab/cdef` for the id `abcdef`.
fn split_id(id: BuildId) -> String {
    let hex = id.hex();
    format!("{}/{}", &hex[..2], &hex[2..])
}

impl Search {
    pub fn new(symfs: Option<PathBuf>, wants_lines: bool) -> Self {
        let cache = std::env::var_os("PERF_BUILDID_DIR").map(PathBuf::from);
        Self {
            symfs,
            cache: cache.or_else(|| Some(std::env::home_dir()?.join(".debug"))),
            wants_lines,
            wants_call_frames: OnceLock::new(),
            kernel: OnceLock::new(),
            recorded: OnceLock::new(),
            kallsyms: OnceLock::new(),
        }
    }

    pub(crate) fn has_symfs(&self) -> bool {
        self.symfs.is_some()
    }

    /// Where an absolute path of the recorded machine may be. With `symfs`, this machine's own
    /// file is a candidate only if it `can_be_checked`.
    pub(crate) fn places(&self, path: &Path, can_be_checked: bool) -> Vec<PathBuf> {
        let Ok(relative) = path.strip_prefix("/") else { return Vec::new() };
        let own = (can_be_checked || self.symfs.is_none()).then(|| Path::new("/"));
        self.symfs.as_deref().into_iter().chain(own).map(|root| root.join(relative)).collect()
    }

    /// The entries of perf's cache for a build. `part` is `elf`, `debug`, `vdso` or `kallsyms`.
    pub(crate) fn cached(&self, id: Option<BuildId>, part: &str) -> Vec<PathBuf> {
        let caches = self.symfs.iter().map(|symfs| symfs.join(".debug")).chain(self.cache.clone());
        let Some(id) = id.map(split_id) else { return Vec::new() };
        caches.map(|cache| cache.join(".build-id").join(&id).join(part)).collect()
    }

    /// Where a distribution installs a build's debug information.
    pub(crate) fn installed_debug_files(&self, id: Option<BuildId>) -> Vec<PathBuf> {
        let path = |id| format!("/usr/lib/debug/.build-id/{}.debug", split_id(id));
        id.map(|id| self.places(path(id).as_ref(), true)).unwrap_or_default()
    }

    pub(crate) fn jit_map(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.places(as_path(name)?, false).iter().find_map(|path| read_regular(path))
    }
}
