//! Which files of a directory are read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};

use crate::diagnostics::{Error, ErrorKind, Result};

/// How [`Sources`](crate::Sources) goes through a directory.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SourceOptions {
    /// If there are any, read only the files that match one of these globs. One with a `/` is
    /// matched against the path below the directory, and any other against the file's name.
    pub include: Vec<String>,
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

/// Such as `.git`. One that the user named is read.
fn is_hidden_directory(entry: &DirEntry) -> bool {
    entry.depth() > 0
        && entry.file_type().is_dir()
        && entry.file_name().as_encoded_bytes().starts_with(b".")
}

pub(super) struct Lister {
    include: Vec<Pattern>,
    /// So that a file counts once, however many links lead to it.
    seen: HashSet<Identity>,
}

impl Lister {
    /// The `named` files are read as they are named, and not again in a directory.
    pub fn new<'a>(options: &SourceOptions, named: impl Iterator<Item = &'a Path>) -> Result<Self> {
        let compile = |glob: &String| {
            Pattern::new(glob).map_err(|error| {
                Error::from(ErrorKind::InvalidOption(format!("bad glob {glob:?}: {}", error.msg)))
                    .caused_by(error)
            })
        };
        Ok(Self {
            include: options.include.iter().map(compile).collect::<Result<_>>()?,
            seen: named.filter_map(identity).collect(),
        })
    }

    fn is_included(&self, below: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let name = Path::new(below.file_name().unwrap_or_default());
        let matches = |glob: &Pattern| {
            glob.matches_path_with(if glob.as_str().contains('/') { below } else { name }, options)
        };
        self.include.is_empty() || self.include.iter().any(matches)
    }

    /// In name order. An entry that cannot be looked at is listed, so that opening it says why.
    pub fn files_in(&mut self, directory: &Path) -> Result<Vec<PathBuf>> {
        let (mut found, mut link_depth) = (Vec::new(), None);
        let walk = WalkDir::new(directory).follow_links(true);
        for entry in
            walk.sort_by_file_name().into_iter().filter_entry(|it| !is_hidden_directory(it))
        {
            let (path, is_file) = match entry {
                Ok(entry) => {
                    let is_link = entry.depth() > 0 && entry.path_is_symlink();
                    link_depth = link_depth
                        .filter(|&depth| depth < entry.depth())
                        .or(is_link.then(|| entry.depth()));
                    let is_file = entry.file_type().is_file();
                    (entry.into_path(), is_file)
                }
                // A link back to a directory above: its files are listed already.
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) if error.depth() == 0 => {
                    let cause = error.into_io_error().unwrap_or(std::io::ErrorKind::Other.into());
                    return Err(Error::from(cause).in_file(directory.display()));
                }
                Err(error) => (error.path().unwrap_or(directory).to_owned(), true),
            };
            if is_file
                && (path.is_dir()
                    || self.is_included(path.strip_prefix(directory).unwrap_or(&path)))
            {
                found.push((path, link_depth.is_some()));
            }
        }
        if found.is_empty() {
            let what = if self.include.is_empty() { "" } else { " that --include matches" };
            let cause = ErrorKind::Unrecognised(format!("the directory holds no files{what}"));
            return Err(Error::from(cause).in_file(directory.display()));
        }
        // A file goes by its own name, not by that of a link such as `latest`.
        let mut order: Vec<_> = (0..found.len()).collect();
        order.sort_by_key(|&at| found[at].1);
        order.retain(|&at| identity(&found[at].0).is_none_or(|file| self.seen.insert(file)));
        order.sort_unstable();
        Ok(order.into_iter().map(|at| std::mem::take(&mut found[at].0)).collect())
    }
}
