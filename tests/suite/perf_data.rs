//! perf's recordings. The real ones are held to the text that `perf script --no-inline` made of them.

use std::fs;
use std::path::Path;

use collapse_any::collapse::{Detail, SplitBy, guess};
use collapse_any::view::FrameKind;
use collapse_any::{Profile, WarningKind};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::generate::perf_data::{KERNEL, Recording, Task, USER, words};
use crate::support::*;
use crate::{generate, invariants};

const REAL: [&str; 3] = ["frame-pointers", "dwarf-z", "two-events-pipe"];
const FRAMED: &str = "/opt/tiny/framed";
const BASE: u64 = 0x40_0000;
/// Addresses in `framed`, as `nm` and `addr2line` place them.
const IN_INNER: u64 = BASE + 0x134;
const IN_OUTER: u64 = BASE + 0x153;
const IN_RUN: u64 = BASE + 0x296;
const APP: Task = (7, 7);
const REGISTERS: u64 = 1 << 12;
const STACK: u64 = 1 << 13;

fn real(name: &str) -> Vec<u8> {
    fixture(&format!("perf-data/{name}.data"))
}

pub fn under(root: &Path, change: impl FnOnce(&mut guess::Options)) -> guess::Folder {
    with(|options| {
        options.flags.push(("symfs".into(), root.to_str().unwrap().into()));
        change(options);
    })
}

pub fn read_under(root: &Path, recording: &[u8]) -> Profile {
    read_with(&under(root, |_| ()), recording).unwrap()
}

fn on_machine(recording: &[u8], change: impl FnOnce(&mut guess::Options)) -> Profile {
    read_with(&under(&fixture_path("perf-data/machine"), change), recording).unwrap()
}

#[track_caller]
fn clean(recording: &Recording) -> String {
    let profile = on_machine(&recording.bytes, |_| ());
    assert_eq!(warnings(&profile), "");
    text(&profile.stacks)
}

/// A recording in which `framed` has just started.
fn started() -> Recording {
    let mut recording = Recording::new(0, 0, 0);
    recording.name(APP, "app").map(APP, BASE, FRAMED, None);
    recording
}

/// A directory that has these files, by their paths on the recorded machine.
pub fn machine_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let path = root.path().join(path.trim_start_matches('/'));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

fn program(name: &str) -> Vec<u8> {
    fixture(&format!("perf-data/machine/opt/tiny/{name}"))
}

fn build_id(program: &[u8]) -> String {
    let at = program.windows(8).position(|it| it == b"\x03\0\0\0GNU\0").unwrap() + 8;
    program[at..at + 20].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn a_recording_folds_as_its_text_does_under_any_option() {
    let flag = |name: &'static str, value: &'static str| {
        move |options: &mut guess::Options| options.flags.push((name.into(), value.into()))
    };
    let changes: [&dyn Fn(&mut guess::Options); 9] = [
        &|_| (),
        &flag("no-comm", ""),
        &flag("event-filter", "cpu-clock"),
        &flag("skip-after", "outer"),
        &|it| it.metric = Some("samples".into()),
        &|it| it.all_metrics = true,
        &|it| it.detail = Detail::Modules,
        &|it| it.split_by = vec![SplitBy::Thread, SplitBy::Label("tid".into())],
        &|it| it.time_range = "0.0025..0.0075".parse().ok(),
    ];
    let outcome = |profile: Profile| {
        let view = profile.stacks.view();
        let weighted = view.walk().map(|it| it.0).filter(|node| node.total() > 0);
        let mut modules = Vec::from_iter(weighted.map(|it| it.frame().module.map(String::from)));
        modules.sort();
        let others = Vec::from_iter(profile.stacks.other_metrics().map(|it| it.0.to_owned()));
        let stacks = (text(&profile.stacks), profile.stacks.unit().clone(), others, modules);
        (stacks, profile.notes.account(), warnings(&profile))
    };
    for name in REAL {
        let script = fixture(&format!("perf-data/recorded/{name}.perf"));
        for (at, change) in changes.iter().enumerate() {
            let expected = outcome(read_with(&with(change), &script).unwrap());
            assert_eq!(outcome(on_machine(&real(name), change)), expected, "{name} {at}");
        }
    }
}

#[test]
fn debug_information_gives_inlined_functions_and_lines() {
    let mut recording = started();
    recording.sample(APP, &[USER, IN_INNER, IN_RUN], &[]);
    let profile = on_machine(&recording.bytes, |options| {
        options.flags.push(("inline".into(), String::new()));
        options.detail = Detail::Lines;
    });
    let view = profile.stacks.view();
    let frames = view.walk().skip(1).map(|(node, _)| node.frame());
    assert_eq!(
        Vec::from_iter(frames.map(|it| (it.function, it.file, it.line, it.kind))),
        [
            ("run", Some("/src/tiny.c"), Some(40), FrameKind::Code),
            ("inner", Some("/src/tiny.c"), Some(9), FrameKind::Code),
            ("spin", Some("/src/tiny.c"), Some(5), FrameKind::Inlined),
        ]
    );
}

#[test]
fn forks_execs_renames_and_new_mappings_take_effect_at_their_time() {
    let (thread, child) = ((7, 8), (9, 9));
    let mut recording = started();
    let chain = [USER, IN_INNER, IN_OUTER];
    recording.fork(thread, APP).fork(child, APP).sample(thread, &chain, &[]);
    recording.name(thread, "pool 1").sample(thread, &chain, &[]).sample(child, &chain, &[]);
    // The same addresses mean other functions in this program.
    recording.name(child, "next").map(child, BASE, "/opt/tiny/arm", None);
    recording.sample(child, &[USER, BASE + 0x230], &[]).sample(APP, &[USER, BASE + 0x230], &[]);
    assert_eq!(
        clean(&recording),
        "app;deep 1\napp;outer;inner 2\nnext;outer 1\npool_1;outer;inner 1\n"
    );
}

#[test]
fn records_count_by_their_time_and_not_by_their_place() {
    let mut recording = Recording::new(0, 0, 0);
    recording.time_ns = 9_000_000;
    recording.sample(APP, &[USER, IN_INNER], &[]).end_round().time_ns = 1;
    recording.name(APP, "app").map(APP, BASE, FRAMED, None).end_round();
    assert_eq!(clean(&recording), "app;inner 1\n");
}

/// The snapshot was taken in `inner`, a leaf, of a program that signs its return addresses.
fn on_aarch64(stack_bytes: usize) -> Profile {
    let snapshot = fixture("perf-data/recorded/arm.snapshot");
    let (registers, stack) = snapshot.split_at(33 * 8);
    let size = words(&[stack_bytes as u64]);
    let dump = [&words(&[2]), registers, &size, &stack[..stack_bytes], &size].concat();
    let mut recording = Recording::new(REGISTERS | STACK, 0, (1 << 33) - 1);
    recording.name(APP, "arm").map(APP, BASE, "/opt/tiny/arm", None).sample(APP, &[], &dump);
    on_machine(&recording.bytes, |_| ())
}

#[test]
fn an_aarch64_stack_is_unwound_as_far_as_its_dump_goes() {
    let [whole, cut] = [512, 16].map(on_aarch64);
    assert_eq!(text(&whole.stacks) + &warnings(&whole), "arm;_start;run;outer;inner 1\n");
    assert_eq!(text(&cut.stacks), "arm;[unknown];run;outer;inner 1\n");
    assert!(
        warnings(&cut).contains("100.0% of the weight") && warnings(&cut).contains("dwarf,SIZE")
    );
}

#[test]
fn the_link_register_gives_the_caller_of_an_aarch64_leaf() {
    let mut recording = Recording::new(REGISTERS, 0, 1 << 30);
    recording.name(APP, "arm").map(APP, BASE, "/opt/tiny/arm", None);
    let (inner, outer, run) = (BASE + 0x1ec, BASE + 0x234, BASE + 0x2e0);
    recording.sample(APP, &[USER, inner, run], &words(&[2, outer]));
    // After its call has returned, the register points into the function itself.
    recording.sample(APP, &[USER, outer + 8, run], &words(&[2, outer]));
    assert_eq!(clean(&recording), "arm;run;outer 1\narm;run;outer;inner 1\n");
}

#[test]
fn another_build_is_never_used_and_the_cache_is() {
    let (recording, id) = (real("frame-pointers"), build_id(&program("framed")));
    let other = read_under(machine_with(&[(FRAMED, &program("arm"))]).path(), &recording);
    assert_eq!(text(&other.stacks), fixture_text("perf-data/frame-pointers.folded"));
    assert!(warnings(&other).contains("not the recorded one: /opt/tiny/framed"));

    let cached = format!(".debug/.build-id/{}/{}/elf", &id[..2], &id[2..]);
    let root = machine_with(&[(FRAMED, &program("arm")), (&cached, &program("framed"))]);
    let found = read_under(root.path(), &recording);
    let expected = fold(fixture("perf-data/recorded/frame-pointers.perf"));
    assert_eq!(text(&found.stacks) + &warnings(&found), expected);
}

/// A program on this machine, and recordings of it without a build id.
#[cfg(target_os = "linux")]
mod without_build_ids {
    use std::os::unix::fs::MetadataExt;
    use std::path::PathBuf;
    use std::time::{Duration, SystemTime};

    use collapse_any::{Format, Input};

    use super::*;

    const NAMED: &str = "app;inner 1\n";
    const UNNAMED: &str = "app;[app] 1\n";
    /// No machine has been up for so long, so its own clock tells nothing.
    const LATE_NS: u64 = 1 << 60;

    struct Installed {
        root: tempfile::TempDir,
        path: PathBuf,
        inode: u64,
    }

    /// Lets the coarse clock of files tick.
    fn pause() {
        std::thread::sleep(Duration::from_millis(50));
    }

    impl Installed {
        fn new() -> Self {
            let root = machine_with(&[("app", &program("framed"))]);
            let path = root.path().join("app");
            Self { inode: path.metadata().unwrap().ino(), root, path }
        }

        fn run(&self, recording: &mut Recording, generation: u64) {
            let mut path = self.path.to_str().unwrap().as_bytes().to_vec();
            path.resize((path.len() + 1).next_multiple_of(8), 0);
            let fields = [7 << 32 | 7, BASE, 4096, 0, 0, self.inode, generation, 2 << 32 | 5];
            recording.name(APP, "app").change(10, 2, APP, &[words(&fields), path].concat());
            recording.sample(APP, &[USER, IN_INNER], &[]);
        }

        fn record(&self, time_ns: u64) -> Vec<u8> {
            let mut recording = Recording::new(0, 0, 0);
            recording.time_ns = time_ns;
            self.run(&mut recording, 1);
            recording.bytes
        }

        /// What a recording in a file gives after `change`.
        fn fold_after(&self, change: impl FnOnce(&Path)) -> String {
            let file = self.root.path().join("perf.data");
            fs::write(&file, self.record(LATE_NS)).unwrap();
            pause();
            change(&self.path);
            let profile = guess::Folder::default().read(Input::open(&file).unwrap()).unwrap();
            let folded = text(&profile.stacks);
            assert_eq!(warnings(&profile).contains("replaced or changed"), folded == UNNAMED);
            let vouched_for = under(Path::new("/"), |_| ()).read(Input::open(&file).unwrap());
            assert_eq!(text(&vouched_for.unwrap().stacks), NAMED);
            folded
        }
    }

    fn overwrite(path: &Path) {
        fs::write(path, program("framed")).unwrap();
    }

    #[test]
    fn a_file_that_changed_after_the_recording_gives_no_names() {
        let backdate = |path: &Path| {
            overwrite(path);
            fs::File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        };
        let link = |path: &Path| fs::hard_link(path, path.with_extension("cached")).unwrap();
        assert_eq!(Installed::new().fold_after(|_| ()), NAMED);
        assert_eq!(Installed::new().fold_after(link), NAMED);
        assert_eq!(Installed::new().fold_after(overwrite), UNNAMED);
        assert_eq!(Installed::new().fold_after(backdate), UNNAMED);
    }

    #[test]
    fn another_inode_gives_no_names_however_old_it_is() {
        let mut installed = Installed::new();
        installed.inode += 1;
        assert_eq!(installed.fold_after(|_| ()), UNNAMED);
    }

    #[test]
    fn a_stream_is_dated_by_its_clock() {
        let installed = Installed::new();
        let now_ns = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64;
        let mut dated = Recording::new(0, 0, 0);
        installed.run(dated.record(80, 0, &words(&[29, 1 << 32 | 1, now_ns, 0])), 1);
        assert_eq!(fold(&dated.bytes), NAMED);
        pause();
        overwrite(&installed.path);
        assert_eq!(fold_warned(&dated.bytes, None, "replaced or changed"), UNNAMED);
        if Path::new("/proc/self/sched").exists() {
            assert_eq!(fold(installed.record(LATE_NS)), NAMED);
            assert_eq!(fold_warned(installed.record(1), None, "replaced or changed"), UNNAMED);
        }
    }

    #[test]
    fn an_earlier_file_with_the_same_inode_is_not_named_from_a_later() {
        let (installed, mut recording) = (Installed::new(), Recording::new(0, 0, 0));
        recording.time_ns = LATE_NS;
        [1, 2].into_iter().for_each(|generation| installed.run(&mut recording, generation));
        assert!(refusal(recording.bytes).contains("--buildid-mmap"));
    }
}

#[test]
fn the_clock_or_else_the_first_declared_event_is_folded() {
    const IDENTIFIER: u64 = 1 << 16;
    let [clock, faults, switches, dummy] = [0, 2, 3, 9];
    // A sample is only the id of its event, which is that event's number plus 1.
    let unit = |declared: &[u64], fired: &[u64], as_inferno| {
        let mut recording = Recording::new(0, 0, 0);
        recording.bytes.truncate(16);
        for &event in declared {
            recording.record(
                64,
                0,
                &words(&[64 << 32 | 1, event, 1, IDENTIFIER, 0, 0, 0, 0, event + 1]),
            );
        }
        fired.iter().for_each(|event| _ = recording.record(9, 2, &words(&[event + 1])));
        let profile = read_with(&with(|it| it.inferno_defaults = as_inferno), &recording.bytes);
        profile.map_or_else(|error| error.to_string(), |it| it.stacks.unit().name().to_owned())
    };
    assert_eq!(unit(&[faults, clock], &[faults, clock], false), "nanoseconds");
    assert_eq!(unit(&[faults, clock], &[faults, clock], true), "page-faults");
    assert_eq!(unit(&[dummy, faults, switches], &[switches, faults], false), "page-faults");
    assert!(unit(&[faults, switches], &[switches], false).contains("one of context-switches"));
}

#[test]
fn joined_recordings_are_refused() {
    for name in REAL {
        assert!(refusal(real(name).repeat(2)).contains("a second recording"), "{name}");
    }
}

#[test]
fn a_debug_file_is_found_by_its_build_id_and_only_its_own() {
    let (bare, id) = (program("bare"), build_id(&program("bare")));
    let installed = format!("/usr/lib/debug/.build-id/{}/{}.debug", &id[..2], &id[2..]);
    let fold_with = |debug: &str| {
        let root = machine_with(&[("/opt/tiny/bare", &bare), (&installed, &program(debug))]);
        text(&read_under(root.path(), &real("dwarf-z")).stacks)
    };
    assert_eq!(fold_with("bare.debug"), fold(fixture("perf-data/recorded/dwarf-z.perf")));
    assert!(fold_with("framed").starts_with("bare;[bare];[bare] "));
}

#[test]
fn compiled_code_is_named_by_the_last_entry_of_its_map() {
    let root = machine_with(&[("/tmp/perf-7.map", b"1000 20 old\n1000 20 JS:*fib a.js:1\n")]);
    let mut recording = started();
    recording.map(APP, 0x1000, "//anon", None);
    recording.sample(APP, &[USER, 0x101f], &[]).sample(APP, &[USER, 0x1020], &[]);
    let profile = read_under(root.path(), &recording.bytes);
    assert_eq!(text(&profile.stacks), "app;JS:*fib a.js:1 1\napp;[perf-7.map] 1\n");
    assert!(warnings(&profile).starts_with("50.0% of the weight is in code without symbols"));
}

#[test]
fn the_kernel_is_named_only_from_the_boot_that_was_recorded() {
    const START: u64 = 0xffff_ffff_1230_0000;
    let mut recording = started();
    let mapping =
        [&words(&[u32::MAX.into(), START, 0x1000, START])[..], b"[kernel.kallsyms]_text\0\0"];
    recording.change(1, 1, (0, 0), &mapping.concat());
    recording.sample(APP, &[KERNEL, START + 0x110, USER, IN_INNER], &[]);
    let leaf = |start: u64| {
        let list = format!("{start:x} T _text\n{:x} t do_read\n", start + 0x100);
        let root =
            machine_with(&[("/proc/kallsyms", list.as_bytes()), (FRAMED, &program("framed"))]);
        let folder = under(root.path(), |it| it.flags.push(("kernel".into(), String::new())));
        text(&read_with(&folder, &recording.bytes).unwrap().stacks)
    };
    assert_eq!(leaf(START), "app;inner;do_read_[k] 1\n");
    assert_eq!(leaf(START - 0x20_0000), "app;inner;[[kernel.kallsyms]]_[k] 1\n");
}

#[test]
#[cfg(unix)]
fn a_path_that_is_no_regular_file_is_not_opened() {
    let root = machine_with(&[]);
    let pipe = root.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut recording = started();
    // Opening it would wait for a writer, for ever.
    recording.map(APP, BASE, "/pipe", None).sample(APP, &[USER, IN_INNER], &[]);
    assert_eq!(text(&read_under(root.path(), &recording.bytes).stacks), "app;[pipe] 1\n");
}

#[test]
fn lost_samples_are_told() {
    let mut recording = started();
    recording.sample(APP, &[USER, IN_INNER], &[]).change(2, 0, APP, &words(&[1, 41]));
    let profile = on_machine(&recording.bytes, |_| ());
    assert!(warnings(&profile).starts_with("perf lost 41 samples while it recorded, and kept 1;"));
}

#[test]
fn a_cut_recording_keeps_its_whole_samples() {
    let whole = real("frame-pointers");
    let word = |at: usize| u64::from_le_bytes(whole[at..at + 8].try_into().unwrap()) as usize;
    let (mut at, mut sample_ends) = (word(40), Vec::new());
    while at < word(40) + word(48) {
        let header = word(at);
        at += header >> 48;
        sample_ends.extend((header as u32 == 9).then_some(at));
    }
    for length in (sample_ends[0]..whole.len()).step_by(7) {
        let profile = on_machine(&whole[..length], |it| it.metric = Some("samples".into()));
        let samples = sample_ends.iter().filter(|&&end| end <= length).count();
        assert_eq!(profile.stacks.total(), samples as u64, "{length}");
        assert_eq!(profile.notes.warnings()[0].kind, WarningKind::Cut, "{length}");
    }
}

#[test]
fn what_is_not_supported_is_refused_with_the_way_forward() {
    let mut damaged = real("frame-pointers");
    damaged[24..32].fill(0xff);
    let mut other_processor = Recording::new(REGISTERS | STACK, 0, 1);
    other_processor.sample(APP, &[], &words(&[2, 0, 0]));
    let cases = [
        (damaged, "header is damaged"),
        (started().record(70, 0, &[0; 8]).bytes.clone(), "Intel PT"),
        (Recording::new(1 << 11, 1 << 11, 0).bytes, "LBR"),
        (b"2ELIFREP\0\0\0\0\0\0\0\x68".to_vec(), "big-endian"),
        (other_processor.bytes, "only for x86-64 and AArch64"),
    ];
    for (recording, cause) in cases {
        let message = refusal(recording);
        assert!(message.contains(cause) && message.contains("`perf script"), "{message}");
    }
}

#[test]
fn threads_change_nothing() {
    let mut recording = Vec::new();
    generate::write("perf-data", 6_000_000, &mut recording).unwrap();
    let [one, five] = [1, 5].map(|threads| {
        let folder = with(|it| (it.nthreads, it.split_by) = (threads, vec![SplitBy::Thread]));
        let profile = read_with(&folder, &recording).unwrap();
        (text(&profile.stacks), profile.notes)
    });
    assert!(one == five && one.1.records_read > 20_000);
}

#[test]
fn any_bytes_in_a_recording_or_a_program_give_a_result_or_an_error() {
    let byte = prop_oneof![0..24u8, any::<u8>(), Just(0xff)];
    let edits = prop::collection::vec((any::<Index>(), byte, 1..4usize), 1..6);
    let names = ["framed", "bare", "bare.debug"];
    let (recordings, programs, root) = (REAL.map(real), names.map(program), machine_with(&[]));
    fs::create_dir_all(root.path().join("opt/tiny")).unwrap();
    proptest!(seeded(1000), |(edits in edits, which in 0..3usize, flags: u8, kept: u8)| {
        let edited = |whole: &[u8]| {
            let mut bytes = whole.to_vec();
            for &(place, byte, count) in &edits {
                bytes.iter_mut().skip(place.index(whole.len())).take(count).for_each(|it| *it = byte);
            }
            bytes
        };
        let choices = [format_number("perf-data"), 0, flags, kept, 200];
        invariants::check(&[&choices[..], &edited(&recordings[which])].concat());

        for (at, (name, bytes)) in names.iter().zip(&programs).enumerate() {
            let bytes = if at == which { edited(bytes) } else { bytes.clone() };
            fs::write(root.path().join("opt/tiny").join(name), bytes).unwrap();
        }
        let folder = under(root.path(), |it| it.flags.push(("inline".into(), String::new())));
        let recording = &recordings[which.min(1)];
        let total = |profile: Profile| profile.stacks.total();
        prop_assert_eq!(total(read_with(&folder, recording).unwrap()), total(read(recording).unwrap()));
    });
}
