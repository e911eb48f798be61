//! A regular expression, when the feature for those is on.

#[cfg(feature = "regex")]
pub(crate) use regex_lite::Regex as Pattern;

/// The characters that do not stand for themselves.
pub(crate) const SPECIAL: [char; 14] =
    ['\\', '.', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$'];

/// The pattern that matches `text`.
pub(crate) fn literal(text: &str) -> String {
    text.chars().flat_map(|c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

/// Without the feature, none can be made.
#[cfg(not(feature = "regex"))]
#[derive(Clone, Debug)]
pub(crate) enum Pattern {}

#[cfg(not(feature = "regex"))]
impl Pattern {
    pub fn new(_: &str) -> std::io::Result<Self> {
        Err(std::io::Error::other("patterns need the feature `regex`"))
    }

    pub fn is_match(&self, _: &str) -> bool {
        match *self {}
    }

    pub fn replace_all<'a>(&self, _: &'a str, _: &str) -> std::borrow::Cow<'a, str> {
        match *self {}
    }

    pub fn capture_names(&self) -> std::iter::Empty<Option<&str>> {
        match *self {}
    }
}
