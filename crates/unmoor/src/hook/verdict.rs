//! Whether unmoor is being removed.

use std::collections::BTreeMap;

use serde_json::Value;
use unmoor_api::Home;
use unmoor_core::{items, text};

use super::evidence::{Application, Evidence};

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Removing,
    /// Someone has uninstalled it, so the release's removal strands nothing.
    Gone,
    /// Nobody is waiting to remove the rest.
    Staying(String),
    Unknown(String),
}

impl Evidence {
    pub fn verdict(&self, release: &str, last_readable: u32) -> Verdict {
        let unknown = |what: &str, error| Some(Verdict::Unknown(format!("{what} cannot be read: {error}")));
        let verdict = match (&self.application, &self.records, &self.definition) {
            // Argo CD keeps no record of Helm's, so one that is there is from before it took over.
            (Ok(Some(application)), ..) if !application.found.is_empty() => Some(of_application(application)),
            (_, Ok(records), _) if !records.is_empty() => {
                Some(of_records(records, &self.home, release, last_readable))
            }
            (Err(error), ..) => unknown("its Job or its Argo CD Application", error),
            (_, Err(error), _) => unknown("Helm's record of the release", error),
            (.., Err(error)) => unknown("its definition", error),
            (Ok(Some(Application { name, .. })), ..) => {
                Some(Verdict::Unknown(format!("the Argo CD Application {name} is not in this cluster")))
            }
            (.., Ok(definition)) => definition
                .as_ref()
                .filter(|found| found["annotations"]["meta.helm.sh/release-name"].is_string())
                .map(|_| {
                    Verdict::Unknown(format!(
                        "Helm installed unmoor, but no record of {release} can be found"
                    ))
                }),
        };
        match verdict {
            Some(Verdict::Unknown(_)) if matches!(self.definition, Ok(None)) => Verdict::Gone,
            Some(verdict) => verdict,
            None => Verdict::Staying("this hook was applied by neither Helm nor Argo CD".to_owned()),
        }
    }
}

fn of_application(Application { name, found }: &Application) -> Verdict {
    // Argo CD holds an Application with this finalizer while its pre-delete hooks run.
    let runs_hooks = |application: &Value| {
        application["deletionTimestamp"].is_string()
            && items(&application["finalizers"]).any(|name| name == "pre-delete-finalizer.argocd.argoproj.io")
    };
    if found.iter().any(runs_hooks) {
        Verdict::Removing
    } else {
        Verdict::Staying(format!("the Argo CD Application {name} is not being deleted"))
    }
}

/// Only the latest revision counts: after a rollback, an earlier one stays `uninstalling`.
fn of_records(records: &[Value], home: &Home, release: &str, last_readable: u32) -> Verdict {
    let mut latest: BTreeMap<&str, (u32, &str)> = BTreeMap::new();
    for record in records {
        let revision = text(&record["name"]).rsplit(".v").next().and_then(|digits| digits.parse().ok());
        let known = latest.entry(text(&record["namespace"])).or_default();
        *known = (*known).max((revision.unwrap_or(last_readable), text(&record["labels"]["status"])));
    }
    let mut candidates = latest.values();
    match (latest.get(home.name()), candidates.next(), candidates.next()) {
        (Some((revision, status)), ..) | (None, Some((revision, status)), None)
            if *revision < last_readable =>
        {
            match *status {
                "uninstalling" => Verdict::Removing,
                _ => Verdict::Staying(format!("the release {release} is {status}, not uninstalling")),
            }
        }
        (None, _, Some(_)) => Verdict::Unknown(format!("several namespaces have a release {release}")),
        _ => Verdict::Unknown(format!("the release {release} may be past revision {last_readable}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use unmoor_runtime::Error;

    use super::*;

    fn record(namespace: &str, revision: u32, status: &str) -> Value {
        json!({"namespace": namespace, "name": format!("sh.helm.release.v1.a.v{revision}"), "labels": {"status": status}})
    }

    fn installed_by_helm(records: Result<Vec<Value>, Error>) -> Evidence {
        let definition = json!({"annotations": {"meta.helm.sh/release-name": "a"}});
        Evidence {
            home: Home::default(),
            job: Value::Null,
            records,
            application: Ok(None),
            definition: Ok(Some(definition)),
        }
    }

    fn sort(evidence: &Evidence) -> &'static str {
        match evidence.verdict("a", 100) {
            Verdict::Removing => "removing",
            Verdict::Gone => "gone",
            Verdict::Staying(_) => "staying",
            Verdict::Unknown(_) => "unknown",
        }
    }

    #[test]
    fn only_the_latest_record_of_this_release_is_consent() {
        let home = |revision, status| record(Home::default().name(), revision, status);
        for (records, expected) in [
            (vec![home(9, "superseded"), home(10, "uninstalling")], "removing"),
            (vec![home(10, "deployed"), home(9, "uninstalling")], "staying"),
            (vec![record("flux-system", 1, "uninstalling")], "removing"),
            (vec![record("other", 2, "uninstalling"), home(1, "deployed")], "staying"),
            (vec![record("a", 1, "uninstalling"), record("b", 1, "deployed")], "unknown"),
            (vec![home(100, "uninstalling")], "unknown"),
            (vec![], "unknown"),
        ] {
            assert_eq!(sort(&installed_by_helm(Ok(records.clone()))), expected, "{records:?}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_no_consent_and_holds_up_nothing_once_unmoor_is_gone() {
        let blind = || installed_by_helm(Err(Error::Transport("timed out".to_owned())));
        assert_eq!(sort(&blind()), "unknown");
        assert_eq!(sort(&Evidence { definition: Ok(Some(json!({}))), ..blind() }), "unknown");
        assert_eq!(sort(&Evidence { definition: Ok(None), ..blind() }), "gone");
    }
}
