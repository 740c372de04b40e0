//! Forced edits, beside the API server's dry run of each.

use super::repo::*;

/// `object | field | its new value | exit code | what the API server says`. `POD` and `BOX` are the pod template and its container.
const EDITS: &str = r#"
files | /metadata/labels/chart | "2.0" | 0 | valid
files | /metadata/annotations | {example.com/Note: a b, kubernetes.io/description: c} | 0 | valid
files | /metadata/labels | {a b: c} | 5 | invalid
files | /metadata/labels | {a b: ""} | 5 | invalid
files | /metadata/annotations | {a/b/c: ""} | 5 | invalid
files | /metadata/annotations | {volume.beta.kubernetes.io/storage-class: a} | 5 | invalid
files | /metadata/finalizers | [not qualified] | 5 | invalid
files | /metadata/uid | another | 5 | invalid
files | /metadata/resourceVersion | "1" | 5 | invalid
files | /spec/selector | {} | 5 | invalid
db | /spec/replicas | 1 | 0 | valid
db | /spec/replicas | 2 | 0 | valid
db | /spec/minReadySeconds | -1 | 5 | invalid
db | /spec/volumeClaimTemplates/0/spec/volumeAttributesClassName | gold | 4 | invalid
db | POD/metadata/labels/chart | "2.0" | 0 | valid
db | POD/metadata/labels/app | other | 5 | invalid
db | POD/metadata/labels | null | 5 | invalid
db | POD/metadata/annotations | {sidecar.istio.io/inject: false} | 5 | invalid
db | POD/spec/volumes | [] | 0 | valid
db | BOX/image | postgres:18 | 0 | valid
db | BOX/env/0/value | debug | 0 | valid
db | BOX/env/0/value | false | 5 | invalid
db | BOX/env/1/valueFrom/secretKeyRef/name | "" | 5 | invalid
db | BOX/env/1/valueFrom/secretKeyRef/key | null | 5 | invalid
db | BOX/readinessProbe/httpGet | null | 5 | invalid
db | BOX/resources/requests/cpu | 0.7 | 5 | invalid
db | BOX/resources/requests/cpu | 0.4 | 5 | valid
cache | /spec/minReadySeconds | -1 | 0 | invalid
"#;
const CONTAINER: &str = "/spec/template/spec/containers/0";

/// It has fields that the API server leaves out, fills in and rewrites.
fn database() -> Value {
    let container = json!({
        "name": "db",
        "image": "postgres:17",
        "env": [{"name": "LOG", "value": ""}, {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}],
        "ports": [{"containerPort": 5432}],
        "readinessProbe": {"httpGet": {"port": 80}, "initialDelaySeconds": 0},
        "resources": {"requests": {"cpu": 0.5, "memory": "1024Mi"}, "limits": {"cpu": 0.6}},
        "volumeMounts": [{"name": "pgdata", "mountPath": "/data", "readOnly": false, "subPath": ""}],
    });
    edited(&set("db", 1, "Delete", "Retain"), "/spec/template/spec/containers", json!([container]))
}

async fn check(namespace: &str, apply: &str) {
    let repo = Repo::new(namespace).await;
    let objects = [disk("files"), database(), set("cache", 1, "Retain", "Retain")];
    repo.save("old.yaml", &objects);
    succeeds(repo.kubectl(&format!("{apply} -f old.yaml")).await);
    repo.provision(&repo.ns, 3, |_| "Delete").await;
    for row in EDITS.trim().lines() {
        let [object, field, value, code, verdict] = row.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let object = objects.iter().find(|it| name(it) == object).unwrap();
        let field = field.replace("POD", "/spec/template").replace("BOX", CONTAINER);
        repo.save("one.yaml", &[edited(object, &field, serde_saphyr::from_str(value).unwrap())]);
        let answer = repo.diff("-f one.yaml --force").await;
        assert_eq!(answer.code.to_string(), code, "{row}: {:#}", answer.json);
        let tried = repo.kubectl(&format!("{apply} -f one.yaml --dry-run=server")).await;
        assert_eq!(tried.status.success(), verdict == "valid", "{row}: {tried:?}");
    }
    repo.change(
        &[edited(&objects[1], "/spec/minReadySeconds", json!(-1)), disk("files"), objects[2].clone()],
        "--force",
    )
    .await
    .is("5 unjudged: pgdata-db-0")
    .says("deletes it if the edit is invalid");
    let grown = with(disk("files"), asking_for("2Gi"));
    for (labels, brief) in [(json!({}), "0 refused: files"), (json!({"a b": "c"}), "5 unjudged: files")] {
        repo.save("one.yaml", &[edited(&grown, "/metadata/labels", labels)]);
        repo.diff("-f one.yaml --force").await.is(brief);
    }
}

#[tokio::test]
async fn a_forced_edit_that_may_be_invalid_is_not_called_safe() {
    tokio::join!(check("forced-client", "apply"), check("forced-server", "apply --server-side"));
}
