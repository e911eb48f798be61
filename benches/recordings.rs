//! Times us on fresh recordings beside the tools that read them, and prints the table of
//! `docs/performance.md`. It needs perf, g++, a JDK, inferno, samply and GNU time.

#[path = "peers/measure.rs"]
mod measure;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use measure::{Cost, best_of_runs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const OURS: &str = env!("CARGO_BIN_EXE_collapse-any");

struct Case {
    name: &'static str,
    file: &'static str,
    /// A shell command that writes `$FILE`. `$PROJECT` is this checkout.
    record: &'static str,
}

const DWARF: Case = Case {
    name: "`cargo build`, DWARF",
    file: "cargo.data",
    record: "perf record -e cpu-clock -F 1499 --call-graph dwarf --max-size 1200M -o $FILE \
        cargo build -q --locked --manifest-path \"$PROJECT/Cargo.toml\" --target-dir \"$FILE.target\" \
        || test -s $FILE",
};
const FRAME_POINTERS: Case = Case {
    name: "C++, frame pointers",
    file: "threads.data",
    record: "g++ -O2 -g -pthread -fno-omit-frame-pointer -o threads \
        \"$PROJECT/flamegraph-fixtures/perf-data/recorded/threads.cpp\" \
        && perf record -e cpu-clock -F 19997 -g -o $FILE ./threads 10",
};
const JAVA: Case = Case {
    name: "Java",
    file: "work.jfr",
    record: "javac -encoding UTF-8 -d . \"$PROJECT/flamegraph-fixtures/jfr/recorded/Work.java\" \
        && java -XX:FlightRecorderOptions:stackdepth=2048 -cp . demo.Work $FILE 10000 2 \
        jdk.ExecutionSample jdk.JavaMonitorEnter jdk.ObjectAllocationInNewTLAB",
};

impl Case {
    /// A recording from an earlier run is used again.
    fn recording(&self) -> Result<&'static str> {
        if !Path::new(self.file).exists() {
            let variables = [("FILE", self.file), ("PROJECT", env!("CARGO_MANIFEST_DIR"))];
            if !Command::new("bash").envs(variables).args(["-c", self.record]).status()?.success() {
                return Err(format!("could not record {}", self.name).into());
            }
        }
        Ok(self.file)
    }

    fn print(&self, readers: &[&str], costs: &[Cost]) -> Result<()> {
        let megabytes = fs::metadata(self.file)?.len() as f64 / 1e6;
        let mut label = format!("{}, {megabytes:.1} MB", self.name);
        for (reader, Cost { cpu_s, wall_s, peak_mb }) in readers.iter().zip(costs) {
            let ratio = cpu_s / costs[0].cpu_s;
            println!(
                "| {label} | {reader} | {cpu_s:.2} s | {ratio:.1} | {wall_s:.2} s | {peak_mb:.0} MB |"
            );
            label.clear();
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let scratch = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("recordings");
    fs::create_dir_all(&scratch)?;
    env::set_current_dir(scratch)?;
    println!("| Recording | Reader | CPU time | Times ours | Wall time | Peak memory |");
    println!("|---|---|--:|--:|--:|--:|");
    for case in [DWARF, FRAME_POINTERS] {
        let file = case.recording()?;
        let commands = [
            format!("'{OURS}' {file} >/dev/null"),
            format!("perf script --no-inline -i {file} | inferno-collapse-perf >/dev/null"),
            format!("samply import --save-only -o samply.json {file}"),
        ];
        let readers = ["collapse-any", "`perf script`, inferno", "samply"];
        case.print(&readers, &best_of_runs(commands, || ())?)?;
    }
    let file = JAVA.recording()?;
    let commands = [
        format!("'{OURS}' {file} >/dev/null"),
        format!("jfr print --json --stack-depth 2048 --events ExecutionSample {file} >/dev/null"),
    ];
    JAVA.print(&["collapse-any", "`jfr print`"], &best_of_runs(commands, || ())?)
}
