//! Why a run failed, and its exit code.

use std::io;
use std::process::ExitCode;

use collapse_any::{Error, ErrorKind};

use super::logger;

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    Library(Error),
    Refused(String),
    Usage(String),
    /// The result was written, and is worse than the user allows.
    Regression(String),
    /// The result was written, and is too noisy to tell whether it is.
    Inconclusive(String),
}

impl Failure {
    /// The reader has seen all that it wants.
    pub fn is_closed_pipe(&self) -> bool {
        let Self::Library(error) = self else { return false };
        matches!(error.kind(), ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    pub fn report(self) -> ExitCode {
        let (code, message) = match self {
            _ if self.is_closed_pipe() => return ExitCode::SUCCESS,
            Self::Library(error) => match error.kind() {
                ErrorKind::InvalidOption(_) => (2, error.to_string()),
                ErrorKind::Unrecognised(_) => (3, error.to_string()),
                _ => (1, error.to_string()),
            },
            Self::Refused(message) => (1, message),
            Self::Usage(message) => (2, message),
            Self::Regression(message) => (4, message),
            Self::Inconclusive(message) => (5, message),
        };
        logger::say(message);
        ExitCode::from(code)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}
