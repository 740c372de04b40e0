//! What a person must know before a restore.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use unmoor_api::{RestoreOrder, TrashEntry};
use unmoor_core::{Look, Object, Seen, View, is_ours, kinds};
use unmoor_teardown::trash;

use super::pods::{self, Consent};
use crate::session::Session;
use crate::terminal;
use crate::terminal::PLAIN;

/// The claims that are in the way of some restores, and their pods.
#[derive(Default)]
pub struct Displaced {
    /// Each with the name of the volume that its successor gets.
    claims: Vec<(Arc<Object>, String)>,
    pub pods: Vec<Arc<Object>>,
}

impl Displaced {
    /// Fails if they cannot all be cleared away.
    pub async fn find(session: &Session, orders: &[RestoreOrder]) -> Result<Displaced> {
        let look = |order: &RestoreOrder, view: &View| {
            let claim = view.get(&kinds::CLAIM, &order.namespace, &order.claim, Look::Live);
            let pods = trash::pods_on(&order.namespace, &order.claim, view)?;
            let obstacle = Consent::Any.to_restart(&pods).map_or_else(Some, |restarts| {
                restarts
                    .into_iter()
                    .find(|pod| pods::is_pinned(pod, &order.claim, view))
                    .map(pods::keeps_coming)
            });
            Ok((claim?.map(|claim| (claim, order.volume.clone())), pods, obstacle))
        };
        let displacing = || orders.iter().filter(|order| order.displaces.is_some());
        let all = |view: &View| {
            Vec::from_iter(displacing().map(|order| look(order, view))).into_iter().collect::<Seen<Vec<_>>>()
        };
        let mut found = Displaced::default();
        for (claim, pods, obstacle) in session.ask(all).await? {
            obstacle.map_or(Ok(()), |cause| Err(anyhow!("nothing was changed: {cause}")))?;
            found.claims.extend(claim);
            found.pods.extend(pods);
        }
        let Some(RestoreOrder { namespace, .. }) = displacing().next() else { return Ok(found) };
        for resource in ["persistentvolumeclaims"].into_iter().chain(found.pods.first().map(|_| "pods")) {
            if !session.may("delete", resource, namespace).await? {
                bail!("nothing was changed: you may not delete {resource} in namespace {namespace}");
            }
        }
        Ok(found)
    }

    pub fn is_empty(&self) -> bool {
        self.claims.is_empty()
    }

    pub fn show(&self) {
        for (claim, wanted) in &self.claims {
            let fate = match claim.bound_volume() {
                Some(volume) if volume == wanted => {
                    "is deleted already, and is made again on the same volume".to_owned()
                }
                Some(volume) => format!("is replaced. Its volume {volume} goes to the trash, with no expiry"),
                None => "has no volume yet, and gets this one".to_owned(),
            };
            terminal::line(PLAIN, &format!("Claim {} {fate}.", claim.id()));
            for other in
                claim.finalizers.iter().filter(|name| !is_ours(name) && ***name != *trash::IN_USE_FINALIZER)
            {
                terminal::warning(&format!(
                    "it has the finalizer {other}, and its pods stay down until that has let it go"
                ));
            }
        }
        let deleted = Consent::Any.to_restart(&self.pods).unwrap_or_default();
        for (have_finished, lead) in
            [(false, "These pods are restarted"), (true, "These finished pods are deleted")]
        {
            let names = BTreeSet::from_iter(
                deleted.iter().filter(|pod| pods::has_finished(pod) == have_finished).map(|pod| pod.name()),
            );
            if !names.is_empty() {
                terminal::line(PLAIN, &format!("{lead}: {}.", Vec::from_iter(names).join(", ")));
            }
        }
    }
}

/// A Secret in the claim's namespace goes with that, and does not come back.
pub async fn warn_of_secrets(session: &Session, entries: &[TrashEntry]) {
    for id in BTreeSet::from_iter(entries.iter().flat_map(|entry| &entry.secrets)) {
        let (namespace, name) = id.split_once('/').unwrap_or_default();
        let volumes = entries.iter().filter(|entry| entry.secrets.contains(id)).map(|entry| &*entry.volume);
        let needs = format!("The driver needs it to mount or erase {}", Vec::from_iter(volumes).join(", "));
        match session.get(&kinds::SECRET, namespace, name).await {
            Ok(Some(_)) => {}
            Ok(None) => terminal::warning(&format!("the Secret {id} is gone; create it again. {needs}")),
            Err(cause) => {
                terminal::warning(&format!("the Secret {id} could not be checked: {cause}. {needs}"))
            }
        }
    }
}
