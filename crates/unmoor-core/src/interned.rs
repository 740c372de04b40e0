use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::fast::FixedState;

const SLOTS: usize = 8192;

/// Lets objects with equal labels or finalizers share one copy. It holds a fixed number of recent
/// values, so it needs no cleaning.
pub struct Interned<T>(Mutex<Vec<Option<Arc<[T]>>>>);

impl<T: Hash + Eq> Interned<T> {
    pub const fn new() -> Interned<T> {
        Interned(Mutex::new(Vec::new()))
    }

    pub fn copy_of(&self, items: Vec<T>) -> Arc<[T]> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slots.resize(SLOTS, None);
        let slot = &mut slots[FixedState::default().hash_one(&items) as usize % SLOTS];
        slot.take_if(|known| **known != *items);
        slot.get_or_insert_with(|| items.into()).clone()
    }
}
