//! Makes users' text safe to show on a terminal.

/// Text that cannot steer a terminal or break a line.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}
