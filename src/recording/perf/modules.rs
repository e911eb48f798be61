//! Which module a mapping stands for. Processes that map the same file share one.

use std::sync::Arc;

use ahash::HashMap;

use super::file::{Description, Identity, Mapped, Mode};
use super::memory::Mapping;
use super::symbols::{KERNEL_NAME, Module, Origin};

/// Code in such memory was compiled at run time.
const ANONYMOUS: [&str; 6] = ["//anon", "/dev/zero", "/anon_hugepage", "[stack", "[heap]", "/SYSV"];
const VDSO: &[u8] = b"[vdso]";

#[derive(Default)]
pub(crate) struct Modules {
    by_file: HashMap<(Vec<u8>, Identity), Arc<Module>>,
    /// By device and inode, the last file to have them.
    by_inode: HashMap<(u32, u32, u64), Arc<Module>>,
    /// Files that were deleted during the recording, and whose path and inode another then got.
    superseded: Vec<Arc<Module>>,
    count: u32,
}

impl Modules {
    pub fn all(&self) -> impl Iterator<Item = &Module> {
        self.by_file.values().map(Arc::as_ref)
    }

    /// For one that is never shared.
    pub fn make(&mut self, name: &[u8], origin: Origin) -> Arc<Module> {
        self.count = self.count.saturating_add(1);
        let name = name.strip_suffix(b" (deleted)").unwrap_or(name);
        Arc::new(Module::new(self.count, name.to_vec(), origin))
    }

    fn share(&mut self, path: &[u8], identity: Identity, origin: Origin) -> Arc<Module> {
        let key = (path.to_vec(), identity);
        if let Some(module) = self.by_file.get(&key) {
            return module.clone();
        }
        let module = self.make(path, origin);
        self.by_file.insert(key, module.clone());
        module
    }

    /// A file system gives a free inode to the next file, with a new generation. The mappings that
    /// perf makes up have none.
    fn see_generation(&mut self, identity: Identity, module: &Arc<Module>) {
        if let Identity::Inode { major, minor, number, generation: 1.. } = identity
            && let Some(last) = self.by_inode.insert((major, minor, number), module.clone())
            && last.id != module.id
            && last.name == module.name
        {
            self.superseded.push(last);
        }
    }

    /// One whose samples were named from a later file, before the recording showed that.
    pub fn misnamed(&self) -> Option<&Module> {
        self.superseded.iter().map(Arc::as_ref).find(|module| module.has_used_a_file())
    }

    pub fn mapping(
        &mut self,
        mapped: Mapped<'_>,
        time_ns: u64,
        description: &Description,
    ) -> Mapping {
        let Mapped { mode, task: (pid, _), addresses, offset, path, identity, .. } = mapped;
        let id = match identity {
            Identity::Build(id) => Some(id),
            _ => description.build_ids.get(path).copied().flatten(),
        };
        let identity = id.map_or(identity, Identity::Build);
        let start = addresses.start;
        // Huge pages have the path of a file that only reserves them.
        let is_anonymous = mapped.has_huge_pages
            || ANONYMOUS.iter().any(|prefix| path.starts_with(prefix.as_bytes()));
        let (module, shift) = match path {
            _ if mode == Mode::Kernel && path.starts_with(KERNEL_NAME) => {
                (self.share(KERNEL_NAME, Identity::Unknown, Origin::Kernel), 0)
            }
            _ if mode == Mode::Kernel => (self.make(path, Origin::KernelModule { start }), 0),
            _ if is_anonymous => {
                let list = format!("/tmp/perf-{pid}.map");
                (self.share(list.as_bytes(), Identity::Unknown, Origin::JitMap), 0)
            }
            // A 32-bit process has another.
            VDSO if start > u32::MAX.into() => {
                (self.share(path, identity, Origin::Vdso(id)), start.wrapping_neg())
            }
            [b'/', second, ..] if !b"/\\".contains(second) => {
                let origin = Origin::File { path: path.to_vec(), identity, mapped_ns: time_ns };
                let module = self.share(path, identity, origin);
                self.see_generation(identity, &module);
                (module, offset.wrapping_sub(start))
            }
            _ => (self.make(path, Origin::Nowhere), start.wrapping_neg()),
        };
        Mapping { addresses, shift, module }
    }
}
