//! The WebAssembly bindings. Fetching, caching and workers are in `package/`, which declares these functions in
//! `bindings.d.ts`.

mod picture;
mod report;
mod teach;

use std::rc::Rc;

use js_sys::{Array, Float32Array};
use serde::{Deserialize, Serialize};
use undertone::{Code, Embedding, Error, Model, Options, Post, PostsAndErrors, Taught, Units};
use undertone_cpu::{Cpu, Kernel};
use undertone_gpu::Gpu;
use undertone_nets::Backend;
use wasm_bindgen::prelude::*;

/// Stands in the place of a post's answer.
#[derive(Serialize)]
struct Failure {
    error: Error,
}

/// What JavaScript adds to a post: its decoded picture. If that could not be decoded, it sends only an error.
#[derive(Deserialize)]
struct Decoded {
    image: Option<picture::Square>,
    error: Option<Error>,
}

fn to_js(value: impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_else(JsValue::from)
}

fn from_js<T: serde::de::DeserializeOwned>(value: JsValue) -> Result<T, Error> {
    serde_wasm_bindgen::from_value(value).map_err(|cause| Error::new(Code::InvalidInput, cause.to_string()))
}

/// Shared with the calls under way, which may outlive their engine.
#[derive(Clone)]
enum Loaded {
    Cpu(Rc<Model<Cpu>>),
    Gpu(Rc<Model<Gpu>>),
}

/// Runs the same code for either backend's model.
macro_rules! on_backend {
    ($loaded:expr, $model:ident => $body:expr) => {
        match $loaded {
            Loaded::Cpu($model) => $body,
            Loaded::Gpu($model) => $body,
        }
    };
}

/// A loaded model. Its errors are thrown as `{ code, message }`.
#[wasm_bindgen]
pub struct Engine {
    model: Loaded,
}

#[wasm_bindgen]
impl Engine {
    /// Opens a model file on the CPU.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Result<Engine, JsValue> {
        let message = "this browser or Node computes WebAssembly's SIMD wrongly on this processor; update it";
        let kernel = Kernel::best().ok_or_else(|| to_js(Error::new(Code::BackendUnavailable, message)))?;
        Ok(Self { model: Loaded::Cpu(Rc::new(Model::open(bytes, Cpu::with_kernel(kernel)).map_err(to_js)?)) })
    }

    /// Opens a model file on WebGPU. Freeing the engine frees the GPU's memory.
    #[wasm_bindgen(js_name = onGpu)]
    pub async fn on_gpu(bytes: Vec<u8>) -> Result<Engine, JsValue> {
        let gpu = Gpu::new().await.map_err(|cause| to_js(Error::new(Code::BackendUnavailable, cause.to_string())))?;
        Ok(Self { model: Loaded::Gpu(Rc::new(Model::open(&bytes, gpu).map_err(to_js)?)) })
    }

    /// Takes an add-on's or a language pack's file.
    pub fn attach(&self, bytes: &[u8]) -> Result<(), JsValue> {
        on_backend!(&self.model, model => model.attach(bytes)).map_err(to_js)
    }

    /// What the model can do.
    pub fn info(&self) -> JsValue {
        to_js(on_backend!(&self.model, model => model.info()))
    }

    /// Throws unless the model can make a report on so many rows. Gives the topics to ask.
    #[wasm_bindgen(js_name = checkReport)]
    pub fn check_report(
        &self,
        rows: usize,
        topics: Vec<String>,
        taught: Option<Vec<u8>>,
    ) -> Result<Vec<String>, JsValue> {
        let taught = open_taught(taught).map_err(to_js)?;
        on_backend!(&self.model, model => report::check(model, rows, topics, taught.as_ref()))
    }

    /// Makes the report on rows with their findings.
    pub fn summarise(&self, rows: Array, topics: Vec<String>, taught: Option<Vec<u8>>) -> Result<JsValue, JsValue> {
        open_taught(taught).and_then(|taught| report::summarise(rows, &topics, taught.as_ref())).map_err(to_js)
    }

    /// Throws unless examples with these labels can be taught.
    #[wasm_bindgen(js_name = checkLabels)]
    pub fn check_labels(&self, labels: Vec<String>) -> Result<(), JsValue> {
        teach::labels(&labels).map(drop).map_err(to_js)
    }

    /// Learns the examples' labels from their embeddings, or gives `{ error }`.
    pub fn teach(&self, labels: Vec<String>, embeddings: Array) -> js_sys::Promise {
        let model = self.model.clone();
        wasm_bindgen_futures::future_to_promise(async move {
            match on_backend!(&model, model => teach::teach(model, &labels, &embeddings).await) {
                // The package ends an engine whose device has failed.
                Err(error) if error.code == Code::BackendFailed => Err(to_js(error)),
                taught => Ok(taught.unwrap_or_else(|error| to_js(Failure { error }))),
            }
        })
    }

    /// Answers a verb for each post, or gives `{ error }` in its place. Offsets count UTF-16 units.
    pub fn run(&self, verb: String, posts: Array, options: JsValue, taught: Option<Vec<u8>>) -> js_sys::Promise {
        let model = self.model.clone();
        wasm_bindgen_futures::future_to_promise(async move {
            on_backend!(&model, model => answer(model, &verb, posts, options, taught).await).map_err(to_js)
        })
    }
}

fn open_taught(bytes: Option<Vec<u8>>) -> Result<Option<Taught>, Error> {
    bytes.as_deref().map(Taught::open).transpose()
}

fn read_post(post: JsValue) -> Result<Post, Error> {
    match from_js(post.clone())? {
        Decoded { error: Some(error), .. } => Err(error),
        Decoded { image, .. } => Ok(Post { image: image.map(picture::Square::read).transpose()?, ..from_js(post)? }),
    }
}

async fn answer(
    model: &Model<impl Backend>,
    verb: &str,
    posts: Array,
    options: JsValue,
    taught: Option<Vec<u8>>,
) -> Result<JsValue, Error> {
    let options = Options { units: Units::Utf16, ..from_js(options)? };
    let read: PostsAndErrors = posts.iter().map(read_post).collect();
    let posts = read.posts();
    Ok(match verb {
        "aspects" => to_array(read.merge(model.aspects(posts, options).await?), to_js),
        "sarcasm" => to_array(read.merge(model.sarcasm(posts).await?), to_js),
        "embed" => to_array(read.merge(model.embed(posts).await?), to_floats),
        "classify" => {
            to_array(read.merge(model.classify(posts, &Taught::open(&taught.unwrap_or_default())?).await?), to_js)
        }
        "findings" => to_array(read.merge(model.findings(posts, options).await?), report::finding_to_js),
        _ => to_array(read.merge(model.sentiment(posts, options).await?), to_js),
    })
}

fn to_array<T>(results: impl Iterator<Item = Result<T, Error>>, convert: fn(T) -> JsValue) -> JsValue {
    results.map(|result| result.map_or_else(|error| to_js(Failure { error }), convert)).collect::<Array>().into()
}

fn to_floats(Embedding { embedding, .. }: Embedding) -> JsValue {
    embedding.map_or(JsValue::NULL, |vector| Float32Array::from(vector.as_slice()).into())
}
