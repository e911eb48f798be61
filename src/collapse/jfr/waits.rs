//! Which native methods wait. The JVM samples a thread in native code whether it runs or not.

use ahash::HashMap;

use crate::recording::jfr::constants::Constants;
use crate::recording::jfr::schema::Role;
use crate::recording::jfr::value::Value;

/// A native method of any class waits if its name starts with one of these words. That takes in
/// Netty's and Tomcat's own transports.
const WAITING_WORDS: [&str; 13] = [
    "accept",
    "epollWait",
    "eventLoop",
    "getQueuedCompletionStatus",
    "GetQueuedCompletionStatus",
    "ioUringEnter",
    "kevent",
    "poll",
    "port_get",
    "socketAccept",
    "socketConnect",
    "socketRead",
    "wait",
];
/// In the JDK's own classes, these do too.
const WAITING_WORDS_OF_JDK: [&str; 8] = [
    "CFRunLoopRun",
    "connect",
    "getHostByAddr",
    "lock",
    "lookupAllHostAddr",
    "peek",
    "receive",
    "socketReceive",
];
const JDK_PACKAGES: [&str; 5] = ["java/io/", "java/net/", "jdk/internal/", "sun/net/", "sun/nio/"];
const SOCKET_CLASSES: [&str; 2] = ["sun/nio/ch/SocketDispatcher", "sun/nio/ch/DatagramDispatcher"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Call {
    Work,
    /// A read or write. That of a file is work, and that of a pipe or terminal may wait for ever.
    Transfer,
    Wait,
}

/// `accept0` and `waitFor` start with a word, and `acceptable` does not.
fn starts_with_any(method: &[u8], words: &[&str]) -> bool {
    let mut rests = words.iter().filter_map(|word| method.strip_prefix(word.as_bytes()));
    rests.any(|rest| !rest.first().is_some_and(u8::is_ascii_lowercase))
}

fn is_socket_read(class: &[u8], method: &[u8]) -> bool {
    SOCKET_CLASSES.iter().any(|it| it.as_bytes() == class) && method.starts_with(b"read")
}

fn classify(class: &[u8], method: &[u8]) -> Call {
    let is_of_jdk = JDK_PACKAGES.iter().any(|package| class.starts_with(package.as_bytes()));
    if starts_with_any(method, &WAITING_WORDS)
        || (is_of_jdk && starts_with_any(method, &WAITING_WORDS_OF_JDK))
        || is_socket_read(class, method)
    {
        Call::Wait
    } else if starts_with_any(method, &["read", "readv", "write", "writev", "socketWrite"])
        && is_of_jdk
    {
        Call::Transfer
    } else {
        Call::Work
    }
}

/// What the stack traces of one chunk end in, each judged once.
#[derive(Default)]
pub(super) struct Calls {
    by_trace: HashMap<Value, Call>,
    /// With whether it reads a socket.
    by_method: HashMap<Value, (Call, bool)>,
    frames: Vec<[Value; 1]>,
    texts: [Vec<u8>; 2],
}

impl Calls {
    pub fn of(&mut self, trace: Value, constants: &Constants<'_>) -> Call {
        let Self { by_trace, by_method, frames, texts } = self;
        *by_trace.entry(trace).or_insert_with(|| {
            frames.clear();
            let array = constants.pick(trace, [Role::Frames]);
            array.and_then(|[array]| constants.pick_each(array, [Role::Method], 2, frames));
            let mut calls = frames.iter().map(|&[method]| {
                *by_method.entry(method).or_insert_with(|| {
                    texts.iter_mut().for_each(Vec::clear);
                    let fields = constants.pick(method, [Role::Type, Role::Name]);
                    for (field, text) in fields.into_iter().flatten().zip(&mut *texts) {
                        constants.append_name(field, text);
                    }
                    let [class, name] = &*texts;
                    (classify(class, name), is_socket_read(class, name))
                })
            });
            match (calls.next(), calls.next()) {
                // JDK 11 reads a socket with the native method for files.
                (Some((Call::Transfer, _)), Some((_, true))) => Call::Wait,
                (leaf, _) => leaf.map_or(Call::Work, |(call, _)| call),
            }
        })
    }
}
