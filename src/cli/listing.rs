//! The output of `collapse-any formats`.

use std::io::{self, Write};

use collapse_any::collapse::{FormatInfo, formats};
use serde_json::{Value, json};

pub fn write_text(out: &mut dyn Write) -> io::Result<()> {
    for info in formats() {
        let metrics: Vec<_> = info
            .metrics
            .iter()
            .map(|metric| format!("{} ({})", metric.name, metric.unit))
            .collect();
        writeln!(out, "{:16}{}", info.name, info.description)?;
        writeln!(out, "{:16}metrics: {}", "", metrics.join(", "))?;
        if !info.parts.is_empty() {
            let parts: Vec<_> = info.parts.iter().map(ToString::to_string).collect();
            writeln!(out, "{:16}has:     {}", "", parts.join(", "))?;
        }

        writeln!(out, "{:16}made by: {}", "", info.command)?;
        for flag in info.flags {
            let usage = format!("--{} {}", flag.name, flag.value_name.unwrap_or_default());
            writeln!(out, "{:16}{usage:22}  {}", "", flag.help)?;
        }
    }
    Ok(())
}

pub fn write_json(out: &mut dyn Write) -> io::Result<()> {
    let describe = |info: &FormatInfo| {
        let metrics = info.metrics.iter().map(|m| json!({ "name": m.name, "unit": m.unit }));
        json!({
            "name": info.name,
            "description": info.description,
            "command": info.command,
            "metrics": metrics.collect::<Value>(),
            "parts": info.parts.iter().map(ToString::to_string).collect::<Value>(),
            "flags": info.flags.iter().map(|flag| flag.name).collect::<Value>(),
        })
    };
    writeln!(out, "{:#}", formats().iter().map(describe).collect::<Value>())
}
