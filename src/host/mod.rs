//! The machine: files, git, other programs and signals. No earlier module does I/O.

pub mod cache;
pub mod download;
pub mod embedded;
pub mod files;
pub mod git;
pub mod interrupt;
pub mod process;
pub mod schemas;
