//! The error type: a cause, with the file and the line or byte where they are known.

use std::{fmt, io};

use crate::diagnostics::quote::{self, Escaped, Excerpt};
use crate::diagnostics::{Limit, Unit};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an input was refused, or why reading or writing failed.
///
/// [`Collapse`](crate::Collapse) returns it inside an [`io::Error`] of kind `InvalidData`;
/// [`io::Error::downcast`] gives it back.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<u64>,
    offset: Option<u64>,
    is_no_profile: bool,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// The cause of an [`Error`].
#[derive(Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed.
    Io(io::Error),
    /// No format claims the input. The text says what it seems to be, and what to do.
    Unrecognised(String),
    /// The input is of a known format, but cannot be used.
    Malformed(String),
    /// The input holds several profiles, and they cannot be summed.
    Joined(String),
    /// A report was given a format that it is not for.
    #[non_exhaustive]
    WrongFormat {
        /// The formats that the report reads.
        needed: String,
        /// The format of the input.
        found: &'static str,
    },
    /// The input is past a limit.
    Limit(Limit),
    /// The input does not have the metric asked for.
    #[non_exhaustive]
    Metric {
        /// The metric asked for.
        asked: String,
        /// The metrics that the input has.
        offered: Vec<String>,
        /// How to record the missing metric, where that is known.
        advice: Option<&'static str>,
    },
    /// The input does not have the modules, lines, threads, labels or times that were asked for.
    MissingPart(String),
    /// Weights of the first unit met weights of the second.
    UnitMismatch(Unit, Unit),
    /// Weights of one unit met that do not stand for the same thing. The text says how they differ.
    Unlike(String),
    /// The default metric has no weight, and another has. The text names it.
    NoWeight(String),
    /// An option or argument cannot be used.
    InvalidOption(String),
    /// A comparison has too little to go on. The text says what is missing.
    Undecidable(String),
}

impl Error {
    /// An input that cannot be used, for the reason given.
    pub fn malformed(cause: impl fmt::Display) -> Self {
        ErrorKind::Malformed(cause.to_string()).into()
    }

    pub(crate) fn metric<S: ToString>(
        asked: &str,
        offered: impl IntoIterator<Item = S>,
        advice: Option<&'static str>,
    ) -> Self {
        let offered = offered.into_iter().map(|name| name.to_string()).collect();
        ErrorKind::Metric { asked: asked.to_owned(), offered, advice }.into()
    }

    /// For an input that holds another profile from `line` on. `what` names it.
    pub(crate) fn second_profile(what: &str, line: u64) -> Self {
        let cause = format!("a second profile starts here ({what}); give each its own file");
        Self::from(ErrorKind::Joined(cause)).at_line(line)
    }

    /// Marks a refusal of a file that a format knows, but that is not a profile of stacks. In a
    /// directory, such a file is skipped.
    pub(crate) fn into_no_profile(mut self) -> Self {
        self.0.is_no_profile = true;
        self
    }

    pub(crate) fn is_no_profile(&self) -> bool {
        self.0.is_no_profile
            || matches!(self.kind(), ErrorKind::Unrecognised(_) | ErrorKind::WrongFormat { .. })
    }

    /// Sets the line, unless the error has one.
    #[must_use]
    pub fn at_line(mut self, line: u64) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Sets the byte at fault in a binary input, unless the error has one.
    #[must_use]
    pub fn at_offset(mut self, offset: u64) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Keeps the error that led to this one, for [`source`](std::error::Error::source).
    #[must_use]
    pub fn caused_by(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Box::new(source));
        self
    }

    /// Sets the file's name, unless the error has one.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The name of the input at fault.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1 in the decoded text.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The byte at fault in a binary input, counted from 0 after decompression.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        quote::write_place(f, self.file(), self.line())?;
        self.offset().map_or(Ok(()), |offset| write!(f, "byte {offset}: "))?;
        Escaped(&self.kind().to_string()).fmt(f)
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Unrecognised(cause)
            | Self::Malformed(cause)
            | Self::MissingPart(cause)
            | Self::Joined(cause)
            | Self::Unlike(cause)
            | Self::NoWeight(cause)
            | Self::Undecidable(cause)
            | Self::InvalidOption(cause) => f.write_str(cause),
            Self::WrongFormat { needed, found } => {
                write!(f, "this report needs {needed} input, but this is {found}")
            }
            Self::Limit(limit) => limit.fmt(f),
            Self::Metric { asked, offered, advice } => {
                let asked = Excerpt(asked.as_bytes());
                write!(f, "this input has no metric {asked}; it offers ")?;
                match offered.is_empty() {
                    true => f.write_str("none")?,
                    false => f.write_str(&quote::list(offered))?,
                }
                advice.map_or(Ok(()), |advice| write!(f, " ({advice})"))
            }
            Self::UnitMismatch(unknown, known) | Self::UnitMismatch(known, unknown)
                if unknown.base().0 == &Unit::Unknown =>
            {
                let known = quote::list([known.name()]);
                write!(
                    f,
                    "counts without a unit, as in folded text, cannot be combined with weights in \
                     {known}; say what they count with --unit"
                )
            }
            Self::UnitMismatch(ours, theirs) => {
                let [ours, theirs] = [ours, theirs].map(|unit| quote::list([unit.name()]));
                write!(
                    f,
                    "weights in {theirs} cannot be combined with weights in {ours}; \
                     choose a metric with one unit, or fold the inputs separately"
                )
            }
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match (&self.0.source, self.kind()) {
            (Some(source), _) => Some(source.as_ref()),
            (None, ErrorKind::Io(cause)) => Some(cause),
            (None, _) => None,
        }
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details {
            kind,
            file: None,
            line: None,
            offset: None,
            is_no_profile: false,
            source: None,
        }))
    }
}

impl From<Limit> for Error {
    #[cold]
    fn from(limit: Limit) -> Self {
        ErrorKind::Limit(limit).into()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| ErrorKind::Io(error).into())
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match *error.0 {
            Details { kind: ErrorKind::Io(cause), file: None, .. } => cause,
            Details { kind: ErrorKind::Io(ref cause), .. } => Self::new(cause.kind(), error),
            _ => Self::new(io::ErrorKind::InvalidData, error),
        }
    }
}
