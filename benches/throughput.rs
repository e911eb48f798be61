//! Bytes per second on one thread: reading each format, detection, and writing.
#![allow(missing_docs, reason = "criterion's macros declare public functions")]

mod generate;

use std::io;

use collapse_any::collapse::{formats, guess};
use collapse_any::{Format, Input};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const INPUT_BYTES: usize = 16_000_000;

fn throughput(criterion: &mut Criterion) {
    let mut options = guess::Options::default();
    options.nthreads = 1;
    let folder = guess::Folder::from(options);
    for format in formats().iter().map(|info| info.name) {
        let mut text = Vec::new();
        generate::write(format, INPUT_BYTES, &mut text).expect("memory takes any write");
        let input = || Input::new(&text[..]).expect("memory gives any read");
        let read = || folder.read(input()).expect("the generator writes valid profiles");
        let stacks = read().stacks;
        let mut folded = Vec::new();
        stacks.write(&mut folded).expect("memory takes any write");

        let mut group = criterion.benchmark_group(format);
        group.sample_size(20);
        group
            .bench_function("detect", |b| b.iter(|| folder.detect(&mut input()).map(Format::name)));
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function("read", |b| b.iter(read));
        group.throughput(Throughput::Bytes(folded.len() as u64));
        group.bench_function("write", |b| b.iter(|| stacks.write(io::sink())));
        group.finish();
    }
}

criterion_group!(benches, throughput);
criterion_main!(benches);
