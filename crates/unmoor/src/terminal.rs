//! Output for people. Text from a cluster or a file cannot steer the terminal.

use std::io::{IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WAITING: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// Prints one line. A closed pipe is no error.
pub fn line(style: Style, text: &str) {
    let _ = writeln!(anstream::stdout(), "{style}{}{style:#}", inert(text));
}

pub fn warning(text: &str) {
    let _ = writeln!(anstream::stderr(), "{WAITING}warning:{WAITING:#} {}", inert(text));
}

pub fn error(text: &str) {
    let lines: Vec<String> = text.lines().map(inert).collect();
    let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {}", lines.join("\n"));
}

pub fn confirm(question: &str) -> Result<()> {
    if !std::io::stdin().is_terminal() {
        bail!("nothing was changed: there is no terminal to ask on; pass --yes to go ahead");
    }
    let _ = write!(anstream::stderr(), "{} [y/N] ", inert(question));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        bail!("nothing was changed");
    }
    Ok(())
}

fn inert(text: &str) -> String {
    let reorders = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escape =
        |c: char| if c.is_control() || reorders(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_are_shown_and_not_obeyed() {
        assert_eq!(super::inert("a\x1b[2J\r\n\u{9b}\u{202e}é"), r"a\u{1b}[2J\r\n\u{9b}\u{202e}é");
    }
}
