//! Turns a chunk's stack traces into nodes, each once.

use std::io::Write;

use ahash::HashMap;

use crate::diagnostics::{Result, limits};
use crate::engine::{Builder, Stacks};
use crate::model::timeline::ThreadId;
use crate::model::{Detail, FrameKind, NameId, NodeId, Parts, StackEnd, UNKNOWN, check_depth};
use crate::recording::jfr::constants::Constants;
use crate::recording::jfr::schema::Role;
use crate::recording::jfr::value::Value;

const FRAME: [Role; 3] = [Role::Method, Role::Line, Role::Type];
/// async-profiler gives these to functions that are not Java's, and their library as the class.
const NATIVE_DESCRIPTORS: [&[u8]; 2] = [b"()L;", b"(Lk;)L;"];
/// Follows the name of the method in which a thread ran native code.
const NATIVE_MARK: &[u8] = b" [native]";
const PRIMITIVES: [(u8, &str); 8] = [
    (b'B', "byte"),
    (b'C', "char"),
    (b'D', "double"),
    (b'F', "float"),
    (b'I', "int"),
    (b'J', "long"),
    (b'S', "short"),
    (b'Z', "boolean"),
];
/// What a frame takes in the file, roughly.
const BYTES_PER_ITEM: u64 = 8;

/// Where an event's weight goes.
#[derive(Clone, Copy)]
pub(super) struct Stack {
    pub node: NodeId,
    depth: u32,
    /// The JVM kept only the innermost frames.
    pub is_truncated: bool,
    /// It refers to a constant that the chunk does not define.
    pub is_undefined: bool,
}

pub(super) struct Traces<'a> {
    constants: &'a Constants<'a>,
    chunk_bytes: u64,
    /// By thread, thread state and class.
    roots: HashMap<[Value; 3], (StackEnd, ThreadId)>,
    /// By root, stack trace and whether its last frame is marked.
    nodes: HashMap<(NodeId, Value, bool), Stack>,
    /// By the parts of a frame that are wanted, and its mark; `None` if its method is not defined.
    names: HashMap<([Value; 3], bool), Option<NameId>>,
    /// By stack trace.
    ends_in_error: HashMap<Value, bool>,
    frames: Vec<[Value; 3]>,
    texts: [Vec<u8>; 4],
}

/// Makes `java/util/Map` into `java.util.Map`, and returns the length of its package. A hidden
/// class may end in a slash and a number.
fn dot_class(class: &mut [u8]) -> usize {
    let package = class.windows(2).rposition(|it| it[0] == b'/' && !it[1].is_ascii_digit());
    class.iter_mut().filter(|byte| **byte == b'/').for_each(|byte| *byte = b'.');
    package.unwrap_or(0)
}

/// Makes `[B` into `byte[]`, and `[[Ljava.lang.String;` into `java.lang.String[][]`.
fn spell_array(class: &mut Vec<u8>) {
    let dimensions = class.iter().take_while(|&&byte| byte == b'[').count();
    let primitive = |code| PRIMITIVES.iter().find(|it| it.0 == code).map(|it| it.1);
    match class[dimensions..] {
        _ if dimensions == 0 => return,
        [b'L', _, .., b';'] => {
            class.pop();
            class.drain(..=dimensions);
        }
        [code] => match primitive(code) {
            Some(name) => name.as_bytes().clone_into(class),
            None => return,
        },
        _ => return,
    }
    (0..dimensions).for_each(|_| class.extend_from_slice(b"[]"));
}

fn placeholder(name: &str, stacks: &mut Stacks) -> Result<NameId> {
    stacks.intern_with(name.as_bytes(), || Parts::of_kind(FrameKind::Placeholder))
}

impl<'a> Traces<'a> {
    pub fn new(constants: &'a Constants<'a>, chunk_bytes: usize) -> Self {
        let (roots, nodes, names, ends_in_error, frames, texts) = Default::default();
        Self {
            constants,
            chunk_bytes: chunk_bytes as u64,
            roots,
            nodes,
            names,
            ends_in_error,
            frames,
            texts,
        }
    }

    fn check_growth(&self) -> Result<()> {
        let steps = self.constants.bytes_decoded() / BYTES_PER_ITEM;
        Ok(limits::check_growth(steps, self.chunk_bytes / BYTES_PER_ITEM)?)
    }

    /// Where the stack of an event starts, when the events are split.
    pub fn root(
        &mut self,
        key @ [thread, state, subject]: [Value; 3],
        out: &mut Builder<'_>,
    ) -> Result<StackEnd> {
        if let Some(&(root, thread)) = self.roots.get(&key) {
            out.thread = thread;
            return Ok(root);
        }
        self.check_growth()?;
        self.texts.iter_mut().for_each(Vec::clear);
        let [name, tid, state_name, class] = &mut self.texts;
        let roles = [Role::JavaName, Role::OsName, Role::OsId, Role::Virtual];
        if let Some([java_name, os_name, os_id, is_virtual]) = self.constants.pick(thread, roles) {
            self.constants.append_name(java_name, name);
            if name.is_empty() && is_virtual.number() != 0 {
                name.extend_from_slice(b"[virtual thread]");
            } else if name.is_empty() {
                self.constants.append_name(os_name, name);
            }
            if os_id.number() != 0 {
                write!(tid, "{}", os_id.number())?;
            }
        }
        // Every event has a thread, even if it does not say which.
        if name.is_empty() && !tid.is_empty() {
            name.extend(b"[tid=".iter().chain(&*tid).chain(b"]"));
        } else if name.is_empty() {
            name.extend_from_slice(b"[unknown thread]");
        }
        self.constants.append_name(state, state_name);
        self.constants.append_name(subject, class);
        dot_class(class);
        spell_array(class);
        let labels = [("tid", tid), ("state", state_name), ("class", class)];
        let root = out.root(name, &labels)?;
        self.roots.insert(key, (root, out.thread));
        Ok(root)
    }

    /// `is_marked` marks the last frame as native code.
    #[inline]
    pub fn follow(
        &mut self,
        root: StackEnd,
        trace: Value,
        is_marked: bool,
        stacks: &mut Stacks,
    ) -> Result<Stack> {
        if let Some(&stack) = self.nodes.get(&(root.node, trace, is_marked)) {
            return Ok(stack);
        }
        let stack = self.descend(root, trace, is_marked, stacks)?;
        self.nodes.insert((root.node, trace, is_marked), stack);
        Ok(stack)
    }

    /// The node of a method that a stack calls, or the stack's own if that is not defined.
    pub fn call(&mut self, stack: Stack, method: Value, stacks: &mut Stacks) -> Result<NodeId> {
        match self.name([method, Value::Absent, Value::Absent], false, stacks)? {
            Some(name) => {
                check_depth(stack.depth as usize + 1)?;
                stacks.child(stack.node, name)
            }
            None => Ok(stack.node),
        }
    }

    /// Whether the innermost frame is a constructor of `java.lang.Error`.
    pub fn ends_in_error(&mut self, trace: Value) -> Result<bool> {
        self.check_growth()?;
        let Self { constants, ends_in_error, frames, texts: [name, ..], .. } = self;
        Ok(*ends_in_error.entry(trace).or_insert_with(|| {
            frames.clear();
            name.clear();
            let array = constants.pick(trace, [Role::Frames]);
            array.and_then(|[array]| constants.pick_each(array, FRAME, 1, frames));
            let parts =
                frames.first().and_then(|it| constants.pick(it[0], [Role::Type, Role::Name]));
            parts.into_iter().flatten().for_each(|part| _ = constants.append_name(part, name));
            name == b"java/lang/Error<init>"
        }))
    }

    fn descend(
        &mut self,
        root: StackEnd,
        trace: Value,
        is_marked: bool,
        stacks: &mut Stacks,
    ) -> Result<Stack> {
        self.check_growth()?;
        self.frames.clear();
        let is_truncated = self.constants.pick(trace, [Role::Truncated, Role::Frames]).and_then(
            |[is_truncated, frames]| {
                self.constants.pick_each(frames, FRAME, limits::DEPTH + 1, &mut self.frames)?;
                Some(is_truncated.number() != 0)
            },
        );
        // The key 0 says that no stack was recorded.
        let is_null = matches!(trace, Value::Absent | Value::Constant { key: 0, .. });
        let mut stack = Stack {
            node: root.node,
            depth: 0,
            is_truncated: is_truncated == Some(true),
            is_undefined: is_truncated.is_none() && !is_null,
        };
        let depth = root.depth + usize::from(stack.is_truncated) + self.frames.len();
        check_depth(depth)?;
        stack.depth = depth as u32;
        if stack.is_truncated {
            let cut = placeholder("[cut]", stacks)?;
            stack.node = stacks.child(stack.node, cut)?;
        } else if self.frames.is_empty() {
            stack.node = stacks.unknown_below(stack.node)?;
        }
        while let Some(frame) = self.frames.pop() {
            let name = self.name(frame, is_marked && self.frames.is_empty(), stacks)?;
            stack.is_undefined |= name.is_none();
            let name = name.map_or_else(|| placeholder(UNKNOWN, stacks), Ok)?;
            stack.node = stacks.child(stack.node, name)?;
        }
        Ok(stack)
    }

    #[inline]
    fn name(
        &mut self,
        frame: [Value; 3],
        is_marked: bool,
        stacks: &mut Stacks,
    ) -> Result<Option<NameId>> {
        let [method, _, frame_type] = frame;
        let key = match stacks.detail() {
            Detail::Names => [method, Value::Absent, Value::Absent],
            Detail::Modules => [method, Value::Absent, frame_type],
            Detail::Lines => frame,
        };
        if let Some(&name) = self.names.get(&(key, is_marked)) {
            return Ok(name);
        }
        let name = self.intern(key, is_marked, stacks)?;
        self.names.insert((key, is_marked), name);
        Ok(name)
    }

    fn intern(
        &mut self,
        [method, line, frame_type]: [Value; 3],
        is_marked: bool,
        stacks: &mut Stacks,
    ) -> Result<Option<NameId>> {
        self.check_growth()?;
        self.texts.iter_mut().for_each(Vec::clear);
        let (constants, [name, function, descriptor, mode]) = (self.constants, &mut self.texts);
        let Some(fields) = constants.pick(method, [Role::Type, Role::Name, Role::Descriptor])
        else {
            return Ok(None);
        };
        let has_class = constants.append_name(fields[0], name);
        constants.append_name(fields[2], descriptor);
        let is_native = NATIVE_DESCRIPTORS.contains(&&descriptor[..]);
        if !constants.append_name(fields[1], function) || !(has_class || is_native) {
            return Ok(None);
        }
        if is_marked {
            function.extend_from_slice(NATIVE_MARK);
        }
        constants.append_name(frame_type, mode);
        let kind = match &mode[..] {
            b"JIT compiled" | b"C1 compiled" => FrameKind::Jit,
            b"Inlined" => FrameKind::Inlined,
            b"Kernel" => FrameKind::Kernel,
            _ => FrameKind::Code,
        };
        if is_native || name.is_empty() {
            let function = if function.is_empty() { UNKNOWN.as_bytes() } else { function };
            let parts = || Parts { module: name, ..Parts::of_kind(kind) };
            return stacks.intern_with(function, parts).map(Some);
        }
        let (package_end, class_end) = (dot_class(name), name.len());
        name.push(b'.');
        name.extend_from_slice(function);
        let parts = || Parts {
            function: if package_end > 0 { &name[package_end + 1..] } else { b"" },
            module: &name[..package_end],
            // The recording names no source file, so the class stands for it.
            file: &name[..class_end],
            // It is a Java `int`, and -1 if it is not known.
            line: u32::try_from(line.number() as i32).unwrap_or(0),
            ..Parts::of_kind(kind)
        };
        stacks.intern_with(name, parts).map(Some)
    }
}
