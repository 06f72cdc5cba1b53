//! Generates the npm package's types of a report, and fails while the committed copy is out of date.
//!
//! To renew it: `UPDATE_EXPECT=1 cargo test --release -p undertone-report --lib typescript`.

use ts_rs::{Config, TS};

use crate::*;

const HEADER: &str = "// Generated from Rust's types. Do not edit: see crates/report/src/typescript.rs.

import type { Failure } from \"./types.js\";
";

fn declare<T: TS>() -> String {
    format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&Config::new()))
}

#[test]
fn the_package_has_the_current_types() {
    let declarations = [
        declare::<Report>(),
        declare::<Row>(),
        declare::<Judged>(),
        declare::<Headline>(),
        declare::<Subject>(),
        declare::<SubjectKind>(),
        declare::<Theme>(),
        declare::<Topic>(),
        declare::<Quote>(),
        declare::<Mark>(),
        declare::<Label>(),
        declare::<Group>(),
        declare::<Grain>(),
        declare::<Period>(),
        declare::<StrayDate>(),
        declare::<Trend>(),
    ];
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../package/report-types.ts")]
        .assert_eq(&(HEADER.to_owned() + &declarations.concat().replace("`None`", "null")));
}
