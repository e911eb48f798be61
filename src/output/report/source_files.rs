//! Finds the files that a profile names, in one directory. A profile is untrusted, so its paths are
//! only compared with those that a walk of the directory gives, and never opened.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ahash::HashMap;
use walkdir::WalkDir;

use super::cells;
use crate::diagnostics::{Error, ErrorKind, Result, quote};

use crate::names::path::{SEPARATORS, file_name, without_dots};

/// This many lines are shown before and after each that has weight.
pub(super) const CONTEXT_LINES: u32 = 5;
const MOST_BYTES: u64 = 32 << 20;
/// A minified script is one line.
const LONGEST_LINE: usize = 400;
/// A JVM's profile names classes, which lie in files with one of these.
const JVM_EXTENSIONS: [&str; 4] = ["java", "kt", "scala", "groovy"];

/// Where source files are looked for. Nothing outside it is opened, and nothing hidden in it.
#[derive(Clone, Debug)]
pub struct SourceDirectory(PathBuf);

impl SourceDirectory {
    /// Fails if `path` is no directory.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let root =
            path.canonicalize().map_err(|error| Error::from(error).in_file(path.display()))?;
        match root.is_dir() {
            true => Ok(Self(root)),
            false => {
                Err(ErrorKind::InvalidOption(format!("{} is no directory", path.display())).into())
            }
        }
    }

    /// The file that a path leads to, if that is an ordinary one and may be opened.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let file = path.canonicalize().ok()?;
        let is_visible = !file.strip_prefix(&self.0).ok()?.iter().any(is_hidden);
        (is_visible && file.is_file()).then_some(file)
    }
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// The components of a path, the last first.
type Backwards = Vec<String>;

/// The paths that a profile's name for a file may stand for.
fn spellings(file: &str) -> Vec<Backwards> {
    let backwards = |path: &str| -> Backwards {
        path.rsplit(SEPARATORS)
            .filter(|it| !matches!(*it, "" | "." | ".."))
            .map(Into::into)
            .collect()
    };
    let mut spellings = vec![backwards(&without_dots(file))];
    let class = file.split('$').next().unwrap_or(file).replace('.', "/");
    if !file.contains(SEPARATORS) && file_name(&class).starts_with(char::is_uppercase) {
        spellings.extend(JVM_EXTENSIONS.map(|it| backwards(&format!("{class}.{it}"))));
    }
    spellings
}

/// How well a path of the profile fits a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    shared_components: usize,
    /// It is the file's path from the directory.
    is_exact: bool,
}

struct Candidate {
    file: PathBuf,
    fit: Fit,
    /// The profile's path, if it has more components than it shares.
    partly: Option<Backwards>,
}

/// Some lines of a file.
pub(super) struct Excerpt {
    /// From the directory.
    pub path: String,
    pub lines: Vec<(u32, String)>,
}

pub(super) struct SourceFiles<'a> {
    directory: &'a SourceDirectory,
    /// Those that fit each of the profile's paths best.
    candidates: HashMap<&'a str, Vec<Candidate>>,
    /// The profile's paths that each file is a candidate for.
    claims: HashMap<PathBuf, Vec<&'a str>>,
}

impl<'a> SourceFiles<'a> {
    /// `paths` are all that the profile has, since one may fit a file better than another does.
    pub fn new(directory: &'a SourceDirectory, paths: BTreeSet<&'a str>) -> Self {
        let mut by_name: HashMap<String, Vec<_>> = HashMap::default();
        for path in paths {
            for spelling in spellings(path).into_iter().filter(|it| !it.is_empty()) {
                by_name.entry(spelling[0].clone()).or_default().push((path, spelling));
            }
        }
        let mut candidates: HashMap<_, Vec<Candidate>> = HashMap::default();
        let walk = WalkDir::new(&directory.0).min_depth(1).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|it| !is_hidden(it.file_name())).flatten() {
            let Some(wanted) = entry.file_name().to_str().and_then(|it| by_name.get(it)) else {
                continue;
            };
            let Some(file) = directory.resolve(entry.path()) else { continue };
            for (path, spelling) in wanted {
                let pairs = entry.path().iter().rev().zip(spelling);
                let shared_components =
                    pairs.take_while(|(ours, theirs)| ours == &theirs.as_str()).count();
                let is_whole = shared_components == spelling.len();
                let fit = Fit {
                    shared_components,
                    is_exact: is_whole && shared_components == entry.depth(),
                };
                let best = candidates.entry(*path).or_default();
                best.retain(|it| it.fit >= fit);
                if best.iter().all(|it| it.fit == fit && it.file != file) {
                    best.push(Candidate {
                        file: file.clone(),
                        fit,
                        partly: (!is_whole).then(|| spelling.clone()),
                    });
                }
            }
        }
        let mut claims: HashMap<_, Vec<_>> = HashMap::default();
        for (&path, best) in &candidates {
            best.iter().for_each(|it| claims.entry(it.file.clone()).or_default().push(path));
        }
        Self { directory, candidates, claims }
    }

    fn name(&self, file: &Path) -> String {
        file.strip_prefix(&self.directory.0).unwrap_or(file).to_string_lossy().into_owned()
    }

    /// Whether the profile has another file that this one may as well be, as with `a/util.c` and `b/util.c`.
    fn is_contested(&self, Candidate { file, fit, partly }: &Candidate) -> bool {
        let mut rivals = self.claims[file].iter().flat_map(|path| &self.candidates[path]);
        let is_other = |rival: &Candidate| {
            let is_longer = rival.fit.shared_components > fit.shared_components;
            is_longer || (rival.fit == *fit && rival.partly.is_some() && rival.partly != *partly)
        };
        partly.is_some() && rivals.any(|rival| rival.file == *file && is_other(rival))
    }

    fn find(&self, path: &str) -> Result<&Path, String> {
        match self.candidates.get(path).map_or(&[][..], Vec::as_slice) {
            [] => Err("no such file is in the source directory".into()),
            [only] if self.is_contested(only) => {
                Err(format!("{} may be another file of the profile", self.name(&only.file)))
            }
            [only] => Ok(&only.file),
            several => Err(format!(
                "it may be any of {}",
                quote::list(several.iter().map(|it| self.name(&it.file)))
            )),
        }
    }

    /// The lines near those that are `wanted`; or why there are none.
    pub fn excerpt(&self, path: &str, wanted: &BTreeSet<u32>) -> Result<Excerpt, String> {
        let file = self.find(path)?;
        let path = self.name(file);
        if file.metadata().is_ok_and(|it| it.len() > MOST_BYTES) {
            return Err(format!("{path} has more than 32 MiB"));
        }
        let bytes = fs::read(file).map_err(|error| format!("{path} cannot be read: {error}"))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        if text.contains('\0') {
            return Err(format!("{path} is not text"));
        }
        let count = text.lines().count();
        if wanted.last().is_some_and(|&last| last as usize > count) {
            return Err(format!("{path} has only {count} lines, so it is not what was profiled"));
        }
        let is_near = |line: u32| {
            wanted.range(line.saturating_sub(CONTEXT_LINES)..=line + CONTEXT_LINES).next().is_some()
        };
        let near = (1..).zip(text.lines()).filter(|it| is_near(it.0));
        Ok(Excerpt {
            path,
            lines: near.map(|(line, text)| (line, cells::fit(text, LONGEST_LINE).into())).collect(),
        })
    }
}
