use fastrand::Rng;
use undertone_data::write::Added;
use undertone_data::{Cause, Cell, Document, Kind};

use crate::{case, document};

pub fn nothing() -> Added {
    Added { names: Vec::new(), rows: Vec::new(), of_record: Vec::new() }
}

fn cells(document: &Document) -> Vec<&[Cell]> {
    document.records.iter().map(|record| record.cells.as_slice()).collect()
}

fn csv(document: &Document, added: &Added) -> String {
    String::from_utf8(document.to_csv(added).unwrap()).unwrap()
}

#[test]
fn a_workbook_keeps_every_value_and_its_kind() {
    for name in ["times.xlsx", "cell-kinds.xlsx"] {
        let original = document(name, case(name));
        assert_eq!(cells(&document(name, original.to_xlsx(&nothing(), None).unwrap())), cells(&original), "{name}");
    }
    assert!(
        document("a.xlsx", case("times.xlsx")).column(0).iter().all(|time| time.ends_with(":00") || time.len() == 10)
    );
    let kinds = document("a.xlsx", case("cell-kinds.xlsx"));
    assert_eq!(kinds.column(13), [["Mug"; 6], ["Lamp"; 6]].concat());
    let row = "'@shop terrible service,2025-03-03 14:32:14,11:17:00,38:00:00,01236,0.15,19.9,123456789012347,true,#N/A,Open <http";
    assert!(csv(&kinds, &nothing()).contains(row), "{}", csv(&kinds, &nothing()));
}

#[test]
fn numbers_in_text_files_become_numbers_and_codes_keep_their_digits() {
    let numbers = ["5", "-3", "4.5", "19.90", "0.125", "2025-03-31", "2025-03-31 10:00:01"];
    let texts = ["007", "1.200", "12345678901234567890", "2025-02-30", "03/04/2025", "1e5", "+84901234567"];
    let rows: String = numbers.iter().chain(&texts).map(|value| format!("a,{value}\n")).collect();
    let exported =
        document("a.xlsx", document("a.csv", format!("text,value\n{rows}")).to_xlsx(&nothing(), None).unwrap());
    let is_number = |row: &&[Cell]| matches!(row[1].kind, Kind::Number { .. });
    assert_eq!(cells(&exported).iter().map(is_number).collect::<Vec<_>>(), [[true; 7], [false; 7]].concat());
    assert_eq!(exported.column(1), [numbers.map(|it| if it == "19.90" { "19.9" } else { it }), texts].concat());
}

#[test]
fn csv_has_a_byte_order_mark_and_numbers_that_its_regions_excel_reads() {
    let added = Added { names: vec!["score".into()], rows: vec![vec![Cell::number(-0.5)]], of_record: vec![0] };
    assert_eq!(csv(&document("a.csv", "id,text\n1,好"), &added), "\u{feff}id,text,score\r\n1,好,-0.5\r\n");
    assert_eq!(csv(&document("a.csv", "id;text\n1;好"), &added), "\u{feff}id;text;score\r\n1;好;-0,5\r\n");
}

#[test]
fn any_text_survives_an_export_and_none_starts_a_formula() {
    let pieces: Vec<_> = "=|+|-|@|＝|\t|\n| |\"|,|;|'|<|&|\x01|1|SUM(A1)|_x0041_|好|ệ|😀".split('|').collect();
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let mut text = || (0..rng.usize(1..5)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>() + "x";
        let texts: Vec<_> = (0..8).map(|_| text()).collect();
        let original = document("a.json", serde_json::to_string(&texts).unwrap());
        assert_eq!(document("a.xlsx", original.to_xlsx(&nothing(), None).unwrap()).column(0), texts, "seed {seed}");
        let written = csv(&original, &nothing());
        let records: Vec<_> = csv::Reader::from_reader(written.as_bytes()).into_records().map(Result::unwrap).collect();
        assert_eq!(records.len(), texts.len());
        for (record, text) in records.iter().zip(&texts) {
            assert!(record[0] == **text || record[0] == format!("'{text}"), "{record:?}");
            assert!(!record[0].trim_start().starts_with(['=', '+', '-', '@', '＝']), "{record:?}");
        }
    }
}

#[test]
fn a_cell_that_excel_cannot_hold_is_refused_with_its_row() {
    let error = document("a.csv", format!("text\nok\n\n{}", "x".repeat(32_768))).to_xlsx(&nothing(), None).unwrap_err();
    assert_eq!((error.cause(), error.line()), (Cause::CellTooLong, Some(4)));
}
