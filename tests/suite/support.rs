//! Fixtures, and short ways to fold.

use std::fs;
use std::path::{Path, PathBuf};

use collapse_any::collapse::{formats, guess};
use collapse_any::{Format, Input, Occurrences, Profile, Result};
use proptest::test_runner::{Config, RngSeed};

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("flamegraph-fixtures").join(name)
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(fixture_path(name)).unwrap()
}

pub fn fixture_text(name: &str) -> String {
    String::from_utf8(fixture(name)).unwrap()
}

pub struct Fixture {
    pub format: &'static str,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Fixture {
    fn stem(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap().split('.').next().unwrap()
    }

    pub fn beside(&self, ending: &str) -> Option<String> {
        fs::read_to_string(self.path.with_file_name(format!("{}.{ending}", self.stem()))).ok()
    }

    /// Each variant with its expected output. The default's name is empty.
    pub fn expectations(&self) -> Vec<(String, String)> {
        let variant = |path: PathBuf| {
            let name = path.file_name()?.to_str()?.strip_prefix(self.stem())?;
            let variant = name.strip_prefix('.')?.strip_suffix("folded")?.trim_end_matches('.');
            Some((variant.replace('=', ":"), fs::read_to_string(&path).unwrap()))
        };
        files_in(self.path.parent().unwrap()).into_iter().filter_map(variant).collect()
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    paths
}

/// Every input of every registered format that this build can read.
pub fn fixtures() -> Vec<Fixture> {
    let mut all = Vec::new();
    for info in formats() {
        let before = all.len();
        for path in files_in(&fixture_path(info.name)) {
            let bytes = fs::read(&path).unwrap();
            let is_input =
                !["folded", "warns", "refused"].iter().any(|e| path.extension().unwrap() == *e);
            if is_input && (cfg!(feature = "gzip") || !bytes.starts_with(b"\x1f\x8b")) {
                all.push(Fixture { format: info.name, path, bytes });
            }
        }
        assert!(all.len() > before, "{} has no fixtures", info.name);
    }
    all
}

pub fn readable_fixtures() -> impl Iterator<Item = Fixture> {
    fixtures().into_iter().filter(|fixture| fixture.beside("refused").is_none())
}

pub fn with_metric(metric: &str) -> guess::Folder {
    let mut options = guess::Options::default();
    options.metric = (!metric.is_empty()).then(|| metric.to_owned());
    options.into()
}

pub fn with_threads(nthreads: usize) -> guess::Folder {
    let mut options = guess::Options::default();
    options.nthreads = nthreads;
    options.into()
}

pub fn read_with(folder: &dyn Format, input: impl AsRef<[u8]>) -> Result<Profile> {
    folder.read(Input::new(input.as_ref())?)
}

pub fn read(input: impl AsRef<[u8]>) -> Result<Profile> {
    read_with(&guess::Folder::default(), input)
}

pub fn text(stacks: &Occurrences) -> String {
    let mut folded = Vec::new();
    stacks.write(&mut folded).unwrap();
    String::from_utf8(folded).unwrap()
}

/// Their messages, a line each.
#[allow(dead_code, reason = "some features' tests use it")]
pub fn warnings(profile: &Profile) -> String {
    profile.notes.warnings().iter().map(|it| format!("{}\n", it.message)).collect()
}

/// A format's place in the registry.
pub fn format_number(name: &str) -> u8 {
    formats().iter().position(|info| info.name == name).unwrap() as u8
}

/// Folds an input that must give no warning.
#[track_caller]
pub fn fold(input: impl AsRef<[u8]>) -> String {
    let profile = read(input).unwrap();
    assert_eq!(profile.notes.warnings(), []);
    text(&profile.stacks)
}

/// Folds an input that must warn with `word` at `line`.
#[track_caller]
pub fn fold_warned(input: impl AsRef<[u8]>, line: impl Into<Option<u64>>, word: &str) -> String {
    let (profile, line) = (read(input).unwrap(), line.into());
    let warnings = profile.notes.warnings();
    assert!(warnings.iter().any(|w| w.line == line && w.message.contains(word)), "{warnings:#?}");
    text(&profile.stacks)
}

#[track_caller]
pub fn refusal(input: impl AsRef<[u8]>) -> String {
    read(input).map(|profile| text(&profile.stacks)).unwrap_err().to_string()
}

/// Property tests give the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// `stated` is the content of a `.warns` file, if there is one.
#[track_caller]
pub fn check_warnings(warnings: &str, stated: Option<String>, path: &Path) {
    match stated.as_deref().map(str::trim_end) {
        Some(words) => {
            assert!(!words.is_empty() && warnings.contains(words), "{path:?}: {warnings}")
        }
        None => assert_eq!(warnings, "", "{path:?}"),
    }
}

/// A detecting folder with changed options.
pub fn with(change: impl FnOnce(&mut guess::Options)) -> guess::Folder {
    let mut options = guess::Options::default();
    change(&mut options);
    options.into()
}

/// The stacks that have weight.
pub fn rows(stacks: &Occurrences) -> std::collections::BTreeMap<String, u64> {
    stacks.iter().filter(|row| row.1 > 0).collect()
}

pub fn lacks_part<T>(result: &Result<T>) -> bool {
    result.as_ref().is_err_and(|it| matches!(it.kind(), collapse_any::ErrorKind::MissingPart(_)))
}
