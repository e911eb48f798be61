//! A regular expression, when the feature for those is on.

#[cfg(feature = "regex")]
pub(crate) use regex_lite::Regex as Pattern;

/// The characters that do not stand for themselves.
const SPECIAL: [char; 14] = ['\\', '.', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$'];

/// The pattern that matches `text`.
pub(crate) fn literal(text: &str) -> String {
    text.chars().flat_map(|c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

/// Text that every match holds: the longest plain run before the first group or class. It may be empty.
pub(crate) fn required_text(pattern: &str) -> String {
    if pattern.contains('|') {
        return String::new();
    }
    let (mut runs, mut run, mut characters) = (Vec::new(), String::new(), pattern.chars());
    while let Some(c) = characters.next() {
        match c {
            '\\' => match characters.next() {
                Some(c) if SPECIAL.contains(&c) || "-#&~ ".contains(c) => run.push(c),
                _ => break,
            },
            '(' | '[' => break,
            '?' | '*' | '{' => {
                run.pop();
                runs.push(std::mem::take(&mut run));
                if c == '{' {
                    break;
                }
            }
            // What repeats may yet be made optional, as in `a+*`.
            '+' => runs.extend(run.pop().map(|_| std::mem::take(&mut run))),
            '.' | '^' | '$' => runs.push(std::mem::take(&mut run)),
            _ => run.push(c),
        }
    }
    // A group of flags is no atom, so `a(?i)?` may make the last character optional too.
    run.pop();
    runs.into_iter().chain([run]).max_by_key(String::len).unwrap_or_default()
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

#[cfg(test)]
#[cfg(feature = "regex")]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::scan::seeded(20_000))]

        #[test]
        fn every_match_holds_the_required_text(
            text in r"([aab.*+?^$|]|\\\.|\\w|\{0\}|\(a\)|\[ab\]|\(\?i\)){1,6}", name in "[aAb.]{0,5}"
        ) {
            let is_match = Pattern::new(&text).is_ok_and(|it| it.is_match(&name));
            prop_assert!(!is_match || name.contains(&required_text(&text)));
        }
    }
}
