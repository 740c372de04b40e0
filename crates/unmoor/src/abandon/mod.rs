//! `unmoor abandon`

mod teardown;
mod volume;

use anyhow::Result;
use unmoor_core::{Action, Look, Object, Planner, SubjectId, View};
use unmoor_volume::LOCAL_VOLUME;

use crate::cluster::ClusterFlags;
use crate::session::{Decision, ObjectName, Session};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    object: ObjectName,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let (word, name) = flags.object.split()?;
    let session = Session::open(cluster).await?;
    let served = session.only_kind(word)?;
    if served.kind == *LOCAL_VOLUME {
        return volume::run(&session, name, flags.yes).await;
    }
    teardown::run(&session, &served.kind, session.namespace_for(served), name, flags.yes).await
}

impl Session {
    /// For a write that rests on a person's word. `None` if `write` asks for none, or else whether it went through.
    async fn decree(
        &self,
        object: &Object,
        write: impl Fn(&Object, &View) -> Option<Action>,
    ) -> Result<Option<bool>> {
        let decide = |view: &View| {
            let current = view
                .get(&object.kind, "", object.name(), Look::Live)?
                .filter(|found| found.uid == object.uid);
            let action = current.and_then(|current| write(&current, view));
            Ok((action.is_some(), Vec::from_iter(action)))
        };
        let (is_due, decision) = self.decide(decide).await?;
        Ok(is_due.then_some(self.send(&decision).await?.all))
    }

    /// Does one round of the operator's work, since it may be down, or lack the rights that the user has.
    async fn plan_once(
        &self,
        planner: &'static Planner,
        id: &SubjectId,
        wanted: impl Fn(&Action) -> bool,
    ) -> Result<bool> {
        let draft = self.live.draft(planner, id).await;
        let Some(confirmation) = draft.confirm(wanted) else { return Ok(false) };
        let (approved, _, oldest_read, ()) = self.live.confirm(confirmation, async {}).await;
        let written = self.send(&Decision { approved, freshness: self.fresh_since(oldest_read) }).await?;
        Ok(written.any && written.all)
    }
}
