//! Ends a teardown that cannot finish.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use unmoor_api::names::{OWNER_UID_LABEL, TEARDOWN_FINALIZER};
use unmoor_api::{LabelOperator, Phase};
use unmoor_core::{Action, Kind, Look, Object, Owner, Query, Scope, SubjectId};
use unmoor_runtime::Backoff;
use unmoor_teardown::{AsRecord, OWNER_PLANNER, TEARDOWN, abandon};

use crate::session::Session;
use crate::terminal;
use crate::terminal::{BOLD, GOOD, PLAIN};

/// Enough to outlast the operator's own writes to the same objects.
const ATTEMPTS: usize = 8;

pub async fn run(session: &Session, kind: &Kind, namespace: &str, name: &str, confirmed: bool) -> Result<()> {
    let records = session.records(kind, namespace, name).await?;

    for record in &records {
        terminal::line(BOLD, &record.to_string());
        for blocker in record.record_status().into_iter().flat_map(|status| &status.blockers) {
            terminal::line(PLAIN, &format!("  waits for {blocker}"));
        }
    }
    if !confirmed {
        terminal::confirm("Let the owner go without waiting, and keep all that is left?")?;
    }
    for record in &records {
        session.mark(record).await?;
    }
    for record in &records {
        let status = session.finish(record).await?;
        terminal::line(GOOD, &format!("{record} abandoned; {} kept", status.progress.kept));
        status.kept.iter().for_each(|kept| terminal::line(PLAIN, &format!("  kept {}", kept.subject())));
    }
    Ok(())
}

impl Session {
    /// The unfinished Teardowns that a name stands for, all of one owner that is going or gone.
    async fn records(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Vec<Arc<Object>>> {
        let all = Query::new(&TEARDOWN, Scope::All, Look::Live);
        let what = format!("{} {}", kind.name(), [namespace, name].join("/").trim_start_matches('/'));
        let found = self.get(kind, namespace, name).await?;
        let mut records = match &found {
            _ if *kind == *TEARDOWN => found.into_iter().collect(),
            Some(owner) => {
                self.read(all.labelled(OWNER_UID_LABEL, LabelOperator::In, &owner.uid)).await?.to_vec()
            }
            None => {
                let is_named = |owner: &unmoor_api::OwnerRef| {
                    Kind::new(&owner.api_version, &owner.kind).same_objects(kind)
                        && owner.namespace == namespace
                        && owner.name == name
                };
                self.read(all)
                    .await?
                    .iter()
                    .filter(|r| r.record().is_some_and(|spec| is_named(&spec.owner)))
                    .cloned()
                    .collect()
            }
        };
        records.retain(|record| record.record_status().is_none_or(|status| status.phase != Phase::Done));
        let owners: Vec<_> = records.iter().filter_map(|record| Some(&record.record()?.owner)).collect();
        let Some(owner) = owners.first() else {
            bail!("{what} has no teardown under way; see: kubectl get teardowns")
        };
        if owners.iter().any(|other| other.uid != owner.uid) {
            let names: Vec<String> =
                records.iter().map(|record| format!("teardown/{}", record.name())).collect();
            bail!("several owners were called {what}; name one of: {}", names.join(", "));
        }
        // An owner that cannot be read is often the very reason to abandon its teardown.
        let current = self
            .get(&Kind::new(&owner.api_version, &owner.kind), &owner.namespace, &owner.name)
            .await
            .unwrap_or_default();
        if let Some(live) = current.filter(|current| *current.uid == owner.uid && !current.terminating) {
            bail!(
                "{live} is not being deleted, so it has no teardown to abandon. To keep what it has, annotate it \
                 unmoor.dev/keep=true. For the teardown of an earlier owner of that name, give teardown/NAME"
            );
        }
        Ok(records)
    }

    async fn again(&self, record: &Object) -> Result<Arc<Object>> {
        let current =
            self.get(&TEARDOWN, "", record.name()).await?.filter(|current| current.uid == record.uid);
        current.with_context(|| format!("{record} has been deleted"))
    }

    async fn mark(&self, record: &Object) -> Result<()> {
        let mut backoff = Backoff::default();
        for _ in 0..ATTEMPTS {
            if self.decree(record, |current, view| abandon(current, view.inputs.now)).await? != Some(false) {
                return Ok(());
            }
            tokio::time::sleep(backoff.fail()).await;
        }
        bail!("{record} keeps changing; try again")
    }

    async fn finish(&self, record: &Object) -> Result<unmoor_api::TeardownStatus> {
        let spec = record.record().with_context(|| format!("{record} cannot be read"))?;
        let id = SubjectId::owner(Owner::from(&spec.owner));
        let mut backoff = Backoff::default();
        for _ in 0..ATTEMPTS {
            let current = self.again(record).await?;
            if let Some(status) = current.record_status().filter(|status| status.phase == Phase::Done) {
                return Ok(status.clone());
            }
            let owner = current.record().map(|spec| spec.owner.uid.as_str());
            let ours = |action: &Action| {
                let (kind, uid) = (&action.target().kind, action.target().uid.as_str());
                // The owner's other records must store its release first.
                let is_record = *kind == *TEARDOWN && !uid.is_empty();
                !action.is_delete() && (is_record || Some(uid) == owner)
            };
            self.plan_once(&OWNER_PLANNER, &id, ours).await?;
            tokio::time::sleep(backoff.fail()).await;
        }
        bail!(
            "{record} is abandoned and deletes nothing more, but {TEARDOWN_FINALIZER} could not be removed; see its status"
        )
    }
}
