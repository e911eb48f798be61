//! CSV output.

use std::io::{self, Write};

pub(super) use csv::Terminator;

use crate::diagnostics::quote::without_controls;

pub(super) struct CsvWriter<W: Write>(csv::Writer<W>);

/// Keeps the kind of a failed write, by which a closed pipe is told from a fault.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

impl<W: Write> CsvWriter<W> {
    pub fn new(writer: W, line_end: Terminator) -> Self {
        Self(csv::WriterBuilder::new().terminator(line_end).from_writer(writer))
    }

    /// A number, or a word of our own.
    pub fn value(&mut self, value: impl AsRef<[u8]>) -> io::Result<()> {
        self.0.write_field(value).map_err(io_error)
    }

    /// Text from the input, kept from running as a formula in a spreadsheet or driving a terminal.
    pub fn name(&mut self, name: impl AsRef<[u8]>) -> io::Result<()> {
        let name = String::from_utf8_lossy(name.as_ref());
        match without_controls(&name) {
            name if name.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
                self.value(format!("'{name}"))
            }
            name => self.value(&*name),
        }
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.0.write_record(None::<&[u8]>).map_err(io_error)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}
