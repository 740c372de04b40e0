//! The table. Paths in `~/.kube/config` start from its folder, and those in flags from the working one.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::lab::{Lab, SECRET};
use super::logins::answering;
use super::setup::Expected::{self, Fails};
use super::setup::Setup;
use crate::cluster::*;

type Case = (&'static str, Setup, Expected);

pub fn all(lab: &Lab) -> impl Iterator<Item = Case> {
    [files, flags, certificates, tokens, proxies, plugins, oidc].into_iter().flat_map(|cases| cases(lab))
}

fn reaches(who: &str) -> Expected {
    Expected::Reaches(who.to_owned())
}

#[rustfmt::skip]
fn files(lab: &Lab) -> Vec<Case> {
    let base = || lab.setup();
    let after = |first: &str| base().file("first", first).env("KUBECONFIG", "~/first:~/.kube/config");
    let broken = format!("users:\n- name: main\n  user: {{token: {SECRET}, ]\n");
    vec![
        ("the default file", base(), reaches("alice in default")),
        ("an empty KUBECONFIG", base().env("KUBECONFIG", ""), reaches("alice in default")),
        ("a missing first file", base().env("KUBECONFIG", "~/missing::~/.kube/config"), reaches("alice in default")),
        ("an empty first file", after(""), reaches("alice in default")),
        ("an empty current-context first", after("current-context: \"\""), reaches("alice in default")),
        ("the first current-context wins", after("current-context: other"), reaches("bob in shop")),
        ("the first user wins", after(&format!("users: [{{name: main, user: {{token: {}}}}}]", lab.bob)), reaches("bob in default")),
        ("empty fields", base().context(json!({"namespace": ""})).cluster(json!({"proxy-url": "", "certificate-authority-data": ""}))
            .user(json!({"token": lab.alice, "tokenFile": "", "client-certificate": "", "as": ""})), reaches("alice in default")),
        ("unused entries that lack fields", after("contexts: [{name: bare, context: {user: main}}]\nusers: [{name: idle, user: {exec: {command: idle, apiVersion: v1, interactiveMode: '', provideClusterInfo: null, env: [{name: A, value: null}]}}}]"), reaches("alice in default")),
        ("an empty UNMOOR_NAMESPACE", base().env("UNMOOR_NAMESPACE", ""), reaches("alice in default")),
        ("--kubeconfig beats KUBECONFIG", after(&broken).flags("--kubeconfig ~/.kube/config"), reaches("alice in default")),
        ("a missing --kubeconfig", base().flags("--kubeconfig ~/missing"), Fails("kubeconfig ~/missing: No such file")),
        ("a folder", base().env("KUBECONFIG", "~"), Fails("kubeconfig ~: Is a directory")),
        ("broken YAML", after(&broken), Fails("kubeconfig ~/first: invalid YAML, or a missing or mistyped field at line 3")),
        ("a mistyped field", after(&format!("users: {SECRET}")), Fails("kubeconfig ~/first: invalid YAML")),
        ("a context that is gone", base().top(json!({"current-context": "gone"})), Fails("~/.kube/config: it has no context \"gone\"")),
        ("a pod without a file", base().in_pod().without_file(), reaches("bob in shop")),
        ("a pod with a file", base().in_pod(), reaches("alice in shop")),
        ("a pod with a broken file", base().in_pod().file(".kube/config", &broken), Fails("~/.kube/config: invalid YAML")),
        ("a pod with --context", base().in_pod().without_file().flags("--context gone"), Fails("it has no context")),
    ]
}

#[rustfmt::skip]
fn flags(lab: &Lab) -> Vec<Case> {
    let base = || lab.setup();
    let (server, silent) = (format!("https://127.0.0.1:{}", lab.port), lab.servers.silent);
    let down = || base().context(json!({"cluster": "down"}));
    vec![
        ("--context", base().flags("--context other"), reaches("bob in shop")),
        ("--user and -n", base().flags("--user other -n shop"), reaches("bob in shop")),
        ("a cluster that is down", down(), Fails("cannot reach the cluster at")),
        ("--cluster", down().flags("--cluster other"), reaches("alice in default")),
        ("--server", down().flags(&format!("--server {server}")), reaches("alice in default")),
        ("--server drops tls-server-name", base().cluster(json!({"tls-server-name": "wrong"})).flags(&format!("-s {server}")), reaches("alice in default")),
        ("--token", base().flags(&format!("--token {}", lab.bob)), reaches("bob in default")),
        ("flags alone", base().without_file().flags(&format!("-s {server} --certificate-authority ca.crt --token {}", lab.bob)), reaches("bob in default")),
        ("empty flags", base().flags("--kubeconfig= --context= --user= --token= --server= --as="), reaches("alice in default")),
        ("an unknown --user", base().flags("--user gone"), Fails("~/.kube/config: it has no user \"gone\"")),
        ("an unknown --cluster", base().flags("--cluster gone"), Fails("~/.kube/config: it has no cluster \"gone\"")),
        ("--as", base().flags("--as carol --as-uid 7 --as-group a --as-group b"), reaches("alice/carol/7/a/b in default")),
        ("as in the file", base().user(json!({"token": lab.alice, "as": "carol", "as-user-extra": {"team": ["red"]}})).flags("--as-group a"), reaches("alice/carol/red/a in default")),
        ("--as-group alone", base().flags("--as-group a"), Fails("add --as")),
        ("--username beside a token", base().flags(&format!("--username me --password {SECRET}")), Fails("both a token and a username")),
        ("--username alone", base().user(json!({})).flags(&format!("--username me --password {SECRET}")), Fails("Unauthorized")),
        ("flags that change nothing", base().flags("--cache-dir ~/cache --disable-compression --request-timeout 0 --insecure-skip-tls-verify=false"), reaches("alice in default")),
        ("--request-timeout", base().flags(&format!("-s http://127.0.0.1:{silent} --request-timeout 100ms")), Fails("timed out")),
    ]
}

#[rustfmt::skip]
fn certificates(lab: &Lab) -> Vec<Case> {
    let base = || lab.setup();
    let data = |file| BASE64_STANDARD.encode(lab.read(file));
    let pair = |certificate, key| base().user(json!({"client-certificate": format!("../../{certificate}"), "client-key": format!("../../{key}")}));
    let distrusting = || base().cluster(json!({"certificate-authority": "../../clients.crt"}));
    vec![
        ("an X.509 v1 certificate", pair("v1.crt", "v1.key"), reaches("v1 in default")),
        ("embedded certificates", base().cluster(json!({"certificate-authority": "", "certificate-authority-data": data("ca.crt")}))
            .user(json!({"client-certificate-data": data("v3.crt"), "client-key-data": data("v3.key")})), reaches("v3 in default")),
        ("--client-certificate", base().flags("--client-certificate v3.crt --client-key v3.key"), reaches("v3 in default")),
        ("another certificate's key", pair("v3.crt", "v1.key"), Fails("~/.kube/config: the client key does not belong")),
        ("a missing key", pair("v3.crt", "gone"), Fails("~/.kube/config: cannot read the client-key: No such file")),
        ("a key in place of its path", pair("v3.crt", &lab.read("v3.key")), Fails("cannot read the client-key")),
        ("a key that is not base64", base().user(json!({"client-certificate-data": data("v3.crt"), "client-key-data": lab.read("v3.key")})), Fails("client-key-data is not base64")),
        ("another authority", distrusting(), Fails("UnknownIssuer")),
        ("--certificate-authority", distrusting().flags("--certificate-authority ca.crt"), reaches("alice in default")),
        ("--insecure-skip-tls-verify", distrusting().flags("--insecure-skip-tls-verify"), reaches("alice in default")),
        ("insecure beside an authority", base().cluster(json!({"insecure-skip-tls-verify": true})), Fails("~/.kube/config: both a certificate authority and")),
        ("a wrong --tls-server-name", base().flags("--tls-server-name wrong"), Fails("not valid for name")),
    ]
}

#[rustfmt::skip]
fn tokens(lab: &Lab) -> Vec<Case> {
    let in_file = || lab.setup().user(json!({"tokenFile": "token"}));
    let line = format!("{}\n", lab.bob);
    vec![
        ("a token file", in_file().file(".kube/token", &line), reaches("bob in default")),
        ("a missing token file", in_file(), Fails("~/.kube/config: cannot read the tokenFile")),
        ("a wrong token", lab.setup().user(json!({"token": SECRET})), Fails("Unauthorized")),
        ("a password in the server's URL", lab.setup().flags(&format!("-s https://me:{SECRET}@127.0.0.1:{}", lab.servers.refusing)), Fails("at https://127.0.0.1:")),
    ]
}

#[rustfmt::skip]
fn proxies(lab: &Lab) -> Vec<Case> {
    let base = || lab.setup();
    // To Go this address is not loopback, yet it leads there.
    let far = || base().cluster(json!({"server": format!("https://0.0.0.0:{}", lab.port), "tls-server-name": "localhost"}));
    let address = format!("me:%40{SECRET}@127.0.0.1:{}", lab.servers.port);
    let (http, socks) = (format!("http://{address}"), format!("socks5://{address}"));
    let proxied = || far().env("HTTPS_PROXY", &http);
    let by = |url: &str| base().cluster(json!({"proxy-url": url}));
    vec![
        ("HTTPS_PROXY", proxied(), reaches("alice in default by http")),
        ("https_proxy without a scheme", far().env("HTTPS_PROXY", "").env("https_proxy", &address), reaches("alice in default by http")),
        ("a password with a bare @", far().env("HTTPS_PROXY", &http.replace("%40", "@")), reaches("alice in default by http")),
        ("SOCKS in HTTPS_PROXY", far().env("HTTPS_PROXY", &socks), reaches("alice in default by socks5")),
        ("variables for others", far().env("HTTP_PROXY", &http).env("ALL_PROXY", &http), reaches("alice in default")),
        ("loopback is exempt", base().env("HTTPS_PROXY", &http), reaches("alice in default")),
        ("NO_PROXY", proxied().env("NO_PROXY", "a.test, 0.0.0.0,"), reaches("alice in default")),
        ("a range in no_proxy", proxied().env("no_proxy", "0.0.0.0/8"), reaches("alice in default")),
        ("* in NO_PROXY", proxied().env("NO_PROXY", "a.test,*"), reaches("alice in default")),
        ("the port in NO_PROXY", proxied().env("NO_PROXY", &format!("0.0.0.0:{}", lab.port)), reaches("alice in default")),
        ("another port in NO_PROXY", proxied().env("NO_PROXY", "0.0.0.0:1"), reaches("alice in default by http")),
        ("proxy-url knows no exemption", by(&http).env("NO_PROXY", "*"), reaches("alice in default by http")),
        ("proxy-url with TLS", by(&format!("https://{address}")), reaches("alice in default by https")),
        ("proxy-url with SOCKS", by(&socks).env("HTTPS_PROXY", &http), reaches("alice in default by socks5")),
        ("a wrong proxy password", by(&http.replace("%40", "")), Fails("proxy authorization required")),
        ("a wrong SOCKS password", by(&socks.replace("%40", "")), Fails("the proxy socks5://127.0.0.1:")),
        ("a proxy that is down", by(&format!("http://me:{SECRET}@127.0.0.1:{}", lab.servers.refusing)), Fails("the proxy http://127.0.0.1:")),
        ("an unknown kind of proxy", by(&format!("ftp://{address}")), Fails("~/.kube/config: proxy-url is not an http")),
    ]
}

#[rustfmt::skip]
fn plugins(lab: &Lab) -> Vec<Case> {
    let running = |script: &str| lab.with_plugin(script, json!({}));
    let token = answering(json!({"token": lab.bob}));
    let not_run = |change| lab.with_plugin(&token, change).plugin_runs(0);
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1);
    let checking = format!(r#"[ "$1$KEY" = {SECRET}{SECRET} ]; echo "$KUBERNETES_EXEC_INFO" | grep '"interactive":false' | grep -q '"server":"https:'; {token}"#);
    vec![
        ("a plugin's token", running(&token), reaches("bob in default")),
        ("a plugin's token that expires", running(&answering(json!({"token": lab.bob, "expirationTimestamp": soon}))), reaches("bob in default")),
        ("a plugin's certificate", running(&answering(json!({"clientCertificateData": lab.read("v1.crt"), "clientKeyData": lab.read("v1.key")}))), reaches("v1 in default")),
        ("what a plugin is told", lab.with_plugin(&checking, json!({"provideClusterInfo": true, "interactiveMode": "IfAvailable"})), reaches("bob in default")),
        ("--token beats a plugin", not_run(json!({})).flags(&format!("--token {}", lab.alice)), reaches("alice in default")),
        ("a plugin that fails", running(&format!("{token}; echo Log in first >&2; exit 3")), Fails("Log in first\nerror: cannot use the kubeconfig ~/.kube/config: the exec plugin")),
        ("a plugin that prints a bare token", running(&format!("echo {SECRET}")), Fails("its output is not a JSON object")),
        ("a plugin of another version", lab.with_plugin(&token, json!({"apiVersion": "client.authentication.k8s.io/v1beta1"})), Fails("it is no ExecCredential of")),
        ("a missing plugin", not_run(json!({"command": "unmoor-no-such-plugin-4f1c9e", "installHint": "Ask\nyour admin"})), Fails("(os error 2). Ask your admin")),
        ("a plugin that needs a terminal", not_run(json!({"interactiveMode": "Always"})), Fails("needs a terminal")),
    ]
}

#[rustfmt::skip]
fn oidc(lab: &Lab) -> Vec<Case> {
    vec![
        ("a valid ID token", lab.with_oidc(json!({"id-token": lab.alice})), reaches("alice in default")),
        ("an expired ID token", lab.with_oidc(json!({})), reaches("bob in default")),
        ("a public client without an ID token", lab.with_oidc(json!({"client-id": "public", "client-secret": "", "id-token": ""})), reaches("bob in default")),
        ("a revoked refresh token", lab.with_oidc(json!({"refresh-token": format!("revoked-{SECRET}")})), Fails("no longer takes the refresh-token")),
        ("no refresh token", lab.with_oidc(json!({"refresh-token": ""})), Fails("has no refresh-token")),
        ("an issuer of another authority", lab.with_oidc(json!({"idp-certificate-authority": "clients.crt"})), Fails("no answer from the issuer")),
        ("an unknown auth-provider", lab.setup().user(json!({"auth-provider": {"name": "none"}})), Fails("no auth-provider \"none\"")),
    ]
}
