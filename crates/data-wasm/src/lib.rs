//! The WebAssembly bindings of the file reader and the report, which the page fetches with its first file.
//!
//! Whatever is more than a number crosses as JSON, in the shapes of [`wire`]. Errors are thrown as a [`wire::Failure`].

mod analysis;
#[cfg(test)]
mod typescript;
mod wire;

use serde::Serialize;
use serde::de::DeserializeOwned;
use undertone_data::groups::Groups;
use undertone_data::{Document, dates};
use wasm_bindgen::prelude::*;

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the wire's types have string keys")
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| to_json(&wire::Failure::other(error.to_string())))
}

fn thrown(error: undertone_data::Error) -> String {
    to_json(&wire::Failure::from(&error))
}

/// An open file.
#[wasm_bindgen]
pub struct Table(Document);

#[wasm_bindgen]
impl Table {
    /// Reads a file's bytes with [`wire::ReadOptions`].
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: Vec<u8>, name: &str, options: &str) -> Result<Table, String> {
        Document::read(bytes, name, &from_json::<wire::ReadOptions>(options)?.into()).map(Self).map_err(thrown)
    }

    /// A [`wire::TableInfo`].
    pub fn info(&self) -> String {
        to_json(&wire::TableInfo::from(&self.0))
    }

    /// The number that a row has in a spreadsheet.
    pub fn line(&self, row: usize) -> usize {
        self.0.records.get(row).map_or(0, |record| record.line)
    }

    /// A [`wire::Post`] for each row.
    pub fn posts(&self, text: usize, titles: &[usize]) -> String {
        let posts = self.0.records.iter().map(|it| wire::Post { text: it.text(text), title: it.title(titles) });
        to_json(&posts.collect::<Vec<_>>())
    }

    /// A [`wire::DateColumn`], in a [`wire::Order`] or null.
    pub fn dates(&self, column: usize, order: &str) -> Result<String, String> {
        let (cells, order) = (self.0.column(column), from_json::<Option<wire::Order>>(order)?);
        Ok(to_json(&wire::DateColumn::new(dates::read(&cells, order.map(Into::into)), &cells, &self.0)))
    }

    /// A [`wire::GroupColumn`].
    pub fn groups(&self, column: usize) -> String {
        let Groups { sizes, of_row } = Groups::new(&self.0.column(column));
        to_json(&wire::GroupColumn { sizes, of_row })
    }

    /// The table with a [`wire::Added`] beside it, as CSV.
    pub fn csv(&self, added: &str) -> Result<Vec<u8>, String> {
        self.0.to_csv(&from_json::<wire::Added>(added)?.into()).map_err(thrown)
    }

    /// The same as a workbook, with a [`wire::Sheet`] after it.
    pub fn xlsx(&self, added: &str, sheet: &str) -> Result<Vec<u8>, String> {
        let (added, sheet) = (from_json::<wire::Added>(added)?, from_json::<wire::Sheet>(sheet)?);
        self.0.to_xlsx(&added.into(), Some(&sheet.into())).map_err(thrown)
    }
}
