//! No two files import each other, directly or by way of others. So the files of a crate can be
//! read in an order in which each uses only what came before.

use std::collections::{BTreeSet, VecDeque};

use crate::imports::{self, Imports};
use crate::root;

/// The shortest chain of imports that leads from `start` back to it.
fn ring_through<'a>(start: &'a str, imports: &'a Imports) -> Option<Vec<&'a str>> {
    let (mut chains, mut reached) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(chain) = chains.pop_front() {
        for next in &imports[chain[chain.len() - 1]] {
            if next == start {
                return Some(chain);
            }
            if reached.insert(next) {
                chains.push_back([chain.as_slice(), &[next]].concat());
            }
        }
    }
    None
}

/// A ring for each file that is in one, written from its first file by name.
fn rings(imports: &Imports) -> Vec<String> {
    let rings = imports.keys().filter_map(|file| ring_through(file, imports)).map(|mut ring| {
        let first = (0..ring.len()).min_by_key(|&index| ring[index]).unwrap();
        ring.rotate_left(first);
        format!("{} -> {}", ring.join(" -> "), ring[0])
    });
    Vec::from_iter(BTreeSet::from_iter(rings))
}

fn assert_no_rings(src: &str) {
    let rings = rings(&imports::in_folder(&root().join(src)));
    assert!(rings.is_empty(), "files of {src} import each other:\n{}", rings.join("\n"));
}

#[test]
fn no_files_of_the_library_import_each_other() {
    assert_no_rings("src");
}

#[test]
fn no_files_of_the_demo_import_each_other() {
    assert_no_rings("demo/src");
}

#[test]
fn a_ring_is_found_through_a_parent_and_a_third_file() {
    let files = [
        ("a/mod.rs", "mod b; use b::B;"),
        ("a/b.rs", "use crate::c::C;"),
        ("c.rs", "fn f() { crate::a::g() }"),
        ("d.rs", "use crate::{a, c};"),
    ];
    let imports = imports::among(files.map(|(file, code)| (file.into(), code.into())).into());
    assert_eq!(rings(&imports), ["a/b.rs -> c.rs -> a/mod.rs -> a/b.rs"]);
}
