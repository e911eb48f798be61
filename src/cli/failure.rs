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
}

impl Failure {
    pub fn report(self) -> ExitCode {
        let (code, message) = match self {
            Self::Library(error) => match error.kind() {
                ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                    return ExitCode::SUCCESS;
                }
                ErrorKind::InvalidOption(_) => (2, error.to_string()),
                ErrorKind::Unrecognised(_) => (3, error.to_string()),
                _ => (1, error.to_string()),
            },
            Self::Refused(message) => (1, message),
            Self::Usage(message) => (2, message),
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
