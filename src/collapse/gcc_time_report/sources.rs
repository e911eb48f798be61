//! Which file a report is for. GCC does not say, so it comes from the build's log, where that leaves
//! no doubt.

use crate::scan::bytes::{contains, is_digits, rsplit_once, split_once, words};

const EXTENSIONS: &str =
    "c cc cp cpp cxx c++ C cppm ixx i ii m mm f F f90 F90 f95 f03 f08 adb S sx";
/// What follows one of these is no file to compile.
const OPTIONS_WITH_A_PATH: [&[u8]; 5] = [b"-o", b"-MF", b"-MT", b"-MQ", b"-include"];

#[derive(Default)]
pub(super) struct Sources {
    latest: Vec<u8>,
    /// The compilers that have started and not reported.
    running: usize,
    /// Several were started at once, by `make -j` or by one command, and some have not reported.
    is_in_doubt: bool,
    /// CMake has described a step, whose command may come next.
    is_described: bool,
}

fn is_source(word: &[u8]) -> bool {
    let extension = rsplit_once(word, b'.').filter(|_| !word.starts_with(b"-")).map(|it| it.1);
    EXTENSIONS.split(' ').any(|known| Some(known.as_bytes()) == extension)
}

/// The last file that a command compiles, and how many it does.
fn sources_in(command: &[u8]) -> Option<(&[u8], usize)> {
    let pairs = words(command).zip(words(command).skip(1));
    let sources =
        pairs.filter(|(before, word)| !OPTIONS_WITH_A_PATH.contains(before) && is_source(word));
    sources.map(|it| it.1).zip(1..).last()
}

/// `[3/20] `. ninja prints that line together with the step's output.
fn is_from_ninja(line: &[u8]) -> bool {
    let first = line.strip_prefix(b"[").and_then(|rest| split_once(rest, b'/'));
    first.is_some_and(|(done, _)| is_digits(done))
}

impl Sources {
    /// Returns whether the line starts a compiler.
    pub fn see(&mut self, line: &[u8]) -> bool {
        let is_description = contains(line, "Building ") && contains(line, " object ");
        let source = match is_description {
            true => words(line)
                .next_back()
                .map(|it| rsplit_once(it, b'.').map_or(it, |parts| parts.0))
                .zip(Some(1)),
            false if contains(line, " -c ") => sources_in(line),
            false => None,
        };
        let Some((source, count)) = source else { return false };
        let was_described = std::mem::replace(&mut self.is_described, is_description);
        if is_from_ninja(line) {
            (self.running, self.is_in_doubt) = (count, count > 1);
        } else if is_description || !was_described {
            self.running += count;
            self.is_in_doubt |= self.running > 1;
        }
        source.clone_into(&mut self.latest);
        true
    }

    /// The file of the report that starts now; empty if it is not known.
    pub fn take(&mut self) -> &[u8] {
        let is_known = self.running == 1 && !self.is_in_doubt;
        (self.running, self.is_described) = (self.running.saturating_sub(1), false);
        self.is_in_doubt &= self.running > 0;
        if is_known { &self.latest } else { b"" }
    }
}
