//! The picture decoder's WebAssembly bindings. Only Node loads them, with its first picture.

use js_sys::Uint8Array;
use serde::Serialize;
use serde_wasm_bindgen::to_value;
use wasm_bindgen::prelude::*;

/// A post's `image`, as the engine takes it.
#[derive(Serialize)]
struct Square {
    size: [u32; 2],
    #[serde(with = "serde_wasm_bindgen::preserve")]
    rgba: Uint8Array,
}

/// The picture in a file's bytes, as `{ size, rgba }`. Its errors are thrown as `{ code, message }`.
#[wasm_bindgen]
pub fn decode(bytes: &[u8]) -> Result<JsValue, JsValue> {
    match undertone_decoder::decode(bytes) {
        Ok(picture) => Ok(to_value(&Square { size: picture.size(), rgba: picture.rgba().into() })?),
        Err(error) => Err(to_value(&error)?),
    }
}
