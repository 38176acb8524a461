//! Plans that are nothing but resource changes, each kind hard on one part of the sanitizer.

use fastrand::Rng;

use super::{fill, word};

/// A plan whose resources each have a password, and the further attributes that `more` gives for
/// a password of the resource before.
pub fn plan(more: fn(&str, &mut Rng) -> String, size: usize, random: &mut Rng) -> String {
    let mut earlier = String::new();
    let entries = (0..).map(|index| {
        let password: String = (0..24).map(|_| random.alphanumeric()).collect();
        let more = more(&std::mem::replace(&mut earlier, password.clone()), random);
        let address = format!(r#""address":"example_app.main[{index}]","mode":"managed","type":"example_app""#);
        format!(
            r#"{{{address},"name":"main","index":{index},"provider_name":"example.com/example/example","change":{{"actions":["create"],"before":null,"after":{{{more},"password":"{password}"}},"after_unknown":{{"id":true}},"before_sensitive":false,"after_sensitive":{{"password":true}}}}}}"#
        )
    });
    format!(r#"{{"format_version":"1.2","resource_changes":[{}]}}"#, fill(size - 64, entries))
}

pub fn escapes(_: &str, random: &mut Rng) -> String {
    let lines = [
        r#"echo \"$NAME\" \u003e\u003e /var/log/boot.log \u0026\u0026 "#,
        r#"{\"Effect\":\"Allow\",\"Action\":[\"s3:Get*\"]}\n"#,
        r"C:\\Program Files\\app\\bin\r\n\t",
        "# größe: 設定 🚀\\n",
    ];
    let script: String =
        (0..random.usize(50..200)).map(|_| *random.choice(&lines).unwrap()).collect();
    format!(r#""script":"{script}""#)
}

pub fn numbers(_: &str, random: &mut Rng) -> String {
    let numbers = ["443", "-1", "0.25", "86400", "1.5e+21", "-0.000125", "9007199254740993", "0"];
    let rows = (0..random.usize(20..60)).map(|_| {
        let first = random.usize(..numbers.len());
        format!("[{},{}]", numbers[first..].join(","), random.u8(..))
    });
    format!(r#""thresholds":[{}]"#, rows.collect::<Vec<_>>().join(","))
}

pub fn copies(password: &str, random: &mut Rng) -> String {
    let (user, host) = (word(random), word(random));
    let settings: Vec<_> = (0..24).map(|n| format!(r#""SETTING_{n}":"{host}-{n}""#)).collect();
    format!(
        r#""environment":{{{}}},"url":"postgres://{user}:{password}@{host}/app""#,
        settings.join(",")
    )
}
