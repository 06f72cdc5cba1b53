//! Generates the page's types from the wire's, and fails while the committed copy is out of date.
//!
//! To renew it: `UPDATE_EXPECT=1 cargo test --release -p undertone-data-wasm`.

use ts_rs::{Config, TS};

use crate::wire::*;

const HEADER: &str = "// Generated from Rust's types. Do not edit: see crates/data-wasm/src/typescript.rs.\n";

fn declare<T: TS>() -> String {
    format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&Config::new()))
}

#[test]
fn the_page_has_the_current_types() {
    let declarations = [
        declare::<Separator>(),
        declare::<ReadOptions>(),
        declare::<Code>(),
        declare::<Failure>(),
        declare::<FileFormat>(),
        declare::<SheetInfo>(),
        declare::<TopRow>(),
        declare::<Columns>(),
        declare::<Fault>(),
        declare::<TableInfo>(),
        declare::<Post>(),
        declare::<Order>(),
        declare::<OrderChoice>(),
        declare::<Unread>(),
        declare::<DateColumn>(),
        declare::<GroupColumn>(),
        declare::<AddedCell>(),
        declare::<Added>(),
        declare::<Sheet>(),
    ];
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/src/table/reader-types.ts")]
        .assert_eq(&(HEADER.to_owned() + &declarations.concat()));
}
