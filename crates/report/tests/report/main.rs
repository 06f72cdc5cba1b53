//! Reports on made-up findings, and on those of the shipped model.

mod corrections;
mod counts;
mod edits;
#[path = "../../../../tests/support/shipped.rs"]
mod files;
mod made_up;
mod shipped;
mod themes;
mod trends;
