//! Whether a file for which the recording has no build id is still the one that was mapped.
//!
//! Its inode tells a replaced file, unless the number was used again. Its times tell the rest.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use crate::recording::perf::file::Identity;
use crate::recording::perf::recording_time::RecordingTime;

#[cfg(unix)]
fn has_changed_since(file: &Metadata, time: SystemTime) -> bool {
    use std::os::unix::fs::MetadataExt;

    let Ok(time_ns) = time.duration_since(SystemTime::UNIX_EPOCH).map(|it| it.as_nanos()) else {
        return true;
    };
    let status_ns = i128::from(file.ctime()) * 1_000_000_000 + i128::from(file.ctime_nsec());
    let is_written = [file.modified(), file.created()].into_iter().flatten().any(|it| it > time);
    // `cp -p` hides from all but the time of the status. But a new hard link sets that too, and
    // `perf record` links programs and libraries into its cache.
    status_ns > time_ns.cast_signed() && (is_written || file.nlink() == 1)
}

#[cfg(not(unix))]
fn has_changed_since(file: &Metadata, time: SystemTime) -> bool {
    file.modified().is_ok_and(|it| it > time)
}

/// Devices are not compared, nor the upper bits, since a layered file system reports its own.
#[cfg(unix)]
fn is_other_inode(file: &Metadata, identity: Identity) -> bool {
    let found = std::os::unix::fs::MetadataExt::ino(file);
    matches!(identity, Identity::Inode { number, .. } if number as u32 != found as u32)
}

#[cfg(not(unix))]
fn is_other_inode(_file: &Metadata, identity: Identity) -> bool {
    matches!(identity, Identity::Inode { .. })
}

pub(super) fn has_changed(
    path: &Path,
    identity: Identity,
    mapped_ns: u64,
    recorded: Option<&RecordingTime>,
) -> bool {
    let mapped = recorded.and_then(|recorded| recorded.latest(mapped_ns));
    path.metadata().is_ok_and(|file| {
        is_other_inode(&file, identity) || mapped.is_some_and(|it| has_changed_since(&file, it))
    })
}
