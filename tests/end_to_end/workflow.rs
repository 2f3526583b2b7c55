//! The GitHub Actions workflow of the manual, run job by job, each on a machine of its own.

use std::fs;

use yaml_rust2::{Yaml, YamlLoader};

use crate::support::{Done, Folder};

const WORKFLOW: &str = include_str!("../../docs/shards.yml");
const LIBRARY: &str = r#"
#![cfg(test)]

#[smallscope::test(scope = 4)]
fn sums(a: u8, b: u8) {
    assert!(u16::from(a) + u16::from(b) != BAD);
}

#[smallscope::test(scope = 4)]
#[should_panic]
fn expected(x: u8) {
    assert!(x != 2);
}
"#;
/// Only the slow release build is stood in for: `cargo install` copies the binary under test.
const PRELUDE: &str = r#"
cargo() {
    [ "$1" = install ] || { command cargo "$@"; return; }
    grep -q 'name = "smallscope-cli"' "$4/Cargo.toml"
    mkdir -p "$6/bin" && cp "$(command -v smallscope)" "$6/bin"
}
"#;

struct Run {
    repository: Folder,
    artifacts: Folder,
}

impl Run {
    /// What the last `run` step of the job did. `shard` is its place in a matrix of `total`.
    fn job(&self, job: &Yaml, shard: i64, total: usize) -> Done {
        let expand = |text: &Yaml| {
            let text = text.as_str().unwrap_or_default();
            let text = text.replace("${{ matrix.shard }}", &shard.to_string());
            text.replace("${{ strategy.job-total }}", &total.to_string())
        };
        let [repository, artifacts] = [&self.repository, &self.artifacts].map(|own| own.path(""));
        let (repository, artifacts) = (repository.display(), artifacts.display());
        let (machine, mut last) = (Folder::with_samples(&[]), None::<Done>);
        for step in job["steps"].as_vec().unwrap() {
            if last.as_ref().is_some_and(|done| done.code != Some(0)) && !runs_after_failure(step) {
                continue;
            }
            let [name, path] =
                ["name", "path"].map(|key| expand(&step["with"][key]).replace('\n', " "));
            // An artifact loses its permissions.
            let action = match step["uses"].as_str() {
                Some("actions/checkout@v4") => format!("cp -R {repository}. ."),
                Some("actions/upload-artifact@v4") => {
                    format!("mkdir {artifacts}{name}; install -m 644 {path} {artifacts}{name}")
                }
                Some("actions/download-artifact@v4") if name.is_empty() => {
                    assert_eq!(step["with"]["merge-multiple"].as_bool(), Some(true));
                    format!("cp {artifacts}*/* .")
                }
                Some("actions/download-artifact@v4") => format!("cp -R {artifacts}{name} {path}"),
                Some(other) => panic!("this test does not know {other}"),
                None => {
                    let mut shell = machine.shell(&format!("{PRELUDE}{}", expand(&step["run"])));
                    let variables = step["env"].as_hash().into_iter().flatten();
                    shell.envs(variables.map(|(name, value)| (expand(name), expand(value))));
                    last = Some(shell.env("CI", "true").output().unwrap().into());
                    continue;
                }
            };
            machine.run(&action).exits(0);
        }
        last.unwrap()
    }
}

fn runs_after_failure(step: &Yaml) -> bool {
    step["if"].as_str() == Some("${{ !cancelled() }}")
}

#[test]
fn the_workflow_for_shards_ends_as_a_single_run_does() {
    let jobs = &YamlLoader::load_from_str(WORKFLOW).unwrap()[0]["jobs"];
    assert!(runs_after_failure(&jobs["merge"]));
    for (bad, code) in [(5, 1), (999, 0)] {
        let library = LIBRARY.replace("BAD", &bad.to_string());
        let run = Run {
            repository: Folder::package("matrix", &library, "list.als"),
            artifacts: Folder::with_samples(&[]),
        };
        run.job(&jobs["install"], 0, 1).exits(0);
        let shards = jobs["shard"]["strategy"]["matrix"]["shard"]
            .as_vec()
            .unwrap();
        for shard in shards {
            run.job(&jobs["shard"], shard.as_i64().unwrap(), shards.len())
                .exits(0);
        }
        let merged = run.job(&jobs["merge"], 0, 1).exits(code);
        let single = run
            .repository
            .call("smallscope check --no-save")
            .exits(code);
        match code {
            0 => _ = merged.says("sums: passed"),
            _ => assert_eq!(
                merged.after("sums: FAILED"),
                single.says("sums: FAILED").after("sums: FAILED")
            ),
        }
        assert!(fs::exists(run.artifacts.path("reports/junit.xml")).unwrap());
    }
}
