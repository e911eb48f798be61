//! Weight that is all there, but under a placeholder; and the warnings that say so.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ahash::HashMap;

use crate::diagnostics::{Notes, WarningKind, quote};
use crate::recording::perf::symbols::{Doubt, Module};
use crate::recording::perf::unwind::Stop;

#[derive(Default)]
pub(super) struct Gaps {
    /// The weight of leaves without a symbol, by the module's id. `None` is unmapped memory.
    unnamed: HashMap<u32, (Option<Arc<Module>>, u64)>,
    cut: u64,
    lost: u64,
}

fn share(weight: u64, total: u64) -> String {
    match 100.0 * weight as f64 / total as f64 {
        ..0.1 => "under 0.1%".into(),
        percent => format!("{percent:.1}%"),
    }
}

fn base_name(module: &Module) -> String {
    String::from_utf8_lossy(module.name.rsplit(|&byte| byte == b'/').next().unwrap_or_default())
        .into()
}

impl Gaps {
    pub fn add_unnamed(&mut self, module: Option<&Arc<Module>>, weight: u64) {
        let entry = self.unnamed.entry(module.map_or(0, |module| module.id));
        let (_, sum) = entry.or_insert_with(|| (module.cloned(), 0));
        *sum = sum.saturating_add(weight);
    }

    pub fn add_incomplete(&mut self, stop: Stop, weight: u64) {
        let sum = if stop == Stop::Cut { &mut self.cut } else { &mut self.lost };
        *sum = sum.saturating_add(weight);
    }

    pub fn join(&mut self, other: Self) {
        other
            .unnamed
            .values()
            .for_each(|(module, weight)| self.add_unnamed(module.as_ref(), *weight));
        self.add_incomplete(Stop::Cut, other.cut);
        self.add_incomplete(Stop::Lost, other.lost);
    }

    fn warn_of_unnamed(&self, total: u64, notes: &mut Notes) {
        let mut by_name = BTreeMap::<String, u64>::new();
        for (module, weight) in self.unnamed.values().filter(|(_, weight)| *weight > 0) {
            *by_name
                .entry(module.as_deref().map_or("unmapped memory".into(), base_name))
                .or_default() += weight;
        }
        let mut modules = Vec::from_iter(by_name);
        modules.sort_by_key(|&(_, weight)| Reverse(weight));
        if let sum @ 1.. = modules.iter().map(|(_, weight)| weight).sum() {
            let list = quote::list(
                modules.iter().map(|(name, it)| format!("{name} ({})", share(*it, total))),
            );
            let message = format_args!(
                "{} of the weight is in code without symbols: {list}; install their debug files, \
                 or name the recorded machine's files with --symfs",
                share(sum, total)
            );
            notes.warn(WarningKind::Symbols, None, message);
        }
    }

    /// `total` is the weight of all stacks.
    pub fn warn(&self, total: u64, notes: &mut Notes) {
        self.warn_of_unnamed(total, notes);
        let causes = [
            (
                self.cut,
                "are deeper than the dump; record with --call-graph dwarf,SIZE, up to 65528",
            ),
            (self.lost, "could not be unwound further"),
        ];
        for (weight, cause) in causes.into_iter().filter(|(weight, _)| *weight > 0) {
            let share = share(weight, total);
            let message = format_args!(
                "{share} of the weight is in stacks that start at `[unknown]`, since they {cause}"
            );
            notes.warn(WarningKind::Structure, None, message);
        }
    }
}

pub(super) fn warn_of_changed_files<'a>(
    modules: impl Iterator<Item = &'a Module>,
    notes: &mut Notes,
) {
    let modules = Vec::from_iter(modules);
    let causes = [
        (Doubt::OtherBuild, "did not use files whose build id is not the recorded one", ""),
        (
            Doubt::Changed,
            "did not use files that were replaced or changed since they were recorded",
            "; if they are the same builds, --symfs / uses them",
        ),
        (
            Doubt::LacksDebugParts,
            "inlined functions are missing or unnamed, since a part of the debug information was not found",
            "; put the .dwo or .dwp files, or the common file of dwz, beside them",
        ),
    ];
    for (doubt, cause, remedy) in causes {
        let doubted = modules.iter().filter(|module| module.doubt() == Some(doubt));
        let paths =
            BTreeSet::from_iter(doubted.map(|module| String::from_utf8_lossy(&module.name)));
        if !paths.is_empty() {
            let paths = quote::list(paths);
            notes.warn(WarningKind::Symbols, None, format_args!("{cause}: {paths}{remedy}"));
        }
    }
}
