//! Encodings, line endings and Markdown.

use alloy_lite::{Document, LoadError, Model};

use crate::support::folder;

const SPEC: &str = "-- café\nsig Nœud {}\n/** doc */\n\tfact { some Nœud }\n";

fn load(name: &str, bytes: &[u8]) -> Result<Model, LoadError> {
    Document::read(&folder(&[(name, bytes)]).path().join(name))?.resolve()
}

#[test]
fn every_encoding_gives_the_same_text() {
    let marked = format!("\u{feff}{SPEC}");
    let mut files = vec![
        marked.clone().into_bytes(),
        SPEC.replace('\n', "\r\n").into(),
        SPEC.replace('\n', "\r").into(),
    ];
    files.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
    files.push(marked.encode_utf16().flat_map(u16::to_be_bytes).collect());
    for bytes in files {
        assert_eq!(
            load("spec.als", &bytes).unwrap().sources.files()[0].text,
            SPEC
        );
    }
}

#[test]
fn malformed_text_is_refused_at_its_place() {
    let cause = |bytes: &[u8]| alloy_lite::decode(bytes).unwrap_err().to_string();
    assert_eq!(
        cause(b"-- \xc3\xa9\r\nsig Caf\xe9 {}"),
        "line 2, column 8 is not UTF-8 text; save the file as UTF-8"
    );
    assert!(cause(b"s\0i\0g\0").starts_with("line 1, column 2 is not UTF-8"));
    assert_eq!(
        alloy_lite::decode("\u{fffd}".as_bytes()).unwrap(),
        "\u{fffd}"
    );
}

#[test]
fn an_unreadable_file_names_the_cause() {
    let cause = |bytes: &[u8]| load("spec.als", bytes).map(drop).unwrap_err().to_string();
    assert!(cause(b"\xff\xfes\0i").contains("UTF-16"));
    assert!(cause(b"\x7fELF\0\0").contains("column 5 is not UTF-8 text"));
    let missing = Document::read(&folder(&[]).path().join("missing.als")).unwrap_err();
    assert!(missing.to_string().contains("missing.als"));
}

#[test]
fn markdown_keeps_its_alloy_blocks_and_their_places() {
    let page = "---\ntitle: é\n---\nsig Prose\n```alloy\nsig A {}\n```\n````text\n```alloy\nsig Quoted {}\n```\n````\n~~~ alloy\n sig B {}\n~~~\n";
    for name in ["page.md", "page.als"] {
        let model = load(name, page.as_bytes()).unwrap();
        let sigs: Vec<_> = model
            .sigs
            .iter()
            .map(|sig| (sig.name.as_str(), model.sources.position(sig.span)))
            .collect();
        assert_eq!(sigs, [("A", (6, 5)), ("B", (14, 6))]);
    }
}

#[test]
fn markdown_without_alloy_is_an_error() {
    let error = load("page.md", b"```\nsig A {}\n```")
        .map(drop)
        .unwrap_err();
    assert!(error.to_string().contains("no `alloy` block"));
}

#[test]
fn a_rule_of_dashes_is_a_comment() {
    assert_eq!(
        load("spec.als", b"---\nsig A {}\n---\n")
            .unwrap()
            .sigs
            .len(),
        1
    );
}
