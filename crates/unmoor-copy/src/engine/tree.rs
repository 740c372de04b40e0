//! Copies a directory.

use std::ffi::OsStr;
use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
use rustix::fs::Mode;

use super::attempt::Attempt;
use super::commit::{Batch, Staged, syncs_as_a_whole};
use super::count::{Counter, Leaves, Tally};
use super::directory::{Directory, Entry, Identity};
use super::file::FileCopier;
use super::job::Job;
use super::links::Links;
use super::locate::Ends;
use super::pair::{Pair, make_parents};
use super::walk::{Visitor, walk};
use crate::{Cause, Error, Phase};

/// Enough to hide a network's round trips, or the wait for each file's sync.
const MAX_THREADS: usize = 16;

pub fn copy<'a>(job: &'a Job<'a>, ends: &Ends) -> Result<(), Error> {
    let status = job.status;
    let pool = pool(ends)?;
    let original = ends.source.own_stat()?;
    let leaves = Arc::default();
    let counter = Counter { status, destination: ends.existing.identity };
    walk(&pool, status, &counter, Tally::new(ends.source.clone(), &leaves))?;

    status.begin(Phase::Copying)?;
    let (target, fresh) = match ends.missing.split_last() {
        Some((name, parents)) => {
            let parent = make_parents(&ends.existing, parents)?;
            let made = parent.make(name, Mode::RWXU)?;
            parent.sync()?;
            made
        }
        // The target must be readable, or it can be neither synced nor given its attributes.
        None => ends.existing.child(".".as_ref()).map(|_| (ends.existing.clone(), false))?,
    };
    let batch = Arc::new(Batch::new(&target)?);
    let top = Pair::top(job, ends.source.clone(), original, (target.clone(), fresh), batch.is_in_use())?;
    let links = Links::new(job, &target);
    let files = FileCopier::new(job, &batch, Some(&links));
    let copier = TreeCopier {
        job,
        files,
        batch: &batch,
        leaves: &leaves,
        source: ends.source.identity,
        target: target.identity,
    };
    let written = walk(&pool, status, &copier, top.clone())
        .and_then(|()| status.begin(Phase::Syncing))
        .and_then(|()| batch.commit());
    status.note(written);
    batch.discard();
    status.note(links.remove());
    // The last reference, so the top gets its attributes now that nothing more will change in it.
    drop(top);
    status.check()?;
    batch.sync()
}

fn pool(ends: &Ends) -> Result<ThreadPool, Error> {
    let is_local = syncs_as_a_whole(&*ends.source.fd()?) && syncs_as_a_whole(&*ends.existing.fd()?);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if is_local { (2 * cores).min(MAX_THREADS) } else { MAX_THREADS };
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(std::io::Error::other).to("start threads").map_err(ends.source.blame())
}

struct TreeCopier<'a, 'b> {
    job: &'a Job<'a>,
    files: FileCopier<'a, 'b>,
    batch: &'b Arc<Batch<'a>>,
    leaves: &'b Leaves,
    source: Identity,
    target: Identity,
}

impl<'a> Visitor for TreeCopier<'a, '_> {
    type Place = Pair<'a>;

    fn source<'p>(place: &'p Pair<'a>) -> &'p Directory {
        &place.source
    }

    fn enter(&self, parent: &Arc<Pair<'a>>, name: &OsStr) -> Result<Arc<Pair<'a>>, Error> {
        self.job.status.advance(|_| ())?;
        let (source, original) = parent.source.child(name)?;
        if source.identity == self.target {
            return Err(Cause::IntoItself.at(source.path()));
        }
        let leaf = self.leaves.lock().unwrap().remove(&source.identity);
        if let Some(amount) = leaf.filter(|_| parent.fresh && parent.batched && !parent.is_unnamed()) {
            let (staged, target) = Staged::directory(parent, name)?;
            let batch = Arc::downgrade(self.batch);
            let unnamed = Box::new(move || batch.upgrade().map_or(Ok(()), |batch| batch.add(staged, amount)));
            return parent.child(source, original, (target, true), Some(unnamed));
        }
        let (target, fresh) = parent.target.make(name, Mode::RWXU)?;
        // `a/b/.` copied to `a` would put `a/b/b` on top of `a/b`.
        if target.identity == self.source {
            return Err(Cause::IntoItself.at(target.path()));
        }
        parent.child(source, original, (target, fresh), None)
    }

    fn visit(&self, place: &Arc<Pair<'a>>, file: &Entry) -> Result<(), Error> {
        self.files.copy(place, (&file.name, &file.name), file.kind)
    }
}
