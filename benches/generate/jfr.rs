//! Writes Java Flight Recorder chunks that the JDK's `jfr print` accepts. The tests use it too.

use std::io;

use super::{CALL_PATHS, FUNCTIONS, Generator, name};

/// Types by name, each with its fields as `NAME:TYPE`. `*` marks a constant and `[]` an array. A
/// type's id is its place here, after the two that metadata and checkpoints have.
pub const TYPES: &[(&str, &str)] = &[
    ("boolean", ""),
    ("int", ""),
    ("long", ""),
    ("java.lang.String", ""),
    ("jdk.types.Symbol", "string:String"),
    ("jdk.types.FrameType", "description:String"),
    ("java.lang.Class", "name:*Symbol"),
    ("java.lang.Thread", "osName:String osThreadId:long javaName:String"),
    ("jdk.types.Method", "type:*Class name:*Symbol descriptor:*Symbol"),
    ("jdk.types.StackFrame", "method:*Method lineNumber:int type:*FrameType"),
    ("jdk.types.StackTrace", "truncated:boolean frames:[]StackFrame"),
    ("jdk.ExecutionSample", "startTime:long sampledThread:*Thread stackTrace:*StackTrace"),
    (
        "jdk.JavaMonitorEnter",
        "startTime:long duration:long eventThread:*Thread stackTrace:*StackTrace monitorClass:*Class",
    ),
    ("jdk.ObjectAllocationSample", "startTime:long stackTrace:*StackTrace weight:long"),
    ("jdk.ObjectAllocationInNewTLAB", "startTime:long stackTrace:*StackTrace tlabSize:long"),
    (
        "jdk.ObjectAllocationOutsideTLAB",
        "startTime:long stackTrace:*StackTrace allocationSize:long",
    ),
    ("jdk.CPUTimeSample", "startTime:long stackTrace:*StackTrace samplingPeriod:long"),
    ("jdk.CPUTimeSamplesLost", "startTime:long lostSamples:int"),
    ("jdk.DataLoss", "startTime:long amount:long"),
    (
        "profiler.WallClockSample",
        "startTime:long sampledThread:*Thread stackTrace:*StackTrace samples:int",
    ),
    ("profiler.Malloc", "startTime:long eventThread:*Thread stackTrace:*StackTrace size:long"),
];
const HEADER_BYTES: usize = 68;
const SECOND_NS: u64 = 1_000_000_000;

pub fn numbers(numbers: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut number in numbers.iter().copied() {
        for _ in 0..8 {
            if number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
        }
        bytes.push(number as u8);
    }
    bytes
}

pub fn string(text: &str) -> Vec<u8> {
    [&numbers(&[3, text.len() as u64]), text.as_bytes()].concat()
}

/// A chunk that lasts a second, with a tick for each nanosecond.
pub struct Chunk {
    types: Vec<(&'static str, &'static str)>,
    bytes: Vec<u8>,
    checkpoint_at: u64,
    metadata_at: u64,
}

impl Chunk {
    pub fn new(types: &[(&'static str, &'static str)]) -> Self {
        Self {
            types: types.to_vec(),
            bytes: vec![0; HEADER_BYTES],
            checkpoint_at: 0,
            metadata_at: 0,
        }
    }

    /// By the last part of its name.
    fn id(&self, name: &str) -> u64 {
        let at = self.types.iter().position(|it| it.0.rsplit('.').next() == Some(name));
        at.expect("a declared type") as u64 + 2
    }

    /// The size is padded to four bytes, as the JVM does it.
    fn record(&mut self, type_id: u64, body: &[u8]) -> &mut Self {
        let body = [&numbers(&[type_id]), body].concat();
        let size = body.len() + 4;
        self.bytes.extend([0, 7, 14].map(|shift| (size >> shift) as u8 | 0x80));
        self.bytes.push((size >> 21) as u8);
        self.bytes.extend(body);
        self
    }

    pub fn event(&mut self, name: &str, fields: &[u64]) -> &mut Self {
        self.record(self.id(name), &numbers(fields))
    }

    /// A checkpoint of one pool. Each constant starts with its key.
    pub fn constants(&mut self, name: &str, constants: &[Vec<u8>]) -> &mut Self {
        let at = self.bytes.len() as u64;
        let back = if self.checkpoint_at == 0 { 0 } else { self.checkpoint_at.wrapping_sub(at) };
        self.checkpoint_at = at;
        let start = numbers(&[0, 0, back, 0, 1, self.id(name), constants.len() as u64]);
        self.record(1, &[start, constants.concat()].concat())
    }

    /// Constants that are only a string, with keys from 1.
    pub fn strings(&mut self, name: &str, texts: &[impl AsRef<str>]) -> &mut Self {
        let keyed = texts
            .iter()
            .zip(1..)
            .map(|(text, key)| [numbers(&[key]), string(text.as_ref())].concat());
        self.constants(name, &Vec::from_iter(keyed))
    }

    /// Methods as their class, name and descriptor, with keys from 1 that their classes share.
    pub fn methods(&mut self, methods: &[[impl AsRef<str>; 3]]) -> &mut Self {
        let keys = || 1..=methods.len() as u64;
        self.strings("Symbol", methods.as_flattened())
            .constants("Class", &Vec::from_iter(keys().map(|it| numbers(&[it, 3 * it - 2]))))
            .constants(
                "Method",
                &Vec::from_iter(keys().map(|it| numbers(&[it, it, 3 * it - 1, 3 * it]))),
            )
    }

    /// Each frame is a method, a line and a frame type, innermost first.
    pub fn trace(key: u64, is_truncated: bool, frames: &[[u64; 3]]) -> Vec<u8> {
        numbers(&[&[key, is_truncated.into(), frames.len() as u64], frames.as_flattened()].concat())
    }

    pub fn metadata(&mut self) -> &mut Self {
        let (mut strings, mut tree) = (Vec::<String>::new(), Vec::new());
        let mut element = |tag: &str, attributes: &[[&str; 2]], children: usize| {
            let mut index = |text: &str| {
                strings.iter().position(|it| it == text).unwrap_or_else(|| {
                    strings.push(text.into());
                    strings.len() - 1
                }) as u64
            };
            tree.extend([index(tag), attributes.len() as u64]);
            tree.extend(attributes.as_flattened().iter().map(|text| index(text)));
            tree.push(children as u64);
        };
        element("root", &[], 2);
        element("metadata", &[], self.types.len());
        for (&(name, fields), id) in self.types.iter().zip(2..) {
            let id = id.to_string();
            let mut attributes = vec![["name", name], ["id", &id]];
            attributes
                .extend(fields.starts_with("startTime").then_some(["superType", "jdk.jfr.Event"]));
            attributes.extend(
                (fields.ends_with(":String") && !fields.contains(' '))
                    .then_some(["simpleType", "true"]),
            );
            element("class", &attributes, fields.split_whitespace().count());
            for (name, of) in fields.split_whitespace().filter_map(|it| it.split_once(':')) {
                let id = self.id(of.trim_start_matches(['*', '[', ']'])).to_string();
                let mut attributes = vec![["name", name], ["class", &id]];
                attributes.extend(of.contains('*').then_some(["constantPool", "true"]));
                attributes.extend(of.contains("[]").then_some(["dimension", "1"]));
                element("field", &attributes, 0);
            }
        }
        element("region", &[["locale", "en"], ["gmtOffset", "0"]], 0);
        let mut body = numbers(&[0, 0, 1, strings.len() as u64]);
        body.extend(strings.iter().flat_map(|text| string(text)).chain(numbers(&tree)));
        self.metadata_at = self.bytes.len() as u64;
        self.record(0, &body)
    }

    /// As the chunk that starts `second` seconds into its recording.
    pub fn finish(&self, second: u64) -> Vec<u8> {
        let (size, start_ns) = (self.bytes.len() as u64, second * SECOND_NS);
        let times = [1_700_000_000 * SECOND_NS + start_ns, SECOND_NS, start_ns, SECOND_NS];
        let header = [size, self.checkpoint_at, self.metadata_at].into_iter().chain(times);
        let header = Vec::from_iter(header.flat_map(u64::to_be_bytes));
        [b"FLR\0\0\x02\0\x01", &header[..], &[0, 0, 0, 1], &self.bytes[HEADER_BYTES..]].concat()
    }
}

impl Generator<'_> {
    /// Chunks of the JVM's usual size at most, of which stack traces are about a half.
    pub(super) fn jfr(&mut self) -> io::Result<()> {
        for second in 0.. {
            let bytes = self.bytes_left.min(12 << 20);
            let (methods, paths) =
                (FUNCTIONS.min(bytes / 1000 + 50), CALL_PATHS.min(bytes / 200 + 60));
            let method =
                |it| [format!("org/{}", name(it / 8, 3, "/")), name(it, 3, "_"), "()V".into()];
            let trace = |path: usize| {
                let frame =
                    |depth: usize| ((path >> (28 - depth).min(20)) * 31 + depth) % methods + 1;
                let callers = (0..12 + path % 16).rev().map(|depth| [frame(depth) as u64, 10, 1]);
                let leaf = [(path % methods + 1) as u64, 20, 1];
                Chunk::trace(
                    path as u64 + 1,
                    false,
                    &Vec::from_iter([leaf].into_iter().chain(callers)),
                )
            };
            let mut chunk = Chunk::new(TYPES);
            chunk
                .metadata()
                .strings("FrameType", &["JIT compiled"])
                .constants("Thread", &[[numbers(&[1, 0, 7]), string("main")].concat()])
                .methods(&Vec::from_iter((0..methods).map(method)))
                .constants("StackTrace", &Vec::from_iter((0..paths).map(trace)));
            let mut ticks = second * SECOND_NS;
            while chunk.bytes.len() < bytes {
                ticks += 1000;
                chunk.event("ExecutionSample", &[ticks, 1, self.random.skewed(paths) as u64 + 1]);
            }
            self.out.write_all(&chunk.finish(second))?;
            self.bytes_left -= bytes;
            if self.bytes_left == 0 {
                break;
            }
        }
        Ok(())
    }
}
