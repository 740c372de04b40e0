//! Asks the API server for the definitions and rights that a program needs, before any work does.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use unmoor_api::names::{API_VERSION, GROUP};
use unmoor_core::{items, rule_allows};
use unmoor_runtime::{Api, Error, Lane, Troubles};

const UNCHECKED: [&str; 2] = ["leases", "securitycontextconstraints"];
const WHILE_UNMET: Duration = Duration::from_secs(1);
const WHILE_MET: Duration = Duration::from_secs(10);

/// What the checks of some [`Needs`] have found.
pub struct Checks {
    /// An error also before the first check, and if the last could not be made.
    pub(crate) met: watch::Receiver<Result<(), String>>,
    /// What was missing at the last check that could be made.
    pub(crate) missing: watch::Receiver<Option<String>>,
}

/// Rights, and with them a definition for each of unmoor's own resources that they name.
#[derive(Clone, Debug, Default)]
pub struct Needs(Vec<Right>);

#[derive(Clone, Debug)]
struct Right {
    /// Empty for the whole cluster.
    namespace: String,
    group: String,
    resource: String,
    verb: String,
}

impl Needs {
    /// What these Roles and ClusterRoles grant, apart from Leases and what only admits a pod.
    pub fn granted_by(roles: &[Value]) -> Needs {
        let mut rights = Vec::new();
        for (role, rule) in roles.iter().flat_map(|role| items(&role["rules"]).map(move |rule| (role, rule)))
        {
            let namespace = role["metadata"]["namespace"].as_str().unwrap_or_default();
            for group in words(&rule["apiGroups"]) {
                for resource in words(&rule["resources"]).filter(|resource| !UNCHECKED.contains(resource)) {
                    rights.extend(words(&rule["verbs"]).map(|verb| Right {
                        namespace: namespace.to_owned(),
                        group: group.to_owned(),
                        resource: resource.to_owned(),
                        verb: verb.to_owned(),
                    }));
                }
            }
        }
        Needs(rights)
    }

    /// Checks now and then, and soon after any request has been forbidden.
    pub fn keep_checking(self, api: Api) -> Checks {
        let ((tell_met, met), (tell_missing, missing)) =
            (watch::channel(Err("starting".to_owned())), watch::channel(None));
        tokio::spawn(async move {
            loop {
                let unmet =
                    self.unmet(&api).await.inspect(|unmet| drop(tell_missing.send_replace(unmet.clone())));
                let unmet = unmet
                    .unwrap_or_else(|error| Some(format!("cannot check definitions and rights: {error}")));
                let earlier = tell_met.send_replace(unmet.clone().map_or(Ok(()), Err)).err();
                if let Some(trouble) = unmet.as_ref().filter(|_| unmet != earlier) {
                    tracing::error!("{trouble}");
                }
                sleep(WHILE_UNMET).await;
                if unmet.is_none() {
                    let _ = timeout(WHILE_MET - WHILE_UNMET, api.was_forbidden()).await;
                }
            }
        });
        Checks { met, missing }
    }

    /// Names all that is missing, and what would mend it.
    async fn unmet(&self, api: &Api) -> Result<Option<String>, Error> {
        let (undefined, denied) = tokio::try_join!(self.undefined(api), self.denied(api))?;
        Ok(Troubles { undefined, denied, other: None }.message())
    }

    async fn undefined(&self, api: &Api) -> Result<Vec<String>, Error> {
        let served: Value = match api.get(&format!("/apis/{API_VERSION}"), Lane::Urgent).await {
            Err(error) if error.code() == Some(404) => Value::Null,
            answer => answer?,
        };
        let own = self.0.iter().filter(|right| right.group == GROUP && !right.resource.contains('/'));
        let is_missing = |right: &&Right| items(&served["resources"]).all(|it| it["name"] != right.resource);
        Ok(own.filter(is_missing).map(Right::name).collect::<BTreeSet<_>>().into_iter().collect())
    }

    async fn denied(&self, api: &Api) -> Result<Vec<String>, Error> {
        let listed = api.review_rules(api.home().name()).await?;
        let unlisted =
            self.0.iter().filter(|right| !items(&listed["resourceRules"]).any(|rule| right.is_in(rule)));
        // Some authorizers cannot list what they allow, and must be asked for each right.
        let answers = unlisted.map(async |right| {
            let is_allowed = listed["incomplete"] == true && right.is_allowed(api).await?;
            Ok::<_, Error>((!is_allowed).then_some(right))
        });
        let mut verbs = BTreeMap::<String, BTreeSet<&str>>::new();
        for right in try_join_all(answers).await?.into_iter().flatten() {
            verbs.entry(right.name()).or_default().insert(&right.verb);
        }
        Ok(verbs
            .into_iter()
            .map(|(name, verbs)| format!("{} {name}", Vec::from_iter(verbs).join("/")))
            .collect())
    }
}

impl Right {
    /// As kubectl spells it.
    fn name(&self) -> String {
        let (plural, part) = self.resource.split_at(self.resource.find('/').unwrap_or(self.resource.len()));
        format!("{plural}{}{}{part}", if self.group.is_empty() { "" } else { "." }, self.group)
    }

    fn is_in(&self, rule: &Value) -> bool {
        rule_allows(rule, &self.group, &self.resource, &self.verb)
    }

    async fn is_allowed(&self, api: &Api) -> Result<bool, Error> {
        let (resource, subresource) = self.resource.split_once('/').unwrap_or((&self.resource, ""));
        let attributes = json!({"namespace": self.namespace, "group": self.group, "resource": resource, "subresource": subresource, "verb": self.verb});
        api.review_access(attributes).await
    }
}

fn words(list: &Value) -> impl Iterator<Item = &str> {
    items(list).filter_map(Value::as_str)
}
