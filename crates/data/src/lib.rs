//! Reads and writes users' data files, for the command and for the page.
//!
//! A [`Reader`] streams a file as [`Row`]s, and refuses one that could be read in two ways. A [`Document`] holds a whole
//! file, and proposes a reading that its user can change. Both take the same steps:
//!
//! | room | step |
//! | --- | --- |
//! | `input` | Bytes become numbered lines, and the format is told |
//! | `formats` | Each format becomes records of [`Cell`]s |
//! | `table` | The header is found among them |
//! | `columns` | The columns of the text, the answers, the date and the group are chosen |
//! | [`mod@write`] | Cells go out again as CSV or XLSX |
//!
//! ```no_run
//! use undertone_data::{Options, Reader};
//!
//! for row in Reader::open("reviews.csv".as_ref(), &Options::default())? {
//!     println!("{}", row?.text);
//! }
//! # Ok::<(), undertone_data::Error>(())
//! ```

mod cell;
mod columns;
pub mod dates;
mod document;
mod error;
mod formats;
pub mod groups;
mod histories;
mod input;
mod options;
#[cfg(feature = "posts")]
pub mod posts;
mod reader;
mod row;
mod table;
pub mod write;

pub use cell::{Cell, Kind};
pub use columns::fields::polarity;
pub use document::{Document, Proposal};
pub use error::{Cause, Error};
pub use histories::Histories;
pub use input::format::Format;
pub use options::{Delimiter, Options};
pub use reader::{Reader, read_all};
pub use row::{Aspect, Row, Source};
pub use table::{Origin, Record, Sheet};
