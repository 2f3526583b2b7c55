//! Shards of real code: they merge only if they ran the same, and then end as one run does.

use crate::support::{Done, Folder};

const TESTS: &str = r#"
mod limit;

#[cfg(test)]
#[smallscope::test(scope = 4)]
fn plain(x: u8) {
    assert!(x % 8 < limit::LIMIT);
}

#[cfg(test)]
#[smallscope::test(scope = 4)]
#[should_panic(expected = "is two")]
fn expected(x: u8) {
    assert!(x != 2, "it is two");
}
"#;
const DIFFERENT: &str = "another spec, code, scope or version";

fn limit(folder: &Folder, file: &str, limit: u8) {
    folder.write(file, &format!("pub const LIMIT: u8 = {limit};"));
}

/// Runs shard 1 in the first folder and shard 2 in the second.
fn merged(folders: [&Folder; 2], flags: &str) -> Done {
    for (shard, folder) in (1..).zip(folders) {
        let done = folder.call(&format!(
            "smallscope check --json --shard {shard}/2 {flags}"
        ));
        folders[0].write(&format!("{shard}.json"), &done.exits(0).stdout);
    }
    folders[0].call("smallscope merge 1.json 2.json")
}

#[test]
fn the_shards_of_a_file_must_have_run_the_same_code() {
    let folders = [9, 9, 8].map(|value| {
        let folder = Folder::with_samples(&[]);
        folder.write(
            "f.rs",
            "mod limit; fn f(x: u8) { assert!(x % 8 < limit::LIMIT) }",
        );
        limit(&folder, "limit.rs", value);
        folder
    });
    let ([one, same, other], flags) = (&folders, "--source f.rs --method f --scope 5");
    merged([one, same], flags).exits(0).says("5 inputs");
    merged([one, other], flags).exits(2).says(DIFFERENT);
}

#[test]
fn the_shards_of_a_package_merge_across_checkouts_of_the_same_code() {
    let [one, other] = [(); 2].map(|()| Folder::package("sharded", TESTS, "list.als"));
    limit(&one, "src/limit.rs", 9);
    limit(&other, "src/limit.rs", 9);
    other.write("results/notes.txt", "no code");
    let both = [&one, &other];
    let whole = merged(both, "-- --lib").exits(0);
    whole.says("plain: passed").says("fails as expected");
    let unmet = merged(both, "expected --scope 2 --no-edges --samples 0 -- --lib").exits(1);
    unmet.says("expected to fail");

    limit(&other, "src/limit.rs", 8);
    merged(both, "plain -- --lib").exits(2).says(DIFFERENT);
}
