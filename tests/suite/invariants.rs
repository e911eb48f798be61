//! What must hold for any bytes at all. The fuzzer and a property test both check it.

use collapse_any::collapse::{Detail, Flag, SplitBy, formats, guess};
use collapse_any::{Format, Input, Profile, Result};

/// The bytes at the start of a case that choose the options. The rest is the input.
pub const CHOICES: usize = 5;
/// The programs that the recordings ran. Tests and the fuzzer both start at the project's root.
const MACHINE: &str = "flamegraph-fixtures/perf-data/machine";

/// A format by its place in the registry, or detection; one of its metrics; some of its flags;
/// and what to keep besides.
fn options([format, metric, flags, kept, _]: [u8; CHOICES]) -> guess::Options {
    let mut options = guess::Options::default();
    if let Some(info) = formats().get(usize::from(format) % (formats().len() + 1)) {
        options.format = Some(info.name.into());
        let metric = usize::from(metric).checked_sub(1).and_then(|at| info.metrics.get(at % 16));
        options.metric = metric.map(|metric| metric.name.into());
        let chosen =
            info.flags.iter().zip(0..).filter(|&(_, bit)| flags.rotate_right(bit) & 1 == 1);
        let value = |flag: &Flag| if flag.value_name == Some("DIR") { MACHINE } else { "main" };
        options.flags = chosen.map(|(flag, _)| (flag.name.into(), value(flag).into())).collect();
    }
    let has = |bit: u8| kept >> bit & 1 == 1;
    options.detail = [Detail::Names, Detail::Modules, Detail::Lines][usize::from(kept & 3) % 3];
    (options.all_metrics, options.count_calls) = (has(2), has(3));
    let splits = [(4, SplitBy::Input), (5, SplitBy::Thread), (6, SplitBy::Label("tid".into()))];
    options.split_by = splits.into_iter().filter(|it| has(it.0)).map(|it| it.1).collect();
    options.time_range = has(7).then(|| "0.001..1".parse().unwrap());
    options
}

fn fold(options: &guess::Options, input: &[u8], read_size: usize) -> Result<(String, Profile)> {
    let folder = guess::Folder::from(options.clone());
    let profile = folder.read(Input::new(input)?.with_read_size(read_size))?;
    let mut text = Vec::new();
    profile.stacks.write(&mut text)?;
    Ok((String::from_utf8(text).expect("output is UTF-8"), profile))
}

fn check_result(text: &str, profile: &Profile) {
    assert!(!text.contains(['\0', '\r', '\x1b']) && (text.is_empty() || text.ends_with('\n')));
    let stacks = &profile.stacks;
    let rows = Vec::from_iter(stacks.iter());
    assert!(rows.is_sorted_by(|a, b| a.0 < b.0), "stacks are sorted and distinct");
    assert_eq!(text.lines().count(), rows.len());
    let weight = |line: &str| {
        let number = line.rsplit_once(' ').expect("a weight").1;
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        let width = stacks.unit().decimals() as usize;
        format!("{whole}{decimals:0<width$}").parse::<u64>().unwrap()
    };
    assert_eq!(text.lines().map(weight).sum::<u64>(), stacks.total());
    let skipped = profile.notes.account().skipped;
    assert!(skipped == 0 || profile.notes.warning_count() > 0, "weight was skipped in silence");
    assert!(profile.stacks.total() > 0 || profile.notes.warning_count() > 0);
}

/// Each further metric's rows, and then the counts of calls.
fn further_weights(profile: &Profile) -> Vec<(String, u64)> {
    let (stacks, mut rows) = (profile.stacks.by_name(), Vec::new());
    for (metric, _) in stacks.other_metrics() {
        let view = stacks.view_of(metric).expect("it is listed");
        view.for_each_row(|stack, node| rows.push((format!("{metric} {stack}"), node.own())));
    }
    stacks
        .view()
        .for_each_row(|stack, node| rows.extend(node.calls().map(|it| (stack.into(), it))));
    rows
}

pub fn check(data: &[u8]) {
    let Some((&choices, input)) = data.split_first_chunk::<CHOICES>() else { return };
    let mut options = options(choices);
    options.nthreads = 1;
    let fast = fold(&options, input, 1 << 16);
    match &fast {
        Ok((text, profile)) => check_result(text, profile),
        Err(error) => {
            let message = error.to_string();
            assert!(message.len() < 1500 && !message.contains(char::is_control), "{message}");
        }
    }

    // The tolerant reader reads an input that fits the buffer, and what lies between the runs that
    // tokenisers find in blocks. Tiny blocks hold no runs, and turn other fast paths off too.
    let [.., strategy] = choices.map(usize::from);
    options.nthreads = 1 + strategy % 3;
    let plain = fold(&options, input, 3 + (strategy / 3).pow(1 + strategy as u32 % 2));
    let outcome = |result: Result<(String, Profile)>| match result {
        Ok((text, profile)) => Ok((
            text,
            further_weights(&profile),
            profile.notes.account(),
            profile.notes.warnings().to_vec(),
        )),
        Err(error) => Err(error.to_string()),
    };
    assert_eq!(outcome(plain), outcome(fast));
}
