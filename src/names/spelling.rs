//! Symbols as `perf script` spells them.

use std::borrow::Cow;

use super::gnu_style;
use crate::names::mangled;

/// OCaml's `camlList__map_12` is `List.map_12`, and `$3d` is a byte.
fn ocaml(symbol: &str) -> Option<String> {
    let path = symbol.strip_prefix("caml").filter(|it| it.starts_with(char::is_uppercase))?;
    let path = path.replace("__", ".");
    let mut pieces = path.split('$');
    let mut name = pieces.next()?.to_owned();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => name.extend([char::from(byte)].into_iter().chain(piece[2..].chars())),
            None => name.extend(["$", piece]),
        }
    }
    Some(name)
}

/// `perf inject --jit` names a method `Ljava/io/File;list()V`.
fn java(symbol: &str) -> Option<String> {
    let (class, method) = symbol.strip_prefix('L')?.split_once(';')?;
    Some(format!("{}.{}", class.replace('/', "."), method.split_once('(')?.0))
}

pub(crate) fn readable(symbol: &[u8]) -> Cow<'_, [u8]> {
    let name = str::from_utf8(symbol).ok().and_then(|symbol| {
        // `@plt`, or a version.
        let (symbol, suffix) = symbol.split_at(symbol.find('@').unwrap_or(symbol.len()));
        let name = match symbol.get(..2) {
            // An optimizer adds `.cold` or the like to a part of a function.
            Some("_R") => symbol.split('.').next().and_then(mangled::readable),
            Some("_Z") => mangled::readable(symbol).map(|name| gnu_style::respell(&name, symbol)),
            _ => ocaml(symbol).or_else(|| java(symbol)),
        };
        Some(name? + suffix)
    });
    name.map_or(symbol.into(), |name| name.into_bytes().into())
}

#[cfg(test)]
mod tests {
    /// The names of C++ symbols are those of `c++filt -p -i`, without parameters.
    #[test]
    fn names_are_those_of_perf() {
        let cases = [
            ("_ZN1a1bILm32ELj8ELln1EE1cEv", "a::b<32ul, 8u, -1l>::c"),
            ("_ZN1a1bINS_1cIiJEEEJEE3runEv", "a::b<a::c<int>>::run"),
            ("_ZNSt8functionIFN1a1bEiEEaSEOS3_", "std::function<a::b (int)>::operator="),
            ("_ZThn16_N1a1b1cEv", "non-virtual thunk to a::b::c"),
            ("_RNvCs1_1a1b.warm", "a::b"),
            ("_ZNSirsERb", "std::istream::operator>>"),
            ("_ZNSoC1Ev", "std::basic_ostream<char, std::char_traits<char> >::basic_ostream"),
            ("_ZN1a1bEv.isra.0.cold", "a::b"),
            ("_ZN1a1bIDnEEvv@plt", "a::b<decltype(nullptr)>@plt"),
            ("_ZZ4mainENKUlvE_clEv", "main::{lambda()#1}::operator()"),
            ("camlStdlib__List__$40_12", "Stdlib.List.@_12"),
            ("Ljava/io/File;list()V", "java.io.File.list"),
            ("f", "f"),
        ];
        for (symbol, name) in cases {
            assert_eq!(String::from_utf8_lossy(&super::readable(symbol.as_bytes())), name);
        }
    }
}
