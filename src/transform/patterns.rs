//! The patterns of one filter.

use crate::diagnostics::{Error, ErrorKind, Result};
use crate::scan::pattern::{Pattern, literal, required_text};

/// Matches if any of its patterns does. Each comes with text that a match must hold, since looking
/// for that is many times quicker.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patterns(Vec<Entry>);

pub(super) fn compile(pattern: &str) -> Result<Pattern> {
    Pattern::new(pattern).map_err(|error| {
        let cause = format!(
            "bad regular expression {pattern:?}: {error}; as plain text it is {}",
            literal(pattern).replace(char::is_control, ".")
        );
        Error::from(ErrorKind::InvalidOption(cause)).caused_by(error)
    })
}

#[derive(Clone, Debug)]
struct Entry {
    text: String,
    required: String,
    pattern: Pattern,
}

/// A name that was copied from a report matches itself, whatever brackets it has.
fn matches(Entry { text, required, pattern }: &Entry, name: &str) -> bool {
    name == text || (name.contains(required) && pattern.is_match(name))
}

impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let entry = |text: &String| {
            Ok(Entry { text: text.clone(), required: required_text(text), pattern: compile(text)? })
        };
        patterns.iter().map(entry).collect::<Result<_>>().map(Self)
    }

    pub fn is_match(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name))
    }

    pub(super) fn remove_matching(&mut self, name: &str) {
        self.0.retain(|pattern| !matches(pattern, name));
    }

    pub(super) fn into_texts(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|entry| entry.text)
    }
}
