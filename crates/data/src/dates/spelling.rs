//! Reads one date, as people and programs spell it in English, Chinese and Vietnamese.

use chrono::{DateTime, Datelike, NaiveDate as Date};
use unicode_normalization::UnicodeNormalization;

use super::Order;

/// Outside these years, a number is more likely something else.
const YEARS: std::ops::RangeInclusive<i32> = 1990..=2099;
const EXCEL_SERIAL_OF_1970: f64 = 25_569.0;
const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// Words that may stand around a date in numbers.
const FILLERS: &str = "st nd rd th of at t a p m am pm sa ch z utc gmt est edt cst cdt mst mdt pst pdt bst cet cest ict \
     ngày năm lúc 年 月 日 号 上 下 午";

#[derive(Clone, Copy)]
pub(super) enum Reading {
    Settled(Date),
    /// One for each [`Order`], of which at least one is a date.
    Open([Option<Date>; 3]),
}

impl Reading {
    pub fn in_order(&self, order: Order) -> Option<Date> {
        match self {
            Self::Settled(date) => Some(*date),
            Self::Open(dates) => dates[order as usize],
        }
    }

    pub fn settled(&self) -> Option<Date> {
        self.in_order(Order::DayFirst).filter(|_| matches!(self, Self::Settled(_)))
    }
}

pub(super) fn read(cell: &str) -> Option<Reading> {
    if cell.len() > 80 || !cell.contains(char::is_numeric) {
        return None;
    }
    let text = if cell.is_ascii() { cell.to_ascii_lowercase() } else { cell.nfkc().collect::<String>().to_lowercase() };
    let text = text.trim().trim_start_matches('\'');
    if text.bytes().take_while(u8::is_ascii_digit).count() >= 5 {
        return from_number(text.replace(',', ".").parse().ok()?).map(Reading::Settled);
    }
    let text = without_clock(text);
    let tokens = tokens(&text);
    let is_number = |token: &&str| token.starts_with(|c: char| c.is_ascii_digit());
    let mut numbers: Vec<_> = tokens.iter().copied().filter(is_number).collect();

    let abbreviates =
        |word: &str, name: &str| word == name || word == &name[..3] || (word == "sept" && name == "september");
    if let Some(month) = tokens.iter().find_map(|word| MONTHS.split(' ').position(|name| abbreviates(word, name))) {
        // Amazon writes "Reviewed in the United States on March 3, 2024", but a review that names a month is no date.
        let is_alone = tokens.len() - numbers.len() <= 4 || tokens.first() == Some(&"reviewed");
        return with_month(month as u32 + 1, &numbers).filter(|_| is_alone).map(Reading::Settled);
    }
    if let Some(at) = tokens.iter().position(|word| matches!(*word, "tháng" | "thg")) {
        let month = tokens.get(at + 1)?.parse().ok()?;
        numbers.remove(tokens[..at].iter().copied().filter(is_number).count());
        return with_month(month, &numbers).filter(|_| tokens.len() <= 10).map(Reading::Settled);
    }
    let is_filler = |word: &str| {
        FILLERS.split(' ').any(|filler| filler == word)
            || WEEKDAYS.split(' ').any(|day| word.len() > 2 && day.starts_with(word))
    };
    if !tokens.iter().all(|token| is_number(token) || is_filler(token)) {
        return None;
    }
    match numbers[..] {
        [year, month] if year.len() == 4 || text.contains('年') => date(year, month, "1").map(Reading::Settled),
        [month, year] if year.len() == 4 => date(year, month, "1").map(Reading::Settled),
        [year, month, day] if year.len() == 4 || text.contains('年') => date(year, month, day).map(Reading::Settled),
        [a, b, c] => {
            let dates = [date(c, b, a), date(c, a, b), date(a, b, c)];
            dates.iter().any(Option::is_some).then_some(Reading::Open(dates))
        }
        _ => None,
    }
}

/// Runs of digits, words, and single other characters, without spaces and the marks between a date's parts.
fn tokens(text: &str) -> Vec<&str> {
    let is_letter = |c: char| c.is_alphabetic() && c < '\u{3000}';
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let goes_on =
            |c: char| if first.is_ascii_digit() { c.is_ascii_digit() } else { is_letter(first) && is_letter(c) };
        let end = rest.char_indices().skip(1).find(|&(_, c)| !goes_on(c)).map_or(rest.len(), |(at, _)| at);
        if !first.is_whitespace() && !"/.,-".contains(first) {
            tokens.push(&rest[..end]);
        }
        rest = &rest[end..];
    }
    tokens
}

/// Takes out a time such as `23:30:00.5 -08:00`.
fn without_clock(text: &str) -> String {
    let Some((before, after)) = text.split_once(':') else { return text.into() };
    let is_digit = |c: char| c.is_ascii_digit();
    let hours = before.len() - before.trim_end_matches(is_digit).len();
    if !(1..=2).contains(&hours) || !after.starts_with(is_digit) {
        return text.into();
    }
    let mut rest = after.trim_start_matches(is_digit);
    if let Some(seconds) = rest.strip_prefix(':') {
        rest = seconds.trim_start_matches(is_digit);
        rest = rest.strip_prefix(['.', ',']).map_or(rest, |fraction| fraction.trim_start_matches(is_digit));
    }
    let zone = rest.trim_start_matches(|c: char| c == ' ' || "apmutcgz".contains(c)).strip_prefix(['+', '-']);
    let after_zone =
        zone.filter(|it| it.starts_with(is_digit)).map(|it| it.trim_start_matches(|c| is_digit(c) || c == ':'));
    let rest = after_zone.filter(|it| !it.starts_with(['/', '.', '-'])).unwrap_or(rest);
    format!("{} {rest}", &before[..before.len() - hours])
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let century = match (year.len(), year.parse::<i32>().ok()?) {
        (2, 90..) => 1900,
        (2, _) => 2000,
        _ => 0,
    };
    let date = Date::from_ymd_opt(century + year.parse::<i32>().ok()?, month.parse().ok()?, day.parse().ok()?)?;
    YEARS.contains(&date.year()).then_some(date)
}

/// The numbers around a month that is named: a day and a year, or a full year alone.
fn with_month(month: u32, numbers: &[&str]) -> Option<Date> {
    let month = month.to_string();
    match *numbers {
        [year] if year.len() == 4 => date(year, &month, "1"),
        [year, day] if year.len() == 4 => date(year, &month, day),
        [day, year] => date(year, &month, day),
        _ => None,
    }
}

/// An Excel serial, `202403`, `20240305`, or Unix time in seconds or milliseconds. Their ranges do not overlap.
fn from_number(value: f64) -> Option<Date> {
    let digits = (value as u64).to_string();
    let seconds = match digits.len() {
        5 => (value - EXCEL_SERIAL_OF_1970) * 86_400.0,
        6 => return date(&digits[..4], &digits[4..], "1"),
        8 => return date(&digits[..4], &digits[4..6], &digits[6..]),
        9..=11 => value,
        _ => value / 1000.0,
    };
    Some(DateTime::from_timestamp(seconds as i64, 0)?.date_naive()).filter(|date| YEARS.contains(&date.year()))
}
