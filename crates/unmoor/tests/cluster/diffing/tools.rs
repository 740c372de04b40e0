//! Each tool's own rules. Argo CD and Flux are stand-ins that only have their objects.

use super::repo::*;

const OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// Claims with each tool's mark, and one with none.
async fn marked(repo: &Repo, traces: Value) -> [&'static str; 4] {
    let marks = [
        ("argo", OPTIONS, "Prune=false"),
        ("flux", "kustomize.toolkit.fluxcd.io/prune", "disabled"),
        ("helm", "helm.sh/resource-policy", "keep"),
        ("plain", "a", "b"),
    ];
    let claims =
        marks.map(|(name, key, value)| with(annotated(disk(name), key, value), json!({"metadata": traces})));
    repo.deploy(&claims, 4).await;
    repo.save("new.yaml", &[settings("other")]);
    marks.map(|(name, ..)| name)
}

#[tokio::test]
async fn argo_cd_prunes_what_its_application_lists() {
    let repo = Repo::new("argo").await;
    let names = marked(&repo, json!({"annotations": {"argocd.argoproj.io/tracking-id": "shop"}})).await;
    let resources = |is_late: bool| {
        names.map(|name| json!({"kind": "PersistentVolumeClaim", "namespace": repo.ns, "name": name, "requiresPruning": is_late}))
    };
    let fields = json!({"spec": {"destination": {"name": "in-cluster", "namespace": repo.ns}}, "status": {"resources": resources(false)}});
    let declared = object("argoproj.io/v1alpha1", "Application", "default", &repo.ns);
    let app = repo.create(with(declared.clone(), fields)).await;
    let (line, pruned) =
        (format!("-f new.yaml --argo-app default/{}", repo.ns), "4 destroyed: flux helm plain; kept: argo");
    repo.diff(&line).await.is(pruned).says("Prune=false in an earlier change");
    repo.diff("-f new.yaml --from old.yaml").await.is(pruned);
    // The Application names the namespace.
    let same = format!("-f old.yaml --argo-app default/{} -o json", repo.ns);
    Answer::of(repo.run(repo.command(), &same, b"").await).is("0");

    repo.patch(&app, json!({"spec": {"syncPolicy": {"syncOptions": ["Prune=false"]}}})).await;
    repo.diff(&line).await.is("5 unjudged: flux helm plain; kept: argo");
    repo.patch(&app, json!({"spec": {"syncPolicy": null}})).await;
    repo.admin.set_status(&app, json!({"resources": resources(true)})).await.unwrap();
    repo.diff(&line).await.is("4 destroyed: flux helm plain");
    repo.save("app.yaml", &[with(declared, json!({"spec": {"syncPolicy": {"automated": {"prune": true}}}}))]);
    repo.diff("-f app.yaml")
        .await
        .is("4 destroyed: flux helm plain; weakened: diff-argo")
        .says("starts to prune");
    repo.patch(&app, json!({"spec": {"destination": {"name": "far"}}})).await;
    repo.diff(&line).await.is("5 unjudged: diff-argo").says("another cluster");
    fails(
        repo.output("-f new.yaml --argo-app default/none").await,
        "there is no Application none in namespace default",
    );
}

#[tokio::test]
async fn flux_prunes_its_inventory() {
    let repo = Repo::new("flux").await;
    let names = marked(&repo, json!({"labels": {"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": repo.ns}})).await;
    let entries = names.map(|name| json!({"id": format!("{}_{name}__PersistentVolumeClaim", repo.ns)}));
    let manifest = with(
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", &repo.ns, "shop"),
        json!({"spec": {"prune": true, "targetNamespace": repo.ns}}),
    );
    let held = json!({"metadata": {"finalizers": ["finalizers.fluxcd.io"]}, "status": {"inventory": {"entries": entries}}});
    let owner = repo.create(with(manifest.clone(), held)).await;
    let (flag, pruned) =
        (format!("--flux-kustomization {}/shop", repo.ns), "4 destroyed: argo helm plain; kept: flux");
    for old_set in [&*flag, "--from old.yaml"] {
        repo.diff(&format!("-f new.yaml {old_set}")).await.is(pruned);
    }
    repo.diff(&format!("--uninstall {flag}"))
        .await
        .is("4 destroyed: argo helm plain")
        .says("deleted by Flux");
    repo.save("moved.yaml", &names.map(|name| with(disk(name), json!({"metadata": {"namespace": "base"}}))));
    assert_eq!(repo.diff(&format!("-f moved.yaml {flag}")).await.code, 0);

    repo.save("owner.yaml", &[edited(&manifest, "/spec/path", json!("./next"))]);
    repo.diff("-f owner.yaml").await.is("5 unjudged: shop");
    repo.diff("-f new.yaml --from owner.yaml").await.is("4 destroyed: argo helm plain");
    repo.patch(&owner, json!({"spec": {"prune": false}})).await;
    for old_set in [&*flag, "--from old.yaml"] {
        repo.diff(&format!("-f new.yaml {old_set}")).await.is("0 kept: argo flux helm plain");
        repo.save("owner.yaml", std::slice::from_ref(&manifest));
        repo.diff(&format!("-f owner.yaml {old_set}"))
            .await
            .is("4 destroyed: argo helm plain; weakened: shop; kept: flux");
    }
}

#[tokio::test]
async fn kubectl_heeds_no_mark_and_prunes_only_what_it_applied() {
    let repo = Repo::new("kubectl").await;
    let team = format!("team={}", repo.ns);
    marked(&repo, json!({"labels": {"team": repo.ns}})).await;
    repo.create(claim(&repo.ns, "by-hand", json!({"team": repo.ns}))).await;
    repo.provision(&repo.ns, 5, |_| "Delete").await;
    fails(repo.output(&format!("-f new.yaml --prune -l {team}")).await, "no manifest matches the selector");
    repo.save("new.yaml", &[edited(&settings("other"), "/metadata/labels/team", json!(repo.ns))]);
    repo.diff(&format!("-f new.yaml --prune -l {team}")).await.is("4 destroyed: argo flux helm plain");
    repo.diff(&format!("-f new.yaml --prune -l {team} --prune-allowlist core/v1/ConfigMap")).await.is("0");
    repo.diff("-f new.yaml --from old.yaml").await.is("4 destroyed: plain; unjudged: argo flux helm");
}

#[tokio::test]
async fn helm_makes_a_hook_again_at_each_upgrade_and_keeps_what_is_marked() {
    let repo = Repo::new("hooks").await;
    let hook = |name: &str, event: &str| annotated(disk(name), "helm.sh/hook", event);
    let hooks = [hook("once", "pre-install"), hook("always", "pre-install,pre-upgrade"), settings("other")];
    repo.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
    repo.save("chart/templates/hooks.yaml", &hooks);
    repo.save("chart/templates/kept.yaml", &[annotated(disk("kept"), "helm.sh/resource-policy", "keep")]);
    let install = repo.helm("install shop chart");
    // Helm waits for one hook before it makes the next.
    let provision = async {
        for count in 1..=3 {
            repo.provision(&repo.ns, count, |_| "Delete").await;
        }
    };
    tokio::join!(install, provision);
    repo.write("old.yaml", repo.helm("template shop chart").await);
    repo.change(&hooks, "").await.is("4 destroyed: always; kept: kept").says("shop/templates/kept.yaml");
    repo.diff("-f new.yaml --helm-release shop").await.is("4 destroyed: always; kept: kept");
    repo.change(&hooks[2..], "").await.is("0 kept: always kept once");
    repo.change(&[disk("fresh")], "").await.is("4 stranded: always kept once");
    fails(
        repo.output("-f new.yaml --helm-release none").await,
        "there is no Helm release none in namespace diff-hooks",
    );
}

#[tokio::test]
async fn a_definition_takes_its_objects_and_a_finalizer_cannot_be_foreseen() {
    let repo = Repo::new("definitions").await;
    let defined = definition("diff.example.com/v1", "Vault", "vaults", "Namespaced");
    let vault = with(
        object("diff.example.com/v1", "Vault", &repo.ns, "main"),
        json!({"metadata": {"finalizers": ["example.com/cleanup"]}}),
    );
    repo.save("old.yaml", &[settings("other")]);
    repo.change(&[vault.clone(), defined.clone()], "").await.is("0");
    repo.change(std::slice::from_ref(&vault), "")
        .await
        .is("5 unjudged: main")
        .says("the cluster has no kind");

    repo.deploy(std::slice::from_ref(&defined), 0).await;
    let vault = eventually("the kind", || async { Ok(repo.admin.create(&vault).await.ok()) }).await.unwrap();
    repo.create(owned_by(claim(&repo.ns, "gold", json!({})), &vault)).await;
    repo.provision(&repo.ns, 1, |_| "Delete").await;
    let removed = repo.change(&[settings("other")], "").await;
    removed
        .is("4 destroyed: gold; unjudged: main")
        .says("vaults.diff.example.com is no longer in the manifests");
    assert_eq!(repo.change(&[settings("other")], &format!("--allow {}/gold", repo.ns)).await.code, 5);
    assert_eq!(
        repo.change(&[settings("other")], &format!("--allow {0}/gold,{0}/main", repo.ns)).await.code,
        0
    );
}

#[tokio::test]
async fn a_volume_that_is_pruned_is_erased_only_with_its_claim() {
    let repo = Repo::new("volumes").await;
    let reserved = json!({"metadata": {"namespace": repo.ns, "name": "files"}});
    let (files, volume) = (disk("files"), volume(&repo.ns, "a.io", "Delete", &reserved));
    let volume = edited(&volume, "/spec/claimRef/uid", Value::Null);
    repo.save("old.yaml", &[volume.clone(), files.clone()]);
    succeeds(repo.kubectl("apply -f old.yaml").await);
    repo.phase(&claim(&repo.ns, "files", json!({})), "Bound").await;
    repo.change(&[files], "").await.is("0 weakened: diff-volumes");
    repo.change(&[settings("other")], "")
        .await
        .is("4 destroyed: files")
        .says("to Retain, in an earlier change");
    let mut retained = edited(&volume, "/spec/persistentVolumeReclaimPolicy", json!("Retain"));
    retained["spec"]["claimRef"]["uid"] = Value::Null;
    repo.change(&[retained], "").await.is("4 recoverable: files");

    let reassigned = edited(&volume, "/spec/claimRef/name", json!("other"));
    repo.change(&[reassigned, disk("files")], "").await.is("4 destroyed: files").says("another claimRef");
}

#[tokio::test]
async fn a_hook_of_another_tool_is_pruned_like_anything_else() {
    let repo = Repo::new("foreign-hooks").await;
    repo.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
    repo.save(
        "chart/templates/claim.yaml",
        &[annotated(disk("helms"), "argocd.argoproj.io/hook", "PreSync")],
    );
    repo.helm("install shop chart").await;
    let kubectls = [annotated(disk("kubectls"), "helm.sh/hook", "pre-upgrade")];
    repo.deploy(&kubectls, 2).await;
    repo.change(&kubectls, "").await.is("0");
    repo.change(&[settings("other")], "").await.is("4 destroyed: kubectls");
    repo.diff("-f new.yaml --helm-release shop").await.is("4 destroyed: helms");
}

#[tokio::test]
async fn a_field_that_is_dropped_or_null_is_reset_as_the_tool_does_it() {
    let check =
        async |(number, (is_server_side, old, new)): (usize, (bool, Option<Value>, Option<Value>))| {
            let repo = Repo::new(&format!("replicas{number}")).await;
            let chart = |replicas: Option<Value>| {
                let mut db = edited(&set("db", 0, "Retain", "Delete"), "/spec/replicas", Value::Null);
                replicas.into_iter().for_each(|replicas| db["spec"]["replicas"] = replicas);
                repo.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
                repo.save("chart/templates/db.yaml", &[db]);
            };
            chart(old);
            repo.helm(&format!("install shop chart --server-side={is_server_side}")).await;
            succeeds(repo.kubectl("scale statefulset db --replicas 3").await);
            repo.provision(&repo.ns, 3, |_| "Delete").await;
            chart(new);
            let answer = repo.diff("-f chart/templates --helm-release shop").await;
            repo.helm("upgrade shop chart").await;
            let left = repo.now(&stateful_set(&repo.ns, "db", 0, json!({}))).await["spec"]["replicas"]
                .as_u64()
                .unwrap();
            assert_eq!(
                answer.items("destroyed").count() as u64,
                3 - left,
                "case {number}: {:#}",
                answer.json
            );
            left
        };
    let cases = [true, false]
        .into_iter()
        .flat_map(|side| [(side, Some(json!(2)), None), (side, None, Some(Value::Null)), (side, None, None)]);
    assert_eq!(futures::future::join_all(cases.enumerate().map(check)).await, [3, 1, 3, 1, 1, 3]);
}

#[tokio::test]
async fn an_edit_of_what_applies_storage_is_not_judged_and_any_other_is_quiet() {
    let repo = Repo::new("managers").await;
    let application = |name: &str| {
        with(
            object("argoproj.io/v1alpha1", "Application", &repo.ns, name),
            json!({"spec": {"source": {"path": "a"}}}),
        )
    };
    let release = |name: &str| {
        let fields = json!({"metadata": {"finalizers": ["finalizers.fluxcd.io"]}, "spec": {"values": {"on": true, "image": {"tag": "1"}}}});
        with(object("helm.toolkit.fluxcd.io/v2", "HelmRelease", &repo.ns, name), fields)
    };
    let old = [application("root"), application("child"), release("db"), release("web")];
    repo.deploy(&old, 0).await;
    let entry = |group: &str, kind: &str, name: &str| json!({"resources": [{"group": group, "kind": kind, "namespace": repo.ns, "name": name}]});
    repo.admin.set_status(&old[0], entry("argoproj.io", "Application", "child")).await.unwrap();
    repo.admin.set_status(&old[1], entry("helm.toolkit.fluxcd.io", "HelmRelease", "db")).await.unwrap();
    let labels = json!({"helm.toolkit.fluxcd.io/name": "db", "helm.toolkit.fluxcd.io/namespace": repo.ns});
    let owner = repo
        .create(with(object("v1", "ConfigMap", &repo.ns, "owner"), json!({"metadata": {"labels": labels}})))
        .await;
    repo.create(owned_by(claim(&repo.ns, "files", json!({})), &owner)).await;
    repo.provision(&repo.ns, 1, |_| "Delete").await;
    for (index, pointer, value, brief) in [
        (0, "/spec/source/path", json!("b"), "5 unjudged: root"),
        (2, "/spec/values/on", json!(false), "5 unjudged: db"),
        (2, "/spec/values/image", json!({"tag": "2"}), "0"),
        (2, "/spec/releaseName", json!("next"), "4 destroyed: files; unjudged: db"),
        (3, "/spec/values/on", json!(false), "0"),
        (3, "/metadata/name", json!("site"), "0"),
    ] {
        let mut new = old.clone();
        new[index] = edited(&old[index], pointer, value);
        repo.change(&new, "").await.is(brief);
    }
}

#[tokio::test]
async fn a_marked_owner_that_kubectl_applied_is_not_called_safe() {
    let repo = Repo::new("marked-owner").await;
    repo.deploy(&[annotated(settings("owner"), "helm.sh/resource-policy", "keep")], 0).await;
    let owner = repo.now(&object("v1", "ConfigMap", &repo.ns, "owner")).await;
    repo.create(owned_by(claim(&repo.ns, "files", json!({})), &owner)).await;
    repo.provision(&repo.ns, 1, |_| "Delete").await;
    repo.change(&[settings("other")], "").await.is("5 unjudged: owner");
}
