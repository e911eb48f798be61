//! Mangled Rust and C++ symbols.

/// Hashes and parameter lists are left out, as they are from the names that perf demangles.
#[cfg(feature = "demangle")]
pub(crate) fn readable(symbol: &str) -> Option<String> {
    use crate::diagnostics::limits::NAME_BYTES;

    /// A short symbol can expand without bound.
    struct Bounded(String);

    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() < NAME_BYTES / 16 { Ok(()) } else { Err(std::fmt::Error) }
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
pub(crate) fn readable(_symbol: &str) -> Option<String> {
    None
}
