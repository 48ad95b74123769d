//! The docs' links lead somewhere, and their code is quoted from examples that compile.

use std::path::PathBuf;

use crate::{read_all, root};

fn pages() -> Vec<(PathBuf, String)> {
    [root().join("README.md"), root().join("docs")].iter().flat_map(|p| read_all(p, "md")).collect()
}

fn without_layout(code: &str) -> String {
    code.split_whitespace().collect()
}

#[test]
fn every_rust_block_is_a_quotation_from_an_example() {
    let examples = read_all(&root().join("docs/examples"), "rs");
    let examples: String = examples.iter().map(|(_, code)| without_layout(code)).collect();
    for (page, text) in pages() {
        for block in text.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            for passage in block.split("\n\n") {
                let quoted = examples.contains(&without_layout(passage));
                assert!(quoted, "{} has code that no example has:\n{passage}", page.display());
            }
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_to_a_heading_of_it() {
    for (page, text) in pages() {
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: &str| {
                let mut headings = text.lines().filter_map(|line| line.split_once("# "));
                headings.any(|(_, title)| title.to_lowercase().replace(' ', "-") == anchor)
            };
            let found = anchor.is_empty() || has_heading(&read_all(&target, "md")[0].1);
            assert!(target.exists() && found, "{} links to {link}", page.display());
        }
    }
}

#[test]
fn the_duel_is_under_a_hundred_lines() {
    assert!(read_all(&root().join("docs/examples/duel.rs"), "rs")[0].1.lines().count() < 100);
}
