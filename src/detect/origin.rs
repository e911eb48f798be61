//! Tells what a profiler recorded from what was made of it, and from text that only looks like that.

use std::path::Path;

use super::registry;
use crate::diagnostics::{Result, limits};
use crate::engine::Property;
use crate::input::Input;
use crate::scan::bytes::contains;

/// Where a file that some format claims came from. A directory prefers the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// A profiler or a compiler wrote it.
    Raw,
    /// Folded text, which a profiler or this program wrote.
    Folded,
    /// This program wrote it in another tool's format.
    Export,
    /// Its lines end in a number, as in `cmake 3.25`, and nothing else shows it to be folded text.
    Doubtful,
}

/// Our speedscope files name their exporter within this many bytes.
const HEADING_BYTES: usize = 256;
const EXPORTER: &str = "\"collapse-any@";

/// The extension of a file's name with its dot, in lower case and before any for compression.
pub(super) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = [".gz", ".zst"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    name.rfind('.').map_or("", |at| &name[at..]).into()
}

pub(super) fn is_named_folded(path: &Path) -> bool {
    matches!(&*extension(path), ".folded" | ".collapsed")
}

/// Our pprof files start with their sample types. After the samples they have a certain string,
/// even if nothing refers to it.
#[cfg(feature = "pprof")]
fn is_our_pprof(input: &mut Input<'_>) -> Result<bool> {
    use std::io::Read;

    use crate::model::EMPTY_NAME_FILE;

    /// A sample type whose name is the first string.
    const START: &[u8] = b"\x0a\x04\x08\x01\x10";
    const CHUNK_BYTES: u64 = 64 << 10;

    if input.first_bytes(START.len())? != START {
        return Ok(false);
    }
    let (mut bytes, mut window) = (input.raw_bytes()?, Vec::new());
    while (&mut bytes).take(CHUNK_BYTES).read_to_end(&mut window)? > 0 {
        if contains(&window, EMPTY_NAME_FILE) {
            return Ok(true);
        }
        window.drain(..window.len().saturating_sub(EMPTY_NAME_FILE.len()));
    }
    Ok(false)
}

/// Judges the file at `path`, which has been detected as `format`. It may consume `input`.
pub(super) fn of(format: &str, path: &Path, input: &mut Input<'_>) -> Result<Origin> {
    if registry::is_one_with(&[format], Property::HasNoSignature) {
        let mut has_stack = |length| input.head(length).map(|head| head.text().contains(&b';'));
        let is_folded =
            is_named_folded(path) || has_stack(HEADING_BYTES)? || has_stack(limits::HEAD_BYTES)?;
        return Ok(if is_folded { Origin::Folded } else { Origin::Doubtful });
    }
    let start = input.first_bytes(HEADING_BYTES)?;
    let is_ours = start.starts_with(b"{") && contains(start, EXPORTER);
    #[cfg(feature = "pprof")]
    let is_ours = is_ours || is_our_pprof(input)?;
    Ok(if is_ours { Origin::Export } else { Origin::Raw })
}
