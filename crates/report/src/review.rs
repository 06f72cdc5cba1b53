//! What a report is made from, and its limits.

use undertone::{Code, Error, Finding, MAX_ASPECTS, MAX_NAME_CHARS, Result};

use crate::Date;

/// The most rows in a report.
pub const MAX_ROWS: usize = 500_000;

/// One row of the input, after the model has read it.
#[derive(Clone, Debug)]
pub struct Review {
    /// What the model found in it.
    pub finding: Finding,
    /// When it was written.
    pub date: Option<Date>,
    /// Its product, shop or the like. Names are compared as they are written, but for spaces at their ends.
    pub group: Option<String>,
}

/// Fails unless a report can have this many rows and these topics. Call it before the model's long work.
pub fn check_limits(rows: usize, topics: &[String]) -> Result<()> {
    let invalid = |message: String| Err(Error::new(Code::InvalidInput, message));
    if rows > MAX_ROWS {
        return invalid(format!("a report takes at most {MAX_ROWS} rows; split them"));
    }
    if topics.len() > MAX_ASPECTS {
        return invalid(format!("there are {} topics; the limit is {MAX_ASPECTS}", topics.len()));
    }
    let folded: Vec<_> = topics.iter().map(|topic| topic.trim().to_lowercase()).collect();
    for (index, topic) in topics.iter().enumerate() {
        if folded[index].is_empty() || topic.chars().nth(MAX_NAME_CHARS).is_some() {
            return invalid(format!("topic {} must have 1 to {MAX_NAME_CHARS} characters", index + 1));
        }
        if folded[..index].contains(&folded[index]) {
            return invalid(format!("the topic {topic:?} is named twice"));
        }
    }
    Ok(())
}

/// Reads `2025-03-14` or `2025-03`. A time of day may follow a day; its zone is not converted.
pub fn read_iso_date(text: &str) -> Result<Date> {
    let day = text.trim().split(['T', ' ']).next().unwrap_or_default();
    let number = |digits: &str, length| digits.parse::<u16>().ok().filter(|_| digits.len() == length);
    let date = |year, month, day| {
        Date::from_ymd_opt(number(year, 4)?.into(), number(month, 2)?.into(), number(day, 2)?.into())
    };
    match day.split('-').collect::<Vec<_>>()[..] {
        [year, month] => date(year, month, "01"),
        [year, month, day] => date(year, month, day),
        _ => None,
    }
    .ok_or_else(|| {
        let shown: String = text.chars().take(40).collect();
        Error::new(Code::InvalidInput, format!("the date {shown:?} is no ISO date, such as \"2025-03-14\""))
    })
}
