//! Finds the very build of a program or library that was recorded, and its debug information.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::changes::has_changed;
use super::contents::{Contents, Doubt};
use super::elf::Elf;
use super::files::{as_path, open_regular, read_regular};
use super::lines::Lines;
use super::search::Search;
use super::split_dwarf::SplitDwarf;
use super::table::hex;
use super::{elf_symbols, kernel};
use crate::recording::perf::file::{BuildId, Identity};
use crate::recording::perf::unwind::CallFrames;
use crate::scan::bytes::{first_word, lines, split_once};

/// The error says whether there was another build.
fn first_with_id(
    files: impl Iterator<Item = Elf>,
    id: Option<BuildId>,
) -> Result<Elf, Option<Doubt>> {
    let mut doubt = None;
    for file in files {
        if id.is_none() || file.build_id == id {
            return Ok(file);
        }
        doubt = Some(Doubt::OtherBuild);
    }
    Err(doubt)
}

pub(crate) fn load_file(
    path: &[u8],
    identity: Identity,
    mapped_ns: u64,
    search: &Search,
) -> Contents {
    let Some(path) = as_path(path) else { return Contents::default() };
    let id = if let Identity::Build(id) = identity { Some(id) } else { None };
    let candidates = [search.places(path, id.is_some()), search.cached(id, "elf")].concat();
    // The files under `symfs` are copies, for which the user vouches.
    let is_changed = || {
        id.is_none()
            && !search.has_symfs()
            && has_changed(path, identity, mapped_ns, search.recorded.get())
    };
    match first_with_id(candidates.iter().filter_map(|path| Elf::open(path)), id) {
        Ok(_) if is_changed() => Contents { doubt: Some(Doubt::Changed), ..Contents::default() },
        Ok(binary) => load(binary, path, search),
        Err(doubt) => Contents { doubt, ..Contents::default() },
    }
}

/// The copy that this process has.
fn own_vdso() -> Option<Elf> {
    let maps = read_regular("/proc/self/maps".as_ref())?;
    let line = lines(&maps).find(|line| line.ends_with(b" [vdso]"))?;
    let (start, end) = split_once(first_word(line).0, b'-')?;
    let (start, end) = (hex(start)?, hex(end)?);
    let (mut memory, mut image) = (open_regular("/proc/self/mem".as_ref())?, Vec::new());
    memory.seek(SeekFrom::Start(start)).ok()?;
    memory.take(end.checked_sub(start)?).read_to_end(&mut image).ok()?;
    Elf::parse(Cursor::new(image))
}

pub(crate) fn load_vdso(id: Option<BuildId>, search: &Search) -> Contents {
    let cached = search.cached(id, "vdso");
    let own =
        std::iter::once_with(|| own_vdso().filter(|_| id.is_some() || kernel::is_running(search)));
    match first_with_id(cached.iter().map(|path| Elf::open(path)).chain(own).flatten(), id) {
        Ok(vdso) => load(vdso, Path::new(""), search),
        // That of another kernel is no news.
        Err(_) => Contents::default(),
    }
}

/// The places that debuggers look in.
fn debug_candidates(binary: &Elf, path: &Path, search: &Search) -> Vec<PathBuf> {
    let id = binary.build_id;
    let mut paths = Vec::new();
    if let (Some(directory), Some(name)) = (path.parent(), path.file_name()) {
        let installed =
            Path::new("/usr/lib/debug").join(directory.strip_prefix("/").unwrap_or(directory));
        let link = binary.debug_link.as_ref().and_then(|link| as_path(&link.path)?.file_name());
        for directory in [directory, &directory.join(".debug"), &installed] {
            paths.extend(link.map(|link| directory.join(link)));
        }
        paths.extend([installed.join(name).with_added_extension("debug"), installed.join(name)]);
    }
    let by_path = paths.iter().flat_map(|path| search.places(path, true)).collect();
    // The cache has the binary as it was, perhaps before it was stripped.
    [
        search.installed_debug_files(id),
        by_path,
        search.cached(id, "debug"),
        search.cached(id, "elf"),
    ]
    .concat()
}

fn debug_file(binary: &Elf, path: &Path, search: &Search) -> Option<Elf> {
    let wanted = if binary.has(".symtab") { ".debug_info" } else { ".symtab" };
    debug_candidates(binary, path, search).iter().find_map(|path| {
        let mut file = Elf::open(path).filter(|file| file.has(wanted))?;
        let is_its_own = match (binary.build_id, &binary.debug_link) {
            (Some(id), _) => file.build_id == Some(id),
            (None, link) => file.crc()? == link.as_ref()?.check,
        };
        is_its_own.then_some(file)
    })
}

/// A relative link starts at the debug file itself, not at a symbolic link to it.
fn shared_debug_file(debug: &Elf, search: &Search) -> Option<Elf> {
    let link = debug.shared_link.as_ref().filter(|link| link.check.is_some())?;
    let (path, real) = (as_path(&link.path)?, debug.path.canonicalize().unwrap_or_default());
    let beside = [path.is_relative().then_some(path), path.file_name().map(Path::new)];
    let paths = [
        search.installed_debug_files(link.check),
        search.places(path, true),
        beside.into_iter().flatten().filter_map(|it| Some(real.parent()?.join(it))).collect(),
    ];
    first_with_id(paths.iter().flatten().filter_map(|path| Elf::open(path)), link.check).ok()
}

fn call_frames(binary: &mut Elf, debug: Option<&mut Elf>) -> CallFrames {
    let mut with_address =
        |name| (binary.section(name).map_or(0, |it| it.address), binary.read(name));
    let (index, frames) = (with_address(".eh_frame_hdr"), with_address(".eh_frame"));
    let other = debug.filter(|debug| debug.has(".debug_frame")).unwrap_or(binary);
    CallFrames::new(index, frames, other.read(".debug_frame"))
}

fn load(mut binary: Elf, path: &Path, search: &Search) -> Contents {
    let is_whole = binary.has(".symtab") && (binary.has(".debug_info") || !search.wants_lines);
    let mut debug = if is_whole { None } else { debug_file(&binary, path, search) };
    let symbols = elf_symbols::read(&mut binary, debug.as_mut());
    let wants_call_frames = search.wants_call_frames.get() == Some(&true);
    let call_frames = wants_call_frames.then(|| call_frames(&mut binary, debug.as_mut()));
    let debug = debug.as_mut().filter(|debug| debug.has(".debug_info")).unwrap_or(&mut binary);
    let lines = (search.wants_lines && debug.has(".debug_info")).then(|| {
        let shared = shared_debug_file(debug, search);
        let split = SplitDwarf::new(path, &debug.path);
        Lines::new(debug, shared, split)
    });
    Contents {
        symbols: symbols.into(),
        call_frames,
        lines: lines.flatten(),
        segments: binary.segments,
        ..Contents::default()
    }
}
