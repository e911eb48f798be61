//! Source lines and inlined functions, from DWARF.

use std::convert::Infallible;
use std::sync::{Mutex, PoisonError};

use gimli::{Dwarf, EndianArcSlice, LittleEndian, SectionId};

use super::elf::Elf;
use crate::names::spelling;

type Bytes = EndianArcSlice<LittleEndian>;

/// Damaged debug information could go on and on.
const MOST_INLINED: usize = 1000;

#[derive(Default)]
pub(crate) struct Place {
    pub function: Vec<u8>,
    pub file: String,
    pub line: u32,
}

/// It parses each unit when that is first needed, and so changes.
pub(crate) struct Lines(Mutex<addr2line::Context<Bytes>>);

fn dwarf_of(file: &mut Elf) -> Dwarf<Bytes> {
    let Ok(dwarf) = Dwarf::load(|id| {
        // These are large, and only say where variables are.
        let is_needed =
            !matches!(id, SectionId::DebugLoc | SectionId::DebugLocLists | SectionId::DebugMacro);
        let bytes = if is_needed { file.read(id.name()) } else { Vec::new() };
        Ok::<_, Infallible>(Bytes::new(bytes.into(), LittleEndian))
    });
    dwarf
}

impl Lines {
    pub fn new(file: &mut Elf, shared: Option<Elf>) -> Option<Self> {
        let mut dwarf = dwarf_of(file);
        shared.into_iter().for_each(|mut shared| dwarf.set_sup(dwarf_of(&mut shared)));
        addr2line::Context::from_dwarf(dwarf).ok().map(|context| Self(context.into()))
    }

    pub fn places(&self, address: u64) -> Vec<Place> {
        let context = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(mut frames) = context.find_frames(address).skip_all_loads() else {
            return Vec::new();
        };
        let place = |frame: addr2line::Frame<'_, Bytes>| Place {
            function: frame.function.map_or(Vec::new(), |it| spelling::readable(&it.name).into()),
            file: frame.location.as_ref().and_then(|it| it.file).unwrap_or_default().into(),
            line: frame.location.and_then(|it| it.line).unwrap_or(0),
        };
        std::iter::from_fn(|| frames.next().ok()?).map(place).take(MOST_INLINED).collect()
    }
}
