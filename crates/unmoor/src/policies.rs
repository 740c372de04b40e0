//! Reads policies from users' files.

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use unmoor_api::TeardownPolicySpec;
use unmoor_core::catalog::Catalog;
use unmoor_core::{Kind, kinds, text};
use unmoor_teardown::{POLICY, Program};

use crate::manifests::{Document, schema};
use crate::spelling::is_slip;

pub struct Policy<'a> {
    pub name: &'a str,
    pub document: &'a Document,
    pub program: Program,
}

/// At least one.
pub fn among(documents: &[Document]) -> Result<Vec<Policy<'_>>> {
    let mut policies = Vec::new();
    for document in documents {
        if schema::is_a(POLICY.name(), &document.object).with_context(|| document.file.clone())? {
            let program = compile(document).with_context(|| document.place())?;
            policies.push(Policy { name: text(&document.object["metadata"]["name"]), document, program });
        }
    }
    if policies.is_empty() {
        bail!("there is no TeardownPolicy in the input");
    }
    Ok(policies)
}

fn compile(Document { object, .. }: &Document) -> Result<Program> {
    schema::check(object)?;
    let spec = TeardownPolicySpec::deserialize(&object["spec"]).context("spec")?;
    let program = Program::compile(&spec.owner, &spec.rules).map_err(|error| anyhow!(error))?;
    for selector in program.selectors().chain([&program.owner]) {
        if let Some(meant) = meant_by(&selector.kind) {
            bail!("{}.kind: there is no `{}`; did you mean `{meant}`?", selector.path, selector.kind.name());
        }
    }
    Ok(program)
}

/// A kind that is not served may be installed later, so only a slip from one that unmoor knows is a mistake. An
/// operator's other kinds may differ from a catalogued one by a single letter.
fn meant_by(kind: &Kind) -> Option<String> {
    let built_in = kinds::all().filter(|known| known.group() == kind.group());
    let built_in = built_in.map(Kind::name).find(|known| is_slip(kind.name(), known));
    let catalog = Catalog::with([]);
    let mut catalogued =
        catalog.kinds().filter(|known| known.group == kind.group()).map(|known| &*known.kind);
    let in_other_case =
        || catalogued.find(|known| *known != kind.name() && known.eq_ignore_ascii_case(kind.name()));
    built_in.or_else(in_other_case).map(String::from)
}
