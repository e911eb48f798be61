//! Ten times the lines over the same stacks must add no allocations.
//! The counter replaces the global allocator, so this is a program of its own.

use collapse_any::collapse::guess;
use collapse_any::{Format, Input};

/// A format's start, a part that can repeat, and its end.
const INPUTS: &[[&str; 3]] = &[
    [
        "Function Stack,CPU Time:Self,Module\n",
        "main,0.1,app\n \"f<a, b>\",0.2,app\n g;h,0.0,app\n",
        "",
    ],
    [
        "COST CENTRE MODULE SRC no. entries %time %alloc %time %alloc\nMAIN        MAIN   x     1 0 0.0 0.0 0.0 0.0\n",
        " go         Main   x     2 1 0.1 0.0 0.0 0.0\n  go.é      Main   x     3 1 0.1 0.0 0.0 0.0\n",
        "",
    ],
    [
        "",
        "info, 1, version, 2, output, out\nmain,0,9,1,1,MegaPhase{a  b},,0,1,main,9,0,0,0,0,0 \n\
         GC,2,4,0, 0,n,end of minor GC,c,1\n",
        "",
    ],
    [
        "<timings>\n",
        "<call function='f' info='x'>\n<total time='0.1' />\n</call>\n",
        "</timings>\n",
    ],
    ["<timings>", "<call function=\"f&lt;\"><total time=\"0.1\"></total></call>", "</timings>"],
    ["pass name,time,counters\n", "file=a.ml/,0.2s,\nfile=a.ml//typing,0.1s,[spill = 1]\n", ""],
    ["", "0.002s a.ml\n  0.001s typing\n0.001s other\n", ""],
    ["", "app 1 1.0: 5 cycles:\n\t1 f(int)+0x1 (/a)\n\t2 main+0x2 (/a)\n\n", ""],
    ["", "app 1 1.0: 5 cycles:      55e27c36c5ee f+0x1 (/a)\n", ""],
    ["", "\n  a`f+0x1\n  a`main+0x2\n  3\n\n  k`g\n\n  a`main\n  4\n", ""],
    ["", "main;a 1\nmain;b;c 2\n", ""],
    ["Call graph:\n", "    9 Thread\n    + 5 f(int)  (in a) + 1\n", "Binary Images:\n"],
    ["Level,Function Name,Number of Calls\n", "0,a.exe,0\n1,\"f(a,b)\",3\n2,g,1\n", ""],
    [
        "<trace-query-result>",
        "<row><weight id=\"1\">5</weight><backtrace><frame name=\"f\"/></backtrace></row>",
        "</trace-query-result>",
    ],
    ["", "@[\n    f+1\n    main+2\n, cat]: 7\n", ""],
    ["", "*** Parser [M]:\nParser [M]: alloc=8 time=0.5\n", ""],
    ["JOB \"a\"\n", "BEGIN_SAMPLE 1\n(2)f/main\t8\nEND_SAMPLE 1\n", ""],
    ["", "Time variable wall GGC\n expand : 0.01 (50%) 2k (9%)\n TOTAL : 0.02 9k\n", ""],
    ["# ninja log v5\n", "0\t5\t1\ta.o\tf\n5\t9\t2\tb.o\te\n", ""],
];

fn allocations([start, body, end]: [&str; 3], megabytes: usize) -> u64 {
    let text = [start, &body.repeat((megabytes << 20) / body.len()), end].concat();
    let mut options = guess::Options::default();
    options.nthreads = 1;
    let folder = guess::Folder::from(options);
    let count = allocation_counter::measure(|| {
        let profile = folder.read(Input::new(text.as_bytes()).unwrap()).unwrap();
        assert_eq!(profile.notes.warnings(), []);
        profile.stacks.write(std::io::sink()).unwrap();
    });
    count.count_total
}

#[test]
fn allocations_do_not_follow_the_lines() {
    for &input in INPUTS {
        let (few, many) = (allocations(input, 1), allocations(input, 10));
        // A buffer may double once more, depending on where the blocks are cut.
        assert!(many <= few + 2, "{few} allocations grew to {many} for {:?}", input[1]);
    }
}
