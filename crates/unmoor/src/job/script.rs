//! The `#DW` lines of a job's script, read as Slurm reads them: up to the first line that is no comment.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use unmoor_jobs::{Directive, Rejection, conflict};

const LARGEST_INPUT: u64 = 64 << 20;
const MARK: &str = "#DW";
const MOST_DIRECTIVES: usize = 100;
const LONGEST_DIRECTIVE: usize = 1024;
/// What Slurm's patterns stand for while a job has no ID.
const STAND_INS: [(char, &str); 6] =
    [('j', "1"), ('A', "1"), ('a', "1"), ('u', "u"), ('x', "x"), ('d', "/d")];

pub struct Script {
    lines: Vec<Line>,
    /// How many lines come before the first command.
    head: usize,
}

struct Line {
    /// Counted from 0. It has several if it was continued.
    span: Range<usize>,
    /// With single blanks, and without `pool=`, which only Slurm needs.
    text: String,
}

/// `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(LARGEST_INPUT + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= LARGEST_INPUT, "larger than the limit of {} MiB", LARGEST_INPUT >> 20);
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// What follows `#DW`. A comment such as `#DWARF` has nothing.
fn after_mark(line: &str) -> Option<&str> {
    line.strip_prefix(MARK).filter(|rest| !rest.starts_with(|c: char| c.is_ascii_uppercase()))
}

impl Script {
    pub fn read(bytes: &[u8]) -> Result<Script> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let all = Vec::from_iter(text.split('\n').map(str::trim_ascii_end));
        let head =
            all.iter().position(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or(all.len());
        // After a here-document has begun, such lines may be another job's.
        let own =
            all.iter().enumerate().take_while(|(_, line)| line.starts_with('#') || !line.contains("<<"));
        for (at, line) in own {
            ensure!(
                !line.contains("\r#DW"),
                "line {}: lines must end in a line feed, and not in a carriage return alone",
                at + 1
            );
            let is_like =
                line.split_ascii_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case(MARK));
            if is_like && line.contains('=') && (at >= head || !line.starts_with(MARK)) {
                bail!(
                    "line {}: a directive starts its line with #DW, and comes before the first command",
                    at + 1
                );
            }
        }
        let (mut lines, mut at) = (Vec::new(), 0);
        while at < head {
            let (first, mut joined) = (at, after_mark(all[at]).map(|rest| format!("{MARK}{rest}")));
            at += 1;
            while let Some(joined) = joined.as_mut().filter(|joined| joined.ends_with('\\')) {
                let next = all[..head].get(at).and_then(|next| after_mark(next).or(next.strip_prefix('#')));
                let next =
                    next.ok_or_else(|| anyhow!("line {at}: it ends in \\, so the next must start with #DW"))?;
                joined.pop();
                joined.push_str(next);
                at += 1;
                ensure!(joined.len() < 16 * LONGEST_DIRECTIVE, "line {}: it is too long", first + 1);
            }
            lines.extend(joined.map(|joined| Line { span: first..at, text: tidy(&joined) }));
            ensure!(lines.len() <= MOST_DIRECTIVES, "a job may have at most {MOST_DIRECTIVES} directives");
        }
        Ok(Script { lines, head })
    }

    /// Checks each line by itself. The parts of a heterogeneous job share one script.
    pub fn check_syntax(&self) -> Result<Vec<Directive>> {
        self.lines.iter().map(|line| line.parse().map_err(|why| line.blame(&why))).collect()
    }

    pub fn check(&self) -> Result<Vec<Directive>> {
        let directives = self.check_syntax()?;
        let parsed = Vec::from_iter(directives.iter().cloned().map(Ok::<_, Rejection>));
        let wrong = self
            .lines
            .iter()
            .enumerate()
            .find_map(|(index, line)| Some(line.blame(&conflict(&parsed, index)?)));
        wrong.map_or(Ok(directives), Err)
    }

    pub fn directives(&self) -> Vec<String> {
        self.lines.iter().map(|line| line.text.clone()).collect()
    }

    /// The same with `%j` in paths filled in, for a scheduler that does not do so itself.
    pub fn directives_of(&self, id: &str) -> Vec<String> {
        self.lines.iter().map(|line| expand(&line.text, &[('j', id)])).collect()
    }

    /// `bytes` with each directive on one tidy line, and in the pool if Slurm needs that. No line moves.
    pub fn rewrite(&self, bytes: &[u8], pool: &str) -> Vec<u8> {
        let mut all = Vec::from_iter(bytes.split(|byte| *byte == b'\n').map(<[u8]>::to_vec));
        // Slurm would take a line of blanks for the first command.
        all.iter_mut().take(self.head).filter(|line| line.trim_ascii().is_empty()).for_each(Vec::clear);
        for Line { span, text } in &self.lines {
            let Some(own) = all.get_mut(span.clone()) else { continue };
            own.fill(b"#".to_vec());
            own[0] = match text.contains("capacity=") {
                true => text.replacen(' ', &format!(" pool={pool} "), 1).into_bytes(),
                false => text.clone().into_bytes(),
            };
        }
        all.join(&b'\n')
    }
}

fn tidy(line: &str) -> String {
    let words =
        line.split_ascii_whitespace().enumerate().take_while(|(at, word)| *at == 0 || !word.starts_with('#'));
    Vec::from_iter(words.map(|(_, word)| word).filter(|word| !word.starts_with("pool="))).join(" ")
}

fn expand(directive: &str, values: &[(char, &str)]) -> String {
    let fill = |word: &str| {
        let fill = |piece: &str| {
            values
                .iter()
                .fold(piece.to_owned(), |piece, (letter, value)| piece.replace(&format!("%{letter}"), value))
        };
        let is_path = word.starts_with("source=") || word.starts_with("destination=");
        if is_path { Vec::from_iter(word.split("%%").map(fill)).join("%") } else { word.to_owned() }
    };
    Vec::from_iter(directive.split(' ').map(fill)).join(" ")
}

impl Line {
    fn parse(&self) -> Result<Directive, String> {
        if self.text.chars().count() > LONGEST_DIRECTIVE {
            return Err(format!("a directive may have at most {LONGEST_DIRECTIVE} characters"));
        }
        let is_odd = |c: &char| {
            *c != ' ' && (c.is_whitespace() || c.is_control() || *c == char::REPLACEMENT_CHARACTER)
        };
        match self.text.chars().find(is_odd) {
            Some(char::REPLACEMENT_CHARACTER) => Err("it is not UTF-8".to_owned()),
            Some(odd) => Err(format!("it has the invisible character {}", odd.escape_unicode())),
            None => Directive::parse(&expand(&self.text, &STAND_INS)).map_err(|why| why.message().to_owned()),
        }
    }

    fn blame(&self, why: &str) -> anyhow::Error {
        anyhow!("line {}: {why}", self.span.start + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "#DW jobdw type=xfs capacity=1GiB name=ab";

    fn checked(text: &str) -> Result<Vec<Directive>, String> {
        Script::read(text.as_bytes()).and_then(|script| script.check()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_directive_reads_alike_however_it_is_typed_and_once_it_is_rewritten() {
        for text in [
            "#!/bin/sh\n#DWARF\n\n \t\n#DW\tjobdw  name=ab\tcapacity=1GiB type=xfs \t\ntrue",
            "\u{feff}#DW jobdw type=xfs capacity=1GiB pool=any name=ab # why\r\n",
            "#DW jobdw type=xfs \\ \n#DW capacity=1GiB \\\n#   name=ab\n##DW jobdw\ncat <<END\n#DW jobdw name=other\n",
        ] {
            assert_eq!(checked(text), checked(CLEAN), "{text:?}");
            let rewritten = Script::read(text.as_bytes()).unwrap().rewrite(text.as_bytes(), "ours");
            let rewritten = String::from_utf8(rewritten).unwrap();
            assert_eq!(
                (checked(&rewritten), rewritten.lines().count()),
                (checked(CLEAN), text.lines().count())
            );
            assert!(rewritten.contains("#DW pool=ours jobdw ") && !rewritten.contains("any"), "{rewritten}");
        }
    }

    #[test]
    fn a_bad_directive_is_named_by_its_line_and_key() {
        for (line, says) in [
            ("#DW jobdw type=xfs capacity=1G name=cd", "capacity=1G: expected"),
            ("#DW jobdw type=xfs capcity=1GB name=cd", "no key \"capcity\""),
            ("#DW jobdw type=xfs name=cd", "needs capacity="),
            ("#DW jobdw type=xfs capacity=1GB name=c%j", "name=c%j"),
            ("#DW copy_in source=in destination=$DW_JOB_ab", "the source \"in\" must start"),
            ("#DW copy_in source=%d/in destination=$DW_JOB_ba", "destination $DW_JOB_ba needs"),
            ("#DW copy_out source=/a destination=$DW_JOB_ab/a", "$DW_JOB_ab is erased with the job"),
            ("#DW copy_in source=/a destination=/b\u{a0}", "\\u{a0}"),
            ("#DW copy_in source=/a \\\n  destination=/b", "must start with #DW"),
            (" #DW persistentdw name=cd", "starts its line"),
            ("#dw persistentdw name=cd", "starts its line"),
            ("#DWpersistentdw name=cd", "expected #DW COMMAND"),
            (CLEAN, "used twice"),
        ] {
            let error = checked(&format!("#!/bin/sh\n{CLEAN}\n{line}\n")).unwrap_err();
            assert!(error.starts_with("line 3: ") && error.contains(says), "{error}");
        }
        assert!(checked(&format!("#!/bin/sh\r{CLEAN}\r")).unwrap_err().contains("carriage return"));
        assert!(checked(&format!("set -e\n{CLEAN}")).unwrap_err().contains("line 2: "));
        assert!(checked(&format!("{CLEAN}\n").repeat(101)).unwrap_err().contains("at most 100"));
    }

    #[test]
    fn the_rest_of_a_script_keeps_its_bytes_and_patterns_fill_only_paths() {
        let bytes = b"# caf\xe9\n#DW copy_in source=/%j/%%j destination=/%u\necho \xff \n";
        let script = Script::read(bytes).unwrap();
        assert_eq!(script.rewrite(bytes, "ours"), bytes);
        assert_eq!(script.directives_of("7"), ["#DW copy_in source=/7/%j destination=/%u"]);
    }
}
