//! Each piece of plumbing that is written by hand, beside the library call that could replace it.
//! `cargo bench --bench hand_written` prints the table in `docs/performance.md`.

#[allow(dead_code, reason = "only some of the formats are needed")]
mod generate;
#[path = "../src/output/export/sample_encoder.rs"]
mod sample_encoder;
#[allow(dead_code, unused_imports, reason = "only some of the tokenisers are compared")]
#[path = "../src/scan/mod.rs"]
mod scan;

use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use collapse_any::collapse::{vtune, xml_timings};
use collapse_any::{Format, Input};
use prost::Message;

const RUNS: usize = 7;

/// Runs alternate, and the best of each side counts. Both must find the same number.
fn compare(job: &str, library: &str, ours: impl Fn() -> u64, theirs: impl Fn() -> u64) {
    assert_eq!(ours(), theirs(), "{job}");
    let mut best = [Duration::MAX; 2];
    for _ in 0..RUNS {
        for (best, work) in best.iter_mut().zip([&ours as &dyn Fn() -> u64, &theirs]) {
            let start = Instant::now();
            black_box(work());
            *best = start.elapsed().min(*best);
        }
    }
    println!("| {job} | {library} | {:.1} |", best[1].div_duration_f64(best[0]));
}

fn input(text: &[u8]) -> Input<'_> {
    Input::new(text).expect("memory gives any read")
}

fn lines(text: &[u8]) {
    let ours = || {
        let (mut input, mut length) = (input(text), 0);
        while let Ok(Some(line)) = input.next_line() {
            length += line.bytes.len() as u64;
        }
        length
    };
    let theirs = || {
        let (mut reader, mut line, mut length) =
            (BufReader::with_capacity(128 << 10, text), String::new(), 0);
        while reader.read_line(&mut line).is_ok_and(|read| read > 0) {
            length += line.len() as u64 - 1;
            line.clear();
        }
        length
    };
    compare("lines of checked text", "`BufRead::read_line`", ours, theirs);
}

fn cells(text: &[u8]) {
    let ours = || {
        let mut splitter = scan::csv::Splitter::new(b',');
        scan::bytes::lines(text).map(|line| splitter.split(line).len() as u64).sum()
    };
    let theirs = || {
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text);
        let (mut record, mut cells) = (csv::ByteRecord::new(), 0);
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            cells += record.len() as u64;
        }
        cells
    };
    compare("CSV cells", "csv", ours, theirs);
}

fn numbers(text: &[u8]) {
    let cells = text.split(|byte| b",\n".contains(byte));
    let numbers: Vec<_> = cells.filter(|cell| scan::bytes::is_digits(cell)).collect();
    let sum = |parse: fn(&[u8]) -> Option<u64>| {
        numbers.iter().filter_map(|cell| parse(cell)).fold(0, u64::wrapping_add)
    };
    let ours = || sum(|cell| scan::number::unsigned(cell).ok());
    let theirs = || sum(|cell| str::from_utf8(cell).ok()?.parse().ok());
    compare("integers", "`str::parse`", ours, theirs);
}

fn xml(text: &[u8]) {
    use quick_xml::events::Event;
    let ours =
        || xml_timings::Folder::default().read(input(text)).map_or(0, |it| it.notes.records_read);
    let theirs = || {
        let (mut reader, mut calls) = (quick_xml::Reader::from_reader(text), 0);
        loop {
            match reader.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) => {
                    black_box(tag.attributes().with_checks(false).count());
                    calls += u64::from(tag.name().0 == "call");
                }
                Ok(Event::Eof) | Err(_) => return calls,
                Ok(_) => {}
            }
        }
    };
    compare("folding xml-timings", "quick-xml, only reading the tags", ours, theirs);
}

fn json(text: &[u8]) {
    let names: Vec<_> = scan::bytes::lines(text).map(String::from_utf8_lossy).collect();
    let document = serde_json::to_vec(&names).expect("strings are valid JSON");
    let ours = || {
        let (mut input, mut extent) = (input(&document), scan::json::Extent::default());
        while let Ok(text @ [_, ..]) = input.fill_buf() {
            if extent.feed(text).is_some() {
                return 1;
            }
            let length = text.len();
            input.consume(length);
        }
        0
    };
    let theirs = || {
        let reader = BufReader::new(input(&document));
        serde_json::from_reader::<_, serde::de::IgnoredAny>(reader).is_ok().into()
    };
    compare("the end of a JSON value, in a stream", "serde_json", ours, theirs);
}

fn members(text: &[u8]) {
    #[derive(serde::Deserialize)]
    struct Event<'a> {
        #[serde(borrow)]
        dur: Option<&'a serde_json::value::RawValue>,
    }
    let text = String::from_utf8_lossy(text).replace("}},{", "}}\n{") + &" ".repeat(99);
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect::<Vec<_>>();
    let events = || ends.windows(2).map(|ends| ends[0] + 1..ends[1]);
    let ours = || {
        scan::vector::vectorised!(simd => {
            let mut digits = 0;
            for event in events() {
                let mut members = scan::json_object::Members::new(simd, &text.as_bytes()[event.start..]);
                let mut has_more = members.enter();
                while let Some(true) = has_more && let Some((key, value)) = members.key().zip(members.value()) {
                    digits += if key == scan::json_object::key("dur") { value.len() as u64 } else { 0 };
                    has_more = members.has_more();
                }
            }
            digits
        })
    };
    let theirs = || {
        let duration = |event| serde_json::from_str::<Event>(&text[event]).ok()?.dur;
        events().filter_map(duration).map(|it| it.get().len() as u64).sum()
    };
    compare("the members of a trace event", "serde_json", ours, theirs);
}

fn samples(text: &[u8]) {
    #[derive(Message)]
    struct Sample {
        #[prost(uint64, repeated, tag = "1")]
        locations: Vec<u64>,
        #[prost(uint64, repeated, tag = "2")]
        values: Vec<u64>,
    }
    let profile = vtune::Folder::default().read(input(text)).expect("it is a report");
    let view = profile.stacks.view();
    let nodes: Vec<_> = view
        .walk()
        .filter_map(|(node, depth)| Some((depth, node.frame_index()? as u64 + 1, node.own())))
        .collect();
    let ours = || {
        let (mut encoder, mut bytes) = (sample_encoder::SampleEncoder::default(), Vec::new());
        let lengths = nodes.iter().map(|&(depth, location, weight)| {
            bytes.clear();
            encoder.enter(depth, location);
            encoder.push([weight].into_iter(), &mut bytes);
            black_box(&bytes).len() as u64
        });
        lengths.sum()
    };
    let theirs = || {
        let (mut stack, mut sample, mut bytes) = (Vec::new(), Sample::default(), Vec::new());
        let lengths = nodes.iter().map(|&(depth, location, weight)| {
            bytes.clear();
            stack.truncate(depth);
            stack.push(location);
            if weight > 0 {
                sample.clear();
                sample.locations.extend(stack.iter().rev());
                sample.values.push(weight);
                prost::encoding::message::encode(2, &sample, &mut bytes);
            }
            black_box(&bytes).len() as u64
        });
        lengths.sum()
    };
    compare("encoding pprof's samples", "prost", ours, theirs);
}

fn main() {
    let megabytes = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(50);
    let generated = |format| {
        let mut text = Vec::new();
        generate::write(format, megabytes * 1_000_000, &mut text).expect("memory takes any write");
        text
    };
    println!("| Job | Library | Times as fast |\n|---|---|--:|");
    lines(&generated("perf"));
    cells(&generated("pass-csv"));
    numbers(&generated("scala3-profile"));

    xml(&generated("xml-timings"));
    json(&generated("vtune"));
    members(&generated("chrome-trace"));
    samples(&generated("vtune"));
}
