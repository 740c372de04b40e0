//! `unmoor diff`

mod edits;
mod guards;
mod input;
mod operators;
mod oracle;
mod repo;
mod routes;
mod tools;
