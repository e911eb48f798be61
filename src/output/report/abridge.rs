//! Shortens the names of one table, and keeps them apart.

use std::borrow::Cow;

use ahash::HashMap;

use super::cells;
use crate::scan::bytes::common_prefix;

/// Each round may add one word to the names that still look alike.
pub(super) const ROUNDS: usize = 4;
const MOST_NESTING_KEPT: usize = 3;
/// How far a telling word may start before the place at which names differ.
pub(super) const WORD_LEAD: usize = 12;

/// `name` with `…` for what lies inside more than `kept` brackets. `None` if they do not pair up.
fn without_nested(name: &str, kept: usize) -> Option<String> {
    let (mut short, mut depth) = (String::new(), 0usize);
    for (at, c) in name.char_indices() {
        let before = &name[..at];
        let is_operator =
            "<>".contains(c) && before.strip_suffix(c).unwrap_or(before).ends_with("operator");
        match c {
            '<' | '(' | '{' if !is_operator => {
                short.extend((depth <= kept).then_some(c));
                depth += 1;
            }
            '>' | ')' | '}' if !is_operator && !before.ends_with(['-', '=']) => {
                depth = depth.checked_sub(1)?;
                short.extend((depth <= kept).then_some(c));
            }
            _ if depth <= kept => short.push(c),
            _ => short.extend((!short.ends_with('…')).then_some('…')),
        }
    }
    (depth == 0).then_some(short)
}

/// Arguments go first, from the innermost, and then the middle: the end names the function.
fn outline(name: &str, room: usize) -> Cow<'_, str> {
    let mut short = Cow::Borrowed(name);
    for kept in (0..=MOST_NESTING_KEPT).rev() {
        if cells::width(&short) <= room {
            return short;
        }
        short = without_nested(&short, kept).map_or(short, Cow::Owned);
    }
    cells::fit_ends(&short, room).into_owned().into()
}

/// The word of `name` at `at`, in at most `room` cells that include that place.
fn word_at(name: &str, at: usize, room: usize) -> &str {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (before, after) = name.split_at(at);
    let rest = after.trim_start_matches(|c| !is_word(c)).trim_start_matches(is_word);
    let rest = cells::start_of(&after[..after.len() - rest.len()], room);
    let lead = &before[before.trim_end_matches(is_word).len()..];
    let lead_room = (room - cells::width(rest)).max(room / 3).min(WORD_LEAD.max(room / 2));
    cells::start_of(&name[at - cells::end_of(lead, lead_room).len()..at + rest.len()], room)
}

/// The outline, and after it the words at the `telling` places.
fn with_words<'a>(name: &'a str, telling: &[usize], room: usize) -> Cow<'a, str> {
    if telling.is_empty() || cells::width(name) <= room {
        return outline(name, room);
    }
    let each = (room * 2 / 3).saturating_sub(2) / telling.len();
    let words = telling.iter().map(|&at| word_at(name, at, each.saturating_sub(1)));
    let words = format!(" ‹{}›", Vec::from_iter(words).join(" "));
    match room.checked_sub(cells::width(&words)) {
        Some(rest) => (outline(name, rest).into_owned() + &words).into(),
        None => outline(name, room),
    }
}

fn common_start(a: &str, b: &str) -> usize {
    a.floor_char_boundary(common_prefix(a.as_bytes(), b.as_bytes()))
}

/// Each name in at most its room. Different names that would look alike end in the words at which
/// they first differ: `vector<…>::push_back ‹Widget›`.
pub(super) fn abridge<'a>(names: &[(&'a str, usize)]) -> Vec<Cow<'a, str>> {
    let mut shown = Vec::from_iter(names.iter().map(|&(name, room)| outline(name, room)));
    let mut telling = vec![Vec::new(); names.len()];
    for _ in 0..if shown.iter().any(|it| matches!(it, Cow::Owned(_))) { ROUNDS } else { 0 } {
        let mut alike: HashMap<&str, Vec<usize>> = HashMap::default();
        shown.iter().enumerate().for_each(|(row, text)| alike.entry(text).or_default().push(row));
        for rows in Vec::from_iter(alike.into_values()) {
            let first = names[rows[0]].0;
            let others = rows.iter().map(|&row| names[row].0).filter(|&name| name != first);
            let Some(at) = others.map(|name| common_start(first, name)).min() else { continue };
            for row in rows {
                let (name, room) = names[row];
                // A second difference in one word takes the place of the first.
                telling[row].retain(|&earlier: &usize| {
                    name.get(earlier..at).is_none_or(|it| it.len() >= 3)
                });
                telling[row].push(at);
                shown[row] = with_words(name, &telling[row], room);
            }
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn fitted(names: &[&str], room: usize) -> Vec<String> {
        let names = Vec::from_iter(names.iter().map(|&name| (name, room)));
        abridge(&names).into_iter().map(Cow::into_owned).collect()
    }

    #[test]
    fn arguments_go_before_the_function() {
        let name = "std::map<std::pair<int, long>, std::less<Key>>::operator<<(Key const&)";
        assert_eq!(
            fitted(&[name], 60),
            ["std::map<std::pair<…>, std::less<…>>::operator<<(Key const&)"]
        );
        assert_eq!(fitted(&[name], 30), ["std::map<…>::operator<<(…)"]);
        assert_eq!(
            fitted(&["com.example.shop.OrderService.placeOrder"], 22),
            ["com.exa…ice.placeOrder"]
        );
    }

    #[test]
    fn names_that_differ_deep_inside_stay_apart() {
        let padding = "std::allocator<char>, ".repeat(15);
        let name = |key, value| format!("table<{padding}{key}, {padding}{value}>::insert");
        let names = [name("Apple", "int"), name("Apple", "long"), name("Pear", "int")];
        assert_eq!(
            fitted(&names.each_ref().map(String::as_str), 40),
            [
                "table<…>::insert ‹Apple int›",
                "table<…>::insert ‹Apple long›",
                "table<…>::insert ‹Pear›"
            ]
        );
    }

    proptest! {
        #![proptest_config(crate::scan::seeded(256))]

        #[test]
        fn two_names_fit_and_differ(start in "[ab<>() 合é]{0,90}", end in "[ab<>() 合]{0,90}", room in 0..60usize) {
            let shown = fitted(&[&format!("{start}x{end}"), &format!("{start}y{end}")], room);
            prop_assert!(shown.iter().all(|name| cells::width(name) <= room));
            prop_assert!(room < 12 || shown[0] != shown[1]);
        }
    }
}
