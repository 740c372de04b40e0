//! `matches`. The interpreter's own compiles its pattern at every call, which can take milliseconds.

use std::cell::RefCell;

use cel::common::functions::Function;
use cel::common::types::{CelBool, CelString, STRING_TYPE};
use cel::common::value::CowVal;
use cel::{Env, ExecutionError};
use foldhash::HashMap;
use regex_automata::nfa::thompson;
use regex_automata::nfa::thompson::pikevm::{Cache, PikeVM};
use regex_automata::util::syntax;
use unmoor_core::{Key, effort};

use super::cost;

const NAME: &str = "matches";
/// For one pattern, and for all that a thread remembers.
const MOST_BYTES: usize = 10 << 20;

#[derive(Default)]
struct Remembered {
    /// By the pattern, and by whether it is for ASCII alone.
    compiled: [HashMap<String, (PikeVM, Cache)>; 2],
    bytes: usize,
}

thread_local! {
    static REMEMBERED: RefCell<Remembered> = RefCell::default();
}

pub fn declare(env: &mut Env) {
    let matches: Function = |arguments| {
        let text = |index: usize| arguments.get(index)?.downcast_ref::<CelString>().map(CelString::inner);
        let (text, pattern) = text(0).zip(text(1)).ok_or(ExecutionError::MissingArgumentOrTarget)?;
        let found =
            is_match(pattern, text).map_err(|message| ExecutionError::function_error(NAME, message))?;
        Ok(CowVal::Owned(Box::new(CelBool::from(found))))
    };
    let declared = env.add_overload(NAME, NAME, vec![STRING_TYPE, STRING_TYPE], matches).and_then(|()| {
        env.add_member_overload(NAME, "string_matches", STRING_TYPE, vec![STRING_TYPE], matches)
    });
    declared.expect("the interpreter is built without its own");
}

fn is_match(pattern: &str, text: &str) -> Result<bool, String> {
    REMEMBERED.with_borrow_mut(|remembered| {
        // On ASCII a class such as `\w` needs none of Unicode, and is then hundreds of times smaller.
        let is_ascii = text.is_ascii() && pattern.is_ascii();
        if remembered.bytes > MOST_BYTES {
            *remembered = Remembered::default();
        }
        let compiled = &mut remembered.compiled[usize::from(is_ascii)];
        if !compiled.contains_key(pattern) {
            let machine = compile(pattern, is_ascii)?;
            let cache = machine.create_cache();
            remembered.bytes += pattern.len() + machine.get_nfa().memory_usage() + cache.memory_usage();
            compiled.insert(pattern.to_owned(), (machine, cache));
        }
        let Some((machine, cache)) = compiled.get_mut(pattern) else { return Ok(false) };
        // A search takes at most one step for each state and byte.
        let states = machine.get_nfa().states().len();
        cost::pay(states / 8 + states * text.len() / 1024);
        effort::spend_once(Key::of(pattern), 2 * states);
        effort::spend(text.len() + states * text.len() / 1024);
        Ok(machine.is_match(cache, text))
    })
}

fn compile(pattern: &str, is_ascii: bool) -> Result<PikeVM, String> {
    let build = |unicode: bool| {
        PikeVM::builder()
            .syntax(syntax::Config::new().unicode(unicode).utf8(unicode))
            .thompson(thompson::Config::new().utf8(unicode).nfa_size_limit(Some(MOST_BYTES)))
            .build(pattern)
            .map_err(|error| {
                let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
                format!("'{pattern}' is not a valid pattern: {cause}")
            })
    };
    // A class such as `\pL` exists in Unicode only.
    if is_ascii { build(false).or_else(|_| build(true)) } else { build(true) }
}
