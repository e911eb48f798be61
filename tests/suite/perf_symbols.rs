//! Names from the many places in which a build can keep them. `variants/build` makes the files.

use std::path::Path;

use crate::generate::perf_data::{KERNEL, Recording, Task, USER, words};
use crate::perf_data::{machine_with, read_under, under};
use crate::support::*;

const APP: Task = (7, 7);
/// The offset of `leaf`, as `nm` gives it. It starts with the code of `tiny`.
const LEAF: u64 = 0x144;

fn variant(name: &str) -> Vec<u8> {
    fixture(&format!("perf-data/variants/{name}"))
}

/// The stack and the warnings for an offset in `/app/program`.
fn fold_at(offset: u64, program: &[u8], others: &[(&str, &[u8])]) -> String {
    let root = machine_with(&[&[("/app/program", program)], others].concat());
    let mut recording = Recording::new(0, 0, 0);
    recording.name(APP, "app").map(APP, 0x1000, "/app/program", None);
    recording.sample(APP, &[USER, 0x1000 + offset], &[]);
    let folder = under(root.path(), |it| it.flags.push(("inline".into(), String::new())));
    let profile = read_with(&folder, &recording.bytes).unwrap();
    text(&profile.stacks) + &warnings(&profile)
}

#[test]
fn inlined_functions_are_found_in_further_files_of_the_same_build() {
    let cases = [
        ("dwz", "/app/dwz.common", "dwz.common", "sup.common"),
        ("sup", "/app/sup.common", "sup.common", "dwz.common"),
        ("dwo", "/src/dwo-inlined.dwo", "dwo-inlined.dwo", "packed.dwp"),
        ("dwo", "/app/dwo-inlined.dwo", "dwo-inlined.dwo", "packed.dwp"),
        ("packed", "/app/program.dwp", "packed.dwp", "dwo-inlined.dwo"),
    ];
    for (program, path, own, foreign) in cases {
        let fold_with = |file| fold_at(LEAF, &variant(program), &[(path, &variant(file))]);
        assert_eq!(fold_with(own), "app;leaf;tiny 1\n", "{path}");
        let lacking = fold_with(foreign);
        assert!(!lacking.contains("tiny") && lacking.contains("was not found"), "{lacking}");
    }
}

#[test]
fn compressed_debug_information_and_symbols_are_read() {
    assert_eq!(fold_at(LEAF, &variant("zdebug"), &[]), "app;leaf;tiny 1\n");
    assert_eq!(fold_at(LEAF, &variant("mini"), &[]), "app;leaf 1\n");
}

#[test]
fn any_bytes_in_these_files_give_a_result() {
    for (program, part) in [("mini", ""), ("stubs", ""), ("packed", "packed.dwp")] {
        let whole = variant(if part.is_empty() { program } else { part });
        for at in (0..whole.len()).step_by(11) {
            let mut edited = whole.clone();
            edited[at] ^= 0xff;
            let folded = match part {
                "" => fold_at(LEAF, &edited, &[]),
                _ => fold_at(LEAF, &variant(program), &[("/app/program.dwp", &edited)]),
            };
            assert!(folded.starts_with("app;"));
        }
    }
}

/// The offsets are those of `objdump -d`.
#[test]
fn every_kind_of_stub_is_named() {
    let cases =
        [("stubs", [0x2d0, 0x2e0, 0x2f0, 0x2f8]), ("stubs-ibt", [0x310, 0x320, 0x2f0, 0x300])];
    for (library, offsets) in cases {
        for (offset, name) in
            offsets.into_iter().zip(["plain", "dispatched", "also_taken", "taken"])
        {
            assert_eq!(fold_at(offset + 4, &variant(library), &[]), format!("app;{name}@plt 1\n"));
        }
    }
}

#[test]
fn a_list_of_kernel_symbols_is_read_again_only_if_it_has_changed() {
    const START: u64 = 0xffff_ffff_1230_0000;
    let mut recording = Recording::new(0, 0, 0);
    let mapping =
        [&words(&[u32::MAX.into(), START, 0x1000, START])[..], b"[kernel.kallsyms]_text\0\0"];
    recording.name(APP, "app").change(1, 1, (0, 0), &mapping.concat());
    recording.sample(APP, &[KERNEL, START + 0x110], &[]);
    let root = machine_with(&[("/proc/kallsyms", b"")]);
    let fold_after_writing = |root: &Path, name: &str| {
        let path = root.join("proc/kallsyms");
        std::fs::write(&path, format!("{START:x} T _text\n{:x} t {name}\n", START + 0x100))
            .unwrap();
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        text(&read_under(root, &recording.bytes).stacks)
    };
    assert_eq!(fold_after_writing(root.path(), "one"), "app;one 1\n");
    // The same size and time pass for the same list, which shows that it was not read.
    assert_eq!(fold_after_writing(root.path(), "two"), "app;one 1\n");
    assert_eq!(fold_after_writing(root.path(), "three"), "app;three 1\n");
}
