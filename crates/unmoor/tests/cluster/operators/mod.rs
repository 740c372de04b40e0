//! The catalogue of operators, and what is built on it.

mod auditing;
mod entries;
pub mod examples;
mod explaining;
mod facts;
mod files;
pub mod lab;
mod scaling_down;
mod users;
