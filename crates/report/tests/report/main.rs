//! Reports on made-up findings, and on those of the shipped model.

mod counts;
mod edits;
mod made_up;
mod shipped;
mod themes;
mod trends;
