use super::*;
use crate::eval::budget::Budget;

#[test]
fn scalars_keys_and_merges_read_as_in_opa() {
    let cases = [
        ("", "null"),
        (
            "[yes, 'yes', Off, ~, 2001-01-01, 1:30]",
            r#"[true,"yes",false,null,"2001-01-01","1:30"]"#,
        ),
        ("[0x1F, 017, 019, 1_000, -0b11, 1.0, .5, 1e21]", "[31,15,19,1000,-3,1,0.5,1e+21]"),
        ("[!!str 1, !!int '1', !Ref 1, !!binary aGk=]", r#"["1",1,"1","hi"]"#),
        ("{1: a, on: b, a: 1, a: 2}\n---\nx", r#"{"1":"a","a":2,"true":"b"}"#),
        ("- &a {x: 1, z: 1}\n- {<<: [*a, {x: 2}], z: 3}", r#"[{"x":1,"z":1},{"x":1,"z":3}]"#),
    ];
    for (yaml, json) in cases {
        assert_eq!(to_json(yaml, &Budget::without_deadline()).as_deref(), Ok(json), "{yaml}");
    }
}

#[test]
fn a_data_file_loses_nothing_silently() {
    let cases = [
        ("é: 1\nb: 2\né: 3\n", Err(Cause::RepeatedKey.at(11))),
        ("a: {1: x, '1': y}", Err(Cause::RepeatedKey.at(10))),
        ("a: 1\n---\nb: 2\n", Err(Cause::SecondDocument.at(9))),
        ("a: .inf", Err(Cause::Value.at(3))),
        ("a: &a [*a]", Err(Cause::CircularAlias.at(7))),
        ("---\n---\na: 1\n---\n# the end\n", Ok(r#"{"a":1}"#.to_owned())),
        ("{<<: {a: 1}, a: 2}", Ok(r#"{"a":2}"#.to_owned())),
    ];
    for (yaml, expected) in cases {
        assert_eq!(data_to_json(yaml, &Budget::without_deadline()), expected, "{yaml}");
    }
}

#[test]
fn aliases_cannot_make_a_text_huge_or_deep() {
    let chain = |item: &str, links: usize| {
        let link = |n: usize| format!("- &a{} [{}]\n", n + 1, item.replace('N', &n.to_string()));
        let text = ["- &a0 x\n".to_owned()].into_iter().chain((0..links).map(link));
        to_json(&text.collect::<String>(), &Budget::without_deadline()).unwrap_err().cause
    };
    assert_eq!(chain("*aN, *aN", 100), Cause::TooManyAliases);
    assert_eq!(chain("*aN", 1000), Cause::TooDeep);
}

#[test]
fn each_dialect_chooses_its_own_quotes() {
    let json = r#"{"a10":[1.0,1e6,"no","a: b",{}],"a2":{"b":"x\ny\n","c":"it's\t"}}"#;
    let write = |dialect| from_json(json, dialect, &Budget::without_deadline()).unwrap();
    assert_eq!(
        write(Dialect::Opa),
        "a2:\n  b: |\n    x\n    y\n  c: \"it's\\t\"\na10:\n- 1\n- 1e+06\n- \"no\"\n- 'a: b'\n- {}\n"
    );
    assert!(
        write(Dialect::Terraform).starts_with("\"a10\":\n- 1.0\n- 1e6\n- \"no\"\n- \"a: b\"\n")
    );
}
