//! Credentials that run out: those of exec plugins and of OIDC.

use std::os::unix::fs::PermissionsExt;

use super::lab::{Lab, SECRET, Tool};
use super::setup::Setup;
use crate::cluster::*;

/// A JWT whose claims are `{"exp":1}`.
const EXPIRED: &str = "e30.eyJleHAiOjF9.e30";
const VERSION: &str = "client.authentication.k8s.io/v1";

/// A line of shell that prints a plugin's answer.
pub fn answering(status: Value) -> String {
    format!("printf %s '{}'", json!({"apiVersion": VERSION, "kind": "ExecCredential", "status": status}))
}

impl Lab {
    pub fn with_plugin(&self, script: &str, change: Value) -> Setup {
        let exec = json!({
            "apiVersion": VERSION, "command": "./plugin", "interactiveMode": "Never",
            "args": [SECRET], "env": [{"name": "KEY", "value": SECRET}],
        });
        let script = format!("#!/bin/sh -e\necho >> \"$HOME/runs\"\n{script}\n");
        self.setup().user(json!({"exec": with(exec, change)})).file(".kube/plugin", &script).plugin_runs(1)
    }

    /// Its ID token has expired, and the issuer hands out bob's.
    pub fn with_oidc(&self, change: Value) -> Setup {
        let config = json!({
            "idp-issuer-url": format!("https://127.0.0.1:{}/", self.servers.port), "idp-certificate-authority": "ca.crt",
            "client-id": "private", "client-secret": SECRET, "id-token": EXPIRED, "refresh-token": SECRET,
        });
        self.setup().user(json!({"auth-provider": {"name": "oidc", "config": with(config, change)}}))
    }
}

#[tokio::test]
async fn kubectl_and_unmoor_take_turns_with_a_rotating_refresh_token() {
    let Some(lab) = Lab::start().await else { return };
    let setup = lab.with_oidc(json!({})).context(json!({"namespace": "shop"}));
    let home = lab.home(&setup);
    let (link, file) = (home.join(".kube/config"), home.join("linked"));
    std::fs::rename(&link, &file).unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    let kubectl = async |words: &str| {
        succeeds(lab.command(Tool::Kubectl, &setup, &home).args(words.split(' ')).output().await.unwrap())
    };
    let before = kubectl("config view --raw").await;
    for tool in [Tool::Unmoor, Tool::Kubectl, Tool::Unmoor] {
        let run = lab.run(tool, &setup, &home).await;
        assert_eq!((run.reached.as_deref(), &*run.errors), (Some("bob in shop"), ""), "{tool:?}");
        assert!(link.is_symlink() && file.metadata().unwrap().permissions().mode() & 0o777 == 0o700);
        kubectl(&format!("config set-credentials main --auth-provider-arg=id-token={EXPIRED}")).await;
    }
    let rotated = before
        .replace(&format!("refresh-token: {SECRET}"), &format!("refresh-token: {SECRET}-next-next-next"));
    assert_eq!(kubectl("config view --raw").await, rotated);
}

#[tokio::test]
async fn a_plugin_runs_again_once_its_credential_has_expired_or_is_refused() {
    let Some(lab) = Lab::start().await else { return };
    let in_turn = |first: Value, later: Value| {
        let script =
            format!("if [ $(wc -l < ~/runs) = 1 ]; then {}; else {}; fi", answering(first), answering(later));
        lab.with_plugin(&script, json!({}))
    };
    let certificate =
        json!({"clientCertificateData": lab.read("v3.crt"), "clientKeyData": lab.read("v3.key")});
    let setup =
        in_turn(json!({"token": lab.alice, "expirationTimestamp": "2001-01-01T00:00:00Z"}), certificate);
    let run = lab.run(Tool::Unmoor, &setup, &lab.home(&setup)).await;
    assert_eq!((run.reached.as_deref(), run.plugin_runs), (Some("v3 in default"), 2), "{}", run.errors);

    let setup = in_turn(json!({"token": SECRET}), json!({"token": lab.bob}));
    let home = lab.home(&setup);
    let mut operator = lab.command(Tool::Unmoor, &setup, &home);
    let _operator = operator.arg("operator").stderr(std::process::Stdio::null()).spawn().unwrap();
    let ran_twice = || async { Ok(std::fs::read(home.join("runs")).ok().filter(|runs| runs.len() == 2)) };
    eventually("the plugin to run again", ran_twice).await.unwrap();
}
