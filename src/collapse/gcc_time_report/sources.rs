//! Which file a report is for. GCC does not say, so it comes from the build's log, where that leaves
//! no doubt.

use crate::scan::bytes::{contains, is_digits, rsplit_once, split_once, words};

const EXTENSIONS: [&[u8]; 12] =
    [b"c", b"cc", b"cpp", b"cxx", b"c++", b"C", b"m", b"mm", b"f", b"f90", b"F90", b"adb"];

#[derive(Default)]
pub(super) struct Sources {
    latest: Vec<u8>,
    /// The compilers that have started and not reported.
    running: usize,
    /// Several ran at once, as under `make -j`, and some still do.
    is_in_doubt: bool,
    /// CMake has described a step, whose command may come next.
    is_described: bool,
}

fn is_source(word: &[u8]) -> bool {
    rsplit_once(word, b'.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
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
            true => {
                words(line).next_back().map(|it| rsplit_once(it, b'.').map_or(it, |parts| parts.0))
            }
            false if contains(line, " -c ") => words(line).rfind(|word| is_source(word)),
            false => None,
        };
        let Some(source) = source else { return false };
        let was_described = std::mem::replace(&mut self.is_described, is_description);
        if is_from_ninja(line) {
            (self.running, self.is_in_doubt) = (1, false);
        } else if is_description || !was_described {
            self.running += 1;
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
