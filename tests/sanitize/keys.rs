//! Where the key comes from, and the tokens that it gives.

use crate::plans::{plan_after, token, utf16};
use crate::support::{KEY, Outcome, Scratch, pipe};

#[test]
fn tokens_are_the_documented_ones() {
    let cases = [
        (r#""hunter2""#, "555c85bc46ab30391e5831cf9c761656"),
        (r#""\u003ca\u0026\u00e9\n""#, "05c949ec657374bfac5e1dc36d82b768"),
        ("1", "62450ecdc13d2d0446a04f19589ccbdc"),
        (r#""1""#, "c9318810bc289a5ffd1f00e24cf89b15"),
        ("1.50e2", "9def445cbbdf6cdd5e9f296a0a8a687f"),
        ("12345678901234567890123", "88039bf956745c275a766e83c0976442"),
        (r#"{"b":[1,null],"a":"x"}"#, "a930dc9c016eaeeda0128937df49cb1b"),
    ];
    let scratch = Scratch::new();
    for (value, hex) in cases {
        let expected = format!("sanitized:v1:{hex}");
        assert_eq!(token(value), expected, "the reference, on {value}");
        assert_eq!(
            scratch.pipe(&["token"], format!("{value}\n")).ok().text(),
            format!("{expected}\n")
        );
        assert_eq!(key_id_and_token(&scratch.pipe(&[], plan_after(value, "true"))).1, expected);
    }
    assert!(!scratch.pipe(&["token"], "hunter2").refused("quotes").stderr.contains("hunter2"));
}

#[test]
fn equal_values_have_one_canonical_form() {
    let cases = [
        ("-0.0e5", "0"),
        ("100e-2", "1"),
        ("1e20", "100000000000000000000"),
        ("1E21", "1e+21"),
        ("1e-6", "0.000001"),
        ("-0.00000015", "-1.5e-7"),
        ("9007199254740993", "9007199254740993"),
        (r#""\/\u007f\u001F\u0008\u2028""#, "\"/\u{7f}\\u001f\\b\u{2028}\""),
        (r#"{ "\ud83d\ude00": 1, "～": 2, "a": 3, "\n": 4 }"#, r#"{"\n":4,"a":3,"～":2,"😀":1}"#),
    ];
    for (written, expected) in cases {
        let canonical = plan_sanitize::testing::canonical(written.as_bytes()).unwrap();
        assert_eq!(String::from_utf8(canonical).unwrap(), expected);
    }
}

fn key_id_and_token(outcome: &Outcome) -> (String, String) {
    let input = outcome.json();
    let text = |pointer| input.pointer(pointer).unwrap().as_str().unwrap().to_owned();
    (text("/zenfra/sanitizer/kek_id"), text("/terraform/resource_changes/0/change/after"))
}

fn with_variable(scratch: &Scratch, key: Option<&str>, args: &[&str]) -> Outcome {
    let mut command = scratch.command(args);
    match key {
        Some(key) => command.env("PLAN_SANITIZE_KEY", key),
        None => command.env_remove("PLAN_SANITIZE_KEY"),
    };
    pipe(&mut command, plan_after("1", "true"))
}

#[test]
fn a_key_file_wins_over_the_variable_however_it_was_saved() {
    let scratch = Scratch::new();
    let expected = with_variable(&scratch, Some(&format!(" {KEY}\n")), &[]).ok();
    assert_eq!(key_id_and_token(&expected).1, token("1"));
    assert!(!expected.text().contains(KEY));

    let line = format!("{KEY}\r\n");
    for saved in [KEY.into(), format!("\u{feff}{line}").into(), utf16(&line, u16::to_le_bytes)] {
        scratch.write("key", saved);
        assert_eq!(
            with_variable(&scratch, Some(""), &["--key-file", "key"]).ok().text(),
            expected.text()
        );
    }
}

#[test]
fn a_key_needs_32_bytes_and_is_never_shown() {
    let scratch = Scratch::new();
    with_variable(&scratch, Some(&KEY[..32]), &[]).ok();
    for key in [&KEY[..31], &format!("  {}  ", &KEY[..31]), ""] {
        let outcome =
            with_variable(&scratch, Some(key), &[]).refused("key_too_short").refused("keygen");
        assert!(!outcome.stderr.contains("example-key"));
    }
    assert!(
        !with_variable(&scratch, None, &["--key-file", KEY])
            .refused("--key-file")
            .stderr
            .contains(KEY)
    );
    assert!(!format!("{:?}", crate::plans::sanitizer()).contains("example-key"));
}

#[test]
fn without_a_key_tokens_are_good_for_one_run_and_the_user_is_told() {
    let scratch = Scratch::new();
    let [first, second] =
        [(); 2].map(|()| with_variable(&scratch, None, &["--key-id", "mine"]).ok());
    assert_eq!(key_id_and_token(&first).0, "ephemeral");
    assert_ne!(key_id_and_token(&first).1, key_id_and_token(&second).1);
    assert!(first.stderr.lines().count() == 1 && first.stderr.contains("will not match"));
    with_variable(&scratch, None, &["token"]).refused("key_missing");
}

#[test]
fn each_generated_key_has_its_own_id_and_tokens() {
    let scratch = Scratch::new();
    let [first, second] = [(); 2].map(|()| {
        let key = scratch.run(&["keygen"]).ok();
        let named =
            key_id_and_token(&with_variable(&scratch, Some(key.text()), &["--key-id", "q\"1"]));
        let unnamed = key_id_and_token(&with_variable(&scratch, Some(key.text()), &[]));
        assert_eq!((named.0.as_str(), &named.1), ("q\"1", &unnamed.1));
        unnamed
    });
    assert!(first.0 != second.0 && first.1 != second.1);
}
