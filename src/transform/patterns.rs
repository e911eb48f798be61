//! Regular expressions, when their feature is on.

use crate::diagnostics::{ErrorKind, Result};

/// Matches if any of its patterns does.
#[derive(Clone, Debug, Default)]
pub(super) struct Patterns(#[cfg(feature = "regex")] Vec<regex_lite::Regex>);

#[cfg(feature = "regex")]
impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let compile = |pattern: &String| {
            regex_lite::Regex::new(pattern).map_err(|error| {
                let cause = format!("bad regular expression {pattern:?}: {error}");
                crate::diagnostics::Error::from(ErrorKind::InvalidOption(cause)).caused_by(error)
            })
        };
        patterns.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    pub fn is_match(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.is_match(name))
    }
}

#[cfg(not(feature = "regex"))]
impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self> {
        match patterns {
            [] => Ok(Self()),
            _ => Err(ErrorKind::InvalidOption("patterns need the feature `regex`".into()).into()),
        }
    }

    pub fn is_match(&self, _name: &str) -> bool {
        false
    }
}
