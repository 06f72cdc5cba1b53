//! Checks the ZIP archive that holds a workbook, before its XML is parsed.

use std::io::{Cursor, Read};

use memchr::memmem;
use zip::{ZipArchive, ZipWriter};

use super::workbook::damaged;
use crate::error::Result;
use crate::input::lines::check_whole_size;

pub(crate) struct Package {
    pub bytes: Vec<u8>,
    /// Merged cells and links each cost a further parse of the sheet, which a plain search can mostly rule out.
    pub has_merges: bool,
    pub has_links: bool,
}

impl Package {
    /// Refuses an archive that would unpack to too much. An old `.xls` is no archive, and passes as it is.
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let (mut has_merges, mut has_links) = (false, false);
        if !bytes.starts_with(b"PK") {
            return Ok(Self { bytes, has_merges, has_links });
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        // The packed parts are copied under new headers: calamine refuses an archive whose two copies of a header
        // differ, as they do in the workbooks of some JavaScript libraries.
        let (mut copy, mut unpacked) = (ZipWriter::new(Cursor::new(Vec::new())), 0u64);
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(damaged)?;
            if !part.name_raw().starts_with(b"xl/media/") {
                // The archive's reader fails on a part that outgrows its stated size.
                unpacked = unpacked.saturating_add(part.size());
                check_whole_size(unpacked)?;
                copy.raw_copy_file(part).map_err(damaged)?;
            }
        }
        let mut archive = ZipArchive::new(copy.finish().map_err(damaged)?).map_err(damaged)?;
        let mut xml = Vec::new();
        for index in 0..archive.len() {
            let mut part = archive.by_index(index).map_err(damaged)?;
            if memmem::find(&part.name_raw().to_ascii_lowercase(), b"sheet").is_some() {
                xml.clear();
                part.read_to_end(&mut xml).map_err(damaged)?;
                has_merges |= memmem::find(&xml, b"mergeCells").is_some();
                has_links |= memmem::find(&xml, b"hyperlinks").is_some();
            }
        }
        Ok(Self { bytes: archive.into_inner().into_inner(), has_merges, has_links })
    }
}
