//! A real Kubernetes control plane on loopback, for the demo and the tests.
//!
//! A [`Sandbox`] runs etcd, kube-apiserver and kube-controller-manager as the current user. It never
//! reads the user's kubeconfig, and leaves nothing behind even if this process is killed. By default there
//! is no scheduler or kubelet: pods are plain API objects. Streaming lists (`sendInitialEvents`) are off.
//!
//! Each program is looked up in `KUBEBUILDER_ASSETS`, then on `PATH`, then in the user's cache. What is
//! missing is installed there from conda-forge (with micromamba, mamba, conda or pixi) or, failing that,
//! from the official releases. `UNMOOR_KUBERNETES_VERSION` picks the version.
//!
//! The [`proxy`] injects faults between a [`Process`] and the API server.
//!
//! On Linux, each [`Tier`] adds something real: `Scratch` loop devices, `Node` a kubelet and pods, `Slurm`
//! a batch scheduler, and `Guest` a kernel of its own.

mod admin;
#[cfg(target_os = "linux")]
mod agent;
mod audit;
mod binaries;
mod cache;
mod components;
mod crds;
mod credentials;
mod error;
mod frugal;
#[cfg(target_os = "linux")]
mod guest;
mod helm;
mod identity;
#[cfg(target_os = "linux")]
mod image;
#[cfg(target_os = "linux")]
mod node;
pub mod objects;
mod process;
mod product;
pub mod proxy;
#[cfg(target_os = "linux")]
mod relay;
mod sandbox;
#[cfg(target_os = "linux")]
mod scratch;
#[cfg(target_os = "linux")]
mod slurm;
mod tier;
#[cfg(target_os = "linux")]
mod tool;
mod watchdog;
mod worker;

pub use admin::{Admin, eventually};
#[cfg(target_os = "linux")]
pub use agent::{AGENT_USER, AgentHome};
pub use audit::{AuditCursor, AuditEvent};
pub use error::Error;
#[cfg(target_os = "linux")]
pub use guest::Guest;
pub use helm::helm;
#[cfg(target_os = "linux")]
pub use image::{write_image, write_release_image};
#[cfg(target_os = "linux")]
pub use node::Node;
pub use process::{Process, Signal};
pub use product::{Installation, OPERATOR_USER};
pub use sandbox::{Options, Sandbox};
#[cfg(target_os = "linux")]
pub use scratch::Scratch;
#[cfg(target_os = "linux")]
pub use slurm::Slurm;
pub use tier::Tier;
