//! Writes the JavaScript bindings of a wasm file: `undertone-bindgen INPUT.wasm OUT_DIR`.

use anyhow::bail;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> anyhow::Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, out_dir] = args.as_slice() else { bail!("usage: undertone-bindgen INPUT.wasm OUT_DIR") };
    Bindgen::new()
        .input_path(input)
        .out_name("engine")
        .web(true)?
        .typescript(true)
        // The loader picks the file; a default path would make bundlers look for one that is not shipped.
        .omit_default_module_path(true)
        .generate(out_dir)
}
