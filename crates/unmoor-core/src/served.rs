//! Every kind that a cluster serves, and the words that people call them by.

use crate::kind::Kind;
use crate::lookup::KindInfo;

#[derive(Clone, Debug, Default)]
pub struct ServedKinds {
    /// In kubectl's order of preference, each in its preferred version.
    pub kinds: Vec<Served>,
    /// Group versions that did not answer, and may have more.
    pub stale: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Served {
    pub kind: Kind,
    pub info: KindInfo,
    /// In lower case: the kind, its plural, its singular and its short names.
    pub spellings: Vec<String>,
    /// Every version that serves it.
    pub versions: Vec<String>,
    /// It can be listed and deleted, so the garbage collector and a namespace's deletion reach it.
    pub collectable: bool,
}

impl ServedKinds {
    /// What a word can mean: a kind, plural or short name in any case, with or without `.group`.
    pub fn named(&self, word: &str) -> Vec<&Served> {
        let word = word.to_lowercase();
        let (name, qualifier) =
            word.split_once('.').map_or((&*word, None), |(name, rest)| (name, Some(rest)));
        let in_group = |served: &Served, wanted: &str| {
            let group = served.kind.group();
            wanted == group || served.versions.iter().any(|version| wanted == format!("{version}.{group}"))
        };
        let fits = |served: &&Served| {
            served.spellings.iter().any(|spelling| spelling == name)
                && qualifier.is_none_or(|wanted| in_group(served, wanted))
        };
        self.kinds.iter().filter(fits).collect()
    }

    pub fn is_stale(&self, group: &str) -> bool {
        self.stale.iter().any(|silent| silent.split_once('/').is_some_and(|(of, _)| of == group))
    }

    /// The entry for a kind, in whichever version.
    pub fn find(&self, kind: &Kind) -> Option<&Served> {
        self.kinds.iter().find(|served| served.kind.same_objects(kind))
    }

    /// The kinds that a deletion can reach. Events are left out: they hold nothing, and go by themselves.
    pub fn collectable(&self) -> impl Iterator<Item = &Served> {
        let is_event = |kind: &Kind| kind.name() == "Event" && matches!(kind.group(), "" | "events.k8s.io");
        self.kinds.iter().filter(move |served| served.collectable && !is_event(&served.kind))
    }
}
