//! A fingerprint of the code that Cargo built. It has no path, so every checkout gives the same.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use smallscope_report::fingerprint;

use crate::exit::Failure;

const MANIFEST: &str = "Cargo.toml";

#[derive(Deserialize)]
struct Unit {
    package_id: String,
    manifest_path: PathBuf,
    target: Target,
    features: Vec<String>,
}

#[derive(Deserialize)]
struct Target {
    src_path: PathBuf,
}

/// `messages` are Cargo's, as JSON. A package on this disk counts by its files, and any other by
/// its id, which has its version or its commit.
pub fn fingerprint_of(messages: &[u8]) -> Result<String, Failure> {
    let lines = messages.split(|&byte| byte == b'\n');
    let (mut parts, mut folders) = (BTreeSet::new(), BTreeMap::new());
    for unit in lines.filter_map(|line| serde_json::from_slice::<Unit>(line).ok()) {
        let mut code = Vec::new();
        if unit.package_id.starts_with("path+") {
            for folder in unit.folders() {
                if !folders.contains_key(&folder) {
                    folders.insert(folder.clone(), of_folder(&folder, &mut Vec::new())?);
                }
                code.push(folders[&folder].clone());
            }
        } else {
            code.push(unit.package_id);
        }
        parts.insert(fingerprint(code.iter().chain(&unit.features)));
    }
    Ok(fingerprint(parts))
}

impl Unit {
    /// The package's, and that of the crate's root if it lies elsewhere.
    fn folders(&self) -> Vec<PathBuf> {
        let [package, root] = [&self.manifest_path, &self.target.src_path].map(|file| {
            let folder = super::source::folder_of(file);
            folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
        });
        let outside = Some(root).filter(|root| !root.starts_with(&package));
        [package].into_iter().chain(outside).collect()
    }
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
