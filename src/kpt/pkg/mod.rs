//! Packages that are copies of a folder in a git repository: getting them, and updating them.
//!
//! An [`Updater`] turns one [`Snapshot`] of a package into another, and asks a [`Fetcher`] for upstream's.
//! Only `repository` fetches, and only `disk`, `journal` and `tree` touch the package's folder.
//! `diff` writes copies elsewhere.

mod address;
mod align;
mod compare;
mod diff;
mod disk;
mod file_edits;
mod init;
mod journal;
mod kptfile;
mod overlays;
mod pairing;
mod policy;
mod repository;
mod setters;
mod snapshot;
mod stamps;
mod subpackages;
mod three_way;
mod tree;
mod update;
mod yaml_file;

pub use address::{Address, split_version};
pub use diff::{Comparison, run_diff_tool};
pub use disk::{
    DiskChanges, destination, name_of_folder, read_folder, read_package, recover,
    recover_destination,
};
pub use init::{Info, init, with_contexts};
pub use kptfile::Strategy;
pub use policy::OnConflict;
pub use snapshot::{File, Snapshot};
pub use tree::tree;
pub use update::{Fetched, Fetcher, Request, Updater};

#[cfg(test)]
mod tests;
