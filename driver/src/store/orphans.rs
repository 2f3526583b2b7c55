//! Saved inputs that no test replays any more, as their test was renamed, moved or deleted.
//!
//! A test binary knows only its own tests. A test may also be in another binary, or behind a `cfg`,
//! so the package's source is searched for it before its inputs are called orphans.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use smallscope_report::regressions::Saved;

use super::file;
use super::folder::{TESTS_FOLDER, has_extension, regression_files, walk};
use crate::output::quoted;

/// A note offers at most this many new owners.
const MAX_OFFERS: usize = 3;

/// One test binary of a package.
pub struct Binary<'a> {
    /// The package's folder.
    pub root: &'a Path,
    pub crate_name: &'a str,
    /// The names of all its tests, as the harness lists them.
    pub tests: &'a dyn Fn() -> Option<Vec<String>>,
}

/// The Rust files of a package, without their comment lines.
struct Source(Vec<(PathBuf, String)>);

/// Where a test keeps its inputs, such as `smallscope-regressions/mylist.tests.sort`.
pub(crate) fn folder_of_test(within: &str, test: &str) -> PathBuf {
    let name = format!("{within}::{test}").replace("r#", "");
    Path::new(TESTS_FOLDER).join(name.replace("::", "."))
}

impl Binary<'_> {
    /// One for each orphan in the tests' folder, with the commands that would give it to a test.
    pub fn notes(&self) -> Vec<String> {
        let folder = self.root.join(TESTS_FOLDER);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let paths = BTreeSet::from_iter(entries.map(|entry| entry.path()));
        let Some(tests) = (!paths.is_empty()).then(self.tests).flatten() else {
            return Vec::new();
        };
        let source = std::cell::LazyCell::new(|| Source::read(self.root));
        let note = |path: &PathBuf| {
            let entry = path.file_name()?.to_str()?;
            let owner = match path.is_dir() {
                true => entry,
                false => entry.strip_suffix(".json")?,
            };
            let is_owner = |test: &String| folder_of_test(self.crate_name, test).ends_with(owner);
            let (crate_name, name) = (owner.split_once('.')?.0, owner.rsplit_once('.')?.1);
            if tests.iter().any(is_owner)
                || source.contains(&format!("{TESTS_FOLDER}/{entry}"))
                || self.may_be_elsewhere(crate_name, name, &tests, &source)
            {
                return None;
            }
            let first = regression_files(path).ok()?.into_iter().next()?;
            let input = file::read(&first).ok()?.into_iter().next()?;
            let offers = self.new_owners(name, &input, &tests, &source);
            Some(self.note(path, &owner.replace('.', "::"), &offers))
        };
        paths.iter().filter_map(note).collect()
    }

    /// Whether `crate_name` may have a test function `name` that this binary does not have.
    fn may_be_elsewhere(
        &self,
        crate_name: &str,
        name: &str,
        tests: &[String],
        source: &Source,
    ) -> bool {
        let declared = |crates: &[&str]| {
            let files = (source.0.iter())
                .filter(|(path, _)| (crates.iter()).all(|own| source.may_be_part_of(path, own)));
            files
                .map(|(_, text)| signatures(text, name).len())
                .sum::<usize>()
        };
        let built = tests
            .iter()
            .filter(|test| function_of(test) == name)
            .count();
        declared(&[crate_name]) > built.min(declared(&[crate_name, self.crate_name]))
    }

    /// The likeliest: a test of the same name, with the same parameters, and with no inputs yet.
    fn new_owners<'t>(
        &self,
        name: &str,
        input: &Saved,
        tests: &'t [String],
        source: &Source,
    ) -> Vec<&'t str> {
        let rank = |test: &str| {
            let function = function_of(test);
            let signatures = source
                .0
                .iter()
                .flat_map(|(_, text)| signatures(text, function));
            // A plain `#[test]` has no parameters.
            let signatures = Vec::from_iter(signatures.filter(|own| own.contains(':')));
            let fits = |signature: &&str| {
                let mut parameters = input.state.arguments.keys();
                parameters.all(|own| words(signature).any(|word| word == own.trim_end_matches('_')))
            };
            let has_inputs = self
                .root
                .join(folder_of_test(self.crate_name, test))
                .exists();
            let shared = function
                .split('_')
                .filter(|part| name.split('_').any(|own| own == *part));
            let rank = (function == name, signatures.iter().any(fits));
            (!signatures.is_empty()).then(|| (rank, shared.count(), !has_inputs))
        };
        let mut ranked =
            Vec::from_iter(tests.iter().filter_map(|test| Some((rank(test)?, &**test))));
        ranked.sort_by_key(|&(rank, _)| std::cmp::Reverse(rank));
        let best = ranked
            .iter()
            .take_while(|(rank, _)| rank.0 == ranked[0].0.0);
        best.take(MAX_OFFERS).map(|&(_, test)| test).collect()
    }

    fn note(&self, path: &Path, owner: &str, offers: &[&str]) -> String {
        let old = quoted(&path.to_string_lossy());
        let mut note = format!(
            "the inputs in {} are NOT replayed, as there is no test `{owner}`; delete them if it is gone",
            path.display()
        );
        for test in offers {
            let new = self.root.join(folder_of_test(self.crate_name, test));
            let new = quoted(&new.to_string_lossy());
            note += &match path.is_dir() {
                true => format!("\n  if it is now `{test}`: mv {old} {new}"),
                false => format!("\n  if it is now `{test}`: mkdir -p {new} && mv {old} {new}"),
            };
        }
        note
    }
}

/// For a test `name` that names its own file or folder, which checks of other names may share: a
/// note for each name there that the package's source no longer has.
pub(crate) fn notes_on_shared(root: &Path, path: &Path, name: &str) -> Vec<String> {
    let source = std::cell::LazyCell::new(|| Source::read(root));
    let mut notes = Vec::new();
    let files = (!super::folder::is_of_one_test(path)).then(|| regression_files(path).ok());
    for file in files.flatten().unwrap_or_default() {
        let inputs = file::read(&file).unwrap_or_default();
        for old in BTreeSet::from_iter(inputs.into_iter().map(|input| input.check)) {
            let is_declared = |(_, text): &(_, String)| !signatures(text, &old).is_empty();
            if old == name
                || words(&old).next() != Some(&old)
                || source.contains(&format!("\"{old}\""))
                || source.0.iter().any(is_declared)
            {
                continue;
            }
            let script = quoted(&format!(r#"s/"check": *"{old}"/"check": "{name}"/g"#));
            let absolute = quoted(&root.join(&file).to_string_lossy());
            notes.push(format!(
                "the inputs of `{old}` in {} are NOT replayed, as there is no such test; delete them if it is gone\n  \
                 if it is now `{name}`: perl -pi -e {script} {absolute}",
                file.display()
            ));
        }
    }
    notes
}

impl Source {
    fn read(root: &Path) -> Self {
        let is_wanted = |path: &Path, is_folder| match is_folder {
            true => !["Cargo.toml", "CACHEDIR.TAG"]
                .iter()
                .any(|mark| path.join(mark).exists()),
            false => has_extension(path, "rs") || path.ends_with("Cargo.toml"),
        };
        let mut paths = Vec::new();
        // A folder that cannot be read has no test that Cargo could build.
        let _ = walk(root, &is_wanted, &mut paths);
        let read = |path: PathBuf| {
            let text = fs::read_to_string(&path).ok()?;
            let code = text
                .split_inclusive('\n')
                .filter(|line| !line.trim_start().starts_with("//"));
            Some((path.strip_prefix(root).ok()?.to_owned(), code.collect()))
        };
        Self(paths.into_iter().filter_map(read).collect())
    }

    fn contains(&self, text: &str) -> bool {
        self.0.iter().any(|(_, own)| own.contains(text))
    }

    /// By Cargo's layout, `tests/NAME.rs` is a crate of its own, and has nothing of `src`.
    fn may_be_part_of(&self, path: &Path, crate_name: &str) -> bool {
        let crate_of = |path: &Path| {
            let file = path.strip_prefix("tests").ok()?.to_str()?;
            let name = file
                .strip_suffix(".rs")
                .filter(|own| !own.contains(['/', '\\']))?;
            // A manifest or a `#[path]` that names the file may put it in any crate.
            let is_named =
                self.contains(&format!("{file}\"")) || self.contains(&format!("mod {name};"));
            (!is_named).then(|| name.replace('-', "_"))
        };
        let is_its_root = |(path, _): &(PathBuf, _)| crate_of(path).as_deref() == Some(crate_name);
        match crate_of(path) {
            Some(own) => own == crate_name,
            None => !path.starts_with("src") || !self.0.iter().any(is_its_root),
        }
    }
}

/// What follows the name of each test function `name` in `text`, up to its body. A macro's `fn $x`
/// counts as often as the text has that name.
fn signatures<'t>(text: &'t str, name: &str) -> Vec<&'t str> {
    let mut found = Vec::new();
    for (start, _) in text.match_indices("test") {
        let (before, after) = (&text[..start], &text[start + "test".len()..]);
        let is_attribute = (before.ends_with("#[") || before.ends_with("::"))
            && after.starts_with([']', '(', ')']);
        let Some((_, function)) = is_attribute.then(|| after.split_once("fn ")).flatten() else {
            continue;
        };
        let signature = function.split('{').next().unwrap_or_default();
        let times = match signature.starts_with('$') {
            true => words(text).filter(|word| *word == name).count(),
            false => usize::from(words(signature.trim_start_matches("r#")).next() == Some(name)),
        };
        found.extend(std::iter::repeat_n(signature, times));
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    pieces.filter(|piece| !piece.is_empty())
}

fn function_of(test: &str) -> &str {
    let last = test.rsplit("::").next().unwrap_or(test);
    last.trim_start_matches("r#")
}
