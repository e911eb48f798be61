//! Takes home directories out of text, since a page is passed on.

use std::borrow::Cow;
use std::ops::Range;

use crate::names::path::SEPARATORS;

/// What cannot be in a path that stands amid other text.
fn is_delimiter(c: char) -> bool {
    c.is_whitespace() || "()[]<>{}\"'`=,:@|".contains(c)
}

/// The end of the user's directory, if the separator at `at` comes before `home/NAME`, `Users/NAME` or
/// `root`. `lead` is the path before it.
fn end_of_home(text: &str, at: usize, lead: &str) -> Option<usize> {
    let (first, rest) = first_component(&text[at..]);
    if first == "root" {
        return matches!(lead.trim_matches(SEPARATORS), "" | "var")
            .then(|| text.len() - rest.len());
    }
    let is_users = first == "Users" || (text[at..].starts_with('\\') && first == "users");
    if !(is_users || first == "home") || !rest.starts_with(SEPARATORS) {
        return None;
    }
    // A user's name may be `Ann O'Neil` or `ann@corp`, but it does not run on into another path.
    let user = rest.trim_start_matches(SEPARATORS);
    let end = user.find(|c| is_delimiter(c) && !" '@".contains(c) || SEPARATORS.contains(&c));
    match end.map(|end| user.split_at(end)) {
        Some((name, after)) if after.starts_with(SEPARATORS) && !name.ends_with([' ', '\'']) => {
            Some(text.len() - after.len())
        }
        // `/app/pages/home/index.js` is in no one's home.
        _ if !lead.trim_matches(SEPARATORS).is_empty() => None,
        _ => Some(text.len() - first_component(user).1.len()),
    }
}

fn first_component(path: &str) -> (&str, &str) {
    let path = path.trim_start_matches(SEPARATORS);
    path.split_at(path.find(|c| is_delimiter(c) || SEPARATORS.contains(&c)).unwrap_or(path.len()))
}

/// `before` without the drive and the scheme of the path that follows it.
fn without_drive_or_scheme(mut before: &str) -> &str {
    if let [.., previous, letter, b':'] = *[b"  ", last_bytes(before)].concat()
        && letter.is_ascii_alphabetic()
        && !previous.is_ascii_alphanumeric()
    {
        before = before[..before.len() - 2].trim_end_matches(['/', '\\', '?']);
    }
    before.strip_suffix("file:").unwrap_or(before)
}

fn last_bytes(text: &str) -> &[u8] {
    &text.as_bytes()[text.len().saturating_sub(3)..]
}

/// The first absolute path into a home, from its start to the end of the user's directory.
fn find_home(text: &str) -> Option<Range<usize>> {
    if !["home", "sers", "root"].iter().any(|it| text.contains(it)) {
        return None;
    }
    // Where the word starts, and its first separator.
    let (mut word, mut first) = (0, None);
    for (at, c) in text.char_indices() {
        if is_delimiter(c) {
            (word, first) = (at + c.len_utf8(), None);
        } else if SEPARATORS.contains(&c) && !text[..at].ends_with(SEPARATORS) {
            let start = *first.get_or_insert(at);
            // A path may be glued to a flag such as `-I`, climb to the root, or follow Vite's `@fs`.
            let is_absolute = matches!(text.as_bytes()[word..start], [] | [b'-', _] | [b'.', b'.'])
                || text[..start].ends_with("@fs")
                || &text[word..start] == "-isystem";
            let is_on_web = ["http:", "https:"].iter().any(|it| text[..word].ends_with(it));
            if is_absolute
                && !is_on_web
                && let Some(end) = end_of_home(text, at, &text[start..at])
            {
                let start = if &text[word..start] == ".." { word } else { start };
                return Some(without_drive_or_scheme(&text[..start]).len()..end);
            }
        }
    }
    None
}

/// Each directory that `path` starts with, and the text after it.
fn directories(mut path: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let directory;
        (directory, path) = first_component(path.strip_prefix(SEPARATORS)?);
        path.starts_with(SEPARATORS).then_some((directory, path))
    })
}

/// The directories that all paths into homes share, below the user's own.
#[derive(Default)]
pub(super) struct CommonRoot(Option<Vec<String>>);

impl CommonRoot {
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut root: Option<Vec<String>> = None;
        for mut text in texts {
            while let Some(home) = find_home(text) {
                text = &text[home.end..];
                let own = || directories(text).map(|it| it.0);
                let root = root.get_or_insert_with(|| own().map(str::to_owned).collect());
                root.truncate(root.iter().zip(own()).take_while(|(a, b)| a == b).count());
            }
        }
        Self(root)
    }

    pub fn was_found(&self) -> bool {
        self.0.is_some()
    }

    /// Each path into a home loses that home, and as much of the root as it has. A home itself becomes `~`.
    pub fn strip_from<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (mut stripped, mut rest) = (String::new(), text);
        while let Some(home) = find_home(rest) {
            stripped += &rest[..home.start];
            rest = &rest[home.end..];
            let shared = directories(rest).zip(self.0.iter().flatten());
            rest = shared.take_while(|(own, root)| own.0 == *root).last().map_or(rest, |it| it.0.1);
            rest = rest.trim_start_matches(SEPARATORS);
            stripped.extend(rest.chars().next().is_none_or(is_delimiter).then_some('~'));
        }
        if rest.len() == text.len() { text.into() } else { (stripped + rest).into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_into_homes_become_relative() {
        for (text, expected) in [
            ("file:///home/u/secret/app.js", "app.js"),
            (
                "f (/home/u/p/a/x.py:3) /usr/lib/y.so /home/v/p/b/z",
                "f (a/x.py:3) /usr/lib/y.so b/z",
            ),
            ("Source /Users/u/My App/x.h", "Source My App/x.h"),
            (r"C:\Users\Ann O'Neil\p\x.cs", "x.cs"),
            (r#"skipped "C:\\Users\\u\\p\\x.cs""#, r#"skipped "x.cs""#),
            ("file:///C:/Users/u/p/x.js", "x.js"),
            ("/root/p/app`main", "app`main"),
            ("cc -I/home/u/inc ../../home/u/a.c", "cc -Iinc a.c"),
            ("/mnt/c/Users/u/x /var/home/u/y", "x y"),
            ("cd /home/u && ls /root", "cd ~ && ls ~"),
            ("/home/é/é/é", "é"),
        ] {
            assert_eq!(CommonRoot::of([text].into_iter()).strip_from(text), expected);
        }
        for text in ["src/home/a/b.js", "/app/home/index.js", "/opt/root/x", "https://a.b/home/c/d"]
        {
            assert!(!CommonRoot::of([text].into_iter()).was_found(), "{text}");
        }
    }
}
