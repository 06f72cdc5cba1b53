//! What a user teaches without training: labels of their own, and corrections to a report.
//!
//! All of it is linear in the embedding, whose space every model and release shares.

mod classifier;
mod corrections;
mod file;
mod linear;
mod verbs;

pub use classifier::{Classifier, HeldOut, OTHER};
pub use corrections::{Corrected, Correction, Mark, Matter};
pub use file::MAX_TAUGHT_BYTES;
pub use linear::Linear;
pub use verbs::{Labels, MAX_EXAMPLES, MAX_LABELS, Teaching};

use crate::{Code, Error, Result};

/// All that was taught.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Taught {
    /// The user's own labels.
    pub classifier: Option<Classifier>,
    /// What changes the whole text's sentiment.
    pub sentiment: Option<Correction>,
    /// What changes the complaints about a topic, with that topic's name.
    pub topics: Vec<(String, Correction)>,
}

impl From<Classifier> for Taught {
    fn from(classifier: Classifier) -> Self {
        Self { classifier: Some(classifier), ..Self::default() }
    }
}

impl Taught {
    /// Its labels, which `classify` needs.
    pub fn require_labels(&self) -> Result<&Classifier> {
        let message = "the file holds corrections to a report, and no labels; pass it to `report`";
        self.classifier.as_ref().ok_or_else(|| Error::new(Code::InvalidTaught, message))
    }
}
