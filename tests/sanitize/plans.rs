//! Small plans written for one behaviour each, and the reference's answer for any plan.

use plan_sanitize::{Attachments, Key, Sanitizer};
use serde_json::Value;

use crate::reference::Reference;
use crate::reference::json::Json;
use crate::support::KEY;

/// The flags that make the binary name its key as [`reference`] and [`sanitizer`] do.
pub const KEY_ID: [&str; 2] = ["--key-id", "test"];

pub fn sanitizer() -> Sanitizer {
    Sanitizer::new(Key::new(KEY).unwrap().with_id("test"))
}

pub fn reference() -> Reference {
    Reference { key: KEY.into(), key_id: "test".into(), ..Reference::default() }
}

pub fn parse(json: &[u8]) -> Json {
    Json::parse(std::str::from_utf8(json).unwrap()).unwrap()
}

/// The token of a JSON value, by the reference.
pub fn token(json: &str) -> String {
    crate::reference::token::token(KEY, &Json::parse(json).unwrap()).unwrap()
}

/// The policy input that the library builds by default.
#[track_caller]
pub fn sanitize(plan: impl AsRef<[u8]>) -> Value {
    let input = sanitizer().sanitize(plan.as_ref(), &Attachments::default()).unwrap();
    serde_json::from_slice(input.as_bytes()).unwrap()
}

/// A plan with these entries, which are joined by commas already.
pub fn plan_of(entries: &str) -> String {
    format!(r#"{{"format_version":"1.2","resource_changes":[{entries}]}}"#)
}

/// An entry of type `kind` whose `change` has these members.
pub fn entry(kind: &str, change: &str) -> String {
    format!(
        r#"{{"address":"{kind}.x","type":"{kind}","change":{{"actions":["update"],{change}}}}}"#
    )
}

/// A plan of one resource, with `after` under `mask`.
pub fn plan_after(after: &str, mask: &str) -> String {
    plan_of(&entry("t", &format!(r#""after":{after},"after_sensitive":{mask}"#)))
}

/// `count` items joined by commas.
pub fn list(count: usize, item: impl FnMut(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

/// The `change` of the resource at `address` in a policy input.
#[track_caller]
pub fn change<'v>(input: &'v Value, address: &str) -> &'v Value {
    let entries = input["terraform"]["resource_changes"].as_array().unwrap();
    let found = entries.iter().find(|entry| entry["address"] == address);
    &found.unwrap_or_else(|| panic!("no {address}"))["change"]
}

/// `text` as UTF-16 with a byte order mark.
pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}
