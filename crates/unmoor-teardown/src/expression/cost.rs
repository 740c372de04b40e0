//! Bounds the work of one evaluation. The interpreter has no budget of its own, so each value that
//! an expression produces passes through a function that charges for its size.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use cel::common::ast::{CallExpr, Expr};
use cel::common::functions::Function;
use cel::common::types::{CelOptional, DYN_TYPE};
use cel::common::value::{CowVal, Val};
use cel::{Env, ExecutionError, IdedExpr};
use unmoor_core::effort;

use super::analysis::{children, path};

/// One unit is one value, or eight bytes of text.
const BUDGET: usize = 100_000;
const REGEX_COST: usize = 2_000;

const BY_SIZE: &str = "@by_size";
/// For the arguments of functions whose result can be as long as their product.
const BY_SQUARE: &str = "@by_square";
const BY_REGEX: &str = "@by_regex";

thread_local! {
    static LEFT: Cell<usize> = const { Cell::new(0) };
}

struct Exhausted;

pub fn declare(env: &mut Env) {
    let meters: [(&str, Function); 3] = [
        (BY_SIZE, |arguments| charge(arguments, |size| size)),
        (BY_SQUARE, |arguments| charge(arguments, |size| size.saturating_mul(size))),
        (BY_REGEX, |arguments| charge(arguments, |size| size + REGEX_COST)),
    ];
    for (name, meter) in meters {
        env.add_overload(name, name, vec![DYN_TYPE], meter).expect("no CEL source can spell these names");
    }
}

/// Runs an evaluation on a full budget. A panic in the interpreter is an error too.
pub fn bounded<T>(evaluate: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    effort::stop_if_due();
    LEFT.set(BUDGET);
    catch_unwind(AssertUnwindSafe(evaluate)).unwrap_or_else(|cause| {
        Err(if cause.is::<Exhausted>() {
            format!("it costs more than the limit of {BUDGET} units")
        } else {
            "the interpreter cannot evaluate it".to_owned()
        })
    })
}

/// Rewrites an expression so that it pays as it goes.
pub fn meter(node: &mut IdedExpr) {
    // The interpreter knows a macro's accumulator by the shape of the code around it, so that stays.
    let bookkeeping = touches_accumulator(node);
    if path(node).is_none() {
        children(node).into_iter().for_each(meter);
    }
    if let Expr::Call(call) = &mut node.expr {
        match call.func_name.as_str() {
            "replace" | "join" => children(node).into_iter().for_each(|argument| wrap(argument, BY_SQUARE)),
            "matches" => call.args.iter_mut().for_each(|argument| wrap(argument, BY_REGEX)),
            _ => {}
        }
    }
    let appended = matches!(&node.expr, Expr::List(list) if list.elements.len() <= 1);
    if !bookkeeping && !appended && !matches!(node.expr, Expr::Literal(_)) {
        wrap(node, BY_SIZE);
    }
}

fn touches_accumulator(node: &mut IdedExpr) -> bool {
    match &node.expr {
        Expr::Ident(name) => name.starts_with('@'),
        Expr::Comprehension(_) => false,
        _ => children(node).into_iter().any(touches_accumulator),
    }
}

fn wrap(node: &mut IdedExpr, meter: &str) {
    let inner = std::mem::take(node);
    let id = inner.id;
    *node = IdedExpr {
        id,
        expr: Expr::Call(CallExpr { func_name: meter.to_owned(), target: None, args: vec![inner] }),
    };
}

fn charge<'b, 'v>(
    mut arguments: Vec<CowVal<'b, 'v>>,
    price: fn(usize) -> usize,
) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let value = arguments.pop().ok_or(ExecutionError::MissingArgumentOrTarget)?;
    let size = size(value.as_ref());
    effort::spend(size);
    pay(price(size));
    Ok(value)
}

pub fn pay(units: usize) {
    match LEFT.get().checked_sub(units) {
        Some(left) => LEFT.set(left),
        // `||` and `exists` swallow errors and go on, so only unwinding stops the evaluation.
        None => resume_unwind(Box::new(Exhausted)),
    }
}

fn size(value: &dyn Val) -> usize {
    if let Some(optional) = value.downcast_ref::<CelOptional>() {
        return optional.option().map_or(1, size);
    }
    let Some(collection) = value.as_iterable() else {
        return 1 + value.as_sizer().map_or(0, |text| *text.size().inner() as usize / 8);
    };
    let map = value.as_indexer().filter(|_| value.get_type().name() == "map");
    let (mut total, mut items) = (1, collection.iter());
    while let Some(item) = items.next() {
        total += size(item) + map.and_then(|map| map.get(item).ok()).map_or(0, |entry| size(entry.as_ref()));
    }
    total
}
