//! `unmoor abandon`

mod teardown;
mod volume;

use std::time::Instant;

use anyhow::Result;
use unmoor_plan::{Action, Approved, Subject, kinds};

use crate::cluster::ClusterFlags;
use crate::session::{ObjectName, Session};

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
    if served.kind == *kinds::LOCAL_VOLUME {
        return volume::run(&session, name, flags.yes).await;
    }
    teardown::run(&session, &served.kind, session.namespace_for(served), name, flags.yes).await
}

impl Session {
    /// For a write that rests on nothing but a person's word, and on the version that it names.
    async fn decree(&self, approved: &Approved) -> Result<bool> {
        Ok(self.send(approved, &self.fresh_since(Instant::now())).await?.all)
    }

    /// Does one round of the operator's work, since it may be down, or lack the rights that the user has.
    async fn plan_once(&self, subject: &Subject, wanted: impl Fn(&Action) -> bool) -> Result<bool> {
        let draft = self.live.draft(subject).await;
        let Some(confirmation) = draft.confirm(wanted) else { return Ok(false) };
        let (approved, oldest_read, ()) = self.live.confirm(confirmation, async {}).await;
        let written = self.send(&approved, &self.fresh_since(oldest_read)).await?;
        Ok(written.any && written.all)
    }
}
