//! A snapshot that notes what could not be read through it. Reads that an answer can do without go around it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use unmoor_core::{Gap, Kind, KindInfo, Lookup, Objects, Query, Snapshot, Unseen};

pub struct Watchful<'a> {
    below: &'a dyn Snapshot,
    gaps: RefCell<BTreeSet<String>>,
}

impl<'a> Watchful<'a> {
    pub fn over(below: &'a dyn Snapshot) -> Watchful<'a> {
        Watchful { below, gaps: RefCell::default() }
    }

    pub fn gaps(&self) -> BTreeSet<String> {
        self.gaps.borrow().clone()
    }

    fn note<T>(&self, kind: &Kind, answer: Lookup<T>) -> Lookup<T> {
        if let Err(cause @ (Unseen::Forbidden { .. } | Unseen::Failed(_))) = &answer {
            self.gaps.borrow_mut().insert(Gap { kind: kind.clone(), cause: cause.clone() }.to_string());
        }
        answer
    }
}

impl Snapshot for Watchful<'_> {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        self.note(&query.kind, self.below.read(query))
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        self.note(kind, self.below.describe(kind))
    }
}
