//! Storage that survives or dies exactly as asked.

use unmoor_sandbox::Signal;
use unmoor_sandbox::proxy::Proxy;

use super::*;

const CREATE: &str = "create_persistent type=ext4 capacity=16MiB name=db";
const USE: &str = "persistentdw name=db";
const DESTROY: &str = "destroy_persistent name=db";

impl Site {
    async fn create_storage(&self) -> Value {
        self.remove(&self.walked(self.job("create", &[CREATE]), "Setup").await).await;
        self.admin.get(&persistent_storage(&self.name, "db")).await.unwrap().unwrap()
    }

    async fn assert_usable(&self, storage: &Value) {
        assert_eq!(self.admin.get(storage).await.unwrap().unwrap()["spec"]["state"], "Active");
        self.remove(&self.walked(self.job("check", &[USE]), "PreRun").await).await;
    }
}

#[tokio::test]
async fn storage_survives_its_creator_if_and_only_if_setup_completed() {
    let Some(site) = Site::with_room().await else { return };
    let storage = persistent_storage(&site.name, "db");
    for (completes, tears_down) in [(false, false), (false, true), (true, false), (true, true)] {
        let gate = site.gate();
        let job = site.walked(site.job("create", &[CREATE]), "Proposal").await;
        site.patch(&job, desiring("Setup")).await;
        let mut held = Some((gate.hold("format").await, gate));
        if completes {
            held = None;
            site.reach(&job, "Setup").await;
        }
        if tears_down {
            site.patch(&job, desiring("Teardown")).await;
        }
        site.delete(&job).await;
        drop(held);
        site.gone(&job).await;
        if completes {
            site.assert_usable(&storage).await;
            site.remove(&storage).await;
        }
        assert_eq!(site.admin.get(&storage).await.unwrap(), None);
        site.assert_node_is_empty().await;
    }
}

#[tokio::test]
async fn a_second_creation_of_a_name_fails_and_leaves_the_storage_alone() {
    let Some(site) = Site::with_room().await else { return };
    let racing = site.walked(site.job("racing", &[CREATE]), "Proposal").await;
    let storage = site.create_storage().await;
    site.patch(&racing, desiring("Setup")).await;
    for loser in [racing, site.create(site.job("late", &[CREATE])).await] {
        site.error(&loser, "exists already").await;
        site.reach(&loser, "Teardown").await;
        site.remove(&loser).await;
    }
    site.assert_usable(&storage).await;
}

#[tokio::test]
async fn a_destroy_that_is_cancelled_or_not_its_users_leaves_the_storage_usable() {
    let Some(site) = Site::with_room().await else { return };
    let by_another =
        |name: &str, directive: &str| with(site.job(name, &[directive]), json!({"spec": {"userID": 1001}}));
    let early = site.walked(by_another("early", DESTROY), "DataOut").await;
    let storage = site.create_storage().await;
    site.reach(&early, "Teardown").await;
    for (name, directive) in [("use", USE), ("destroy", DESTROY)] {
        site.error(&site.create(by_another(name, directive)).await, "belongs to user 1000").await;
    }
    for state in ["Proposal", "Setup", "DataIn"] {
        let cancelled = site.walked(site.job("cancelled", &[DESTROY]), state).await;
        site.reach(&cancelled, "Teardown").await;
        site.remove(&cancelled).await;
    }
    site.remove(&site.walked(site.job("deleted", &[DESTROY]), "DataOut").await).await;
    site.assert_usable(&storage).await;
}

#[tokio::test]
async fn a_destroy_waits_for_the_consumers_takes_no_new_ones_and_spares_a_successor() {
    let Some(site) = Site::with_room().await else { return };
    let storage = site.create_storage().await;
    let user = site.walked(workflow(&site.name, "user", &[USE]), "PreRun").await;
    assert_eq!(user["status"]["nodeName"], site.name);
    let queued = site.walked(site.job("queued", &[USE]), "Proposal").await;
    let destroyer = site.walked(site.job("destroyer", &[DESTROY]), "PreRun").await;
    site.patch(&destroyer, desiring("Teardown")).await;
    assert_eq!(
        entries(&site.blocked(&destroyer, "InUse", "until its Teardown").await["status"]["blockers"]),
        ["InUse user"]
    );
    site.patch(&queued, desiring("Setup")).await;
    site.error(&queued, "is being destroyed").await;
    assert!(std::path::Path::new(user["status"]["env"]["DW_PERSISTENT_db"].as_str().unwrap()).exists());

    site.reach(&user, "Teardown").await;
    site.reach(&destroyer, "Teardown").await;
    assert_eq!(site.admin.get(&storage).await.unwrap(), None);
    site.assert_node_is_empty().await;

    site.remove(&queued).await;
    let successor = site.create_storage().await;
    site.remove(&destroyer).await;
    site.assert_usable(&successor).await;
}

#[tokio::test]
async fn a_consumer_that_is_forced_away_holds_nothing() {
    let Some(site) = Site::with_room().await else { return };
    let storage = site.create_storage().await;
    let user = site.walked(site.job("user", &[USE]), "PreRun").await;
    site.delete(&storage).await;
    site.blocked(&storage, "InUse", "until its Teardown").await;
    site.lose(&user).await;
    site.gone(&storage).await;
    site.assert_node_is_empty().await;
}

#[tokio::test]
async fn a_watch_that_is_held_back_across_a_change_of_owner_changes_no_outcome() {
    if !Tier::Devices.available() {
        return;
    }
    let mut site = Site::on(Cluster::start(Options::default()).await).await;
    site.start_agent();
    site.until(&storage_node(&site.name), |node| node["status"]["sparseSize"].is_string()).await;
    let Cluster { sandbox, installation, operator: fresh, .. } = &*site.cluster;
    let proxy = Proxy::start(sandbox, installation.kubeconfig()).await.unwrap();
    let storage = persistent_storage(&site.name, "db");
    let looks = || {
        proxy.count(|request| {
            request.resource == "persistentstorages" && request.name == "db" && !request.is_write()
        })
    };
    // An operator that has listed the storage as it is now, and from then on hears nothing of it.
    let start_stale = async || {
        let hold = proxy.watches("persistentstorages").hold();
        let stale = installation.operator(sandbox, proxy.kubeconfig(), &["--leader-elect=false"]).unwrap();
        eventually("it to run", || async { Ok(stale.log_tail().contains("running").then_some(())) })
            .await
            .unwrap();
        stale.signal(Signal::Stop);
        (stale, hold)
    };
    // It is left alone until the API server has contradicted it more than once.
    let leave_to = async |stale: &unmoor_sandbox::Process| {
        let before = looks();
        stale.signal(Signal::Cont);
        eventually("it to try", || async { Ok((looks() > before + 3).then_some(())) }).await.unwrap();
    };

    let gate = site.gate();
    let creator = site.walked(site.job("create", &[CREATE]), "Proposal").await;
    site.patch(&creator, desiring("Setup")).await;
    let formatting = gate.hold("format").await;
    let (stale, hold) = start_stale().await;
    drop((gate, formatting));
    site.reach(&creator, "Setup").await;
    fresh.signal(Signal::Stop);
    site.delete(&creator).await;
    leave_to(&stale).await;
    hold.release();
    site.gone(&creator).await;
    site.assert_usable(&storage).await;
    drop(stale);

    fresh.signal(Signal::Cont);
    let destroyer = site.walked(site.job("destroy", &[DESTROY]), "PreRun").await;
    let (stale, hold) = start_stale().await;
    let consumer = site.walked(site.job("use", &[USE]), "PreRun").await;
    site.patch(&destroyer, desiring("Teardown")).await;
    site.blocked(&destroyer, "InUse", "until its Teardown").await;
    fresh.signal(Signal::Stop);
    leave_to(&stale).await;
    assert!(site.admin.get(&storage).await.unwrap().unwrap()["metadata"]["deletionTimestamp"].is_null());
    hold.release();
    site.reach(&consumer, "Teardown").await;
    site.reach(&destroyer, "Teardown").await;
    site.assert_node_is_empty().await;
}
