//! The names that perf's frames and threads get.

use super::options::Options;
use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::engine::samples::{CachedFrame, CallerMemo, FrameCache, NewNames};
use crate::model::{FrameKind, Parts, StackEnd, UNKNOWN};
use crate::names::symbol;
use crate::scan::bytes::contains;

/// Bracketed modules that are not the kernel's.
const USER_AREAS: [&str; 7] = [UNKNOWN, "[vdso", "[vsyscall]", "[heap]", "[stack", "[anon", "[JIT"];

#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub address: &'a [u8],
    /// Without its offset.
    pub symbol: &'a [u8],
    pub module: Option<&'a [u8]>,
}

/// Where a frame is in the source.
#[derive(Clone, Copy, Default)]
pub(crate) struct Source<'a> {
    /// That of the function into which the frame was inlined.
    pub module: &'a [u8],
    pub file: &'a [u8],
    pub line: u32,
    pub is_inlined: bool,
}

impl<'a> Frame<'a> {
    /// perf writes `(inlined)` where the module would be.
    pub fn is_inlined(&self) -> bool {
        self.module == Some(b"inlined")
    }

    pub fn stated_module(&self) -> Option<&'a [u8]> {
        self.module.filter(|_| !self.is_inlined())
    }
}

/// The frames of a JVM are named differently.
pub(crate) fn is_java(comm: &[u8]) -> bool {
    comm.starts_with(b"java")
}

fn is_jit(module: &[u8]) -> bool {
    (module.starts_with(b"/tmp/perf-") && module.ends_with(b".map"))
        || (module.ends_with(b".so") && contains(module, "/jitted-"))
}

fn is_kernel(module: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._".contains(byte);
    let plain_end = module.rsplit(|byte| !is_plain(byte)).next().unwrap_or_default();
    [".ko", ".ko.gz", ".ko.xz", ".ko.zst"].iter().any(|end| module.ends_with(end.as_bytes()))
        || contains(plain_end, "vmlinux")
        || (module.starts_with(b"[")
            && !USER_AREAS.iter().any(|area| module.starts_with(area.as_bytes())))
}

/// Turns frames and threads into entries of a [`FrameCache`].
pub(crate) struct Namer<'a> {
    options: &'a Options,
    key: Vec<u8>,
    name: Vec<u8>,
}

impl<'a> Namer<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, key: Vec::new(), name: Vec::new() }
    }

    /// The root of a sample's stack, which may have no name at all.
    #[inline]
    pub fn root(
        &mut self,
        [comm, pid, tid]: [&[u8]; 3],
        cache: &mut FrameCache,
        stacks: &mut Stacks,
    ) -> Result<CachedFrame> {
        let Self { options, key, .. } = self;
        // The first byte keeps roots apart from the frames in the same table.
        key.clear();
        key.push(b'r');
        if !comm.is_empty() && !options.no_comm {
            key.extend(comm.iter().map(|&byte| if byte == b' ' { b'_' } else { byte }));
            if options.include_pid || options.include_tid {
                key.push(b'-');
                key.extend_from_slice(if pid.is_empty() { b"?" } else { pid });
            }
            if options.include_tid {
                key.push(b'/');
                key.extend_from_slice(tid);
            }
        }
        cache.get_or_add(
            key,
            stacks,
            |names| if key.len() > 1 { names.push(&key[1..]) } else { Ok(()) },
        )
    }

    #[inline]
    pub fn frame(
        &mut self,
        frame: &Frame<'_>,
        is_java: bool,
        cache: &mut FrameCache,
        stacks: &mut Stacks,
    ) -> Result<CachedFrame> {
        self.set_key(frame, is_java);
        let Self { options, key, name } = self;
        cache.get_or_add(key, stacks, |names| {
            tidy(frame, &Source::default(), is_java, options, name, names)
        })
    }

    /// As `frame`, with its source.
    pub fn frame_with_source(
        &mut self,
        frame: &Frame<'_>,
        source: &Source<'_>,
        is_java: bool,
        cache: &mut FrameCache,
        stacks: &mut Stacks,
    ) -> Result<CachedFrame> {
        self.set_key(frame, is_java);
        let Self { options, key, name } = self;
        for part in
            [source.module, source.file, &source.line.to_le_bytes(), &[source.is_inlined.into()]]
        {
            key.push(b'\n');
            key.extend_from_slice(part);
        }
        cache.get_or_add(key, stacks, |names| tidy(frame, source, is_java, options, name, names))
    }

    /// As `frame` and then a step down from `caller`, through the memo.
    #[inline]
    pub fn leaf(
        &mut self,
        frame: &Frame<'_>,
        is_java: bool,
        caller: StackEnd,
        memo: &mut CallerMemo,
        cache: &mut FrameCache,
        stacks: &mut Stacks,
    ) -> Result<StackEnd> {
        self.set_key(frame, is_java);
        let Self { options, key, name } = self;
        memo.follow_leaf(caller, key, |at| {
            let id = cache.get_or_add(key, stacks, |names| {
                tidy(frame, &Source::default(), is_java, options, name, names)
            })?;
            cache.descend(at, id, stacks)
        })
    }

    /// The key holds all that a frame's names depend on.
    #[inline]
    fn set_key(&mut self, frame: &Frame<'_>, is_java: bool) {
        let key = &mut self.key;
        key.clear();
        key.push(if is_java { b'j' } else { b'f' });
        key.extend_from_slice(frame.symbol);
        key.push(b'\n');
        key.extend_from_slice(frame.module.unwrap_or_default());
        if self.options.include_addrs && contains(frame.symbol, UNKNOWN) {
            key.push(b'\n');
            key.extend_from_slice(frame.address);
        }
    }
}

#[inline(never)]
fn tidy(
    frame: &Frame<'_>,
    source: &Source<'_>,
    is_java: bool,
    options: &Options,
    name: &mut Vec<u8>,
    names: &mut NewNames<'_>,
) -> Result<()> {
    let module = frame.module.unwrap_or(UNKNOWN.as_bytes());
    let text = symbol::repair_rust(frame.symbol);
    names.starts_stack = options.skip_after.iter().any(|function| function.as_bytes() == &*text);
    let can_inline = is_jit(module) && !text.starts_with(b"RegExp");
    let pieces = can_inline.then(|| symbol::inlined_pieces(&text)).into_iter().flatten();
    for (index, piece) in pieces.chain((!can_inline).then_some(&*text)).enumerate() {
        let placeholder;
        let mut piece = piece;
        if piece == UNKNOWN.as_bytes() {
            placeholder = name_of_unknown(module, options.include_addrs.then_some(frame.address));
            piece = &placeholder;
        }
        piece = symbol::cut_parameters(piece);
        if is_java {
            piece = symbol::without_class_marker(piece);
        }
        let suffix = match index {
            1.. if !contains(piece, "_[i]") => "_[i]",
            0 if options.annotate_kernel && is_kernel(module) => "_[k]",
            0 if options.annotate_jit && is_jit(module) && !contains(piece, "_[j]") => "_[j]",
            _ => "",
        };
        piece.clone_into(name);
        name.extend_from_slice(suffix.as_bytes());
        names.push_with(name, || Parts {
            function: piece,
            module: frame.stated_module().unwrap_or(source.module),
            file: source.file,
            line: source.line,
            ..Parts::of_kind(match module {
                _ if is_kernel(module) || is_kernel(source.module) => FrameKind::Kernel,
                _ if index > 0 || source.is_inlined || frame.is_inlined() => FrameKind::Inlined,
                _ if is_jit(module) => FrameKind::Jit,
                _ if piece == UNKNOWN.as_bytes() => FrameKind::Placeholder,
                _ => FrameKind::Code,
            })
        })?;
    }
    Ok(())
}

fn name_of_unknown(module: &[u8], address: Option<&[u8]>) -> Vec<u8> {
    let base = match module.rsplit(|&byte| byte == b'/').next() {
        Some(base) if module != UNKNOWN.as_bytes() => base,
        _ => b"unknown",
    };
    match address {
        Some(address) => [b"[", base, b" <", address, b">]"].concat(),
        None => [b"[", base, b"]"].concat(),
    }
}
