//! Finds the numbers and dates in a file that has only text.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

/// The number that a text spells, with the format that shows it as it was written.
///
/// Only where nothing is lost or guessed: `007`, `1.200`, `03/04/2025` and long codes stay texts.
pub(super) fn number(text: &str, decimal_mark: char) -> Option<(f64, Option<String>)> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once([decimal_mark, '.']).unzip();
    let whole = whole.unwrap_or(unsigned);
    if !is_digits(whole) || !fraction.is_none_or(is_digits) {
        return date(text);
    }
    let decimals = fraction.map_or(0, str::len);
    let is_code = (whole.len() > 1 && whole.starts_with('0')) || whole.len() > 11 || whole.len() + decimals > 15;
    let may_be_thousands = decimals == 3 && whole != "0" && whole.len() <= 3;
    let format = (decimals > 0).then(|| format!("0.{}", "0".repeat(decimals)));
    text.replace(',', ".").parse().ok().filter(|_| !is_code && !may_be_thousands && text != "-0").map(|it| (it, format))
}

fn date(text: &str) -> Option<(f64, Option<String>)> {
    let (time, format) = match text.len() {
        10 => (NaiveDate::parse_from_str(text, "%F").ok()?.and_time(NaiveTime::MIN), "yyyy-mm-dd"),
        19 => (NaiveDateTime::parse_from_str(text, "%F %T").ok()?, "yyyy-mm-dd hh:mm:ss"),
        _ => return None,
    };
    let epoch = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
    let days = (time - epoch).num_seconds() as f64 / 86_400.0;
    // Excel counts a day too many before March 1900.
    (days > 61.0).then(|| (days, Some(format.into())))
}
