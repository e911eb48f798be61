//! Writes a file so that an older one stays whole until the new one is, and nothing is left behind.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use collapse_any::Error;
use tempfile::{Builder, TempPath};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Where a chain of links ends, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(Path::new("")).join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether `-o` may replace what is at `path`. Renaming would not ask, so this does.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match fs::metadata(path).ok().filter(Metadata::is_file) {
        Some(older) if older.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
        }
        Some(_) => File::options().append(true).open(path).map(drop),
        None => Ok(()),
    }
}

fn beside() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".collapse-any-");
    builder
}

/// The new file. It has no name where the system allows that, so no signal can leave it behind.
struct Draft {
    file: File,
    name: Option<TempPath>,
}

impl Draft {
    fn new(directory: &Path) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{Mode, OFlags};
            let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
            if Path::new("/proc/self/fd").is_dir()
                && let Ok(file) = rustix::fs::open(directory, flags, Mode::from_raw_mode(0o666))
            {
                return Ok(Self { file: file.into(), name: None });
            }
        }
        let (file, name) = beside().make_in(directory, |path| File::create_new(path))?.into_parts();
        Ok(Self { file, name: Some(name) })
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn rename(self, directory: &Path, path: &Path) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if self.name.is_none() {
            use std::os::fd::AsRawFd;

            use rustix::fs::{AtFlags, CWD, linkat};
            let open_file = format!("/proc/self/fd/{}", self.file.as_raw_fd());
            let link = |to: &Path| Ok(linkat(CWD, &open_file, CWD, to, AtFlags::SYMLINK_FOLLOW)?);
            // A link cannot replace a file, so then there is a second name for an instant.
            return link(path).or_else(|_: io::Error| {
                Ok(beside().make_in(directory, link)?.into_temp_path().persist(path)?)
            });
        }
        self.name.map_or(Ok(()), |name| Ok(name.persist(path)?))
    }

    /// Returns false if it could not be made to stand for the older file in every way.
    fn take_place_of(&self, older: &Metadata) -> io::Result<bool> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            if older.nlink() > 1
                || fchown(&self.file, Some(older.uid()), Some(older.gid())).is_err()
            {
                return Ok(false);
            }
        }
        self.file.set_permissions(older.permissions()).map(|()| true)
    }
}

pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<(), Error> {
    let older = fs::metadata(path).ok();
    // `/dev/stdout` may lead to a file that the shell holds open, which must not be replaced.
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|d| path.starts_with(d));
    if is_descriptor || older.as_ref().is_some_and(|older| !older.is_file()) {
        return write(&mut File::options().append(true).open(path)?);
    }
    let path = follow_links(path)?;
    let directory = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let mut draft = Draft::new(directory)?;
    let can_rename = older.as_ref().map_or(Ok(true), |older| draft.take_place_of(older))?;
    write(&mut draft.file)?;
    if can_rename {
        return Ok(draft.rename(directory, &path)?);
    }
    // Only copying keeps another user's ownership, and the file's other names.
    draft.file.rewind()?;
    io::copy(&mut draft.file, &mut File::create(path)?)?;
    Ok(())
}
