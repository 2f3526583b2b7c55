use crate::support::{Folder, LISTS};

/// Writes the shards' output to the files `1`, `2` and so on.
fn shard(folder: &Folder, line: &str, count: usize) {
    for index in 1..=count {
        let done = folder.call(&format!("{line} --json --shard {index}/{count}"));
        assert!(matches!(done.code, Some(0 | 1)), "{}", done.stderr);
        folder.write(&index.to_string(), &done.stdout);
    }
}

#[test]
fn merged_shards_are_the_single_run() {
    let graphs = "sig V { e: set V } run {} for 3 check { no e } for 2 run { V != V }";
    for (spec, choice) in [(LISTS, " --command small"), (graphs, "")] {
        let folder = Folder::with_spec(spec);
        for verb in ["count", "gen"] {
            let line = format!("{verb} spec.als{choice}");
            shard(&folder, &line, 3);
            assert_eq!(folder.call("merge 3 1 2"), folder.call(&line));
            let whole = folder.call(&format!("{line} --json"));
            assert_eq!(folder.call("merge --json 1 2 3"), whole);
        }
    }
}

#[test]
fn merge_refuses_what_is_not_each_shard_of_one_run() {
    let folder = Folder::with_spec(LISTS);
    folder.write("other.als", &LISTS.replace("for 3", "for 2"));
    shard(&folder, "gen spec.als --command small", 2);
    let refuses = |files: &str, why: &str| {
        let done = folder.call(&format!("merge {files}")).exits(2);
        assert_eq!(done.complains(why).stdout, "");
    };
    refuses("1", "missing shards: 2/2");
    refuses("1 2 2", "is repeated");
    refuses("1 absent", "cannot read absent");

    let output = |line: &str| folder.call(&format!("{line} --command small")).stdout;
    let second = output("gen spec.als --shard 2/2");
    for (text, why) in [
        (
            output("gen other.als --shard 2/2"),
            "another spec, code, scope or version",
        ),
        (output("gen spec.als --shard 2/3"), "another split"),
        (output("gen spec.als --shard 2/2 --timeout 0"), "cut short"),
        (output("gen spec.als"), "without `--shard`"),
        (output("count spec.als --shard 2/2"), "without `--json`"),
        (
            output("count spec.als --shard 2/2 --json"),
            "is from `count`",
        ),
        (String::new(), "cut short"),
        (second[..second.len() / 2].to_owned(), "cut short"),
        (second.split_once('\n').unwrap().1.to_owned(), "but lists"),
        (
            second.replace(r#""format":1,"kind""#, r#""format":9,"kind""#),
            "format 9",
        ),
        (
            second.replace(r#""counts":[]"#, r#""counts":[0]"#),
            "damaged",
        ),
    ] {
        folder.write("bad", &text);
        refuses("1 bad", why);
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let folder = Folder::with_spec(LISTS);
    let line = "gen spec.als --command small";
    let text = folder.call(&format!("{line} --shard 1/1")).stdout;
    folder.write("1", &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
    assert_eq!(folder.call("merge 1"), folder.call(line));
}

#[test]
fn shards_of_several_commands_are_merged_from_utf16() {
    let folder = Folder::with_spec("sig A { f: lone A } run {} for 2 run { some f } for 3");
    for index in ["1", "2"] {
        let text = folder
            .call(&format!("gen spec.als --shard {index}/2"))
            .stdout;
        folder.write_as_powershell(index, &text.replace('\n', "\n\n"));
    }
    assert_eq!(
        folder.call("merge 2 1").exits(0),
        folder.call("gen spec.als")
    );
}

#[test]
fn a_command_that_no_shard_reached_is_missed() {
    let folder = Folder::with_spec("sig A {} run {} run {}");
    let both = folder.call("count spec.als --json --shard 1/1").stdout;
    folder.write("1", both.lines().next().unwrap());
    folder
        .call("merge 1")
        .exits(2)
        .complains("a run of 2 commands");
}
