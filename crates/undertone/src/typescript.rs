//! Generates the npm package's types from this crate's, and fails while the committed copy is out of date.
//!
//! To renew it: `UPDATE_EXPECT=1 cargo test --release -p undertone --lib typescript`.

use ts_rs::{Config, TS};

use crate::{
    ABSENT, Aspect, AspectQuery, Aspects, Classification, Clause, Code, Excerpt, Finding, Gist, Info, Legibility,
    Mention, Options, Post, Reason, Region, Sarcasm, Sentence, Sentiment, Span, Tone, UNKNOWN, Verdict, Word,
};

const HEADER: &str = "// Generated from Rust's types. Do not edit: see crates/undertone/src/typescript.rs.\n";

fn declare<T: TS>() -> String {
    format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&Config::new()))
}

/// Puts the Rust names in doc comments as a caller in JavaScript knows them.
fn in_javascript_terms(declarations: String) -> String {
    declarations
        .replace("(crate::UNKNOWN)", "")
        .replace("[`UNKNOWN`]", &format!("`{UNKNOWN:?}`"))
        .replace("[`ABSENT`]", &format!("`{ABSENT:?}`"))
        .replace("the call's [`Units`]", "UTF-16 code units")
        .replace("With `None`", "Left out")
        .replace("`None`", "null")
}

#[test]
fn the_package_has_the_current_types() {
    let declarations = [
        declare::<Code>(),
        declare::<Info>(),
        declare::<Post>(),
        declare::<AspectQuery>(),
        declare::<Options>(),
        declare::<Verdict>(),
        declare::<Span>(),
        declare::<Sentence>(),
        declare::<Word>(),
        declare::<Region>(),
        declare::<Sentiment>(),
        declare::<Aspect>(),
        declare::<Aspects>(),
        declare::<Sarcasm>(),
        declare::<Classification>(),
        declare::<Legibility>(),
        declare::<Reason>(),
        declare::<Finding>(),
        declare::<Gist>(),
        declare::<Tone>(),
        declare::<Mention>(),
        declare::<Clause>(),
        declare::<Excerpt>(),
    ];
    let generated = HEADER.to_owned() + &in_javascript_terms(declarations.concat());
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../package/engine-types.ts")]
        .assert_eq(&generated);
}
