//! The patterns of one filter.

use crate::diagnostics::{Error, ErrorKind, Result};
use crate::scan::pattern::Pattern;

/// Matches if any of its patterns does.
#[derive(Clone, Debug, Default)]
pub(super) struct Patterns(Vec<Pattern>);

impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let compile = |pattern: &String| {
            Pattern::new(pattern).map_err(|error| {
                let cause = format!("bad regular expression {pattern:?}: {error}");
                Error::from(ErrorKind::InvalidOption(cause)).caused_by(error)
            })
        };
        patterns.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    pub fn is_match(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.is_match(name))
    }
}
