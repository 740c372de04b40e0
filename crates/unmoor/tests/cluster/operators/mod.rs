//! The catalogue of operators, and what is built on it.

mod auditing;
mod entries;
mod examples;
mod explaining;
mod facts;
mod files;
mod lab;
mod scaling_down;
mod users;
