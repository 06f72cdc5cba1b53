//! Keeps the escape codes in users' labels, paths and cells from reaching a terminal.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
pub use undertone_data::write::printable;

/// Tells the user something on standard error, and goes on if that is closed.
pub fn tell(message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    _ = writeln!(std::io::stderr(), "{}", lines.join("\n"));
}

/// Says what was done on standard output. It is done whether or not anyone reads of it.
pub fn print(text: &str) {
    _ = writeln!(std::io::stdout(), "{text}");
}

/// One line of JSON. The library escapes only the control characters below a space.
pub fn json(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?;
    let escaped = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Ok(if json.contains(char::is_control) { json.chars().map(escaped).collect() } else { json })
}
