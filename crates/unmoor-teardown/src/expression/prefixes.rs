//! Finds what a `where` demands of the start of an object's name.
//!
//! An owner then looks only at the names that start so. Without that, each would evaluate its expression on every
//! object of the namespace.

use cel::common::ast::{ComprehensionExpr, Expr, LiteralValue, operators};
use cel::{Context, IdedExpr};

use super::analysis::{children, path};
use super::cost;

/// Gives texts, with one of which the name must start for the expression to hold. No part reads `object`.
#[derive(Debug)]
pub enum Prefixes {
    One(IdedExpr),
    Either(Box<Prefixes>, Box<Prefixes>),
    Each { range: IdedExpr, variable: String, inner: Box<Prefixes> },
}

impl Prefixes {
    pub fn demanded_by(node: &IdedExpr) -> Option<Prefixes> {
        let inner = |node: &IdedExpr| Prefixes::demanded_by(node).map(Box::new);
        match &node.expr {
            Expr::Call(call) => match (call.func_name.as_str(), call.target.as_deref(), &call.args[..]) {
                (operators::LOGICAL_AND, None, [a, b]) => {
                    Prefixes::demanded_by(a).or(Prefixes::demanded_by(b))
                }
                (operators::LOGICAL_OR, None, [a, b]) => Some(Prefixes::Either(inner(a)?, inner(b)?)),
                ("startsWith", Some(name), [text])
                | (operators::EQUALS, None, [name, text] | [text, name])
                    if is_the_name(name) =>
                {
                    of_the_owner(text).map(Prefixes::One)
                }
                _ => None,
            },
            Expr::Comprehension(each) => Some(Prefixes::Each {
                inner: inner(test_of_exists(each)?)?,
                range: of_the_owner(&each.iter_range)?,
                variable: each.iter_var.clone(),
            }),
            _ => None,
        }
    }

    /// `None` if a part fails, which the expression itself will then report.
    pub fn evaluate(&self, context: &Context) -> Option<Vec<String>> {
        match self {
            Prefixes::One(text) => match context.resolve(text).ok()? {
                cel::Value::String(text) => Some(vec![text.to_string()]),
                _ => None,
            },
            Prefixes::Either(a, b) => Some([a.evaluate(context)?, b.evaluate(context)?].concat()),
            Prefixes::Each { range, variable, inner } => {
                let cel::Value::List(items) = context.resolve(range).ok()? else { return None };
                let each = items.iter().map(|item| {
                    let mut scope = context.new_inner_scope();
                    scope.add_variable_from_value(variable, item.clone());
                    inner.evaluate(&scope)
                });
                Some(each.collect::<Option<Vec<_>>>()?.concat())
            }
        }
    }
}

fn is_the_name(node: &IdedExpr) -> bool {
    let is_test = matches!(&node.expr, Expr::Select(select) if select.test);
    !is_test && path(node).is_some_and(|(root, fields)| is_object(root) && fields == ["metadata", "name"])
}

fn is_object(node: &IdedExpr) -> bool {
    matches!(&node.expr, Expr::Ident(name) if name == "object")
}

/// A metered copy, unless it reads `object`.
fn of_the_owner(node: &IdedExpr) -> Option<IdedExpr> {
    fn reads_object(node: &mut IdedExpr) -> bool {
        is_object(node) || children(node).into_iter().any(reads_object)
    }
    let mut copy = node.clone();
    (!reads_object(&mut copy)).then(|| cost::meter(&mut copy))?;
    Some(copy)
}

/// The parser has turned `exists(x, test)` into a loop that starts from false, and goes on with `result || test`.
fn test_of_exists(each: &ComprehensionExpr) -> Option<&IdedExpr> {
    let is_result = |node: &IdedExpr| matches!(&node.expr, Expr::Ident(name) if *name == each.accu_var);
    let starts_false =
        matches!(&each.accu_init.expr, Expr::Literal(LiteralValue::Boolean(start)) if !start.inner());
    let Expr::Call(step) = &each.loop_step.expr else { return None };
    let [result, test] = &step.args[..] else { return None };
    let is_exists = starts_false
        && step.func_name == operators::LOGICAL_OR
        && is_result(result)
        && is_result(&each.result);
    (is_exists && each.iter_var2.is_none() && each.iter_var != "object").then_some(test)
}
