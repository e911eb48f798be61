//! A regular expression, when the feature for those is on.

#[cfg(feature = "regex")]
pub(crate) use regex_lite::Regex as Pattern;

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
}
