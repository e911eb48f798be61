//! What the files of one module hold.

use std::sync::Arc;

use super::elf::Segment;
use super::lines::{Lines, Place};
use super::search::Search;
use super::table::SymbolTable;
use crate::recording::perf::unwind::CallFrames;

/// Why a module's names are missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// Its build id differs, so it is not used.
    OtherBuild,
    /// The recording has no build id for it, and it is no longer the file that was mapped.
    Changed,
    /// Its debug information refers to a file that was not found.
    LacksDebugParts,
}

#[derive(Default)]
pub(crate) struct Contents {
    pub(super) symbols: Arc<SymbolTable>,
    /// Without any, an offset less `shift` is an address.
    pub(super) segments: Vec<Segment>,
    pub(super) shift: u64,
    pub call_frames: Option<CallFrames>,
    pub(super) lines: Option<Lines>,
    pub doubt: Option<Doubt>,
}

impl Contents {
    /// The address at which the start of its file is loaded.
    #[cfg(feature = "json")]
    pub fn base(&self) -> Option<u64> {
        self.segments.first().map(Segment::base)
    }

    /// The address that the module's own tables use for an offset in its file.
    pub fn address_of(&self, offset: u64) -> Option<u64> {
        match &self.segments[..] {
            [] => Some(offset.wrapping_sub(self.shift)),
            segments => segments.iter().find_map(|segment| segment.address_of(offset)),
        }
    }

    pub fn has_label_at(&self, address: u64) -> bool {
        self.symbols.has_label_at(address)
    }

    /// The places in the source of an address, from the innermost inlined function outwards.
    pub fn places(&self, address: u64, search: &Search) -> Vec<Place> {
        self.lines.as_ref().map(|lines| lines.places(address, search)).unwrap_or_default()
    }
}
