//! Opens the paths that a recording names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A recording can name any path, and opening a pipe or a device could block or have effects.
pub(crate) fn open_regular(path: &Path) -> Option<File> {
    path.metadata().ok().filter(|it| it.is_file()).and_then(|_| File::open(path).ok())
}

pub(crate) fn read_regular(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    open_regular(path)?.read_to_end(&mut bytes).ok().map(|_| bytes)
}

pub(crate) fn as_path(bytes: &[u8]) -> Option<&Path> {
    #[cfg(unix)]
    return Some(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).as_ref());
    #[cfg(not(unix))]
    str::from_utf8(bytes).ok().map(Path::new)
}
