use std::io::{Cursor, Read, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};

use undertone_data::{Cause, Options};

use crate::{case, first_error, labelled, notes, read, show};

#[test]
fn the_sheet_with_the_posts_is_read() -> Result<(), XlsxError> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "About this export")?;
    let sheet = workbook.add_worksheet();
    sheet.write(1, 1, "Reviews")?.write_row(3, 1, ["Review", "Stars", "Date"])?;
    sheet.write(4, 1, "Good,\nvery")?.write(4, 2, 5)?.write(6, 1, "Unrated")?;
    sheet.write_with_format(4, 3, ExcelDateTime::from_ymd(2024, 2, 1)?, &Format::new().set_num_format("d/m/yy"))?;
    let bytes = workbook.save_to_buffer()?;

    for name in ["a.XLSX", "a.csv"] {
        let rows = read(name, &bytes, &labelled());
        assert_eq!(rows.iter().map(show).collect::<Vec<_>>(), ["Good,\nvery*5"]);
        assert_eq!(rows[0].as_ref().unwrap().cells, ["Good,\nvery", "5", "2024-02-01"]);
    }
    assert_eq!(show(&read("a.xlsx", &bytes[..200], &labelled())[0]), "fatal 0");
    Ok(())
}

/// A workbook with one of its parts changed.
fn edited(bytes: &[u8], part: &str, edit: impl Fn(String) -> String) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut out = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let (mut file, mut xml) = (archive.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut xml).unwrap();
        let name = String::from_utf8(file.name_raw().into()).unwrap();
        out.start_file(&name, zip::write::SimpleFileOptions::default()).unwrap();
        out.write_all(if name == part { edit(xml) } else { xml }.as_bytes()).unwrap();
    }
    out.finish().unwrap().into_inner()
}

#[test]
fn the_1904_date_system_is_read_in_both_spellings_and_exported() {
    for spelling in ["1", "true"] {
        let set = |xml: String| xml.replace("<workbookPr ", &format!("<workbookPr date1904=\"{spelling}\" "));
        let document = crate::document("a.xlsx", edited(&case("times.xlsx"), "xl/workbook.xml", set));
        assert_eq!(document.column(0)[0], "2029-01-02 01:05:00");
        let exported = crate::document("a.xlsx", document.to_xlsx(&crate::exports::nothing(), None).unwrap());
        assert_eq!(exported.column(0), document.column(0));
    }
}

#[test]
fn sheets_with_the_same_columns_are_read_together_on_request() {
    let sheets = |names: &[&str]| Options { sheets: names.iter().map(|&name| name.into()).collect(), ..labelled() };
    let rows = read("a.xlsx", case("three-sheets.xlsx"), &sheets(&["jan", "Feb", "3", "Feb"]));
    assert_eq!(rows.len(), 102);
    assert_eq!(rows[2].as_ref().unwrap().cells, ["the room was bad Feb 0", "negative", "Feb"]);
    let refusal = |file, names| first_error("a.xlsx", case(file), &sheets(names)).to_string();
    assert!(refusal("three-sheets.xlsx", &["Apr"]).contains(r#"no sheet "Apr" among "Jan", "Feb", "Mar""#));
    assert!(refusal("catalogue-sheet.xlsx", &["Reviews", "Products"]).contains("other columns"));
    assert_eq!(read("a.xlsx", case("hidden-sheet.xlsx"), &Options { labelled: false, ..sheets(&["Old"]) }).len(), 30);
}

#[test]
fn a_refusal_names_the_true_cause() -> Result<(), XlsxError> {
    let mut empty = Workbook::new();
    empty.add_worksheet();
    let empty = empty.save_to_buffer()?;
    assert_eq!(notes("a.xlsx", &empty, &Options::default()), ["there are no rows"]);

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("reviews.csv", zip::write::SimpleFileOptions::default()).unwrap();
    // A shared string in many cells multiplies a small file.
    let mut bomb = Workbook::new();
    bomb.add_worksheet().write(0, 0, "a".repeat(32_000))?;
    let rows = format!("{}</sheetData>", "<row><c t=\"s\"><v>0</v></c></row>".repeat(13_000));
    let bomb = edited(&bomb.save_to_buffer()?, "xl/worksheets/sheet1.xml", |xml| xml.replace("</sheetData>", &rows));
    let mut locked = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    locked.create_stream("EncryptedPackage").unwrap();
    let files = [
        (locked.into_inner().into_inner(), Cause::Password),
        (empty[..200].to_vec(), Cause::Damaged),
        (archive.finish().unwrap().into_inner(), Cause::Unsupported),
        (b"id,text\n".to_vec(), Cause::Unsupported),
        (bomb, Cause::TooLarge(400)),
    ];
    for (bytes, cause) in files {
        assert_eq!(first_error("a.xlsx", bytes, &Options::default()).cause(), cause);
    }
    Ok(())
}

#[test]
fn an_archive_whose_headers_disagree_is_read() {
    let mut bytes = case("chart-sheet.xlsx");
    let starts: Vec<_> = memchr::memmem::find_iter(&bytes, b"PK\x03\x04").collect();
    // Says that each part's sizes follow it, which the archive's directory denies.
    starts.into_iter().for_each(|start| bytes[start + 6] |= 8);
    assert_eq!(
        read("a.xlsx", bytes, &labelled()).iter().map(show).collect::<Vec<_>>(),
        ["Lovely food and kind staff.*5", "Cold soup and a rude waiter.*1"]
    );
}
