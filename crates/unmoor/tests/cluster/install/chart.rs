//! The chart and the plain manifests, on a control plane that runs no pods.

use super::*;

fn parse(yaml: &str) -> Vec<Value> {
    let unlist = |document: Value| document["items"].as_array().cloned().unwrap_or(vec![document]);
    let mut objects: Vec<Value> =
        serde_saphyr::from_multiple(yaml).unwrap().into_iter().flat_map(unlist).collect();
    objects.retain(Value::is_object);
    objects.sort_by_key(Value::to_string);
    objects
}

#[tokio::test]
async fn a_wrong_value_is_named_and_installs_nothing() {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    for (words, parts) in [
        ("--set agnet.enabled=true", &["agnet"][..]),
        ("--set agent.enable=true", &["agent", "enable"]),
        ("--set agent.enabled=yes", &["agent", "enabled", "boolean"]),
        ("--set operator.replicas=-1", &["operator", "replicas"]),
        ("--set operator.resources.requests.memory=64MB", &["requests", "memory"]),
        ("--set operator.resources.requests.memory=1.2.3", &["requests", "memory"]),
        ("--set image.pullPolicy=Sometimes", &["image", "pullPolicy"]),
        ("--set image.repository=example.com/unmoor:1", &["image", "repository"]),
        ("--set logs.format=xml", &["logs", "format"]),
        ("--set agent.stateDir=data", &["agent", "stateDir"]),
        ("--set agent.stateDir=/run/unmoor/state", &["agent.stateDir and agent.runDir must not overlap"]),
        ("--set workflows.enabled=true", &["workflows.enabled needs agent.enabled"]),
        ("--set metrics.serviceMonitor.enabled=true", &["ServiceMonitor"]),
    ] {
        let said = failed(helm(&sandbox, &format!("{INSTALL} {words}")).await);
        parts.iter().for_each(|part| assert_says(&said, part));
    }
    assert!(!kubectl(&sandbox, "get crds,clusterroles,namespaces -o name").await.contains("unmoor"));
}

#[tokio::test]
async fn the_chart_has_the_very_roles_and_definitions_that_the_binary_prints() {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    succeeds(helm(&sandbox, "lint --strict charts/unmoor --kube-version=1.33.0").await);
    for (values, features) in [
        ("", "none"),
        ("--set agent.enabled=true", "volumes"),
        ("--set movers.enabled=true", "movers"),
        ("--set agent.enabled=true,movers.enabled=true", "volumes,movers"),
        ("--set agent.enabled=true,workflows.enabled=true", "volumes,workflows"),
        (EVERYTHING, "volumes,movers,workflows"),
    ] {
        // Unquoted, YAML would take this name for a number.
        let home = if features == "volumes" { "123" } else { HOME };
        let words =
            format!("template unmoor charts/unmoor -n {home} --no-hooks --kube-version=1.33.0 {values}");
        let rendered = succeeds(helm(&sandbox, &words).await);
        assert_says(&rendered, &format!("--features={features}\n"));
        let printed = unmoor(&sandbox, &format!("crds --unmoor-namespace {home}")).await
            + &unmoor(&sandbox, &format!("rbac --features {features} --unmoor-namespace {home}")).await;
        let others =
            ["Namespace", "Deployment", "DaemonSet", "PodDisruptionBudget", "ResourceQuota", "Service"];
        let [ours, theirs] = [printed, rendered].map(|yaml| {
            let mut objects = parse(&yaml);
            objects.retain(|object| !others.iter().any(|kind| object["kind"] == *kind));
            objects
        });
        assert!(ours == theirs, "the chart differs for {features}");
    }
}

#[tokio::test]
async fn upgrades_bring_definitions_and_rights_and_take_back_only_unused_ones() {
    let monitoring = [("ServiceMonitor", "servicemonitors"), ("PrometheusRule", "prometheusrules")];
    let crds =
        monitoring.map(|(kind, plural)| definition("monitoring.coreos.com/v1", kind, plural, "Namespaced"));
    let sandbox = Sandbox::start(Options { crds: crds.into(), ..Options::default() }).await.unwrap();
    let person = Person { admin: sandbox.admin() };
    let restricted = json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    person.create(with(namespace(HOME), restricted)).await;
    succeeds(helm(&sandbox, INSTALL).await);
    let operator = object("apps/v1", "Deployment", HOME, "unmoor-operator");
    person.until(&operator, |found| found["status"]["replicas"] == 2).await;

    // Stands for a definition that is new in this version.
    kubectl(&sandbox, "delete crd datamovers.unmoor.dev").await;
    let upgrade = "upgrade unmoor charts/unmoor";
    let watched = "--set metrics.serviceMonitor.enabled=true,metrics.prometheusRule.enabled=true,metrics.prometheusRule.labels.team=a";
    succeeds(helm(&sandbox, &format!("{upgrade} --set movers.enabled=true {watched}")).await);
    person.admin.until_operator_may("list", "unmoor.dev", "datamovers", true).await.unwrap();
    for name in ["unmoor-operator", "unmoor-mover"] {
        let monitor = person.now(&object("monitoring.coreos.com/v1", "ServiceMonitor", HOME, name)).await;
        let service = person.now(&object("v1", "Service", HOME, name)).await;
        let mut selected = monitor["spec"]["selector"]["matchLabels"].as_object().unwrap().iter();
        assert!(selected.all(|(key, value)| service["metadata"]["labels"][key] == *value), "{service}");
        assert_eq!(monitor["spec"]["endpoints"][0]["port"], service["spec"]["ports"][0]["name"]);
    }
    let rule =
        person.until(&object("monitoring.coreos.com/v1", "PrometheusRule", HOME, "unmoor"), |_| true).await;
    let alerts = std::fs::read_to_string(format!("{ROOT}/charts/unmoor/alerts.yaml")).unwrap();
    assert_eq!((&rule["spec"], &rule["metadata"]["labels"]["team"]), (&parse(&alerts)[0], &json!("a")));

    let mover = person.create(data_mover("none")).await;
    let without = format!("{upgrade} --reset-values");
    assert_says(
        failed(helm(&sandbox, &without).await),
        "movers.enabled is false, but DataMover default exists",
    );
    person.remove(&mover).await;
    succeeds(helm(&sandbox, &without).await);
    person.admin.until_operator_may("list", "unmoor.dev", "datamovers", false).await.unwrap();

    succeeds(helm(&sandbox, &format!("{upgrade} --set agent.enabled=true")).await);
    let moved = |folder: &str| format!("{upgrade} --set agent.enabled=true,agent.stateDir={folder}");
    succeeds(helm(&sandbox, &moved("/srv/a")).await);
    person.create(local_volume("data", "node", "local", sparse("32Mi"))).await;
    assert_says(failed(helm(&sandbox, &moved("/srv/b")).await), "agent.stateDir must stay /srv/a");
    succeeds(helm(&sandbox, &moved("/srv/a")).await);
}

#[tokio::test]
async fn helm_takes_over_from_the_printed_manifests() {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    for command in ["crds", "rbac"] {
        sandbox.apply(&unmoor(&sandbox, command).await).await.unwrap();
    }
    assert_says(failed(helm(&sandbox, INSTALL).await), "exists and cannot be imported");
    succeeds(helm(&sandbox, &format!("{INSTALL} --take-ownership --force-conflicts")).await);
    kubectl(&sandbox, "get deployment/unmoor-operator -n unmoor-system").await;
}

#[tokio::test]
async fn the_plain_manifests_apply_in_one_go() {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    for (file, features) in [("operator", "none"), ("everything", "volumes,movers,workflows")] {
        kubectl(&sandbox, &format!("apply --server-side --validate=strict -f deploy/{file}.yaml")).await;
        let deployed = kubectl(&sandbox, "get deployment/unmoor-operator -n unmoor-system -o json").await;
        assert_says(deployed, &format!("\"--features={features}\""));
        let flags = format!("--leader-elect=false --features {features}");
        Daemon::operator(&sandbox, &flags).await.answers(&["200 OK", "running"]).await;
    }
}

#[tokio::test]
async fn agents_are_admitted_where_critical_pods_need_a_quota_or_host_access_needs_a_right() {
    // What GKE tells its API servers.
    let critical =
        json!({"scopeName": "PriorityClass", "operator": "In", "values": ["system-node-critical"]});
    let limits = json!({
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "ResourceQuotaConfiguration",
        "limitedResources": [{"resource": "pods", "matchScopes": [critical]}],
    });
    let admission = json!({
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "AdmissionConfiguration",
        "plugins": [{"name": "ResourceQuota", "configuration": limits}],
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, admission.to_string()).unwrap();
    let api_server_flags = vec![format!("--admission-control-config-file={}", file.path().display())];
    let sandbox = Sandbox::start(Options { api_server_flags, ..Options::default() }).await.unwrap();
    let admin = sandbox.admin();
    let elsewhere =
        with(pod("default", "p", &[]), json!({"spec": {"priorityClassName": "system-node-critical"}}));
    assert_says(admin.create(&elsewhere).await.unwrap_err(), "insufficient quota");

    admin
        .create(&with(
            object("v1", "Node", "", "node"),
            json!({"metadata": {"labels": {"kubernetes.io/os": "linux"}}}),
        ))
        .await
        .unwrap();
    succeeds(helm(&sandbox, &format!("{INSTALL} {EVERYTHING} -n storage")).await);
    let agents = || async {
        Ok(admin.list(&pod("storage", "", &[]), "app.kubernetes.io/component=agent").await?.pop())
    };
    eventually("an agent's pod", agents).await.unwrap();
    for (account, may) in [("agent", true), ("mover", true), ("operator", false)] {
        let access = json!({"spec": {"user": format!("system:serviceaccount:storage:unmoor-{account}"), "resourceAttributes": {
            "namespace": "storage", "verb": "use", "group": "security.openshift.io", "resource": "securitycontextconstraints", "name": "privileged",
        }}});
        let review = with(object("authorization.k8s.io/v1", "SubjectAccessReview", "", ""), access);
        assert_eq!(admin.create(&review).await.unwrap()["status"]["allowed"], may);
    }
    assert_says(failed(helm(&sandbox, INSTALL).await), "installed in the namespace storage");
}

#[tokio::test]
async fn the_chart_applies_the_ready_policies_that_it_is_given_from_the_first_install_on() {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    let rendered = "template unmoor charts/unmoor --kube-version=1.33.0 -s templates/policies.yaml --set policies={redis,rook-ceph}";
    let printed = unmoor(&sandbox, "policies show redis rook-ceph").await;
    assert!(parse(&succeeds(helm(&sandbox, rendered).await)) == parse(&printed));
    assert_says(
        failed(helm(&sandbox, &format!("{INSTALL} --set policies={{rediss}}")).await),
        "no ready policy \"rediss\"",
    );

    let applied = async || {
        let all = kubectl(&sandbox, "get teardownpolicies,clusterroles -o name").await;
        let names = all
            .lines()
            .filter_map(|line| line.split_once("unmoor.dev/").or(line.split_once("unmoor-policy-")));
        Vec::from_iter(names.map(|(_, name)| name)).join(" ")
    };
    let upgrade = async |list: &str| {
        helm(&sandbox, &format!("upgrade unmoor charts/unmoor --set policies={{{list}}}")).await
    };
    succeeds(helm(&sandbox, &format!("{INSTALL} --wait --set operator.replicas=0,policies={{minio}}")).await);
    assert_eq!(applied().await, "minio minio");
    assert_says(failed(upgrade("loki").await), "kubectl delete teardownpolicy minio");
    let first = sandbox.admin().patch(&policy("minio"), json!({"spec": {"suspend": true}})).await.unwrap();
    succeeds(upgrade("loki,minio").await);
    let now = sandbox.admin().get(&first).await.unwrap().expect("it was made again");
    assert_eq!((&*applied().await, &now["spec"]["suspend"]), ("loki minio loki minio", &json!(true)));
    succeeds(upgrade("loki").await);
    assert_eq!(applied().await, "loki loki");
    succeeds(helm(&sandbox, "rollback unmoor 1").await);
    assert_eq!(applied().await, "minio minio");

    unmoor(&sandbox, "uninstall --yes").await;
    succeeds(helm(&sandbox, "uninstall unmoor --no-hooks").await);
    assert!(!kubectl(&sandbox, "get crds,clusterroles -o name").await.contains("unmoor"));
}

#[tokio::test]
async fn an_upgrade_finishes_an_install_that_failed_before_its_policies_were_made() {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    // No pod runs here, so the wait is in vain.
    failed(helm(&sandbox, &format!("{INSTALL} --wait --timeout=1s --set policies={{minio}}")).await);
    eventually("the definition", || async { Ok(sandbox.admin().list(&policy(""), "").await.ok()) })
        .await
        .unwrap();
    succeeds(helm(&sandbox, "upgrade unmoor charts/unmoor --set policies={minio}").await);
    kubectl(&sandbox, "get teardownpolicy/minio clusterrole/unmoor-policy-minio").await;
}
