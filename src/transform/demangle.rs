//! Rust and C++ symbols, as their source spells them.

use crate::diagnostics::Result;
use crate::model::{Frame, Occurrences};

/// Demangles each frame's function, and keeps what its format put around that in its name.
pub(super) fn demangled(stacks: &Occurrences) -> Result<Occurrences> {
    stacks.relabelled(|label, frames| {
        let frame = stacks.frames.get_or_infer(label);
        let (Some(function), Some((before, after))) =
            (demangle(frame.function), frame.name.rsplit_once(frame.function))
        else {
            return frames.adopt_one(&stacks.frames, label);
        };
        let name = [before, &function, after].concat();
        match stacks.frames.packed(label) {
            [] => frames.intern(name.as_bytes()),
            _ => {
                frames.intern_parts(name.as_bytes(), &Frame { function: &function, ..frame }.into())
            }
        }
    })
}

/// A linker or a profiler may add `@plt` or an offset to a symbol.
fn demangle(function: &str) -> Option<String> {
    let end = [function.find("_["), function.find(['+', '@', ' '])].into_iter().flatten().min();
    let (symbol, suffix) = function.split_at(end.unwrap_or(function.len()));
    // macOS adds an underscore.
    let is_mangled = ["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix));
    Some(is_mangled.then(|| readable(symbol))?? + suffix)
}

/// Hashes and parameter lists are left out, as they are from the names that perf demangles.
#[cfg(feature = "demangle")]
fn readable(symbol: &str) -> Option<String> {
    /// A short symbol can expand without bound.
    struct Bounded(String);

    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() < crate::diagnostics::limits::NAME_BYTES / 16 {
                Ok(())
            } else {
                Err(std::fmt::Error)
            }
        }
    }

    let mut name = Bounded(String::new());
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        std::fmt::write(&mut name, format_args!("{rust:#}")).ok()?;
    } else {
        let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
        cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut name, &options).ok()?;
    }
    Some(name.0)
}

#[cfg(not(feature = "demangle"))]
fn readable(_symbol: &str) -> Option<String> {
    None
}
