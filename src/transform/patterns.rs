//! The patterns of one filter.

use crate::diagnostics::{Error, ErrorKind, Result};
use crate::scan::pattern::{Pattern, SPECIAL};

/// Matches if any of its patterns does. One that is plain text needs no expression to run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patterns(Vec<(String, Option<Pattern>)>);

pub(super) fn compile(pattern: &str) -> Result<Pattern> {
    Pattern::new(pattern).map_err(|error| {
        let cause = format!("bad regular expression {pattern:?}: {error}");
        Error::from(ErrorKind::InvalidOption(cause)).caused_by(error)
    })
}

fn matches((text, pattern): &(String, Option<Pattern>), name: &str) -> bool {
    pattern.as_ref().map_or_else(|| name.contains(text), |pattern| pattern.is_match(name))
}

impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let entry = |text: &String| {
            Ok((text.clone(), Some(compile(text)?).filter(|_| text.contains(SPECIAL))))
        };
        patterns.iter().map(entry).collect::<Result<_>>().map(Self)
    }

    pub fn is_match(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn remove_matching(&mut self, name: &str) {
        self.0.retain(|pattern| !matches(pattern, name));
    }

    pub(super) fn into_texts(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|(text, _)| text)
    }
}
