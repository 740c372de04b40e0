//! The one command that makes a group of claims safe.

use std::sync::Arc;

use unmoor_api::names::{DELETE_AFTER_ANNOTATION, DELETE_CLAIMS_LABEL};
use unmoor_api::parse_duration;
use unmoor_core::{Object, kinds};
use unmoor_teardown::operators::Operated;

use crate::admission::COVER;
use crate::cluster::Cluster;
use crate::orphans::PUT_FOR;
use crate::reference::{arguments, quote};

const OPT_IN: &str = "No data is at risk. Only if the claims are to be deleted with their owner, and the trash is then to erase them";
const RETAIN: &str = r#"{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}"#;

/// What the command does, and the command.
pub type Remedy = (&'static str, String);

/// For claims whose data a delete would or might destroy.
pub fn against_loss(
    claims: &[&Arc<Object>],
    operated: Option<&Operated>,
    cluster: &Cluster,
) -> Option<Remedy> {
    if let Some((owner, patch)) =
        operated.and_then(|it| Some((&it.owner, it.known.kind.source().retain_patch.as_ref()?)))
    {
        let command = format!("kubectl patch {} --type=merge -p {}", arguments(owner), quote(patch));
        return Some(("To have its operator keep the volumes", command));
    }
    let can_wait = |claim: &&Arc<Object>| {
        let volume = cluster.volume_of(claim);
        // The command must not shorten a claim's own time. One that cannot be read is longest.
        let is_no_longer =
            |time: &str| parse_duration(time).is_some_and(|own| Some(own) <= parse_duration(PUT_FOR));
        !claim.terminating
            && claim.cover().delete_after.as_deref().is_none_or(is_no_longer)
            && volume.is_none_or(|it| !it.terminating && it.volume().is_some_and(|facts| facts.deletes))
    };
    // The trash covers no temporary claim, and `Retain` would leak a volume with each pod.
    let claims = Vec::from_iter(
        claims.iter().copied().filter(|it| it.claim().is_some_and(|facts| !facts.is_temporary)),
    );
    let namespace = claims.first()?.namespace();
    // Kubernetes allows nothing in these names that a shell would read.
    if cluster.get(&kinds::ADMISSION_BINDING, "", COVER).is_some() && claims.iter().all(can_wait) {
        let names = Vec::from_iter(claims.iter().map(|claim| claim.name())).join(" ");
        let command = format!(
            "kubectl annotate pvc {names} -n {namespace} --overwrite {DELETE_AFTER_ANNOTATION}={PUT_FOR}"
        );
        return Some(("To have a delete send the data to the trash", command));
    }
    let volumes = Vec::from_iter(claims.iter().filter_map(|claim| claim.bound_volume()));
    let command = format!("kubectl patch pv {} -p '{RETAIN}'", volumes.join(" "));
    (!volumes.is_empty()).then_some(("To keep the data through any delete", command))
}

/// For an owner whose claims are safe from loss, and would be left behind.
pub fn against_leak(operated: &Operated, cluster: &Cluster) -> Option<Remedy> {
    let (kind, owner) = (&operated.known.kind, &operated.owner);
    operated.could_opt_in().then_some(())?;
    cluster.get(&kinds::ADMISSION_BINDING, "", COVER)?;
    let show = format!("unmoor policies show {} | kubectl apply -f -", quote(kind.entry.name()));
    let command = format!("{show} && kubectl label {} {DELETE_CLAIMS_LABEL}=true", arguments(owner));
    owner.label(DELETE_CLAIMS_LABEL).is_none().then_some((OPT_IN, command))
}
