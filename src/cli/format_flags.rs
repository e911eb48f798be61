//! The options of single formats, taken from what each format says of itself.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use collapse_any::collapse::{Flag, formats};

/// The name and value of each flag that was given.
#[derive(Default)]
pub struct FormatFlags(pub Vec<(String, String)>);

/// Each flag once, though several formats may take it.
fn all_flags() -> Vec<&'static Flag> {
    let mut flags = Vec::new();
    for flag in formats().iter().flat_map(|info| info.flags) {
        flags.extend(Some(flag).filter(|flag| !flags.contains(flag)));
    }
    flags
}

fn formats_with(flag: &Flag) -> Vec<&'static str> {
    formats().iter().filter(|info| info.flags.contains(flag)).map(|info| info.name).collect()
}

fn argument(flag: &'static Flag) -> Arg {
    let argument = Arg::new(flag.name)
        .long(flag.name)
        .help(flag.help)
        // `formats` lists them. Unlike `hide`, this leaves them in the completions.
        .hide_short_help(true)
        .hide_long_help(true)
        .conflicts_with_all(flag.conflicts);
    match flag.value_name {
        Some(name) if flag.is_repeatable => argument.value_name(name).action(ArgAction::Append),
        Some(name) => argument.value_name(name),
        None => argument.action(ArgAction::SetTrue),
    }
}

impl Args for FormatFlags {
    fn augment_args(command: Command) -> Command {
        command
            .args(all_flags().into_iter().map(argument))
            .after_help("`collapse-any formats` lists the options that only some formats have.")
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for FormatFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for &Flag { name, value_name, .. } in all_flags() {
            if value_name.is_some() {
                let values = matches.get_many::<String>(name).into_iter().flatten();
                given.extend(values.map(|value| (name.to_owned(), value.clone())));
            } else if matches.get_flag(name) {
                given.push((name.to_owned(), String::new()));
            }
        }
        Ok(Self(given))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl FormatFlags {
    fn has(&self, flag: &Flag) -> bool {
        self.0.iter().any(|(name, _)| name == flag.name)
    }

    pub fn warn_of_unused(&self, formats_read: &[&str]) {
        for flag in all_flags().into_iter().filter(|flag| self.has(flag)) {
            let (name, takers) = (flag.name, formats_with(flag));
            if !takers.iter().any(|format| formats_read.contains(format)) {
                log::warn!(
                    "warning: --{name} had no effect: it is for {} input",
                    takers.join(" or ")
                );
            }
        }
    }
}
