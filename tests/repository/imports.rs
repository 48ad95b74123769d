//! Which file of a crate imports which, through `use` or through a path in its code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::read_all;

/// A module as the names that lead to it from its crate's root.
type Module = Vec<String>;

/// For each file, the other files that it imports. Names are relative to the source folder.
pub type Imports = BTreeMap<String, BTreeSet<String>>;

pub fn in_folder(src: &Path) -> Imports {
    let name = |path: &Path| path.strip_prefix(src).unwrap().to_str().unwrap().replace('\\', "/");
    among(read_all(src, "rs").into_iter().map(|(path, code)| (name(&path), code)).collect())
}

/// Takes each file's name and code. `mod name;` alone is no import.
pub fn among(files: Vec<(String, String)>) -> Imports {
    let modules: BTreeMap<_, _> = files.iter().map(|(file, _)| (module_of(file), file)).collect();
    let file_of = |path: &Module| (0..=path.len()).rev().find_map(|end| modules.get(&path[..end]));
    let imports_of = |file: &String, code| {
        let paths = paths(code, module_of(file), |module| modules.contains_key(module));
        paths.iter().filter_map(file_of).filter(|&&to| to != file).map(|&to| to.clone()).collect()
    };
    files.iter().map(|(file, code)| (file.clone(), imports_of(file, code))).collect()
}

fn module_of(file: &str) -> Module {
    let names = file.trim_end_matches(".rs").split('/');
    names.filter(|name| !["mod", "lib", "main"].contains(name)).map(String::from).collect()
}

/// Words, `::` and single marks, without comments and without the insides of literals.
fn tokens(mut code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let through = |end: &str| code.find(end).map_or(code.len(), |at| at + end.len());
        let word = code.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(code.len());
        let length = match first {
            '/' if code.starts_with("//") => through("\n"),
            'r' if code.starts_with("r#\"") => through("\"#"),
            '\'' if code.starts_with("'\"'") => 3,
            '"' => string_length(code),
            ':' if code.starts_with("::") => 2,
            _ => word.max(first.len_utf8()),
        };
        let (token, rest) = code.split_at(length);
        if !first.is_whitespace() && !token.starts_with("//") {
            tokens.push(token);
        }
        code = rest;
    }
    tokens
}

fn string_length(code: &str) -> usize {
    let mut escaped = true;
    let end = code.find(|c| {
        let closes = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    });
    end.map_or(code.len(), |end| end + 1)
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

/// Reads `a::b` or `a::{b, c::d}` from the front of `tokens`, and returns each path in it.
fn path_tree<'a>(tokens: &mut &[&'a str]) -> Vec<Vec<&'a str>> {
    match **tokens {
        [name, "::", next, ..] if is_word(next) || next == "{" || next == "*" => {
            *tokens = &tokens[2..];
            path_tree(tokens).into_iter().map(|rest| [vec![name], rest].concat()).collect()
        }
        ["{", ..] => {
            *tokens = &tokens[1..];
            let mut paths = Vec::new();
            while tokens.first().is_some_and(|&next| next != "}") {
                paths.extend(path_tree(tokens).into_iter().filter(|path| is_word(path[0])));
            }
            *tokens = tokens.get(1..).unwrap_or_default();
            paths
        }
        [name, ..] => {
            *tokens = &tokens[1..];
            vec![vec![name]]
        }
        [] => Vec::new(),
    }
}

/// Every path in `code` that leads into its own crate, spelled from the crate's root.
fn paths(code: &str, mut here: Module, is_file: impl Fn(&Module) -> bool) -> Vec<Module> {
    let all = tokens(code);
    let (mut tokens, mut found) = (all.as_slice(), Vec::new());
    // For each brace that is open, whether it is that of an inline module.
    let mut braces = Vec::new();
    let mut imported = BTreeMap::<String, Module>::new();
    while let [first, rest @ ..] = tokens {
        match (*first, rest) {
            ("mod", [name, "{", ..]) => {
                here.push((*name).into());
                braces.push(true);
                tokens = &rest[2..];
            }
            // A visibility such as `pub(in crate::part)` names a module without using it.
            ("(", ["in", ..]) => tokens = &rest[rest.iter().position(|&t| t == ")").unwrap()..],
            (name, ["::", ..]) if is_word(name) => {
                for path in path_tree(&mut tokens) {
                    let child = [here.clone(), vec![name.into()]].concat();
                    let mut module = match name {
                        "crate" => Vec::new(),
                        "self" | "super" => here.clone(),
                        _ if is_file(&child) => child,
                        _ if imported.contains_key(name) => imported[name].clone(),
                        _ => continue,
                    };
                    for &step in &path[usize::from(name != "super")..] {
                        match step {
                            "super" => drop(module.pop()),
                            "self" => {}
                            _ => module.push(step.into()),
                        }
                    }
                    if let Some(last) = module.last().filter(|_| is_file(&module)) {
                        imported.insert(last.clone(), module.clone());
                    }
                    found.push(module);
                }
            }
            (token, _) => {
                if token == "{" {
                    braces.push(false);
                } else if token == "}" && braces.pop() == Some(true) {
                    here.pop();
                }
                tokens = rest;
            }
        }
    }
    found
}

#[test]
fn imports_are_found_however_they_are_spelled_but_not_in_comments_or_strings() {
    for (code, expected) in [
        ("use crate::b::Thing;", "b/mod.rs"),
        ("use crate::{b::{self, deep::Thing}, std_like as other};", "b/deep.rs b/mod.rs lib.rs"),
        ("use super::{Parent, sibling};", "a/mod.rs a/sibling.rs"),
        ("use super::*;", "a/mod.rs"),
        ("fn f() { super::super::b::deep::call::<u8>() }", "b/deep.rs"),
        ("use crate::b; fn f() { b::deep::call() }", "b/deep.rs b/mod.rs"),
        ("mod tests { use super::*; } use super::sibling::Thing;", "a/sibling.rs"),
        ("// crate::b\n const S: &str = \"\\\" crate::b\"; pub(in crate::b) use std::fmt;", ""),
    ] {
        let others = ["lib.rs", "a/mod.rs", "a/sibling.rs", "b/mod.rs", "b/deep.rs"];
        let files = others.map(|file| (file, "")).into_iter().chain([("a/file.rs", code)]);
        let imports = among(files.map(|(file, code)| (file.into(), code.into())).collect());
        assert_eq!(Vec::from_iter(imports["a/file.rs"].clone()).join(" "), expected, "{code}");
    }
}
