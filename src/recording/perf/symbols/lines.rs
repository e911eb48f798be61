//! Source lines and inlined functions, from DWARF.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use addr2line::{LookupContinuation, LookupResult};
use gimli::{Dwarf, SectionId};

use super::elf::{Bytes, Elf};
use super::search::Search;
use super::split_dwarf::SplitDwarf;
use crate::names::spelling;

/// Damaged debug information could go on and on.
const MOST_INLINED: usize = 1000;

#[derive(Default)]
pub(crate) struct Place {
    pub function: Vec<u8>,
    pub file: String,
    pub line: u32,
}

pub(crate) struct Lines {
    /// They parse each unit when that is first needed, and so change.
    units: Mutex<(addr2line::Context<Bytes>, SplitDwarf)>,
    lacks_parts: AtomicBool,
}

fn dwarf_of(file: &mut Elf) -> Dwarf<Bytes> {
    let Ok(dwarf) = Dwarf::load(|id| {
        // These are large, and only say where variables are.
        let is_needed =
            !matches!(id, SectionId::DebugLoc | SectionId::DebugLocLists | SectionId::DebugMacro);
        Ok::<_, Infallible>(file.dwarf_section(is_needed.then(|| id.name())))
    });
    dwarf
}

impl Lines {
    pub fn new(file: &mut Elf, shared: Option<Elf>, split: SplitDwarf) -> Option<Self> {
        let lacks_parts = (file.shared_link.is_some() && shared.is_none()).into();
        let mut dwarf = dwarf_of(file);
        shared.into_iter().for_each(|mut shared| dwarf.set_sup(dwarf_of(&mut shared)));
        let context = addr2line::Context::from_dwarf(dwarf).ok()?;
        Some(Self { units: (context, split).into(), lacks_parts })
    }

    /// Whether a further file was needed, and not found.
    pub fn lacks_parts(&self) -> bool {
        self.lacks_parts.load(Ordering::Relaxed)
    }

    pub fn places(&self, address: u64, search: &Search) -> Vec<Place> {
        let (context, split) = &mut *self.units.lock().unwrap_or_else(PoisonError::into_inner);
        let mut lookup = context.find_frames(address);
        let mut frames = loop {
            match lookup {
                LookupResult::Output(Ok(frames)) => break frames,
                LookupResult::Output(Err(_)) => return Vec::new(),
                LookupResult::Load { load, continuation } => {
                    let unit = split.find(&load, search);
                    self.lacks_parts.fetch_or(unit.is_none(), Ordering::Relaxed);
                    lookup = continuation.resume(unit.map(Arc::new));
                }
            }
        };
        let place = |frame: addr2line::Frame<'_, Bytes>| Place {
            function: frame.function.map_or(Vec::new(), |it| spelling::readable(&it.name).into()),
            file: frame.location.as_ref().and_then(|it| it.file).unwrap_or_default().into(),
            line: frame.location.and_then(|it| it.line).unwrap_or(0),
        };
        std::iter::from_fn(|| frames.next().ok()?).map(place).take(MOST_INLINED).collect()
    }
}
