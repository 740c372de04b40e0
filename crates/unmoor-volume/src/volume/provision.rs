//! Gives a claim a LocalVolume on the node that the scheduler chose, or has it choose again.

use serde_json::json;
use unmoor_api::names::WAITING_ANNOTATION;
use unmoor_api::{ClaimRef, Finding, LocalVolumeSpec, Reason, Size};
use unmoor_core::{
    Action, Look, News, Object, Plan, Planner, Request, SELECTED_NODE, Seen, SubjectId, View, WatchSpec,
    finding, kinds,
};

use super::backing::Backing;
use super::facts::LOCAL_VOLUME;
use super::{Volume, node};

enum Next {
    Wait,
    Create(Box<LocalVolumeSpec>),
    HandBack(Finding),
}

pub static CLAIM_PLANNER: Planner = Planner {
    name: "claim",
    watches: &[WatchSpec::of(&kinds::CLAIM)],
    affected: |changed, _| {
        Vec::from_iter(
            changed.claim().and_then(|claim| claim.request.as_ref()).map(|_| SubjectId::of(changed)),
        )
    },
    plan: |id, view, ()| plan(id, view),
};

fn plan(id: &SubjectId, view: &View) -> Plan {
    let (namespace, name) = id.names();
    let Ok(found) = view.get(&kinds::CLAIM, namespace, name, Look::Live) else { return Plan::default() };
    let Some(claim) = found.filter(|claim| !claim.terminating) else { return Plan::finished() };
    let Some(request) = claim.claim().and_then(|claim| claim.request.as_deref()) else {
        return Plan::finished();
    };
    // A claim has no room for our status, so its wait stands in an annotation.
    let explain = |action: Action, finding: &Finding| {
        let warning = !finding.is(Reason::Wiping);
        let reason = if warning { "ProvisioningFailed" } else { "Provisioning" }.to_owned();
        let news = News { reason, warning, ..News::warning(finding) };
        action.and_annotate(WAITING_ANNOTATION, news.note.as_str()).announcing(news.event(
            &claim,
            "Provision",
            view,
        ))
    };
    let cleared = Action::annotate(&claim, WAITING_ANNOTATION, None);
    if claim.bound_volume().is_some() {
        return Plan { forget: true, ..Plan::doing(request.waiting_for.as_ref().map(|_| cleared)) };
    }
    let volume = format!("pvc-{}", claim.uid);
    let (action, trouble) = match next(&claim, request, &volume, view) {
        Ok(Next::HandBack(cause)) => {
            return Plan::doing([explain(Action::annotate(&claim, SELECTED_NODE, None), &cause)]);
        }
        Ok(Next::Create(spec)) => {
            let refusal =
                view.refusals().find(|(target, _)| target.name == volume).map(|(_, refusal)| refusal);
            (Some(Action::create(&LOCAL_VOLUME, &volume, json!({}), &spec)), refusal)
        }
        Ok(Next::Wait) => (None, None),
        Err(trouble) => (None, Some(*trouble)),
    };
    let news = trouble.filter(|trouble| request.waiting_for != Some(trouble.to_string()));
    Plan::doing(action.into_iter().chain(news.map(|trouble| explain(cleared, &trouble))))
}

fn next(claim: &Object, request: &Request, name: &str, view: &View) -> Seen<Next> {
    let existing = view.get(&LOCAL_VOLUME, "", name, Look::Live)?;
    let Some(volume) = existing.as_deref().and_then(Volume::of) else {
        let Some(spec) = spec(claim, request, view)? else { return Ok(Next::Wait) };
        return Ok(node::absence(&spec.node_name, view).map_or(Next::Create(Box::new(spec)), Next::HandBack));
    };
    if volume.object.terminating {
        return Err(finding::terminating(volume.object).into());
    }
    let is_undecided = request.node.as_ref() == Some(&volume.spec.node_name) && volume.facts.data.is_none();
    let lacks = |blocker: &&Finding| blocker.is(Reason::NoRoom) || blocker.is(Reason::DeviceMissing);
    match volume.status.blockers.iter().find(lacks).or(volume.status.blockers.first()) {
        Some(blocker) if lacks(&blocker) && is_undecided => Ok(Next::HandBack(blocker.clone())),
        // Without the percentage, so that the claim is written once.
        Some(blocker) if blocker.is(Reason::Wiping) => {
            Err(finding::about(Reason::Wiping, volume.object, "is being zeroed, which takes a while").into())
        }
        Some(blocker) if !blocker.is(Reason::AgentPending) => Err(blocker.clone().into()),
        _ => Ok(Next::Wait),
    }
}

/// `None` until the scheduler has chosen.
fn spec(claim: &Object, request: &Request, view: &View) -> Seen<Option<LocalVolumeSpec>> {
    let bad_class = |message: &str| {
        finding::named(Reason::InvalidClass, &kinds::CLASS, "", &request.class, message.into())
    };
    let bad_claim = |message: String| Box::new(finding::about(Reason::InvalidClaim, claim, message));
    let class = view.get(&kinds::CLASS, "", &request.class, Look::Live)?;
    let class = class
        .as_ref()
        .and_then(|class| class.class())
        .ok_or_else(|| bad_class("does not exist; create it"))?;
    if !class.is_ours() {
        return Ok(None);
    }
    if let Some(field) = request.unsupported {
        return Err(bad_claim(format!("has spec.{field}, which a new local volume cannot honour")));
    }
    if let Some(mode) = request.access_modes.iter().find(|mode| !mode.starts_with("ReadWriteOnce")) {
        return Err(bad_claim(format!(
            "asks for {mode}, but a local volume is ReadWriteOnce or ReadWriteOncePod"
        )));
    }
    let size =
        Size::of(request.bytes.ok_or_else(|| bad_claim("asks for more than any volume can hold".into()))?);
    let Some(node) = &request.node else {
        let advice =
            "must have volumeBindingMode: WaitForFirstConsumer, so that the scheduler chooses the node";
        return if class.waits_for_consumer { Ok(None) } else { Err(bad_class(advice).into()) };
    };
    Ok(Some(LocalVolumeSpec {
        node_name: node.clone(),
        storage_class_name: request.class.clone(),
        mode: request.mode,
        claim_ref: Some(ClaimRef {
            namespace: claim.namespace().to_owned(),
            name: claim.name().to_owned(),
            uid: Some(claim.uid.to_string()),
        }),
        ..Backing::of(class).map_err(bad_class)?.spec(size)
    }))
}
