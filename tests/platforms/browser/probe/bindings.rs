//! Writes the JavaScript that loads a wasm file: `probe-bindings WASM FOLDER`.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, wasm, folder] = &Vec::from_iter(std::env::args())[..] else {
        bail!("usage: probe-bindings WASM FOLDER");
    };
    Bindgen::new().input_path(wasm).web(true)?.omit_default_module_path(false).generate(folder)
}
