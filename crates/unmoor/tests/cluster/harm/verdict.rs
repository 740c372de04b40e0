//! Compares the bytes that each cluster has left.

use std::fmt;
use std::path::Path;

use anyhow::Result;

use super::objects::*;
use super::scene::VOLUME;
use super::side::Side;
use super::story::Story;

/// The numbers count files.
#[derive(Default)]
pub struct Verdict {
    pub survived: usize,
    pub erased: usize,
    /// Erased without unmoor, and with it in the trash or taken back from there.
    pub listed: usize,
    given_up: usize,
    pub failures: Vec<String>,
}

fn is_whole(file: &Path) -> bool {
    std::fs::read_to_string(file).is_ok_and(|content| file.ends_with(&content) && !content.is_empty())
}

impl Verdict {
    pub async fn on(stories: &[Story<'_>], unmoor: &Side) -> Result<Verdict> {
        let (mut verdict, trash) = (Verdict::default(), unmoor.trash().await?);
        for story in stories {
            let faults = match &story.trouble {
                Some(trouble) => vec![format!("broke off: {trouble:#}")],
                None => story.files.iter().filter_map(|file| verdict.fault(file, story, &trash)).collect(),
            };
            if !faults.is_empty() {
                let (seed, told) = (story.seed, story.told.join("\n    "));
                verdict.failures.push(format!("seed {seed}: {}\n    {told}", faults.join("; ")));
            }
        }
        Ok(verdict)
    }

    fn fault(
        &mut self,
        [plain, ours]: &[impl AsRef<Path>; 2],
        story: &Story,
        trash: &[Value],
    ) -> Option<String> {
        let (plain, ours, root) = (plain.as_ref(), ours.as_ref(), story.sides[1].root());
        let is_accounted_for = |volume: &Value| {
            let lists_it = |entry: &Value| entry["volume"] == name(volume) && entry["state"] != "NotCovered";
            ours.starts_with(folder(volume, root))
                && (trash.iter().any(lists_it) || story.rescued.iter().any(|saved| saved == name(volume)))
        };
        let file = ours.strip_prefix(root).unwrap_or(ours).display();
        let count = match (is_whole(plain), is_whole(ours)) {
            (true, true) => &mut self.survived,
            (false, false) => &mut self.erased,
            (true, false) if story.given_up.iter().any(|folder| plain.starts_with(folder)) => {
                &mut self.given_up
            }
            (true, false) => return Some(format!("LOST {file}")),
            (false, true) if story.scenes[1].all(VOLUME).any(is_accounted_for) => &mut self.listed,
            (false, true) => return Some(format!("LEAKED {file}")),
        };
        *count += 1;
        None
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Verdict { survived, erased, listed, given_up, failures } = self;
        failures.iter().try_for_each(|failure| writeln!(formatter, "{failure}"))?;
        write!(
            formatter,
            "{} stories failed. Files on both clusters: {survived}; on neither: {erased}; only with unmoor, and \
             accounted for: {listed}; erased with consent: {given_up}",
            failures.len()
        )
    }
}
