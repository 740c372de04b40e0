//! The names of the programs.

pub const ETCD: &str = "etcd";
pub const API_SERVER: &str = "kube-apiserver";
pub const CONTROLLER_MANAGER: &str = "kube-controller-manager";
pub const KUBECTL: &str = "kubectl";
pub const SCHEDULER: &str = "kube-scheduler";
pub const KUBELET: &str = "kubelet";
pub const HELM: &str = "helm";
pub const HELM_VERSION: &str = "4.2.0";
