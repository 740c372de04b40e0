//! Finds the fields that an expression reads, and the names in it that mean nothing.

use cel::IdedExpr;
use cel::common::ast::{EntryExpr, Expr, LiteralValue, operators};

const FUNCTIONS: &str = "bool bytes charAt contains double duration dyn endsWith getDate getDayOfMonth \
    getDayOfWeek getDayOfYear getFullYear getHours getMilliseconds getMinutes getMonth getSeconds hasValue \
    indexOf int join lastIndexOf lowerAscii matches or orValue replace size split startsWith string substring \
    timestamp trim type uint upperAscii value";
const TYPES: &str = "bool bytes double int list map null_type string type uint optional";

#[derive(Default)]
pub struct Reads {
    pub object: Vec<Vec<String>>,
    pub owner: Vec<Vec<String>>,
}

pub struct Mistake {
    pub node: u64,
    pub problem: String,
}

pub fn reads(tree: &mut IdedExpr) -> Result<Reads, Mistake> {
    let mut reads = Reads::default();
    visit(tree, &mut Vec::new(), &mut reads)?;
    Ok(reads)
}

fn visit(node: &mut IdedExpr, locals: &mut Vec<String>, reads: &mut Reads) -> Result<(), Mistake> {
    let mistake = |problem: String| Err(Mistake { node: node.id, problem });
    if let Some((root, path)) = path(node) {
        let Expr::Ident(name) = &root.expr else { return Ok(()) };
        match name.as_str() {
            _ if locals.contains(name) => {}
            "object" => reads.object.push(path),
            "owner" => reads.owner.push(path),
            _ if path.is_empty() && TYPES.split(' ').any(|known| known == name) => {}
            _ => {
                let problem = format!("`{name}` is not known; use `object` or `owner`");
                return Err(Mistake { node: root.id, problem });
            }
        }
        return Ok(());
    }
    let outer = locals.len();
    match &mut node.expr {
        Expr::Call(call) if !is_function(&call.func_name) => {
            return mistake(format!("there is no function `{}`", call.func_name));
        }
        Expr::Struct(_) | Expr::Unspecified => return mistake("this is not supported".to_owned()),
        Expr::Comprehension(each) => {
            // The range lies outside the scope of the loop's variables.
            visit(&mut each.iter_range, locals, reads)?;
            locals.extend(
                [each.iter_var.clone(), each.accu_var.clone()].into_iter().chain(each.iter_var2.clone()),
            );
        }
        _ => {}
    }
    let visited = usize::from(locals.len() > outer);
    children(node).into_iter().skip(visited).try_for_each(|child| visit(child, locals, reads))?;
    locals.truncate(outer);
    Ok(())
}

fn is_function(name: &str) -> bool {
    let operator = !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    operator || FUNCTIONS.split(' ').any(|known| known == name)
}

/// Reads `a.b["c"].?d` as the variable `a` and the path b, c, d.
pub fn path(node: &IdedExpr) -> Option<(&IdedExpr, Vec<String>)> {
    let (operand, field) = match &node.expr {
        Expr::Ident(_) => return Some((node, Vec::new())),
        Expr::Select(select) => (&*select.operand, select.field.clone()),
        Expr::Call(call) => match (call.func_name.as_str(), &call.args[..]) {
            (
                operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT,
                [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }],
            ) => (operand, field.inner().to_owned()),
            _ => return None,
        },
        _ => return None,
    };
    let (root, mut fields) = path(operand)?;
    fields.push(field);
    Some((root, fields))
}

/// A loop's range comes first.
pub fn children(node: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut node.expr {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(each) => {
            vec![
                &mut each.iter_range,
                &mut each.accu_init,
                &mut each.loop_cond,
                &mut each.loop_step,
                &mut each.result,
            ]
        }
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => (map.entries.iter_mut())
            .flat_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                EntryExpr::StructField(field) => vec![&mut field.value],
            })
            .collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => Vec::new(),
    }
}
