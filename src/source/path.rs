//! Tidies paths without asking the file system.

use std::path::{Component, Path, PathBuf};

/// `path` without the `.` and `..` that can be worked out from its text, as Terraform joins paths.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}
