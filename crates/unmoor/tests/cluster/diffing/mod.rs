//! `unmoor diff`

mod edits;
mod forced;
mod guards;
mod input;
mod operators;
mod oracle;
mod repo;
mod routes;
mod tools;
