//! Finds the names of offsets in the libraries of this machine, if they are the builds that were recorded.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::diagnostics::{Notes, WarningKind};
#[cfg(feature = "perf-data")]
use crate::recording::perf::symbols::{Module, Search};

#[derive(Clone, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Library {
    pub name: String,
    path: String,
    /// On Linux, its build id.
    code_id: Option<String>,
    /// Gecko says where it was mapped.
    start: u64,
    end: u64,
    offset: u64,
}

impl Library {
    pub fn offset_of(&self, address: u64) -> Option<u64> {
        (self.start..self.end)
            .contains(&address)
            .then(|| (address - self.start).wrapping_add(self.offset))
    }
}

#[derive(Default)]
struct Lookups {
    #[cfg(feature = "perf-data")]
    module: Option<(Module, Search)>,
    has_named_any: bool,
}

impl Lookups {
    #[cfg(feature = "perf-data")]
    fn find(&mut self, library: &Library, offset: u64) -> Option<String> {
        let (module, search) = match &mut self.module {
            Some(known) => known,
            none => none.insert((
                Module::of_build(library.path.as_bytes(), library.code_id.as_ref()?)?,
                Search::new(None, false),
            )),
        };
        let address = module.contents(search).base()?.checked_add(offset)?;
        module.function_at(address, search).map(|it| String::from_utf8_lossy(&it).into())
    }

    #[cfg(not(feature = "perf-data"))]
    fn find(&mut self, _: &Library, _: u64) -> Option<String> {
        None
    }
}

#[derive(Default)]
pub(super) struct Symbols(BTreeMap<Library, Lookups>);

impl Symbols {
    pub fn name(&mut self, library: &Library, offset: u64) -> String {
        let lookups =
            self.0.entry(Library { start: 0, end: 0, offset: 0, ..library.clone() }).or_default();
        let name = lookups.find(library, offset);
        lookups.has_named_any |= name.is_some();
        name.unwrap_or_else(|| format!("{}`{offset:#x}", library.name))
    }

    pub fn warn(&self, notes: &mut Notes) {
        let nameless = Vec::from_iter(
            self.0
                .iter()
                .filter(|it| !it.1.has_named_any && !it.0.name.starts_with('['))
                .map(|it| &*it.0.name),
        );
        if let [first, others @ ..] = &nameless[..] {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            let advice = "fold the profile where it was recorded, or save it from the Firefox Profiler, which adds them";
            notes.warn(
                WarningKind::Symbols,
                None,
                format_args!("found no names for {first}{more}; {advice}"),
            );
        }
    }
}
