//! Renders DOT text with Graphviz.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use super::failure::{Failure, Outcome};

pub const IMAGE_KINDS: [&str; 3] = ["pdf", "png", "svg"];
/// Defaults only: the DOT text itself names no font, so that it suits any machine.
const LOOK: [&str; 7] = [
    "-Gfontname=Helvetica",
    "-Nfontname=Helvetica",
    "-Efontname=Helvetica",
    "-Npenwidth=0",
    "-Efontsize=12",
    "-Ecolor=gray40",
    "-Gpad=0.2",
];

pub fn render(dot: &[u8], kind: &str) -> Outcome<Vec<u8>> {
    let failed = |error: io::Error| {
        Failure::Refused(match error.kind() {
            io::ErrorKind::NotFound => format!(
                "drawing a .{kind} needs Graphviz's `dot`: install it (`apt install graphviz`, \
                 `brew install graphviz`), or leave out -o to get the DOT text"
            ),
            _ => format!("cannot run Graphviz's `dot`: {error}"),
        })
    };
    let mut command = Command::new("dot");
    command.arg(format!("-T{kind}")).args(LOOK);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failed)?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // If `dot` stops reading, its exit status tells why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(dot)));
        child.wait_with_output().map_err(failed)
    })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint: String = complaint.lines().take(1).flat_map(str::chars).take(200).collect();
    if !output.status.success() {
        return Err(Failure::Refused(format!("`dot` failed ({}): {complaint:?}", output.status)));
    }
    if !complaint.is_empty() {
        log::warn!("warning: `dot` says {complaint:?}");
    }
    if kind != "svg" {
        return Ok(output.stdout);
    }
    // Graphviz gives the document no title of its own.
    let svg = String::from_utf8_lossy(&output.stdout);
    Ok(svg.replacen("<g ", "<title>Call graph</title>\n<g ", 1).into())
}
