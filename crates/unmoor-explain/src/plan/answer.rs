//! The answer of `unmoor plan`, as its JSON has it.

use serde::Serialize;

use crate::reference::Reference;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub object: Reference,
    /// Admission would refuse the delete itself. The rest holds once that is lifted.
    pub refused: bool,
    /// All that is gone once every wait has cleared, the object first.
    pub removes: Vec<Removal>,
    pub keeps: Vec<Kept>,
    pub waits: Vec<Wait>,
    pub warnings: Vec<String>,
    /// Why more may be destroyed than is counted.
    #[serde(skip)]
    pub unforeseen: Vec<String>,
    pub destroyed_bytes: u64,
    pub kept_bytes: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    pub object: Reference,
    pub uid: String,
    #[serde(flatten)]
    pub route: Route,
    /// The object that takes this one along.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<Reference>,
    /// It is being deleted already.
    pub terminating: bool,
    /// The storage that is erased with it.
    pub bytes: u64,
    /// For a catalogued owner's claim: the setting of its operator that would keep it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_by: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "by")]
pub enum Route {
    Request,
    /// A request that leaves the dependents. Only `diff` has one.
    Orphaning,
    OwnerReference,
    Namespace,
    Definition,
    Policy {
        policy: String,
        stage: String,
    },
    ReclaimPolicy,
    /// One of unmoor's own kinds removes what was made for it.
    Unmoor,
    /// Its delete was asked for earlier, and a pod or a claim that goes was holding it.
    Pending,
    /// A controller deletes it with an object that lists it.
    Managed {
        tool: &'static str,
        /// A person must confirm it there first.
        confirm: bool,
    },
    /// Its owner's operator has it deleted.
    Operator {
        operator: String,
        /// Why that is only the worse of two cases.
        #[serde(skip_serializing_if = "Option::is_none")]
        doubt: Option<String>,
    },
}

impl Route {
    /// `with` is what takes the object along.
    pub fn describe(&self, with: &str) -> String {
        match self {
            Route::Request | Route::Orphaning => "as asked".to_owned(),
            Route::OwnerReference => format!("owned by {with}"),
            Route::Namespace => format!("in {with}"),
            Route::Definition => format!("defined by {with}"),
            Route::Policy { policy, stage } => format!("policy {policy}, stage {stage}"),
            Route::ReclaimPolicy => format!("reclaimed with {with}"),
            Route::Unmoor => format!("made for {with}"),
            Route::Managed { tool, .. } => format!("deleted by {tool} with {with}"),
            Route::Operator { operator, doubt: None } => format!("deleted by {operator} with {with}"),
            Route::Operator { operator, .. } => format!("may be deleted by {operator} with {with}"),
            Route::Pending => format!("its delete is pending, and {with} holds it"),
        }
    }

    pub fn doubt(&self) -> Option<&str> {
        if let Route::Operator { doubt, .. } = self { doubt.as_deref() } else { None }
    }
}

#[derive(Debug, Serialize)]
pub struct Kept {
    pub object: Reference,
    pub message: String,
    pub bytes: u64,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Wait {
    /// What is in the way.
    pub object: Reference,
    /// Whose deletion it holds up.
    pub holds: Reference,
    pub message: String,
    pub guess: bool,
}
