//! The less usual records of perf. The files under `made/` are constructed, and perf reads them.

use std::collections::BTreeMap;

use collapse_any::collapse::Quantity;
use collapse_any::{Profile, Unit};
use proptest::prelude::*;

use crate::generate::perf_data::{KERNEL, Recording, Task, USER, words};
use crate::perf_data::{machine_with, read_under};
use crate::support::*;

const APP: Task = (7, 7);

fn made(name: &str) -> Vec<u8> {
    fixture(&format!("perf-data/made/{name}.data"))
}

fn with_names(recording: &[u8]) -> Profile {
    let waits = b"10000 100 main\n10100 100 wait_for_disk\n10200 100 wait_for_lock\n";
    let root = machine_with(&[
        ("/tmp/perf-4000001.map", waits),
        ("/tmp/perf-4000002.map", b"10000 100 main\n20100 40 old_small\n20000 400 new_large\n"),
        ("/tmp/perf-7.map", waits),
    ]);
    read_under(root.path(), recording)
}

#[track_caller]
fn clean(recording: &[u8]) -> String {
    let profile = with_names(recording);
    assert_eq!(warnings(&profile), "");
    text(&profile.stacks)
}

fn measure(recording: &[u8]) -> (Unit, Quantity) {
    let stacks = with_names(recording).stacks;
    (stacks.unit().clone(), stacks.quantity())
}

#[test]
fn a_tracepoint_weighs_its_period() {
    let recording = made("tracepoint-period");
    assert_eq!(clean(&recording), "app;main;wait_for_disk 4000000\napp;main;wait_for_lock 2000\n");
    assert_eq!(measure(&recording), (Unit::Nanoseconds, Quantity::CpuTime));
}

#[test]
fn off_cpu_time_is_read_from_the_raw_data() {
    let recording = made("off-cpu");
    let expected = "app;main;wait_for_disk 900000000\napp;main;wait_for_lock 30000000\n";
    assert_eq!(clean(&recording), expected);
    assert_eq!(measure(&recording), (Unit::Nanoseconds, Quantity::Waiting));
}

#[test]
fn off_cpu_time_finds_a_thread_that_ended_long_before() {
    let mut recording = Recording::new(0, 0, 0);
    recording.record(78, 0, &[&words(&[2, 1])[..], b"offcpu-time\0\0\0\0\0"].concat());
    recording.name(APP, "app").map(APP, 0x10000, "//anon", None);
    for id in 7..9000 {
        let both = u64::from(id) << 32 | u64::from(id);
        recording.name((id, id), "app").change(4, 0, (id, id), &words(&[both, both, 0]));
    }
    assert_eq!(clean(&recording.sample(APP, &[USER, 0x10010], &[]).bytes), "app;main 1\n");
}

#[test]
fn attributes_may_follow_the_records() {
    let mut recording = made("attributes-over-build-ids");
    assert_eq!(clean(&recording), "app;main;wait_for_disk 1000\n");
    // The size of the only section. Without any, the attributes end the file.
    recording[0x140..0x148].fill(0);
    assert_eq!(clean(&recording), "app;main;wait_for_disk 1000\n");
}

#[test]
fn the_samples_of_a_guest_are_left_out() {
    let profile = with_names(&made("guest"));
    assert_eq!(text(&profile.stacks), "app;main;wait_for_disk 1000\n");
    assert!(warnings(&profile).starts_with("left out 2 samples of a virtual machine"));
    assert_eq!(profile.notes.account().read, 3000);

    let mut only_guest = Recording::new(0, 0, 0);
    only_guest.record(9, 4, &words(&[1, 7 << 32 | 7, 1, 1, 0]));
    assert!(refusal(only_guest.bytes).contains("record inside the guest"));
}

#[test]
fn code_in_huge_pages_is_named_by_the_jit_map() {
    let mut recording = Recording::new(0, 0, 0);
    let fields = words(&[7 << 32 | 7, 0x10000, 4096, 0, 0, 0, 0, 0x4_0002 << 32 | 5]);
    recording.name(APP, "app").change(10, 2, APP, &[&fields[..], b"/huge/1\0"].concat());
    assert_eq!(clean(&recording.sample(APP, &[USER, 0x10010], &[]).bytes), "app;main 1\n");
}

fn rows_of(leaves: impl Iterator<Item = String>) -> BTreeMap<String, u64> {
    let mut rows = BTreeMap::new();
    leaves.for_each(|leaf| *rows.entry(format!("app;{leaf}")).or_default() += 1);
    rows
}

#[test]
fn an_address_belongs_to_the_last_line_of_a_jit_map_that_has_it() {
    assert_eq!(clean(&made("jit-reuse")), "app;main;new_large 3000\n");

    let mut recording = Recording::new(0, 0, 0);
    recording.name(APP, "app").map(APP, 0, "//anon", None);
    (0..60).for_each(|address| _ = recording.sample(APP, &[USER, address], &[]));
    proptest!(seeded(100), |(lines in prop::collection::vec((0..40u64, 0..20u64), 0..12))| {
        let line = |(at, (start, size))| format!("{start:x} {size:x} f{at}\n");
        let list = String::from_iter(lines.iter().copied().enumerate().map(line));
        let root = machine_with(&[("/tmp/perf-7.map", list.as_bytes())]);
        let leaves = (0..60).map(|address| {
            let last = lines.iter().rposition(|&(start, size)| (start..start + size).contains(&address));
            last.map_or("[perf-7.map]".into(), |at| format!("f{at}"))
        });
        prop_assert_eq!(rows(&read_under(root.path(), &recording.bytes).stacks), rows_of(leaves));
    });
}

#[test]
fn an_address_belongs_to_the_last_mapping_that_had_it() {
    const SLOTS: u64 = 20_000;
    let size = prop_oneof![1000 => 1..4u64, 1 => 1..SLOTS];
    let changes = prop::collection::vec((0..SLOTS, size, 0..5u8, 0..SLOTS), 4000);
    proptest!(seeded(4), |(changes in changes)| {
        let mut recording = Recording::new(0, 0, 0);
        let (mut owners, mut leaves) = (vec![None; 2 * SLOTS as usize], Vec::new());
        recording.name(APP, "app");
        for (at, &(start, size, kind, sampled)) in changes.iter().enumerate() {
            let is_gone = kind == 0;
            let fields = words(&[start, u64::from(is_gone) << 48 | size]);
            recording.change(17, 0, APP, &[fields, format!("f{at:06}\0").into()].concat());
            recording.sample(APP, &[KERNEL, sampled], &[]);
            owners[start as usize..][..size as usize].fill((!is_gone).then_some(at));
            leaves.push(owners[sampled as usize].map_or("[unknown]".into(), |at| format!("f{at:06}")));
        }
        prop_assert_eq!(rows(&read(&recording.bytes).unwrap().stacks), rows_of(leaves.into_iter()));
    });
}

#[test]
fn the_work_on_mappings_grows_in_step_with_their_number() {
    let bytes_allocated = |mappings: u64| {
        let mut recording = Recording::new(0, 0, 0);
        for start in (1..=mappings).rev().map(|page| page << 13) {
            recording.map(APP, start, "[code]", None).sample(APP, &[], &[]).end_round();
        }
        let fold = || drop(read_with(&with_threads(1), &recording.bytes).unwrap());
        allocation_counter::measure(fold).bytes_total
    };
    assert!(bytes_allocated(40_000) < 11 * bytes_allocated(5000));
}
