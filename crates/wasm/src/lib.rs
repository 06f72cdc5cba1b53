//! The WebAssembly bindings. Fetching, caching and workers are in `ts/`.

mod picture;

use std::rc::Rc;

use js_sys::Array;
use serde::Serialize;
use undertone::{Code, Error, Model, Options, Post, Units};
use undertone_cpu::Cpu;
use undertone_gpu::Gpu;
use undertone_nets::Backend;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface EngineInfo { labels: string[]; tasks: string[]; languages: string[]; pictures: boolean; id: string }
export interface EnginePost {
  text: string;
  aspects?: (string | { term?: string; start: number; end: number })[];
  image?: { size: [number, number]; rgba: Uint8Array };
  context?: string[];
  authorHistory?: string[];
  forumHistory?: string[];
}
export interface EngineOptions { sentences?: boolean; explain?: boolean }
"#;

/// A post's place in the results.
#[derive(Serialize)]
#[serde(untagged)]
enum Outcome<T> {
    Done(T),
    Failed { error: Error },
}

fn to_js(value: impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_else(JsValue::from)
}

fn from_js<T: serde::de::DeserializeOwned>(value: JsValue) -> Result<T, Error> {
    serde_wasm_bindgen::from_value(value).map_err(|cause| Error::new(Code::InvalidInput, cause.to_string()))
}

/// Puts the answers to the well-formed posts back among the errors of the others.
fn merge<T: Serialize>(errors: Vec<Option<Error>>, answers: Vec<Result<T, Error>>) -> JsValue {
    let mut answers = answers.into_iter();
    let results = errors.into_iter().filter_map(|error| error.map(Err).or_else(|| answers.next()));
    to_js(
        results.map(|result| result.map_or_else(|error| Outcome::Failed { error }, Outcome::Done)).collect::<Vec<_>>(),
    )
}

/// Shared with the calls under way, which may outlive their engine.
#[derive(Clone)]
enum Loaded {
    Cpu(Rc<Model<Cpu>>),
    Gpu(Rc<Model<Gpu>>),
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
        Ok(Self { model: Loaded::Cpu(Rc::new(Model::open(bytes, Cpu::default()).map_err(to_js)?)) })
    }

    /// Opens a model file on WebGPU. Freeing the engine frees the GPU's memory.
    #[wasm_bindgen(js_name = onGpu)]
    pub async fn on_gpu(bytes: Vec<u8>) -> Result<Engine, JsValue> {
        let gpu = Gpu::new().await.map_err(|cause| to_js(Error::new(Code::BackendUnavailable, cause.to_string())))?;
        Ok(Self { model: Loaded::Gpu(Rc::new(Model::open(&bytes, gpu).map_err(to_js)?)) })
    }

    /// Takes the networks of an add-on file.
    pub fn attach(&self, bytes: &[u8]) -> Result<(), JsValue> {
        match &self.model {
            Loaded::Cpu(model) => model.attach(bytes),
            Loaded::Gpu(model) => model.attach(bytes),
        }
        .map_err(to_js)
    }

    /// What the model can do.
    #[wasm_bindgen(unchecked_return_type = "EngineInfo")]
    pub fn info(&self) -> JsValue {
        to_js(match &self.model {
            Loaded::Cpu(model) => model.info(),
            Loaded::Gpu(model) => model.info(),
        })
    }

    /// Answers a verb for each post, or gives `{ error }` in its place. Offsets count UTF-16 units.
    #[wasm_bindgen(unchecked_return_type = "Promise<unknown[]>")]
    pub fn run(
        &self,
        #[wasm_bindgen(unchecked_param_type = "\"sentiment\" | \"aspects\" | \"sarcasm\"")] verb: String,
        #[wasm_bindgen(unchecked_param_type = "EnginePost[]")] posts: Array,
        #[wasm_bindgen(unchecked_param_type = "EngineOptions")] options: JsValue,
    ) -> js_sys::Promise {
        let model = self.model.clone();
        wasm_bindgen_futures::future_to_promise(async move {
            match &model {
                Loaded::Cpu(model) => answer(model, &verb, posts, options).await,
                Loaded::Gpu(model) => answer(model, &verb, posts, options).await,
            }
            .map_err(to_js)
        })
    }
}

fn read_post(post: JsValue) -> Result<Post, Error> {
    Ok(Post { image: picture::of_post(post.clone())?, ..from_js(post)? })
}

async fn answer(model: &Model<impl Backend>, verb: &str, posts: Array, options: JsValue) -> Result<JsValue, Error> {
    model.require(verb)?;
    let options = Options { units: Units::Utf16, ..from_js(options)? };
    let mut valid: Vec<Post> = Vec::new();
    let errors = posts.iter().map(|post| read_post(post).map(|post| valid.push(post)).err()).collect();
    Ok(match verb {
        "aspects" => merge(errors, model.aspects(&valid, options).await?),
        "sarcasm" => merge(errors, model.sarcasm(&valid).await?),
        _ => merge(errors, model.sentiment(&valid, options).await?),
    })
}
