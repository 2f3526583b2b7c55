//! This crate's own text, which `smallscope check --source` compiles where it is run.

macro_rules! sources {
    ($($path:literal,)*) => { &[$(($path, include_str!($path))),*] };
}

/// Each file's path within `src`, and its text.
pub const SOURCES: &[(&str, &str)] = sources![
    "arena.rs",
    "array.rs",
    "assume.rs",
    "auditor.rs",
    "build/mod.rs",
    "build/pins.rs",
    "build/placing.rs",
    "converter.rs",
    "describe/fields.rs",
    "describe/mod.rs",
    "function.rs",
    "function/remote.rs",
    "heap.rs",
    "last_words.rs",
    "lib.rs",
    "memory/allocator.rs",
    "memory/audit.rs",
    "memory/blocks.rs",
    "memory/census.rs",
    "memory/keyed.rs",
    "memory/leaks.rs",
    "memory/ledger.rs",
    "memory/mod.rs",
    "memory/nodes.rs",
    "memory/poison.rs",
    "names.rs",
    "number.rs",
    "outcome.rs",
    "passed.rs",
    "probe/answers.rs",
    "probe/element.rs",
    "probe/hashing.rs",
    "probe/injection.rs",
    "probe/item.rs",
    "probe/iter.rs",
    "probe/key.rs",
    "probe/mod.rs",
    "probe/register.rs",
    "probe/run.rs",
    "read.rs",
    "recipe.rs",
    "relational.rs",
    "representation.rs",
    "schema.rs",
    "session.rs",
    "sources.rs",
    "subject.rs",
    "trust.rs",
    "types/cell.rs",
    "types/collection.rs",
    "types/compound.rs",
    "types/counted.rs",
    "types/cow.rs",
    "types/error.rs",
    "types/lent.rs",
    "types/mod.rs",
    "types/model.rs",
    "types/pinned.rs",
    "types/pointer.rs",
    "types/record.rs",
    "types/scalar.rs",
    "types/uninit.rs",
    "watch.rs",
    "wire.rs",
];

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    fn files(path: PathBuf) -> Vec<PathBuf> {
        match path.read_dir() {
            Ok(entries) => Vec::from_iter(entries.flat_map(|entry| files(entry.unwrap().path()))),
            Err(_) => vec![path],
        }
    }

    #[test]
    fn every_file_is_listed() {
        let root = Path::new("src");
        let mut unlisted = files(root.to_owned());
        unlisted.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
        assert!(!unlisted.is_empty());
        unlisted.retain(|file| {
            super::SOURCES
                .iter()
                .all(|(path, _)| root.join(path) != *file)
        });
        assert!(unlisted.is_empty(), "add {unlisted:?} to `SOURCES`");
    }
}
