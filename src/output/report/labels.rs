//! What to call a frame where its whole name does not fit.

use std::ops::Range;

use ahash::HashMap;

use crate::scan::bytes::common_prefix;

/// A function whose name is this short, or that this many names share, is known by its owner.
const LONGEST_VAGUE_NAME: usize = 4;
const CROWD: usize = 3;
/// Owners lose a start that they all share, from this length on.
const LEAST_SHARED_START: usize = 4;

/// Two parts of a name.
#[derive(Clone, Debug)]
pub(super) struct Labels {
    /// The function and its owner: `OrderService.placeOrder`.
    pub middle: Range<usize>,
    /// The one of those two that tells it from the other names.
    pub short: Range<usize>,
}

/// `main.ml` is a file, and not a function of `main`.
fn is_extension(after_dot: &str) -> bool {
    const EXTENSIONS: &str =
        "c cc cpp cxx h hpp hs ml mli js mjs ts py rb rs scala java so dll exe dylib o a";
    let word = after_dot.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    EXTENSIONS.split(' ').any(|extension| Some(extension) == word)
}

/// The last two parts of a qualified name, without their arguments. The first may be empty.
fn owner_and_function(name: &str) -> [Range<usize>; 2] {
    let mut first = name.find('`').map_or(0, |at| at + 1);
    while let Some(rest) = name[first..].strip_prefix("(anonymous namespace)::") {
        first = name.len() - rest.len();
    }
    let (mut owner, mut depth, mut start, mut end) = (first..first, 0usize, first, None);
    if name[first..].starts_with(['[', '(']) {
        return [owner, first..name.len()];
    }
    for (at, c) in name.char_indices().filter(|&(at, c)| at >= first && !c.is_ascii_alphanumeric())
    {
        let after = &name[at + c.len_utf8()..];
        let starts_word =
            after.starts_with(|next: char| next.is_alphabetic() || "_~".contains(next));
        let is_scope =
            (c == ':' && name[..at].ends_with(':')) || (c == '.' && !is_extension(after));
        match c {
            _ if name[start..at].ends_with("operator") => return [owner, start..name.len()],
            '<' | '(' | '{' | '[' => {
                let is_argument = "<(".contains(c) && !name[..at].ends_with('.');
                end = end.or((depth == 0 && at > start && is_argument).then_some(at));
                depth += 1;
            }
            '>' | ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 && is_scope && starts_word => {
                owner = start..end.unwrap_or(at);
                (start, end) = (at + 1, None);
            }
            _ => {}
        }
    }
    [owner, start..end.unwrap_or(name.len())]
        .map(|it| it.start..it.start + name[it].trim_end_matches([':', ' ']).len())
}

/// Labels for the distinct names of one picture.
pub(super) fn labels(names: &[&str]) -> Vec<Labels> {
    let parts = Vec::from_iter(names.iter().map(|name| owner_and_function(name)));
    // For each function: how many owners it has, and the start that they share.
    let mut owners: HashMap<&str, (usize, &str)> = HashMap::default();
    let mut seen = ahash::HashSet::default();
    for (name, [owner, function]) in names.iter().zip(&parts).filter(|it| !it.1[0].is_empty()) {
        let (owner, function) = (&name[owner.clone()], &name[function.clone()]);
        if seen.insert((owner, function)) {
            let (count, shared) = owners.entry(function).or_insert((0, owner));
            let length = common_prefix(shared.as_bytes(), owner.as_bytes());
            (*count, *shared) = (*count + 1, &shared[..shared.floor_char_boundary(length)]);
        }
    }
    let choose = |(name, [owner, function]): (&&str, [Range<usize>; 2])| {
        let (count, shared) = owners.get(&name[function.clone()]).copied().unwrap_or_default();
        let is_vague = count >= CROWD || (count > 1 && function.len() <= LONGEST_VAGUE_NAME);
        let dropped =
            Some(shared.len()).filter(|&it| (LEAST_SHARED_START..owner.len()).contains(&it));
        let short = match is_vague && !owner.is_empty() {
            true => owner.start + dropped.unwrap_or(0)..owner.end,
            false => function.clone(),
        };
        Labels { middle: owner.start..function.end, short }
    };
    names.iter().zip(parts).map(choose).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts<'a>(names: &[&'a str]) -> Vec<[&'a str; 2]> {
        let cut = |(name, it): (&&'a str, Labels)| [&name[it.middle], &name[it.short]];
        names.iter().zip(labels(names)).map(cut).collect()
    }

    #[test]
    fn a_name_alone_keeps_its_function() {
        let cases = [
            ("libgeo.so`geo::Box<int>::fill(int)", ["Box<int>::fill", "fill"]),
            (
                "<a::B as c::D>::run::{{closure}}",
                ["<a::B as c::D>::run::{{closure}}", "run::{{closure}}"],
            ),
            ("core::hint::black_box::<u64>", ["hint::black_box", "black_box"]),
            ("A::operator<<", ["A::operator<<", "operator<<"]),
            ("com.example.OrderService.placeOrder", ["OrderService.placeOrder", "placeOrder"]),
            ("net/http.(*conn).serve", ["net/http.(*conn).serve", "serve"]),
            ("load (app/db.py:12)", ["load"; 2]),
            ("src/main.ml", ["src/main.ml"; 2]),
            ("(anonymous namespace)::f(int)", ["f"; 2]),
            ("[erasure..flatten]", ["[erasure..flatten]"; 2]),
        ];
        cases.iter().for_each(|(name, labels)| assert_eq!(texts(&[name]), [*labels]));
    }

    #[test]
    fn a_common_function_goes_by_its_owner() {
        assert_eq!(
            texts(&["a::Lexer::run", "a::Parser<T>::run"]),
            [["Lexer::run", "Lexer"], ["Parser<T>::run", "Parser"]]
        );
        assert_eq!(texts(&["AbstractStageOne.run", "AbstractStageTwo.run"])[1][1], "Two");
    }
}
