//! A parallel walk whose memory and stack grow with neither a directory's size nor a tree's depth.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::{Scope, ThreadPool};
use rustix::fs::FileType;

use super::directory::{Directory, Entry};
use super::status::Status;
use crate::Error;

/// The files that one task starts with.
const CHUNK: usize = 1024;
/// With this many entries waiting, a thread that lists a directory works off what it finds.
const MAX_WAITING: usize = 32_768;
/// How often that may recurse, each time with a listing held open.
const MAX_NESTING: usize = 4;

pub trait Visitor: Sync {
    /// What the visitor knows about a directory. It is dropped once the directory's entries are visited.
    type Place: Send + Sync;

    fn source(place: &Self::Place) -> &Directory;
    fn enter(&self, parent: &Arc<Self::Place>, name: &OsStr) -> Result<Arc<Self::Place>, Error>;
    fn visit(&self, place: &Arc<Self::Place>, file: &Entry) -> Result<(), Error>;
}

/// Visits everything below `top`, until something fails.
pub fn walk<V: Visitor>(
    pool: &ThreadPool,
    status: &Status,
    visitor: &V,
    top: Arc<V::Place>,
) -> Result<(), Error> {
    let walk = Walk { visitor, status, waiting: AtomicUsize::new(0), threads: pool.current_num_threads() };
    pool.scope(|scope| status.note(walk.list(scope, top, 0)));
    status.check()
}

enum Task {
    Enter(OsString),
    Visit(Vec<Entry>),
}

struct Walk<'a, 'b, V> {
    visitor: &'a V,
    status: &'a Status<'b>,
    waiting: AtomicUsize,
    threads: usize,
}

impl<V: Visitor> Walk<'_, '_, V> {
    fn list<'s>(&'s self, scope: &Scope<'s>, place: Arc<V::Place>, nesting: usize) -> Result<(), Error> {
        let mut files = Vec::new();
        for entry in V::source(&place).entries()? {
            self.status.check()?;
            let entry = entry?;
            let task = if entry.kind == FileType::Directory {
                Task::Enter(entry.name)
            } else {
                files.push(entry);
                if files.len() < CHUNK {
                    continue;
                }
                Task::Visit(std::mem::take(&mut files))
            };
            if self.waiting.load(Relaxed) >= MAX_WAITING && nesting < MAX_NESTING {
                self.run(scope, place.clone(), task, nesting + 1)?;
            } else {
                self.spawn(scope, place.clone(), task);
            }
        }
        self.run(scope, place, Task::Visit(files), nesting)
    }

    fn spawn<'s>(&'s self, scope: &Scope<'s>, place: Arc<V::Place>, task: Task) {
        let entries = if let Task::Visit(files) = &task { files.len() } else { 1 };
        self.waiting.fetch_add(entries, Relaxed);
        scope.spawn(move |scope| {
            self.waiting.fetch_sub(entries, Relaxed);
            self.status.note(self.run(scope, place, task, 0));
        });
    }

    fn run<'s>(
        &'s self,
        scope: &Scope<'s>,
        place: Arc<V::Place>,
        task: Task,
        nesting: usize,
    ) -> Result<(), Error> {
        self.status.check()?;
        match task {
            Task::Enter(name) => self.list(scope, self.visitor.enter(&place, &name)?, nesting),
            Task::Visit(mut files) => {
                // Neighbouring inodes tend to be neighbours on disk.
                files.sort_unstable_by_key(|file| std::cmp::Reverse(file.inode));
                while let Some(file) = files.pop() {
                    // This file may be huge, so idle threads get the others.
                    while !files.is_empty() && self.waiting.load(Relaxed) < self.threads {
                        let half = files.drain(..files.len().div_ceil(2)).collect();
                        self.spawn(scope, place.clone(), Task::Visit(half));
                    }
                    self.visitor.visit(&place, &file)?;
                }
                Ok(())
            }
        }
    }
}
