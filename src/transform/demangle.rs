//! Rust and C++ symbols, as their source spells them.

use std::borrow::Cow;

/// Demangles the symbol in a frame, and keeps what formats put around it: a module before a
/// backquote, and an offset, `@plt` or a mark such as `_[k]` behind.
pub(super) fn demangle(frame: &str) -> Cow<'_, str> {
    let start = frame.find('`').map_or(0, |at| at + 1);
    let (module, rest) = frame.split_at(start);
    let end = [rest.find("_["), rest.find(['+', '@', ' ', '\0'])].into_iter().flatten().min();
    let (symbol, suffix) = rest.split_at(end.unwrap_or(rest.len()));
    // macOS adds an underscore.
    let is_mangled = ["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix));
    match is_mangled.then(|| readable(symbol)).flatten() {
        Some(name) => format!("{module}{name}{suffix}").into(),
        None => frame.into(),
    }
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
