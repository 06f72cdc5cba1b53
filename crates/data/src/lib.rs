//! Reads users' data files as a stream of [`Row`]s.
//!
//! JSON Lines, CSV, TSV, plain lines and the `$T$` layouts are read in flat memory; XLSX and XML are read whole.
//! A file that could be read in two ways is refused with a message that names the line and the fix.
//!
//! ```no_run
//! use undertone_data::{Options, Reader};
//!
//! for row in Reader::open("reviews.csv".as_ref(), &Options::default())? {
//!     println!("{}", row?.text);
//! }
//! # Ok::<(), undertone_data::Error>(())
//! ```

mod decode;
mod delimited;
mod error;
mod fields;
mod format;
mod header;
mod histories;
mod jsonl;
mod layout;
mod lines;
mod names;
#[cfg(feature = "posts")]
pub mod posts;
mod reader;
mod row;
mod semeval;
mod split;
mod table;
mod twitter;
mod xlsx;

pub use error::Error;
pub use format::Format;
pub use histories::Histories;
pub use reader::{Options, Reader, read_all};
pub use row::{Aspect, Row, Source};
