//! Runs the binary as a user would.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;

/// The binary with these space-separated arguments.
pub fn demo(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jostle-demo"));
    command.args(args.split_whitespace()).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Where the binary puts a file with a relative path.
pub fn scratch(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name)
}

pub fn stdout(args: &str) -> String {
    let Output { status, stdout, stderr } = demo(args).output().unwrap();
    assert!(status.success(), "{args}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

pub fn json(args: &str) -> Value {
    serde_json::from_str(&stdout(&format!("{args} --json"))).unwrap()
}

/// Checks that a command fails with one line that names `cause`, and nothing else.
pub fn assert_fails(command: &mut Command, cause: &str) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(1), "{command:?}: {stderr}");
    assert_eq!((stdout.len(), stderr.lines().count()), (0, 1), "{command:?}: {stderr}");
    assert!(stderr.contains(cause), "{command:?} should name {cause:?}: {stderr}");
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// A running process, which is killed when it is dropped.
pub struct Process(pub Child);

/// How a host says that it can be joined.
pub struct Door {
    pub address: String,
    pub invite: String,
    pub code: String,
}

impl Process {
    pub fn start(args: &str) -> Self {
        Self(demo(args).spawn().unwrap())
    }

    /// Starts a host on a free loopback port.
    pub fn host(args: &str) -> (Self, Door) {
        let mut host = Self::start(&format!("host --bind 127.0.0.1:0 {args}"));
        let door = host.door();
        (host, door)
    }

    fn door(&mut self) -> Door {
        // A graphics driver may have something to say first.
        let mut lines = BufReader::new(self.0.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let line = lines.find(|line| line.starts_with("Hosting")).expect("the host did not start");
        let word =
            |start| line.split_whitespace().rfind(|word| word.starts_with(start)).expect(&line);
        let about_code = lines.next().expect("the host did not say its code");
        let code = about_code.parse::<jostle::RoomCode>().expect(&about_code).to_string();
        Door { address: word("127.0.0.1:").into(), invite: word("jostle-").into(), code }
    }

    /// Waits for the end, and returns the one peer of the JSON report.
    pub fn report(mut self) -> Value {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.0.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        self.0.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        assert!(self.0.wait().unwrap().success(), "{stderr}");
        let report: Value = serde_json::from_str(&stdout).unwrap();
        assert_eq!(report["peers"].as_array().unwrap().len(), 1, "{report}");
        report["peers"][0].clone()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// One row of a trace.
#[derive(Debug)]
pub struct Row {
    pub rule: String,
    pub tick: i64,
    pub peer: u32,
    pub object: String,
    pub own: bool,
    pub x: f64,
    pub y: f64,
    pub push: f64,
    pub contact: String,
}

/// The complete rows of a trace, which may still be being written.
pub fn trace(name: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(scratch(name)).unwrap_or_default();
    let mut lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
    if let Some(header) = lines.next() {
        assert_eq!(header, "rule,tick,peer,object,own,x,y,push,contact");
    }
    let row = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        let [rule, tick, peer, object, own @ ("0" | "1"), x, y, push, contact] = cells[..] else {
            panic!("bad row {line}");
        };
        Row {
            rule: rule.into(),
            tick: tick.parse().unwrap(),
            peer: peer.parse().unwrap(),
            object: object.into(),
            own: own == "1",
            x: x.parse().unwrap(),
            y: y.parse().unwrap(),
            push: if push.is_empty() { f64::NAN } else { push.parse().unwrap() },
            contact: contact.into(),
        }
    };
    lines.map(row).collect()
}
