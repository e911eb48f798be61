//! Makes one script of JavaScript modules.

/// The modules must come after those that they use, and have no top-level name in common. Their
/// imports must each be one line.
pub(super) fn join(modules: &[&str]) -> String {
    let is_code =
        |line: &&str| !["import ", "//", "/**", "* ", "*/"].iter().any(|it| line.starts_with(it));
    let lines = modules.iter().flat_map(|module| module.lines()).map(str::trim).filter(is_code);
    let lines = lines.filter(|line| line.len() > 1 || !matches!(*line, "" | "*"));
    let body = lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]);
    format!("\"use strict\";\n{{\n{}}}\n", String::from_iter(body))
}
