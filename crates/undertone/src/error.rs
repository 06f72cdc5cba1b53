//! Errors, each with a stable code.

use serde::{Deserialize, Serialize};

/// The kind of an [`Error`]. Its kebab-case name is the `code` that callers see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "EngineErrorCode"))]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The bytes are not a model file.
    NotAModel,
    /// The model file is cut short, changed or inconsistent.
    DamagedModel,
    /// The model file has a newer format.
    UnsupportedModel,
    /// The model was not trained for this.
    UnsupportedTask,
    /// A post is malformed.
    InvalidInput,
    /// A text is past [`MAX_TEXT_CHARS`](crate::MAX_TEXT_CHARS).
    TextTooLong,
    /// A post names more than [`MAX_ASPECTS`](crate::MAX_ASPECTS).
    TooManyAspects,
    /// A post's context or one of its histories is past [`MAX_TEXT_CHARS`](crate::MAX_TEXT_CHARS).
    HistoryTooLong,
    /// The bytes are no picture that can be decoded.
    InvalidImage,
    /// A picture is past [`MAX_PIXELS`](crate::MAX_PIXELS).
    ImageTooLarge,
    /// The post needs a language pack that could not be had.
    LanguageUnavailable,
    /// The bytes are no file of taught labels, a damaged or newer one, or one that does not fit the call.
    InvalidTaught,
    /// The device could not be opened.
    BackendUnavailable,
    /// The device failed.
    BackendFailed,
}

/// What went wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// For programs.
    pub code: Code,
    /// For people.
    pub message: String,
    /// The language whose pack is missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

/// The result of this crate's calls.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error of the given kind.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), language: None }
    }

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::new(Code::DamagedModel, format!("the model file is damaged: {cause}"))
    }
}

impl From<undertone_nets::Error> for Error {
    fn from(error: undertone_nets::Error) -> Self {
        match error {
            undertone_nets::Error::Weights(cause) => Self::damaged(cause),
            undertone_nets::Error::Device(cause) => Self::new(Code::BackendFailed, cause),
        }
    }
}
