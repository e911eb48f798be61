//! What a format has to provide.

use crate::diagnostics::{ErrorKind, Limit, Notes, Result, WarningKind};
use crate::input::{Head, Input};
use crate::model::Profile;

/// Whether the start of an input looks like a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It does not.
    No,
    /// Not so far, but more of the input could show it.
    NeedMore,
    /// It fits, but so might another format.
    Plausible,
    /// It has this format's signature.
    Certain,
}

impl Verdict {
    /// `Certain` if a signature was found. Any text may precede one, so not finding it is a `No`
    /// only when there is no more to look at.
    pub fn from_signature(is_found: bool, head: &Head<'_>) -> Self {
        match (is_found, head.can_grow()) {
            (true, _) => Self::Certain,
            (false, true) => Self::NeedMore,
            (false, false) => Self::No,
        }
    }

    /// Makes `Certain` into `Plausible`, for a signature that other text might have.
    pub(crate) fn weakened(self) -> Self {
        if self == Self::Certain { Self::Plausible } else { self }
    }
}

/// A profile format: how to know it, and how to read it.
///
/// Every `Format` is also a [`Collapse`](crate::Collapse), can be held as a `Box<dyn Format>`, and
/// can join detection through [`guess::Folder::add`](crate::collapse::guess::Folder::add).
///
/// ```
/// use collapse_any::{Collapse, Format, Head, Input, Profile, Result, Verdict};
///
/// /// One line per sample: `sample main>parse`.
/// struct Arrows;
///
/// impl Format for Arrows {
///     fn name(&self) -> &'static str {
///         "arrows"
///     }
///
///     fn sniff(&self, head: &Head<'_>) -> Verdict {
///         Verdict::from_signature(head.text().starts_with(b"sample "), head)
///     }
///
///     fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
///         while let Some(line) = input.next_line()? {
///             let stack = line.bytes.strip_prefix(b"sample ");
///             let stack = stack.ok_or_else(|| line.expected("`sample`"))?;
///             profile.stacks.insert(stack.split(|&byte| byte == b'>'), 1)?;
///         }
///         Ok(())
///     }
/// }
///
/// let mut folded = Vec::new();
/// Arrows.collapse(&b"sample main>parse\nsample main>parse\n"[..], &mut folded)?;
/// assert_eq!(folded, b"main;parse 2\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub trait Format: Send + Sync {
    /// What `--format` calls it.
    fn name(&self) -> &'static str;

    /// Judges the start of an input.
    fn sniff(&self, head: &Head<'_>) -> Verdict;

    /// Reads all of `input` into `profile`, which starts empty. Callers use [`read`](Self::read).
    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()>;

    /// Reads one input. Errors and warnings get its name, and nothing is logged.
    fn read(&self, mut input: Input<'_>) -> Result<Profile> {
        let mut profile = Profile::default();
        let parsed = self.parse(&mut input, &mut profile);
        let Profile { stacks, notes, .. } = &mut profile;
        notes.warn_of_passed_over();
        notes.close_books(stacks.total(), stacks.unit());
        notes.warn_if_weightless(stacks.total());
        // The input layer warns of bad bytes in text. These came from a JSON escape or a binary format.
        if stacks.frames.has_lost_bytes && !input.has_scrubbed() {
            notes.warn(
                WarningKind::Encoding,
                None,
                "a NUL or invalid UTF-8 in a name became U+FFFD",
            );
        }
        if notes.formats.is_empty() {
            notes.formats.push(self.name());
        }
        finish_input(parsed, &mut input, notes)?;
        Ok(profile)
    }
}

/// Adds the input layer's notes, and puts the input's name on every warning and on the error.
pub(crate) fn finish_input(
    parsed: Result<()>,
    input: &mut Input<'_>,
    notes: &mut Notes,
) -> Result<()> {
    notes.interleave(input.take_notes());
    if let Some(name) = input.name() {
        notes.set_file(name);
    }
    parsed.map_err(|mut error| {
        if matches!(error.kind(), ErrorKind::Limit(limit) if *limit != Limit::WholeInput) {
            error = error.at_line(input.current_line());
        }
        input.name_in(error)
    })
}

impl Format for Box<dyn Format + '_> {
    fn name(&self) -> &'static str {
        (**self).name()
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        (**self).sniff(head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        (**self).parse(input, profile)
    }

    fn read(&self, input: Input<'_>) -> Result<Profile> {
        (**self).read(input)
    }
}
