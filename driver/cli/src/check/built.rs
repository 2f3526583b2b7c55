//! A fingerprint of the code that Cargo built. It has no path, so every checkout gives the same.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use cargo_metadata::Artifact;
use smallscope_report::fingerprint;

use super::cargo::is_local;
use super::source::folder_of;
use crate::exit::Failure;
use crate::files;

const MANIFEST: &str = "Cargo.toml";

/// A package on this disk counts by its files, and any other by its id, which has its version or
/// its commit.
pub fn fingerprint_of(artifacts: &[Artifact]) -> Result<String, Failure> {
    let (mut parts, mut folders) = (BTreeSet::new(), BTreeMap::new());
    for artifact in artifacts {
        let mut code = Vec::new();
        if is_local(artifact) {
            for folder in source_folders(artifact) {
                if !folders.contains_key(&folder) {
                    folders.insert(folder.clone(), of_folder(&folder, &mut Vec::new())?);
                }
                code.push(folders[&folder].clone());
            }
        } else {
            code.push(artifact.package_id.repr.clone());
        }
        parts.insert(fingerprint(code.iter().chain(&artifact.features)));
    }
    Ok(fingerprint(parts))
}

/// The package's, and that of the crate's root if it lies elsewhere.
fn source_folders(artifact: &Artifact) -> Vec<PathBuf> {
    let [package, root] = [&artifact.manifest_path, &artifact.target.src_path]
        .map(|file| files::canonical(folder_of(file.as_ref())));
    let outside = Some(root).filter(|root| !root.starts_with(&package));
    [package].into_iter().chain(outside).collect()
}

/// Of the manifests and Rust files below `folder`. A link back to one of `above` is not followed.
fn of_folder(folder: &Path, above: &mut Vec<PathBuf>) -> Result<String, Failure> {
    let unreadable = |path: &Path, error: io::Error| {
        let path = path.display();
        Failure::new(format!(
            "cannot read {path} for the shard's fingerprint: {error}"
        ))
    };
    let listed = || {
        fs::read_dir(folder)?
            .map(|entry| Ok(entry?.path()))
            .collect()
    };
    let paths: io::Result<BTreeSet<PathBuf>> = listed();
    let (mut parts, empty) = (Vec::new(), fingerprint([""; 0]));
    above.push(folder.to_owned());
    for path in paths.map_err(|error| unreadable(folder, error))? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let content = match path.canonicalize() {
            Ok(real)
                if real.is_dir() && may_hold_source(&path, &name) && !above.contains(&real) =>
            {
                of_folder(&real, above)?
            }
            Ok(real) if real.is_file() && (name.ends_with(".rs") || name == MANIFEST) => {
                fingerprint([fs::read(real).map_err(|error| unreadable(&path, error))?])
            }
            _ => continue,
        };
        // A run makes folders of its own, such as that of the regressions.
        if content != empty {
            parts.extend([name.into_owned(), content]);
        }
    }
    above.pop();
    Ok(fingerprint(parts))
}

fn may_hold_source(folder: &Path, name: &str) -> bool {
    let is_build = folder.join("CACHEDIR.TAG").exists()
        || name == "target" && folder.with_file_name(MANIFEST).exists();
    !is_build && !name.starts_with('.')
}
