//! The source keeps to the layout that `docs/architecture.md` describes.

use std::path::Path;

use walkdir::WalkDir;

/// A file may import from its own folder and from those before it.
const FOLDERS: [&str; 10] = [
    "diagnostics",
    "scan",
    "model",
    "input",
    "engine",
    "collapse",
    "detect",
    "transform",
    "output",
    "cli",
];

/// The path of each file under `src/`, and its code without comments, re-exports, features and tests.
fn sources() -> Vec<(Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = WalkDir::new(&root).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let parts = entry.path().strip_prefix(&root).unwrap().iter();
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        let is_code =
            |line: &&str| !["//", "pub use", "#[cfg"].iter().any(|it| line.trim().starts_with(it));
        let code = lines.filter(is_code);
        (
            parts.map(|part| part.to_str().unwrap().into()).collect(),
            code.collect::<Vec<_>>().join("\n"),
        )
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

/// The word after each `prefix`.
fn named_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let is_end = |c: char| !c.is_alphanumeric() && c != '_';
    code.split(prefix).skip(1).map(move |rest| rest.split(is_end).next().unwrap())
}

#[test]
fn imports_follow_the_flow_of_data() {
    let rank = |folder: &str| FOLDERS.iter().position(|known| *known == folder);
    for (path, code) in sources() {
        if matches!(&path[0][..], "lib.rs" | "main.rs") {
            continue;
        }
        let own = rank(&path[0]).unwrap_or_else(|| panic!("{path:?} is in no known folder"));
        for folder in named_after(&code, "crate::") {
            assert!(rank(folder).is_some_and(|rank| rank <= own), "{path:?} imports {folder:?}");
        }
    }
}

#[test]
fn no_format_imports_another_and_no_other_code_spells_its_name() {
    for (path, code) in sources() {
        for name in collapse_any::collapse::formats().iter().map(|info| info.name) {
            let module = name.replace('-', "_");
            let is_own = path.get(1).is_some_and(|part| part.trim_end_matches(".rs") == module);
            if path[0] == "collapse" && !is_own {
                assert!(
                    named_after(&code, "collapse::").all(|it| it != module),
                    "{path:?}: {name}"
                );
            }
            // These are inferno's program names, and words that only happen to be the same.
            let may_spell = is_own || path.ends_with(&["drop_in.rs".into()]) || name == "sample";
            assert!(may_spell || !code.contains(&format!("\"{name}\"")), "{path:?} spells {name}");
        }
    }
}

#[test]
fn output_reads_stacks_only_through_a_view() {
    let is_output = |path: &[String]| path[0] == "output" && path[path.len() - 1].ends_with(".rs");
    for (path, code) in sources().into_iter().filter(|(path, _)| is_output(path)) {
        // rustfmt may break a line before any dot.
        let code = String::from_iter(code.lines().map(str::trim));
        for rest in code.split("stacks.").skip(1) {
            let after = rest.trim_start_matches(|c: char| c.is_lowercase() || c == '_');
            let member = &rest[..rest.len() - after.len()];
            assert!(member.is_empty() || after.starts_with('('), "{path:?} reads stacks.{member}");
        }
        for inside in ["View::new", "let Occurrences {", "= Occurrences {"] {
            assert!(!code.contains(inside), "{path:?} has `{inside}`");
        }
        let mut words = code.split(|c: char| !c.is_alphanumeric());
        assert_eq!(words.find(|word| ["Column", "Weights"].contains(word)), None, "{path:?}");
    }
}
