//! Shell completions and the manual page, from the same grammar as the help.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::args::{Cli, EXIT_CODES, HELP};
use super::listing;

pub fn write_completions(shell: Shell, out: &mut dyn Write) -> io::Result<()> {
    // clap_complete panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "collapse-any", &mut script);
    out.write_all(&script)
}

fn write_verbatim(heading: &str, text: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        ".SH {heading}\n.nf\n{}\n.fi",
        text.trim_end().replace('\\', "\\e").replace('-', "\\-")
    )
}

/// One page for all commands.
pub fn write_man_page(out: &mut dyn Write) -> io::Result<()> {
    // clap_mangen leaves out the text of an option that the short help hides.
    let mut command = Cli::command().mut_args(|arg| {
        let is_of_a_format = arg.is_hide_long_help_set() || arg.is_hide_set();
        arg.hide_short_help(false).hide(is_of_a_format)
    });
    // Until then the subcommands have no arguments.
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    write_verbatim("SYNOPSIS", HELP, out)?;
    page.render_options_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    for subcommand in command.get_subcommands() {
        writeln!(
            out,
            ".SS {}\n{}",
            subcommand.get_name(),
            subcommand.get_about().unwrap_or_default()
        )?;
        let is_shared =
            |arg: &&clap::Arg| command.get_arguments().any(|it| it.get_id() == arg.get_id());
        for arg in subcommand.get_arguments().filter(|arg| !is_shared(arg)) {
            let flag = arg.get_long().map(|long| format!("\\-\\-{}", long.replace('-', "\\-")));
            let name = flag.unwrap_or_else(|| arg.get_id().as_str().to_uppercase());
            writeln!(out, ".TP\n.B {name}\n{}", arg.get_help().unwrap_or_default())?;
        }
    }
    let mut formats = Vec::new();
    listing::write_text(&mut formats)?;
    write_verbatim("FORMATS", &String::from_utf8_lossy(&formats), out)?;
    write_verbatim("NOTES", EXIT_CODES, out)?;
    page.render_version_section(out)
}
