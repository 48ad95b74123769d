//! A part imports only from lower floors, so no parts form a cycle. See `docs/architecture.md`.

use crate::{imports, read_all, root};

const FLOORS: [&[&str]; 12] = [
    &["values"],
    &["codec", "clock", "weapon"],
    &["identity"],
    &["config", "game"],
    &["transport", "level"],
    &["link"],
    &["object", "mesh"],
    &["contact", "combat", "roster"],
    &["replication", "event"],
    &["replay"],
    &["session"],
    &["sim"],
];

fn floor(part: &str) -> usize {
    let floor = FLOORS.iter().position(|parts| parts.contains(&part));
    floor.unwrap_or_else(|| panic!("{part} is on no floor"))
}

fn part_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

/// Each line of code in `src` outside the crate root, with its part and its file.
fn lines() -> Vec<(String, String, String)> {
    let (src, mut lines) = (root().join("src"), Vec::new());
    for (path, text) in read_all(&src, "rs") {
        let inner = path.strip_prefix(&src).unwrap().with_extension("");
        let part = inner.iter().next().unwrap().to_str().unwrap();
        let code = text.lines().filter(|line| part != "lib" && !line.trim().starts_with("//"));
        lines.extend(code.map(|line| (part.into(), path.display().to_string(), line.into())));
    }
    lines
}

#[test]
fn imports_point_down() {
    let imports = imports::in_folder(&root().join("src"));
    for (file, imported) in imports.iter().filter(|(file, _)| *file != "lib.rs") {
        for other in imported {
            let (from, to) = (part_of(file), part_of(other));
            assert!(to == from || floor(to) < floor(from), "{file} imports {other}");
        }
    }
}

#[test]
fn only_transports_open_sockets_or_start_threads() {
    for (part, file, line) in lines() {
        let reaches_out = line.contains("UdpSocket") || line.contains("thread::");
        assert!(part == "transport" || !reaches_out, "{file}: {line}");
    }
}
