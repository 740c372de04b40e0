//! kubectl's habits, bad input, and what is read.

use std::process::Stdio;

use super::stage::*;

const COMMANDS: [&str; 3] = ["why", "plan", "watch"];

#[tokio::test]
async fn every_spelling_names_the_same_object_and_mistakes_get_one_line() {
    let stage = Stage::new("spelling").await;
    stage.create(postgres(stage.ns, "db")).await;
    stage.create(stage.config_map("a")).await;
    for (spellings, kind) in [
        (["cm/a", "ConfigMaps a", "CONFIGMAP/a"], "ConfigMap"),
        (["postgresql.acid.zalan.do/db", "postgresqls.v1.acid.zalan.do db", "PostgreSQL/db"], "postgresql"),
    ] {
        for spelling in spellings {
            assert_eq!(stage.json(&format!("why {spelling}")).await["tree"]["object"]["kind"], kind);
        }
    }
    for command in COMMANDS {
        for (object, error) in [
            ("confgmap/a", "did you mean `configmap`?"),
            ("pcv/a", "did you mean `pvc`?"),
            ("cm/none", "there is no configmap/none in namespace spelling"),
            ("cm/../secrets", "there is no configmap/../secrets"),
            ("cm", "expected KIND/NAME"),
        ] {
            assert_eq!(fails(stage.unmoor(&format!("{command} {object}")).await, error).lines().count(), 1);
        }
    }
    assert_eq!(stage.unmoor("watch cm/a --timeout soon").await.status.code(), Some(2));
    let mut unnamed = tokio::process::Command::from(stage.sandbox.command(BINARY));
    fails(unnamed.args(["why", "cm/a", "-n", ""]).output().await.unwrap(), "in namespace default");
    let full = std::fs::File::create("/dev/full").unwrap();
    let lost = stage.command("why cm/a").stdout(full).stderr(Stdio::piped()).spawn().unwrap();
    fails(lost.wait_with_output().await.unwrap(), "the output could not be written");
    assert_says(succeeds(stage.unmoor("completion bash").await), "orphans");
}

#[tokio::test]
async fn a_cluster_that_refuses_or_never_answers_gets_one_line() {
    let folder = tempfile::tempdir().unwrap();
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    // Bound, so that no other test gets the port, but not listening.
    let refusing = tokio::net::TcpSocket::new_v4().unwrap();
    refusing.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let closed = refusing.local_addr().unwrap();
    for (address, line) in
        [(closed, "why cm/a"), (closed, "orphans"), (silent.local_addr().unwrap(), "plan cm/a")]
    {
        let config = json!({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": {"server": format!("http://{address}")}}], "users": [{"name": "u", "user": {}}],
        });
        let file = folder.path().join("config");
        std::fs::write(&file, config.to_string()).unwrap();
        let output =
            tokio::process::Command::new(BINARY).args(line.split(' ')).arg("--kubeconfig").arg(file).output();
        assert_eq!(fails(output.await.unwrap(), "cannot reach the cluster").lines().count(), 1);
    }
}

#[tokio::test]
async fn text_from_the_cluster_stays_text_and_a_closed_pipe_is_no_crash() {
    let stage = Stage::new("hostile").await;
    let name = "a\u{1b}[2J\"];b\u{9b}";
    let role = json!({"metadata": {"name": name, "finalizers": ["example.com/cleanup"]}});
    let owner = stage.create(stage.config_map("owner")).await;
    let mut role = owned_by(with(object("rbac.authorization.k8s.io/v1", "Role", stage.ns, ""), role), &owner);
    role["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] = json!(true);
    stage.create(role).await;
    stage.admin.delete_with(&owner, "Foreground").await.unwrap();
    for line in [
        "why cm/owner",
        "plan cm/owner",
        "why cm/owner -o json",
        "why cm/owner -o dot",
        "plan cm/owner -o dot",
        "watch cm/owner --timeout 5s",
    ] {
        let output = stdout(&stage.unmoor(line).await);
        assert!(output.contains("[2J") && !output.contains(['\u{1b}', '\u{9b}']), "{line}: {output}");
        assert!(!line.ends_with("dot") || !output.contains("J\"]"), "{output}");
    }
    let colored = stage
        .command("why cm/owner")
        .env("CLICOLOR_FORCE", "1")
        .env_remove("NO_COLOR")
        .output()
        .await
        .unwrap();
    assert!(stdout(&colored).contains("\u{1b}[1m") && !stdout(&colored).contains("\u{1b}[2J"));
    let plain =
        stage.command("why cm/owner").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1").output().await.unwrap();
    assert!(!stdout(&plain).contains('\u{1b}'));

    for (line, code) in [
        ("why cm/owner", 0),
        ("plan cm/owner -o dot", 0),
        ("orphans -o json", 0),
        ("completion zsh", 0),
        ("watch cm/owner", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = stage
            .command(line)
            .stdout(writer)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
            .wait_with_output()
            .await
            .unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}: {}", stderr(&output));
    }
}

#[tokio::test]
async fn a_user_who_may_only_read_a_little_gets_an_answer_that_names_its_gaps() {
    let stage = Stage::new("limited").await;
    let (claim, _) = stage.disk("data", "Delete", json!({})).await;
    stage.create(stage.pod_on("n1", "user", &["data"], "Running")).await;
    stage.delete(&claim).await;
    let grant = "role reader --verb=get,list --resource=pvc";
    for line in [grant, "rolebinding reader --role=reader --user=ada"] {
        succeeds(
            stage
                .sandbox
                .kubectl()
                .args(["create", "-n", stage.ns])
                .args(line.split(' '))
                .output()
                .await
                .unwrap(),
        );
    }
    eventually("the role to hold", || async {
        Ok(stage.unmoor("why pvc/data --as ada").await.status.success().then_some(()))
    })
    .await
    .unwrap();
    for line in ["why pvc/data", "plan pvc/data", "orphans"] {
        let answer = stage.json(&format!("{line} --as ada")).await;
        assert_eq!(answer["complete"], false, "{line}");
        assert_says(&answer["gaps"], "you may not list pods");
        assert_says(stage.says(&format!("{line} --as ada")).await, "Incomplete: ");
    }
    insta::assert_snapshot!("incomplete", stage.says("why pvc/data --as ada").await);
    let plan = stage.says("plan pvc/data --as ada").await;
    assert_says(&plan, "its volume may be erased (1.0 GiB)");
    assert_says(&plan, "Storage destroyed: at least 0 B");
    fails(stage.unmoor("why pod/user --as ada").await, "you may not get pods");
}

#[tokio::test]
async fn nothing_is_written_and_secrets_are_asked_for_as_metadata() {
    let stage = Stage::alone("private").await;
    stage
        .create(slow_to_go(with(
            object("v1", "Secret", stage.ns, "key"),
            json!({"stringData": {"key": "hunter2"}}),
        )))
        .await;
    let validations = json!([{"expression": "has(oldObject.data)"}]);
    let rules =
        json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"], "operations": ["*"]}]);
    let admission = |kind: &str, spec: Value| {
        with(object("admissionregistration.k8s.io/v1", kind, "", "secrets"), json!({"spec": spec}))
    };
    stage
        .create(admission(
            "ValidatingAdmissionPolicy",
            json!({"matchConstraints": {"resourceRules": rules}, "validations": validations}),
        ))
        .await;
    stage
        .create(admission(
            "ValidatingAdmissionPolicyBinding",
            json!({"policyName": "secrets", "validationActions": ["Deny"]}),
        ))
        .await;
    for line in ["why secret/key", "plan secret/key", "why ns/private", "plan ns/private", "orphans -A"] {
        assert!(!stage.json(line).await.to_string().contains("aHVudGVyMg"));
    }
    // The policy would allow the delete, which cannot be told from metadata.
    assert_eq!(stage.json("plan secret/key").await["refused"], false);
    let opaque = json!({"apiVersion": "v1", "kind": "Secret", "where": "object.type == owner.metadata.name"});
    let policy = json!({
        "apiVersion": "unmoor.dev/v1alpha1", "kind": "TeardownPolicy", "metadata": {"name": "nosy"},
        "spec": for_postgres(json!({"stages": [crate::cluster::stage("keys", opaque)]})),
    });
    let file = stage.sandbox.dir().join("nosy.json");
    std::fs::write(&file, policy.to_string()).unwrap();
    stage.create(postgres(stage.ns, "db")).await;
    let answer = stage.json(&format!("plan postgresql/db -f {}", file.display())).await;
    assert_says(&answer["gaps"], "only the metadata of Secrets");
    let secret = unmoor_core::kinds::SECRET.clone();
    assert!(!unmoor_core::Object::needs_body(&secret, &unmoor_explain::details(&secret)));
    assert!(
        stage.sandbox.audit().await.unwrap().iter().all(|event| !event.user_agent.starts_with("unmoor/"))
    );
}
