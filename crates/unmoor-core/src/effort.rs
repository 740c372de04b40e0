//! Counts the work that expressions do in one plan, so that a costly policy can be named and set aside.
//!
//! The count reads no clock and no cache, so every operator comes to the same one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::key::Key;

/// What a plan may spend among the others: a few milliseconds.
const ALLOWANCE: u64 = 100_000;

/// The policy on whose behalf a plan went past its allowance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spender(Option<Key>);

#[derive(Clone, Copy)]
struct Account {
    spent: u64,
    policy: Spender,
    overrun: Option<Spender>,
    must_stop: bool,
}

const EMPTY: Account = Account { spent: 0, policy: Spender(None), overrun: None, must_stop: false };

thread_local! {
    static ACCOUNT: Cell<Account> = const { Cell::new(EMPTY) };
    static PAID_FOR: RefCell<BTreeSet<Key>> = const { RefCell::new(BTreeSet::new()) };
}

fn update(change: impl FnOnce(Account) -> Account) {
    ACCOUNT.set(change(ACCOUNT.get()));
}

/// Runs a plan to its end, and tells whether it went past its allowance.
pub fn counted<T>(plan: impl FnOnce() -> T) -> (T, Option<Spender>) {
    update(|account| Account { must_stop: account.must_stop, ..EMPTY });
    PAID_FOR.take();
    (plan(), ACCOUNT.get().overrun)
}

/// Gives a plan up once it is past its allowance.
pub fn capped<T>(plan: impl FnOnce() -> T) -> Result<T, Spender> {
    ACCOUNT.set(Account { must_stop: true, ..EMPTY });
    let ended = catch_unwind(AssertUnwindSafe(plan));
    ACCOUNT.set(EMPTY);
    ended.map_err(|cause| cause.downcast().map_or_else(|panic| resume_unwind(panic), |spender| *spender))
}

/// What follows is done for this policy.
pub fn work_for(policy: &str) {
    update(|account| Account { policy: Spender(Some(Key::of(policy))), ..account });
}

pub fn spent() -> u64 {
    ACCOUNT.get().spent
}

pub fn spend(units: usize) {
    update(|account| {
        let spent = account.spent + units as u64;
        Account {
            spent,
            overrun: account.overrun.or((spent > ALLOWANCE).then_some(account.policy)),
            ..account
        }
    });
}

/// For what a plan does only once, such as compiling one pattern.
pub fn spend_once(what: Key, units: usize) {
    if PAID_FOR.with_borrow_mut(|paid_for| paid_for.insert(what)) {
        spend(units);
    }
}

/// To be called between evaluations, since each of those catches what unwinds within it.
pub fn stop_if_due() {
    if let Account { must_stop: true, overrun: Some(spender), .. } = ACCOUNT.get() {
        resume_unwind(Box::new(spender));
    }
}
