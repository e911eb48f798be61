//! The binary, end to end.

#[cfg(feature = "json")]
mod build_report;
#[cfg(unix)]
mod directories;
#[cfg(unix)]
mod drop_in;
mod folding;
mod grouping;
#[cfg(all(unix, feature = "regex"))]
mod list;
#[cfg(target_os = "linux")]
mod output_faults;
mod pictures;
#[cfg(feature = "regex")]
mod questions;
mod reports;

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::fixture_path;

pub const BINARY: &str = env!("CARGO_BIN_EXE_collapse-any");

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Runs in the folder of the fixtures.
pub fn run_command(command: &mut Command, stdin: impl AsRef<[u8]>) -> Run {
    command.current_dir(fixture_path(""));
    let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = pipes.spawn().unwrap();
    let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(stdin).ok());
        child.wait_with_output().unwrap()
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().unwrap(), out, err }
}

pub fn pipe(args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    run_command(Command::new(BINARY).args(args), stdin)
}

pub fn run(args: &[&str]) -> Run {
    pipe(args, "")
}

impl Run {
    /// The output of a run that must succeed without a message.
    #[track_caller]
    pub fn clean(self) -> String {
        assert_eq!((self.code, self.err.as_str()), (0, ""));
        self.out
    }

    #[track_caller]
    pub fn fails(&self, code: i32, words: &str) {
        assert!(self.code == code && self.out.is_empty() && self.err.contains(words), "{self:?}");
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self.path(name)
    }
}
