//! What a format has to provide.

use super::builder::Builder;
use super::request::Request;
use crate::diagnostics::{Error, ErrorKind, Limit, Notes, Result, WarningKind};
use crate::input::{Head, Input};
use crate::model::{Part, Profile};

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
/// use collapse_any::{Builder, Collapse, Format, Head, Input, Result, Time, Verdict};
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
///     fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
///         while let Some(line) = input.next_line()? {
///             let stack = line.text().strip_prefix("sample ");
///             let stack = stack.ok_or_else(|| line.expected("`sample`"))?;
///             out.sample("", &[], Time::Unknown, stack.split('>'), &[1])?;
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

    /// Tells `out` all that `input` holds. Callers use [`read`](Self::read).
    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()>;

    /// How to record a part that an input of this format can lack, for the error that says so.
    fn advice(&self, _part: Part) -> Option<&'static str> {
        None
    }

    /// What this folder's own options ask for.
    fn request(&self) -> Request {
        Request::default()
    }

    /// Reads one input. Errors and warnings get its name, and nothing is logged.
    fn read(&self, input: Input<'_>) -> Result<Profile> {
        self.read_as(&self.request(), input)
    }

    /// As [`read`](Self::read), with another request in place of the folder's own.
    fn read_as(&self, request: &Request, mut input: Input<'_>) -> Result<Profile> {
        input.allow_read_ahead(request.nthreads > 1);
        let mut out = Builder::new(request);
        out.notes.formats.push(self.name());
        out.notes.inputs_read = 1;
        request
            .judge
            .into_iter()
            .for_each(|judge| out.notes.judge_chatter_with(judge, self.name()));
        let parsed = self.parse(&mut input, &mut out);
        let read = parsed
            .and_then(|()| out.finish(input.name().unwrap_or("input"), &|part| self.advice(part)));
        let mut profile = read.map_err(|error| locate(error, &mut input))?;
        if let Some(cause) = profile.why_empty.take_if(|_| !request.is_part_of_sum) {
            return Err(input.name_in(ErrorKind::NoWeight(cause).into()));
        }
        // The input layer warns of bad bytes in text. These came from a JSON escape or a binary format.
        if profile.stacks.frames.has_lost_bytes && !input.has_scrubbed() {
            profile.notes.warn(
                WarningKind::Encoding,
                None,
                "a NUL or invalid UTF-8 in a name became U+FFFD",
            );
        }
        finish_input(Ok(()), &mut input, &mut profile.notes).map(|()| profile)
    }
}

fn locate(mut error: Error, input: &mut Input<'_>) -> Error {
    if matches!(error.kind(), ErrorKind::Limit(limit) if *limit != Limit::WholeInput) {
        error = error.at_line(input.current_line());
    }
    input.name_in(error)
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
    parsed.map_err(|error| locate(error, input))
}

impl Format for Box<dyn Format + '_> {
    fn name(&self) -> &'static str {
        (**self).name()
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        (**self).sniff(head)
    }

    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        (**self).parse(input, out)
    }

    fn advice(&self, part: Part) -> Option<&'static str> {
        (**self).advice(part)
    }

    fn request(&self) -> Request {
        (**self).request()
    }

    fn read_as(&self, request: &Request, input: Input<'_>) -> Result<Profile> {
        (**self).read_as(request, input)
    }

    fn read(&self, input: Input<'_>) -> Result<Profile> {
        (**self).read(input)
    }
}
