//! Builds the library for the browser, with the JavaScript that loads it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

/// Gives the folder that holds `ledges.js` and `ledges_bg.wasm`.
pub fn build(project: &Path) -> Result<PathBuf> {
    let libraries = output(project, "rustc", &["--print", "target-libdir"])?;
    ensure!(
        Path::new(libraries.trim()).is_dir(),
        "Rust's {TARGET} target is missing. Install it with: rustup target add {TARGET}"
    );

    let cargo =
        "rustc --lib --crate-type cdylib --profile web --message-format json-render-diagnostics";
    let messages = output(project, "cargo", &Vec::from_iter(cargo.split(' ')))?;
    // Only cargo knows where its target directory is.
    let wasm = (messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()))
        .filter_map(|message| message["filenames"][0].as_str().map(PathBuf::from))
        .rfind(|file| file.extension().is_some_and(|extension| extension == "wasm"))
        .context("cargo has built no wasm file")?;

    let folder = wasm.with_file_name("pkg");
    let mut bindgen = Bindgen::new();
    bindgen.input_path(&wasm).web(true)?.omit_default_module_path(false);
    bindgen.remove_name_section(true).generate(&folder)?;
    Ok(folder)
}

/// Runs a tool for the wasm target. What it says to the user goes to the terminal.
fn output(project: &Path, tool: &str, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new(tool);
    command.current_dir(project).args(arguments).args(["--target", TARGET]);
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {tool}"))?;
    ensure!(output.status.success(), "{tool} could not build the game for {TARGET}");
    Ok(String::from_utf8(output.stdout)?)
}
