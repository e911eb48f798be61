//! What one frame says of its function.

use std::borrow::Cow;

use crate::model::{Frame, FrameKind, Start, UNKNOWN};
use crate::names::function::{
    is_source_file, split_addressed, without_class_numbers, without_offset, without_ruby_line,
};
use crate::names::path::{file_name, without_dots};

/// V8's functions without a name, which only their places tell apart.
pub(super) const ANONYMOUS: &str = "(anonymous)";

/// How a function was run: inlined, compiled, interpreted, or compiled quickly.
const MARKS: [&str; 4] = ["_[i]", "_[j]", "_[0]", "_[1]"];
const KERNEL_MARK: &str = "_[k]";

pub(super) struct Site<'a> {
    /// Without a mark, a line, an offset or the numbers of one run.
    pub name: Cow<'a, str>,
    /// Without its directory.
    pub module: Option<&'a str>,
    /// Only if the function is defined in it.
    pub file: Option<Cow<'a, str>>,
    pub start: Start,
    pub is_inlined: bool,
}

/// Most names have none of the characters that any rule looks for.
fn is_plain(name: &str) -> bool {
    let name = name.as_bytes();
    memchr::memchr3(b'+', b'$', b'/', name).is_none()
        && memchr::memchr2(b'\\', b' ', name).is_none()
        && !memchr::memchr_iter(b'x', name).any(|at| name[..at].ends_with(b".0"))
}

fn then<'a>(text: Cow<'a, str>, change: impl Fn(&str) -> Cow<'_, str>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => change(text),
        Cow::Owned(text) => change(&text).into_owned().into(),
    }
}

/// A file in one spelling. For Java it is a class.
pub(super) fn tidy_file(file: &str) -> Cow<'_, str> {
    then(without_class_numbers(file), without_dots)
}

impl<'a> Site<'a> {
    pub fn of(frame: &Frame<'a>) -> Self {
        let (name, start) = (frame.name.into(), Start::default());
        let mut site = Self { name, module: None, file: None, start, is_inlined: false };
        match frame.kind {
            FrameKind::Code
            | FrameKind::Kernel
            | FrameKind::Jit
            | FrameKind::Inlined
            | FrameKind::Shared => {
                site.read_parts(frame);
                site.read_name(frame.name);
            }
            FrameKind::Timer => site.name = without_dots(frame.name),
            _ => {}
        }
        site
    }

    fn read_parts(&mut self, frame: &Frame<'a>) {
        // A JIT's module is a file that it made for this run. One that the name starts with adds nothing.
        let is_telling = |module: &&str| {
            let is_in_name = frame.name.strip_prefix(module).is_some_and(|it| it.starts_with('`'));
            frame.kind != FrameKind::Jit && *module != UNKNOWN && !is_in_name
        };
        self.set_module(frame.module.filter(is_telling));
        self.is_inlined = frame.kind == FrameKind::Inlined;
        if let Some(start) = frame.start {
            self.set_file(frame.file.unwrap_or_default());
            self.start = start;
        }
    }

    fn set_module(&mut self, module: Option<&'a str>) {
        self.module = module.map(file_name);
    }

    fn set_file(&mut self, file: &'a str) {
        self.file = Some(without_dots(file.strip_prefix("file://").unwrap_or(file)));
    }

    fn read_name(&mut self, mut name: &'a str) {
        if name.ends_with(']') {
            name = MARKS.iter().find_map(|mark| name.strip_suffix(mark)).unwrap_or(name);
        }
        self.name = name.into();
        if is_plain(name) {
            return;
        }
        if self.start[0] > 0 && name.starts_with("(anonymous ") {
            self.name = ANONYMOUS.into();
            return;
        }
        let kernel_mark = if name.ends_with(KERNEL_MARK) { KERNEL_MARK } else { "" };
        name = &name[..name.len() - kernel_mark.len()];
        if let Some((function, module)) = split_addressed(name) {
            name = function;
            self.set_module(Some(module).filter(|&it| it != UNKNOWN));
        } else if let Some(file) = Frame::from_folded_name(name).file
            && is_source_file(file)
            && let Some((function, _)) = name.split_once(" (")
        {
            name = function;
            self.set_file(file);
        }
        let function = then(without_class_numbers(without_ruby_line(name)), |name| {
            without_dots(without_offset(name))
        });
        self.name = if kernel_mark.is_empty() { function } else { function + kernel_mark };
    }

    /// All that its function depends on, as bytes.
    pub fn key(&self) -> Vec<u8> {
        let Self { name, module, file, start, is_inlined } = self;
        format!("{name}\n{:?}", (module, file, start, is_inlined)).into_bytes()
    }
}
