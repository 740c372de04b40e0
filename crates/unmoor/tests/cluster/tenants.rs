//! Someone with every right in one namespace cannot reach another through unmoor.

use unmoor_sandbox::{Admin, OPERATOR_USER, Sandbox};

use crate::volumes::site::*;

/// May do anything in `home`, subresources included.
async fn tenant(sandbox: &Sandbox, home: &str) -> Person {
    let (admin, rbac) = (sandbox.admin(), "rbac.authorization.k8s.io");
    let binding = json!({
        "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", "namespace": home, "name": "tenant"}],
    });
    let account = object("v1", "ServiceAccount", home, "tenant");
    for object in [
        namespace(home),
        account.clone(),
        with(object(&format!("{rbac}/v1"), "RoleBinding", home, "all"), binding),
    ] {
        admin.create(&object).await.unwrap();
    }
    let admin: Admin = sandbox.acting_as(&sandbox.kubeconfig_for(home, "tenant").await.unwrap()).unwrap();
    eventually("the role to work", || async { Ok(admin.get(&account).await.ok()) }).await.unwrap();
    Person { admin }
}

async fn assert_alive(admin: &Admin, object: &Value) -> Value {
    let found = admin.get(object).await.unwrap().unwrap_or_else(|| panic!("gone: {object}"));
    assert!(found["metadata"]["deletionTimestamp"].is_null(), "deleted: {object}");
    found
}

#[tokio::test]
async fn an_owner_takes_nothing_with_it_from_another_namespace() {
    let by_spec = json!({"apiVersion": "v1", "kind": "ConfigMap", "namespace": "${owner.spec.home}", "name": "${owner.spec.name}"});
    let stages = [stage("claims", claims_of_owner()), stage("settings", by_spec)];
    let world = World::with_policy(for_postgres(json!({"stages": stages}))).await;
    let home = format!("{}-tenant", world.ns);
    let tenant = tenant(world.sandbox(), &home).await;
    let settings = world.create(object("v1", "ConfigMap", &world.ns, "settings")).await;
    let data = world.create(postgres_claim(&world.ns, "db", 0)).await;
    let disk = world.create(volume(&world.ns, "example.com", "Delete", &data)).await;
    let owner = |name: &str, home_field: &str, target: &str| {
        with(postgres(&home, name), json!({"spec": {"home": home_field, "name": target}}))
    };

    // The same name and labels, a claim that asks for the other's volume, and a path for a name.
    let db = tenant.create(owner("db", &home, &format!("../../{}/configmaps/settings", world.ns))).await;
    let asking = tenant
        .create(with(postgres_claim(&home, "db", 0), json!({"spec": {"volumeName": name(&disk)}})))
        .await;
    world.tracking(&db, 1).await;
    tenant.delete(&db).await;
    world.done(&db).await;
    world.assert_gone([&asking]).await;

    for (number, other) in [world.ns.clone(), format!("{home}/../{}", world.ns)].iter().enumerate() {
        let reaching = tenant.create(owner(&format!("reaching-{number}"), other, "settings")).await;
        world.until(&reaching, has_our_finalizer).await;
        tenant.delete(&reaching).await;
        world.blocked(&reaching, "OutsideNamespace", name(&reaching)).await;
    }

    // What decides a delete is cluster-scoped, and so out of a namespace's reach.
    let record = world.admin.records(&db).await.unwrap().remove(0);
    for kind in [
        "TeardownPolicy",
        "Teardown",
        "TeardownSlice",
        "LocalVolume",
        "StorageNode",
        "SharedFileSystem",
        "DataMover",
    ] {
        let forged = object("unmoor.dev/v1alpha1", kind, "", name(&record));
        assert_says(tenant.admin.create(&forged).await.unwrap_err(), "cannot create resource");
        assert_says(tenant.admin.set_status(&forged, json!({})).await.unwrap_err(), "cannot patch resource");
    }
    world.assert_untouched([&settings, &data, &disk]).await;
    let deletes =
        world.writes().await.into_iter().filter(|write| write.verb == "delete" && write.group.is_empty());
    assert_eq!(deletes.map(|write| write.namespace).collect::<Vec<_>>(), [home]);
}

#[tokio::test]
async fn copied_labels_lead_to_no_file_system_of_another_namespace() {
    let cluster = Cluster::start(Options { eager_binder: true, ..Options::default() }).await;
    let (person, tenant) = (cluster.person(), tenant(&cluster.sandbox, "tenant").await);
    let source = json!({"nfs": {"server": "files.example", "path": "/"}, "namespaces": {"default": {"modes": ["ReadWriteMany"]}}});
    person.create(file_system("home", source)).await;
    let theirs = person.phase(&claim("default", "home-default-readwritemany-pvc", json!({})), "Bound").await;
    let disk = object("v1", "PersistentVolume", "", theirs["spec"]["volumeName"].as_str().unwrap());
    let disk = person.phase(&disk, "Bound").await;
    let copy_as = |name: &str| {
        with(claim("tenant", name, theirs["metadata"]["labels"].clone()), json!({"spec": theirs["spec"]}))
    };

    let twin = tenant.create(copy_as(name(&theirs))).await;
    // Named like a claim that unmoor would have made here, it counts as one whose grant has ended.
    person.gone(&tenant.create(copy_as("home-tenant-readwritemany-pvc")).await).await;
    assert_eq!(assert_alive(&person.admin, &twin).await["status"]["phase"], "Pending");

    let copy = tenant.create(movement("tenant", "copy", "/shared/home/a", "/shared/home/b")).await;
    let ended = tenant.until(&copy, |found| found["status"]["status"] == "Invalid").await;
    assert_says(&ended["status"]["message"], "is not granted to namespace tenant");
    let root = json!({"fileSystem": "home", "uid": "any", "root": "/shared/home"});
    let forged = json!({"state": "Starting", "status": null, "route": {"source": root, "destination": root}});
    assert_says(tenant.admin.set_status(&copy, forged.clone()).await.unwrap_err(), "in every namespace");
    let patched = tenant.patch(&copy, json!({"status": forged})).await;
    assert_eq!(patched["status"], ended["status"]);

    let copying = ["copy_in source=/shared/home/a destination=/shared/home/b"];
    let job = tenant.create(workflow("tenant", "job", &copying)).await;
    tenant.until(&job, |found| found["status"]["status"] == "Error").await;
    // A Proposal that has failed can be passed off as ready, but its copy is judged by itself.
    for state in ["Setup", "DataIn"] {
        let pass = || async {
            let now = tenant.admin.get(&job).await?.unwrap_or_default()["spec"]["desiredState"].take();
            tenant.admin.set_status(&job, json!({"state": now, "ready": true})).await?;
            Ok(tenant.admin.patch(&job, desiring(state)).await.ok())
        };
        eventually(state, pass).await.unwrap();
    }
    let its_copy = movement("tenant", &format!("job-{}-0", uid(&job)), "", "");
    let ended = tenant.until(&its_copy, |found| found["status"]["status"] == "Invalid").await;
    assert_says(&ended["status"]["message"], "is not granted to namespace tenant");

    assert_alive(&person.admin, &theirs).await;
    assert_eq!(assert_alive(&person.admin, &disk).await["spec"], disk["spec"]);
}

#[tokio::test]
async fn job_storage_of_another_namespace_is_neither_mounted_nor_read_nor_erased() {
    let Some(site) = Site::new().await else { return };
    site.until(&storage_node(&site.name), |node| node["status"]["sparseSize"].is_string()).await;
    let home = format!("{}-tenant", site.name);
    let tenant = tenant(&site.cluster.sandbox, &home).await;
    let job = |namespace: &str, name: &str, directive: &str| {
        with(workflow(namespace, name, &[directive]), json!({"spec": {"nodeName": site.home.node}}))
    };
    let creator =
        site.create(job(&site.name, "create", "create_persistent type=ext4 capacity=16MiB name=db")).await;
    site.admin.walk(&creator, "Teardown").await.unwrap();
    let user = site.create(job(&site.name, "use", "persistentdw name=db")).await;
    site.admin.walk(&user, "PreRun").await.unwrap();
    let theirs = assert_alive(&site.admin, &persistent_storage(&site.name, "db")).await;
    let volume_name = theirs["spec"]["volumeName"].as_str().unwrap();
    let volume =
        assert_alive(&site.admin, &object("unmoor.dev/v1alpha1", "LocalVolume", "", volume_name)).await;
    let (traces, mut cursor) = (site.home.traces(), site.cluster.sandbox.audit_cursor().await.unwrap());

    let from_there = json!({"spec": {"source": {"volumeRef": {"name": volume_name}}, "destination": {"volumeRef": {"name": volume_name}}}});
    let copy = tenant.create(with(movement(&home, "copy", "/a", "/b"), from_there)).await;
    tenant.until(&copy, |found| found["status"].to_string().contains("is no job storage of namespace")).await;

    // The same name, user and volume, first as storage that exists and then as storage to be made.
    let twin = |state: &str| {
        let spec = with(theirs["spec"].clone(), json!({"state": state, "consumers": []}));
        with(persistent_storage(&home, "db"), json!({"spec": spec}))
    };
    let active = tenant.create(twin("Active")).await;
    tenant.blocked(&active, "DataMissing", volume_name).await;
    let borrower = tenant.create(job(&home, "use", "persistentdw name=db")).await;
    tenant.admin.walk(&borrower, "DataIn").await.unwrap();
    tenant.patch(&borrower, desiring("PreRun")).await;
    tenant.until(&borrower, |found| found["status"]["status"] == "Error").await;
    tenant.remove(&borrower).await;
    let destroyer = tenant.create(job(&home, "destroy", "destroy_persistent name=db")).await;
    tenant
        .patch(
            &destroyer,
            annotated(json!({}), "unmoor.dev/destroys", &format!("{}:{}", uid(&destroyer), uid(&theirs))),
        )
        .await;
    tenant.admin.walk(&destroyer, "Teardown").await.unwrap();
    tenant.remove(&active).await;
    let creating = tenant.create(twin("Creating")).await;
    let tried = || async {
        let writes = site.cluster.sandbox.audit_since(&mut cursor.clone()).await?;
        Ok(writes.iter().any(|write| write.verb == "create" && write.name == volume_name).then_some(()))
    };
    eventually("the operator to try that name", tried).await.unwrap();
    tenant.remove(&creating).await;

    let writes = site.cluster.sandbox.audit_since(&mut cursor).await.unwrap();
    let mut ours = writes.iter().filter(|write| write.user == OPERATOR_USER && write.code < 300);
    assert_eq!(ours.find(|write| write.name == volume_name && write.subresource.is_empty()), None);
    assert_eq!(assert_alive(&site.admin, &volume).await["spec"], volume["spec"]);
    assert_eq!(assert_alive(&site.admin, &theirs).await["spec"], theirs["spec"]);
    assert_eq!(site.home.traces(), traces);
}

#[tokio::test]
async fn a_claim_that_names_the_local_volume_of_another_neither_gets_it_nor_frees_it() {
    let Some(site) = Site::new().await else { return };
    site.until(&storage_node(&site.name), |node| condition(&node["status"], "Ready")["status"] == "True")
        .await;
    let home = format!("{}-tenant", site.name);
    let tenant = tenant(&site.cluster.sandbox, &home).await;
    let wanted = |namespace: &str, name: &str| {
        annotated(
            class_claim(namespace, name, &site.name, "16Mi"),
            "volume.kubernetes.io/selected-node",
            &site.home.node,
        )
    };
    let theirs = site.phase(&site.create(wanted(&site.name, "data")).await, "Bound").await;
    let volume =
        object("unmoor.dev/v1alpha1", "LocalVolume", "", theirs["spec"]["volumeName"].as_str().unwrap());
    let same =
        json!({"metadata": {"annotations": theirs["metadata"]["annotations"]}, "spec": theirs["spec"]});
    let twin = tenant.create(with(wanted(&home, "data"), same)).await;
    tenant.phase(&twin, "Lost").await;
    tenant.remove(&twin).await;

    // A whole volume's life later, the operator has long seen that claim go.
    let own = tenant.phase(&tenant.create(wanted(&home, "data")).await, "Bound").await;
    tenant.remove(&own).await;
    site.gone(&object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(&own)))).await;
    assert!(site.home.file(uid(&assert_alive(&site.admin, &volume).await)).exists());
    assert_eq!(assert_alive(&site.admin, &published(&volume)).await["spec"]["claimRef"]["uid"], uid(&theirs));
}
