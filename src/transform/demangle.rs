//! Rust and C++ symbols, as their source spells them.

use crate::diagnostics::{Result, limits};
use crate::model::{Frame, FrameTable};
use crate::names::mangled::readable;
use crate::names::symbol::repair_rust;

/// Demangles a frame's function, and keeps what its format put around that in its name.
pub(super) fn demangled(old: &FrameTable, label: u32, frames: &mut FrameTable) -> Result<u32> {
    let frame = old.get_or_infer(label);
    let (Some(function), Some((before, after))) = (
        demangle(frame.function).filter(|it| it != frame.function),
        frame.name.rsplit_once(frame.function),
    ) else {
        return frames.adopt_one(old, label);
    };
    let name = [before, &function, after].concat();
    match old.packed(label) {
        [] => frames.intern(name.as_bytes()),
        _ => frames.intern_parts(name.as_bytes(), &Frame { function: &function, ..frame }.into()),
    }
}

/// Demangles each symbol in a function's text. A compiler's trace has them after the name of a step,
/// and a linker or a profiler may add `@plt` or an offset.
fn demangle(text: &str) -> Option<String> {
    let is_in_symbol = |c: char| c.is_ascii_alphanumeric() || "_$.".contains(c);
    let text = text.split_inclusive('+').map(finish_rust).collect::<String>();
    let mut demangled = String::new();
    for piece in text.split_inclusive(|c| !is_in_symbol(c)) {
        let word = piece.trim_end_matches(|c| !is_in_symbol(c));
        let symbol = if piece.ends_with("_[") { &word[..word.len() - 1] } else { word };
        // macOS adds an underscore.
        let is_mangled = ["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix));
        let name = is_mangled.then(|| readable(symbol)).flatten();
        demangled.extend([name.as_deref().unwrap_or(symbol), &piece[symbol.len()..]]);
        if demangled.len() > limits::NAME_BYTES / 2 + text.len() {
            return None;
        }
    }
    Some(demangled)
}

/// A C++ demangler leaves a legacy Rust name with its escapes and its hash.
fn finish_rust(piece: &str) -> String {
    let name = piece.trim_end_matches('+');
    String::from_utf8_lossy(&repair_rust(name.as_bytes())).into_owned() + &piece[name.len()..]
}
