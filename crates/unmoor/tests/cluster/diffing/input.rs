//! Files as people and tools write them, and what is printed.

use super::repo::*;

const PASSWORD: &str = "hunter2-do-not-print";

fn secret() -> Value {
    with(
        edited(&settings("key"), "/data", Value::Null),
        json!({"kind": "Secret", "stringData": {"password": PASSWORD}}),
    )
}

fn printed(output: &std::process::Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

#[tokio::test]
async fn every_form_of_the_same_manifests_gives_the_same_answer() {
    let repo = Repo::new("forms").await;
    repo.deploy(&[disk("files"), disk("gone"), secret()], 2).await;
    let new = [disk("files"), secret()];
    let (text, list) = (yaml(&new), json!({"apiVersion": "v1", "kind": "List", "items": new}));
    let exported = succeeds(repo.kubectl("get pvc/files secret/key -o yaml").await);
    for form in [
        format!("# all\n---\n---\n{text}---\n# nothing\n...\n").into_bytes(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{list:#}").into_bytes(),
        format!("{}\n{}", new[0], new[1]).into_bytes(),
        yaml(&[list]).into_bytes(),
        exported.into_bytes(),
    ] {
        Answer::of(repo.piped("-f - --from old.yaml -o json", &form).await).is("4 destroyed: gone");
    }
    repo.save("tree/a/b/claim.yml", &new[..1]);
    repo.write("tree/key.json", new[1].to_string());
    repo.write("tree/README.md", "# not: [a manifest");
    repo.write("tree/empty.yaml", "");
    repo.diff("-f tree -R --from old.yaml").await.is("4 destroyed: gone");
    repo.diff("-f tree/key.json -f tree/a/b --from old.yaml").await.is("4 destroyed: gone");
    repo.diff("-f tree --from old.yaml").await.is("4 destroyed: files gone");

    repo.write("tree/kustomization.yaml", "resources: [a/b/claim.yml, key.json]");
    repo.diff("-k tree --from old.yaml").await.is("4 destroyed: gone");
    repo.save("one.yaml", &[secret()]);
    repo.diff("-f one.yaml --from tree").await.is("4 destroyed: files");
    fails(repo.output("-f tree -R").await, "tree has a kustomization; give it with -k");
    repo.write("tree/kustomization.yaml", "resources: [missing.yaml]");
    fails(repo.output("-k tree").await, "missing.yaml: no such file");
}

#[tokio::test]
async fn bad_input_is_an_error_with_its_place_and_no_secret_is_printed() {
    let repo = Repo::new("bad-input").await;
    let start = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData:\n  password:";
    let claim = yaml(&[disk("data")]);
    for (content, says) in [
        (String::new(), "bad.yaml is empty"),
        ("# Source: a\n---\n---\n".to_owned(), "the renderer failed"),
        ("{apiVersion: v1, kind: List, items: []}".to_owned(), "is empty"),
        (format!("{start} \"{PASSWORD}\n"), "bad.yaml: not valid YAML or JSON at line "),
        (format!("{start} *{PASSWORD}\n"), "at line 6"),
        (format!("{start} !!int {PASSWORD}\n"), "at line 6"),
        (format!("{start} !!binary {PASSWORD}\n"), "at line 6"),
        (format!("{start} {PASSWORD}: a: b\n"), "at line 6"),
        (format!("{start} {{{{ {PASSWORD} }}}}\n"), "render it first"),
        (format!("{start} a\n---\npassword: {PASSWORD}\n"), "has no apiVersion or no kind, at line 8"),
        (claim.replace("name: data", "name: \"{{ .Release.Name }}\""), "render it first"),
        (
            claim.replace("1Gi", "1 GB"),
            "bad.yaml:2: this PersistentVolumeClaim asks for storage that is not a size",
        ),
        (claim.replace("name: data", "name: 12"), "put it in quotes"),
        (" ".repeat(17 << 20), "limit of 16 MiB"),
    ] {
        repo.write("bad.yaml", content);
        repo.save("good.yaml", &[secret()]);
        for line in ["-f bad.yaml", "-f good.yaml --from bad.yaml"] {
            let output = repo.output(line).await;
            assert!(output.status.code() == Some(1) && !printed(&output).contains(PASSWORD), "{output:?}");
            fails(output, says);
        }
    }
    for number in 0..5 {
        repo.write(&format!("large/{number}.yaml"), "");
        std::fs::File::create(repo.path(&format!("large/{number}.yaml"))).unwrap().set_len(15 << 20).unwrap();
    }
    fails(repo.output("-f large").await, "limit of 64 MiB");
    fails(repo.output("-f - --from -").await, "only once");
    repo.write("built/kustomization.yaml", format!("secretGenerator: [{{name: a, literals: [{PASSWORD}]}}]"));
    assert!(!fails(repo.output("-k built").await, "may quote a Secret").contains(PASSWORD));
}

#[tokio::test]
async fn a_loss_leads_the_answer_until_it_is_allowed() {
    let repo = Repo::new("output").await;
    repo.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
    repo.save("chart/templates/app.yaml", &[secret(), settings("other"), web("web", &["uploads"])]);
    repo.save("chart/templates/storage.yaml", &[disk("uploads"), set("db", 2, "Retain", "Delete")]);
    repo.helm("install shop chart").await;
    repo.provision(&repo.ns, 3, |claim| if claim == "uploads" { "Retain" } else { "Delete" }).await;
    let diff = async |flags: &str| {
        let rendered = repo.helm("template shop chart").await;
        let mut command = repo.command();
        command.env("RUST_LOG", "trace");
        let output = repo
            .run(command, &format!("-f - --helm-release shop -n {} {flags}", repo.ns), rendered.as_bytes())
            .await;
        assert!(!printed(&output).contains(PASSWORD) && !printed(&output).contains("aHVudGVy"));
        output
    };
    repo.save("chart/templates/app.yaml", &[web("site", &["uploads"])]);
    for format in ["text", "markdown"] {
        let quiet = diff(&format!("-o {format}")).await;
        assert_eq!(
            (quiet.status.code(), printed(&quiet).trim_matches(['*', '\n'])),
            (Some(0), "No storage is affected")
        );
    }

    repo.save("chart/templates/app.yaml", &[secret(), web("web", &["media"])]);
    repo.save("chart/templates/storage.yaml", &[disk("media"), set("db", 1, "Retain", "Delete")]);
    let text = String::from_utf8(diff("").await.stdout).unwrap();
    insta::assert_snapshot!("text", text);
    insta::assert_snapshot!("markdown", String::from_utf8(diff("-o markdown").await.stdout).unwrap());
    let item = &Answer::of(diff("-o json").await).json["destroyed"][0];
    let fields = ["kind", "namespace", "name", "bytes"].map(|field| item[field].clone());
    assert_eq!(json!(fields), json!(["PersistentVolumeClaim", repo.ns, "pgdata-db-1", 1 << 30]));

    repo.write(
        "allowed",
        format!("\u{feff}# replaced\r\n {0}/uploads  # by media\r\n\r\n{0}/other", repo.ns),
    );
    for (flags, code) in [
        (text.lines().last().unwrap().split_once(": ").unwrap().1, 0),
        ("--allow-file allowed", 4),
        ("--allow-file allowed --fail-on recoverable,stranded", 0),
        ("--allow uploads,pgdata-db-1", 4),
        ("--allow 'diff-output/*'", 1),
        ("--fail-on everything", 2),
    ] {
        assert_eq!(diff(flags).await.status.code(), Some(code), "{flags}");
    }
}

#[tokio::test]
async fn a_forgotten_namespace_is_not_called_safe() {
    let repo = Repo::new("forgotten").await;
    repo.deploy(&[disk("files")], 1).await;
    repo.save("new.yaml", &[settings("other")]);
    Answer::of(repo.run(repo.command(), "-f new.yaml --from old.yaml -o json", b"").await)
        .is("5 unjudged: files")
        .says("with -n");
    Answer::of(repo.run(repo.command(), "-f new.yaml --from old.yaml -o json -n mistyped", b"").await)
        .is("5 unjudged: files");
}
