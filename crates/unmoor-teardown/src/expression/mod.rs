//! CEL, with bounds on length, depth and cost.

pub mod admission;
mod analysis;
mod cost;

mod pattern;
mod prefixes;
mod template;

pub use template::Template;

const MAX_CHARS: usize = 1024;
const MAX_DEPTH: u16 = 24;
/// The parser recurses through many frames for each level.
const PARSER_STACK_BYTES: usize = 32 << 20;
const MAX_REMEMBERED: usize = 4096;

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib().with_optional_support(true);
    env.add_extension(cel::extensions::strings).expect("the standard library has no string extensions");
    cost::declare(&mut env);
    pattern::declare(&mut env);
    Arc::new(env)
});

#[derive(Debug)]
pub struct Expression {
    source: String,
    tree: IdedExpr,
    prefixes: Option<Prefixes>,
    pub object_fields: Fields,
    pub owner_fields: Fields,
}

type Compiled<T = Expression> = Result<Arc<T>, String>;
type Remembered<T> = LazyLock<Mutex<HashMap<String, Compiled<T>>>>;

impl Expression {
    /// Errors quote the expression and give the position.
    pub fn compile(source: &str) -> Compiled {
        static REMEMBERED: Remembered<Expression> = LazyLock::new(Mutex::default);
        if source.chars().count() > MAX_CHARS {
            return Err(format!("an expression may have at most {MAX_CHARS} characters"));
        }
        compile_once(source, &REMEMBERED, parse)
    }

    pub fn holds(&self, object: &Value, owner: &Value) -> Result<bool, String> {
        match self.evaluate(object, owner)? {
            cel::Value::Bool(holds) => Ok(holds),
            other => Err(format!("`{}` must give a bool, not {}", self.source, other.type_of())),
        }
    }

    /// Texts with one of which an object's name must start for this to hold. `None` if any name may do.
    pub fn name_prefixes(&self, owner: &Value) -> Option<Vec<String>> {
        let prefixes = self.prefixes.as_ref()?;
        cost::bounded(|| Ok(prefixes.evaluate(&context(&Value::Null, owner)))).ok()?
    }

    pub fn number(&self, object: &Value, owner: &Value) -> Result<i64, String> {
        match self.evaluate(object, owner)? {
            cel::Value::Int(number) => Ok(number),
            other => Err(format!("`{}` must give an int, not {}", self.source, other.type_of())),
        }
    }

    pub fn text(&self, object: &Value, owner: &Value) -> Result<String, String> {
        match self.evaluate(object, owner)? {
            cel::Value::String(text) if text.is_empty() => {
                Err(format!("`{}` gave an empty string", self.source))
            }
            cel::Value::String(text) => Ok(text.to_string()),
            cel::Value::Int(number) => Ok(number.to_string()),
            other => Err(format!("`{}` must give a string, not {}", self.source, other.type_of())),
        }
    }

    fn evaluate(&self, object: &Value, owner: &Value) -> Result<cel::Value, String> {
        let result =
            cost::bounded(|| context(object, owner).resolve(&self.tree).map_err(|error| error.to_string()));
        result.map_err(|error| format!("`{}` failed: {error}", self.source))
    }
}

fn context(object: &Value, owner: &Value) -> Context<'static, 'static> {
    let mut context = Context::with_env(ENV.clone());
    context.add_variable_from_value("object", to_cel(object));
    context.add_variable_from_value("owner", to_cel(owner));
    context
}

/// Thousands of records carry the same few expressions.
fn compile_once<T: Send + Sync>(
    source: &str,
    remembered: &Remembered<T>,
    parse: fn(&str) -> Compiled<T>,
) -> Compiled<T> {
    let mut remembered = remembered.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(compiled) = remembered.get(source) {
        return compiled.clone();
    }
    let compiled = std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES);
        parser.spawn_scoped(scope, || parse(source)).map(|thread| thread.join())
    });
    let compiled = compiled
        .map_err(|error| format!("could not parse `{source}`: {error}"))?
        .unwrap_or_else(|_| Err(format!("`{source}` is not valid CEL")));
    if remembered.len() >= MAX_REMEMBERED {
        remembered.clear();
    }
    remembered.insert(source.to_owned(), compiled.clone());
    compiled
}

fn parse(source: &str) -> Compiled {
    let at = |line: isize, column: isize, problem: &str| {
        format!("`{source}` at line {}, column {}: {problem}", line.max(1), column.max(1))
    };
    let parser = ENV.parser().max_recursion_depth(MAX_DEPTH).error_recovery_limit(4);
    let (mut tree, info) =
        parser.parse_with_source_info(source).map_err(|failure| match failure.errors.first() {
            Some(error) => at(error.pos.0, error.pos.1, &error.msg),
            None => format!("`{source}` is not valid CEL"),
        })?;
    let reads = analysis::reads(&mut tree).map_err(|mistake| {
        let offset = info.offset_for(mistake.node).map_or(0, |(start, _)| start as usize);
        let before = &source[..source.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        at(before.split('\n').count() as isize, column as isize, &mistake.problem)
    })?;
    let prefixes = Prefixes::demanded_by(&tree);
    cost::meter(&mut tree);
    let (object_fields, owner_fields) = (Fields::new(reads.object), Fields::new(reads.owner));
    Ok(Arc::new(Expression { source: source.to_owned(), tree, prefixes, object_fields, owner_fields }))
}

/// Whole numbers become `int`, as they do in Kubernetes.
fn to_cel(value: &Value) -> cel::Value {
    effort::spend(4);
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => cel::Value::Bool(*flag),
        Value::Number(number) => number
            .as_i64()
            .map_or_else(|| cel::Value::Float(number.as_f64().unwrap_or(f64::NAN)), cel::Value::Int),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(to_cel).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key.clone(), to_cel(value))).collect::<HashMap<_, _>>().into()
        }
    }
}

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use cel::{Context, Env, IdedExpr};
use serde_json::Value;
use unmoor_core::{Fields, effort};

use prefixes::Prefixes;
