//! One value of a table.

use std::borrow::Cow;
use std::sync::Arc;

/// A value as text, with what an export needs to write it back unchanged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// What the model reads. Dates are in ISO order.
    pub text: String,
    /// What the file held.
    pub kind: Kind,
}

/// What a file held in a cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    /// Nothing: the row ends before it, or the JSON record lacks the field.
    #[default]
    Missing,
    /// Characters from a file without types, which may spell a number or a date.
    Untyped,
    /// Text, whatever it looks like.
    Text,
    /// A number, or a date or time as Excel's count of days since 1900.
    Number {
        /// The number.
        value: f64,
        /// Excel's code for how it is shown.
        format: Option<Arc<str>>,
    },
    /// True or false.
    Boolean(bool),
    /// One of Excel's errors, such as `#N/A`.
    Error,
    /// Text that leads to this address.
    Link(Arc<str>),
    /// A JSON list or object.
    Json,
}

impl Cell {
    /// A cell of text.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: Kind::Text }
    }

    /// A cell of a plain number.
    pub fn number(value: f64) -> Self {
        Self { text: value.to_string(), kind: Kind::Number { value, format: None } }
    }

    pub(crate) fn untyped(text: String) -> Self {
        Self { text, kind: Kind::Untyped }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// All of the value, where only text can be written: a link's address follows its words.
    pub fn in_full(&self) -> Cow<'_, str> {
        match &self.kind {
            Kind::Link(address) if address.trim_start_matches("mailto:") != self.text => {
                format!("{} <{address}>", self.text).into()
            }
            _ => self.text.as_str().into(),
        }
    }
}
