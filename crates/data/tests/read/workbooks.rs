use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};

use crate::{labelled, read, show};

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
        assert_eq!(rows.iter().map(show).collect::<Vec<_>>(), ["Good,\nvery*5", "bad 7"]);
        assert_eq!(rows[0].as_ref().unwrap().cells, ["Good,\nvery", "5", "2024-02-01"]);
    }
    assert_eq!(show(&read("a.xlsx", &bytes[..200], &labelled())[0]), "fatal 0");
    Ok(())
}
