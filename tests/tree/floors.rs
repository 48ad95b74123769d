//! A part imports only from lower floors, so no parts form a cycle. See `docs/architecture.md`.

use crate::{read_all, root};

const FLOORS: [&[&str]; 7] = [
    &["values"],
    &["transport"],
    &["link", "clock"],
    &["object", "mesh"],
    &["contact", "combat", "roster"],
    &["session"],
    &["sim"],
];

fn floor(part: &str) -> usize {
    let floor = FLOORS.iter().position(|parts| parts.contains(&part));
    floor.unwrap_or_else(|| panic!("{part} is on no floor"))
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
    for (part, file, line) in lines() {
        for path in line.split("crate::").skip(1) {
            let used = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(used == part || floor(used) < floor(&part), "{file} imports {used}");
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
