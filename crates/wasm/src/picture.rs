//! Takes in the pictures that JavaScript has decoded.

use js_sys::Uint8Array;
use serde::Deserialize;
use undertone::{Error, Picture};
use wasm_bindgen::prelude::*;

use crate::to_js;

/// A picture's own width and height, and what [`square`] made of its pixels.
#[derive(Deserialize)]
pub struct Square {
    size: [u32; 2],
    #[serde(with = "serde_wasm_bindgen::preserve")]
    rgba: Uint8Array,
}

impl Square {
    pub fn read(self) -> Result<Picture, Error> {
        Picture::new::<4>(self.size, &self.rgba.to_vec(), Picture::SIDE)
    }
}

/// Refuses a picture of this size if it is empty or past the limit.
#[wasm_bindgen(js_name = checkSize)]
pub fn check_size(width: u32, height: u32) -> Result<(), JsValue> {
    Picture::check_size([width, height]).map_err(to_js)
}

/// Checks the size that the start of a file states. Where it finds none, the browser's decoder has the last word.
#[wasm_bindgen(js_name = checkHeader)]
pub fn check_header(start: &[u8]) -> Result<(), JsValue> {
    imagesize::blob_size(start).map_or(Ok(()), |size| check_size(size.width as u32, size.height as u32))
}

/// Resizes RGBA rows to the square that the model reads, so that a chunk never holds more than one large picture.
#[wasm_bindgen]
pub fn square(rgba: &[u8], columns: u32, rows: u32) -> Result<Vec<u8>, JsValue> {
    Ok(Picture::new::<4>([columns, rows], rgba, columns as usize).map_err(to_js)?.rgba().into())
}
