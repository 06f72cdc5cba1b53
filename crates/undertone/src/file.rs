//! The model file: safetensors with a format version and a checksum. `docs/model-format.md` describes it.

use std::collections::{BTreeMap, HashMap};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use undertone_nets::{Quantized, Upload, Weights};

use crate::spec::Spec;
use crate::text::PACK_SPEC;
use crate::{Code, Error, Result};

/// The format that this release writes.
pub const FORMAT: u32 = 1;
/// Larger files are refused.
pub const MAX_BYTES: u64 = 512 << 20;

/// The header opens with this, then the format, [`SEPARATOR`] and eight hex digits.
const OPENING: &[u8] = br#"{"__metadata__":{"undertone":"format "#;
const SEPARATOR: &str = ", crc32 ";

/// The names of the descriptions that a file may hold: of a core, of each network over one, and, in an add-on, of the
/// core that it needs.
pub const SPEC: &str = "spec";
/// See [`SPEC`].
pub const PICTURE_SPEC: &str = "picture.spec";
/// See [`SPEC`].
pub const SARCASM_SPEC: &str = "sarcasm.spec";
/// See [`SPEC`].
pub const EXTENDS: &str = "extends";
/// The name of the description in a file of taught labels.
pub const TAUGHT_SPEC: &str = "taught.spec";

/// The name of the word embeddings. They stay as the base has them, so that a dropped piece can be added back later.
pub const WORDS: &str = "embeddings.word_embeddings.weight";

/// Collects tensors and writes a model file.
#[derive(Clone, Default)]
pub struct Writer {
    tensors: BTreeMap<String, (Dtype, Vec<usize>, Vec<u8>)>,
}

impl Writer {
    /// Adds a vector of floats.
    pub fn floats(&mut self, name: &str, values: &[f32]) {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.tensors.insert(name.into(), (Dtype::F32, vec![values.len()], bytes));
    }

    /// Adds a rounded matrix as `name.codes` and `name.scales`.
    pub fn matrix(&mut self, name: &str, matrix: &Quantized) {
        let shape = vec![matrix.rows(), matrix.columns() / 8, matrix.bits()];
        self.tensors.insert(format!("{name}.codes"), (Dtype::U8, shape, matrix.codes().to_vec()));
        self.floats(&format!("{name}.scales"), matrix.scales());
    }

    /// Adds a description as JSON.
    pub fn describe(&mut self, name: &str, description: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(description).map_err(Error::damaged)?;
        self.tensors.insert(name.into(), (Dtype::U8, vec![json.len()], json));
        Ok(())
    }

    /// Adds the tensors of another file whose names are `wanted`, as they are.
    pub fn copy(&mut self, file: &ModelFile, wanted: impl Fn(&str) -> bool) {
        for (name, tensor) in file.tensors.iter().filter(|(name, _)| wanted(name)) {
            self.tensors.insert(name.into(), (tensor.dtype(), tensor.shape().into(), tensor.data().into()));
        }
    }

    /// The file's bytes. The same input gives the same bytes.
    pub fn finish(&self) -> Result<Vec<u8>> {
        let views = self
            .tensors
            .iter()
            .map(|(name, (dtype, shape, bytes))| Ok((name, TensorView::new(*dtype, shape.clone(), bytes)?)));
        let views =
            views.collect::<std::result::Result<Vec<_>, safetensors::SafeTensorError>>().map_err(Error::damaged)?;
        let metadata = HashMap::from([("undertone".into(), format!("format {FORMAT}{SEPARATOR}00000000"))]);
        let mut bytes = safetensors::serialize(views, Some(metadata)).map_err(Error::damaged)?;
        seal(&mut bytes)?;
        Ok(bytes)
    }
}

/// Refuses a file past [`MAX_BYTES`], before it is read.
pub fn check_size(bytes: u64) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    Err(Error::new(Code::UnsupportedModel, format!("the model file has {bytes} bytes; the limit is {MAX_BYTES}")))
}

/// Writes the checksum of a model file's bytes into its header.
pub fn seal(bytes: &mut [u8]) -> Result<()> {
    let at = checksum_position(bytes)?;
    let digits = checksum(bytes, at);
    bytes[at..at + 8].copy_from_slice(digits.as_bytes());
    Ok(())
}

fn checksum_position(bytes: &[u8]) -> Result<usize> {
    let Some(rest) = bytes.get(8..).and_then(|header| header.strip_prefix(OPENING)) else {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(40)]);
        let is_text =
            !start.is_empty() && !start.contains(|c: char| (c.is_control() && !c.is_whitespace()) || c == '\u{fffd}');
        let hint = if is_text { format!(": it starts with {start:?}") } else { String::new() };
        return Err(Error::new(Code::NotAModel, format!("not an undertone model file{hint}")));
    };
    let digits = rest.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
    if rest.len() < digits + SEPARATOR.len() + 8 {
        return Err(Error::damaged("it is cut short"));
    }
    let format = String::from_utf8_lossy(&rest[..digits]);
    if format != FORMAT.to_string() {
        let message =
            format!("the model file has format {format}, and this release reads format {FORMAT}: upgrade undertone");
        return Err(Error::new(Code::UnsupportedModel, message));
    }
    Ok(8 + OPENING.len() + digits + SEPARATOR.len())
}

/// The CRC-32 of all bytes but the eight at `at`.
fn checksum(bytes: &[u8], at: usize) -> String {
    let mut hasher = crc32fast::Hasher::new();
    // In short calls, since browsers optimise a function only between its calls.
    bytes[..at].chunks(1 << 16).chain(bytes[at + 8..].chunks(1 << 16)).for_each(|chunk| hasher.update(chunk));
    format!("{:08x}", hasher.finalize())
}

/// A model file whose checksum holds.
pub struct ModelFile<'a> {
    tensors: SafeTensors<'a>,
    checksum: String,
}

type WeightResult<T> = undertone_nets::Result<T>;

impl<'a> ModelFile<'a> {
    /// Checks the format and the checksum.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        check_size(bytes.len() as u64)?;
        let at = checksum_position(bytes)?;
        let checksum = checksum(bytes, at);
        if checksum.as_bytes() != &bytes[at..at + 8] {
            return Err(Error::damaged(format!(
                "its checksum does not match its {} bytes; it was cut short or changed",
                bytes.len()
            )));
        }
        Ok(Self { tensors: SafeTensors::deserialize(bytes).map_err(Error::damaged)?, checksum })
    }

    /// The checksum of the whole file.
    pub fn checksum(&self) -> &str {
        &self.checksum
    }

    /// The name by which an add-on knows its core, in any file that holds it: a checksum of the scales, biases and norms
    /// of its encoder and verbalizer. Any training or rounding changes those, and they are few.
    pub fn core_id(&self) -> String {
        let is_core = |name: &str| name.starts_with("encoder.") || name.starts_with("verbalizer.");
        let floats = self.tensors.iter().filter(|(name, tensor)| is_core(name) && tensor.dtype() == Dtype::F32);
        let mut hasher = crc32fast::Hasher::new();
        floats.collect::<BTreeMap<_, _>>().values().for_each(|tensor| hasher.update(tensor.data()));
        format!("{:08x}", hasher.finalize())
    }

    /// The name by which a language pack knows its models: a checksum of the scales of their word embeddings, which
    /// training leaves alone.
    pub fn words_id(&self) -> String {
        let scales = self.tensor(&format!("{WORDS}.scales"), Dtype::F32);
        format!("{:08x}", scales.map_or(0, |scales| crc32fast::hash(scales.data())))
    }

    /// Whether the file has a description of this name.
    pub fn has(&self, description: &str) -> bool {
        self.tensor(description, Dtype::U8).is_ok()
    }

    /// The description of this name, if the file has one.
    pub fn description<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let json = self.tensor(name, Dtype::U8).ok();
        json.map(|json| serde_json::from_slice(json.data()).map_err(Error::damaged)).transpose()
    }

    /// The core's description.
    pub fn spec(&self) -> Result<Spec> {
        match (self.description(SPEC)?, self.description::<String>(EXTENDS)?) {
            (Some(spec), _) => Ok(spec),
            (None, Some(_)) => {
                Err(Error::new(Code::UnsupportedModel, "this is an add-on, which only works with its core model"))
            }
            (None, None) if self.has(PACK_SPEC) => {
                Err(Error::new(Code::UnsupportedModel, "this is a language pack, which only works with its core model"))
            }
            (None, None) if self.has(TAUGHT_SPEC) => {
                Err(Error::new(Code::NotAModel, "this is a file of taught labels, not a model; pass it as `taught`"))
            }
            (None, None) => Err(Error::damaged("it has no description")),
        }
    }

    /// The names of the matrices and of the vectors.
    pub fn names(&self) -> (Vec<&str>, Vec<&str>) {
        let names = self.tensors.names();
        let matrices = names.iter().filter_map(|name| name.strip_suffix(".codes")).collect();
        (matrices, names.into_iter().filter(|name| name.ends_with(".weight") || name.ends_with(".bias")).collect())
    }

    fn tensor(&self, name: &str, dtype: Dtype) -> WeightResult<TensorView<'a>> {
        let tensor = self.tensors.tensor(name).ok().filter(|tensor| tensor.dtype() == dtype);
        tensor.ok_or_else(|| undertone_nets::Error::Weights(format!("it has no {dtype} tensor {name}")))
    }

    /// A vector of finite floats.
    pub fn floats(&self, name: &str) -> WeightResult<Vec<f32>> {
        let values: Vec<f32> = self
            .tensor(name, Dtype::F32)?
            .data()
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes))
            .collect();
        if values.iter().all(|value| value.is_finite()) {
            Ok(values)
        } else {
            Err(undertone_nets::Error::Weights(format!("{name} holds a value that is not a number")))
        }
    }

    /// A rounded matrix.
    pub fn matrix(&self, name: &str) -> WeightResult<Quantized<'a>> {
        let codes = self.tensor(&format!("{name}.codes"), Dtype::U8)?;
        let &[_, groups, bits] = codes.shape() else {
            return Err(undertone_nets::Error::Weights(format!("{name} has shape {:?}", codes.shape())));
        };
        Quantized::new(groups.saturating_mul(8), bits, codes.data(), self.floats(&format!("{name}.scales"))?)
    }
}

/// Hands a file's weights to a backend, checking each shape.
pub struct Uploader<'a, B> {
    /// Where the weights are.
    pub file: &'a ModelFile<'a>,
    /// Where they go.
    pub backend: &'a B,
}

impl<B> Uploader<'_, B> {
    fn matrix(&self, name: &str, rows: usize, columns: usize) -> WeightResult<Quantized<'_>> {
        let matrix = self.file.matrix(&format!("{name}.weight"))?;
        expect_shape(name, &[matrix.rows(), matrix.columns()], &[rows, columns]).map(|()| matrix)
    }

    fn vector(&self, name: &str, length: usize) -> WeightResult<Vec<f32>> {
        let values = self.file.floats(name)?;
        expect_shape(name, &[values.len()], &[length]).map(|()| values)
    }
}

fn expect_shape(name: &str, found: &[usize], wanted: &[usize]) -> WeightResult<()> {
    if found == wanted {
        Ok(())
    } else {
        Err(undertone_nets::Error::Weights(format!("{name} is {found:?}, not {wanted:?}")))
    }
}

impl<B: Upload> Weights<B> for Uploader<'_, B> {
    fn linear(&mut self, name: &str, outputs: usize, inputs: usize) -> WeightResult<B::Linear> {
        let weight = self.matrix(name, outputs, inputs)?;
        if !Quantized::LINEAR_BITS.contains(&weight.bits()) {
            return Err(undertone_nets::Error::Weights(format!("{name} has {} bits, not 4 to 7", weight.bits())));
        }
        self.backend.upload_linear(&weight, &self.vector(&format!("{name}.bias"), outputs)?)
    }

    fn table(&mut self, name: &str, rows: usize, width: usize) -> WeightResult<B::Table> {
        self.backend.upload_table(&self.matrix(name, rows, width)?)
    }

    fn norm(&mut self, name: &str, width: usize, epsilon: f32) -> WeightResult<B::Norm> {
        let (weight, bias) =
            (self.vector(&format!("{name}.weight"), width)?, self.vector(&format!("{name}.bias"), width)?);
        self.backend.upload_norm(&weight, &bias, epsilon)
    }
}
