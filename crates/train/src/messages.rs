//! What training tells its user along the way.

use std::io::Write;

/// Prints to standard error. A run goes on if nobody listens, and a label or a path cannot steer the terminal.
pub(crate) fn tell(message: &str) {
    let harmless: String = message.chars().map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect();
    _ = writeln!(std::io::stderr(), "{harmless}");
}
