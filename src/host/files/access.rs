//! Giving a new file the access of the one that it replaces, and never more.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use xattr::FileExt;

/// Copies the owner, the group and the extended attributes of `old`, among which is its ACL.
pub(super) fn copy(old: &Path, metadata: &Metadata, new: &File) -> io::Result<()> {
    // Only root may give a file away, but a member may set its group.
    let keeps_group = fchown(new, Some(metadata.uid()), Some(metadata.gid())).is_ok()
        || fchown(new, None, Some(metadata.gid())).is_ok();
    let only_the_group_may = (metadata.mode() >> 3) & !metadata.mode() & 0o7;
    if !keeps_group && only_the_group_may != 0 && new.metadata()?.gid() != metadata.gid() {
        return Err(io::Error::other("its group cannot be kept, and another would gain access"));
    }

    // A file system that cannot list attributes has none.
    for inherited in new.list_xattr().into_iter().flatten() {
        if inherited == "system.posix_acl_access" {
            new.remove_xattr(inherited)?;
        }
    }
    for name in xattr::list(old).into_iter().flatten() {
        let copied = xattr::get(old, &name)
            .and_then(|value| new.set_xattr(&name, &value.unwrap_or_default()));
        // ACLs are in `system`. Of the others, some are only root's to set.
        if name.as_encoded_bytes().starts_with(b"system.") {
            copied?;
        }
    }
    Ok(())
}
