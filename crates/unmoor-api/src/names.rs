//! Labels, annotations and finalizers. Clusters store these, so none may ever change.

pub const GROUP: &str = "unmoor.dev";
pub const API_VERSION: &str = "unmoor.dev/v1alpha1";

/// Holds an owner until every policy's `stages` are done.
pub const TEARDOWN_FINALIZER: &str = "unmoor.dev/teardown";
/// Holds a policy until its live owners are released, and its role until its teardowns have ended.
pub const POLICY_FINALIZER: &str = "unmoor.dev/policy";

/// `"true"` keeps an object. On an owner it keeps everything that the owner has.
pub const KEEP_ANNOTATION: &str = "unmoor.dev/keep";
/// On a policy's role that is being deleted: what still needs it.
pub const WAITING_ANNOTATION: &str = "unmoor.dev/waiting-for";

pub const OWNER_UID_LABEL: &str = "unmoor.dev/owner-uid";
pub const POLICY_LABEL: &str = "unmoor.dev/policy";
/// On a slice: the Teardown that it is part of.
pub const TEARDOWN_LABEL: &str = "unmoor.dev/teardown";
/// On a slice: the namespace of its objects, empty for cluster-scoped ones.
pub const NAMESPACE_LABEL: &str = "unmoor.dev/namespace";
/// A ClusterRole with this label set to `"true"` adds its rules to the operator's.
pub const AGGREGATE_LABEL: &str = "unmoor.dev/aggregate-to-operator";

pub const OPERATOR_NAMESPACE: &str = "unmoor-system";
/// The operator's service account, role and Lease.
pub const OPERATOR_NAME: &str = "unmoor-operator";
/// A policy's ClusterRole is named this, followed by the policy's name.
pub const POLICY_ROLE_PREFIX: &str = "unmoor-policy-";
