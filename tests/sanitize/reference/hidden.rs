//! The input's `hidden`.

use std::collections::BTreeSet;

use super::json::{Json, Text};
use super::token::token;

const RECORD_KEYS: &str = "address change child_modules expressions mode module module_calls resources root_module source type values";

/// For a `plan` whose resource changes have become `sanitized`.
pub fn of(plan: &Json, sanitized: &Json, key: &str) -> Json {
    let mut booleans = [true, false].map(|flag| token(key, &Json::Bool(flag)).unwrap());
    booleans.sort();
    let invocations = plan.get("action_invocations").elements().iter();
    Json::object([
        ("booleans", Json::Array(booleans.iter().map(|token| Json::string(token)).collect())),
        ("configured", Json::Object(configured("", plan.get("configuration").get("root_module")))),
        ("references", Json::Object(references("", plan.get("configuration").get("root_module")))),
        ("actions", Json::Array(invocations.map(|action| action.get("address").clone()).collect())),
        ("lookalikes", Json::Array(lookalikes(plan, sanitized, key))),
    ])
}

fn lookalikes(plan: &Json, sanitized: &Json, key: &str) -> Vec<Json> {
    let is_record_key = |name: &str| RECORD_KEYS.split(' ').any(|known| known == name);
    let has_record_key = |value: &Json| {
        value.descendants().iter().any(|(_, it)| keys(it).into_iter().any(is_record_key))
    };
    let changes = plan.get("resource_changes").elements().iter().map(|entry| entry.get("change"));
    let values =
        changes.flat_map(|change| ["before", "after"].map(|side| change.get(side).descendants()));
    let tokens =
        values.flatten().filter(|(_, it)| has_record_key(it)).filter_map(|(_, it)| token(key, it));
    let written = sanitized.strings();
    let tokens: BTreeSet<_> = tokens.filter(|token| written.contains(&token.as_str())).collect();
    tokens.iter().map(|token| Json::string(token)).collect()
}

fn configured(prefix: &str, module: &Json) -> Vec<(Text, Json)> {
    let own = module.get("resources").elements().iter().map(|resource| {
        let settings = resource.get("expressions").members().iter();
        let settings = settings.filter(|(_, setting)| keys(setting) != ["constant_value"]);
        let address = format!("{prefix}{}", resource.get("address").as_str().unwrap());
        (Text::new(&address), block(&Json::Object(settings.cloned().collect())))
    });
    let called = module.get("module_calls").members().iter().flat_map(|(name, call)| {
        configured(&format!("{prefix}module.{}.", name.value), call.get("module"))
    });
    own.chain(called).collect()
}

fn references(prefix: &str, module: &Json) -> Vec<(Text, Json)> {
    let own = module.get("resources").elements().iter().filter_map(|resource| {
        let settings = resource.get("expressions").members().iter();
        let links: Vec<_> = settings
            .filter_map(|(name, it)| Some((name.clone(), Json::string(&source(it, resource)?))))
            .collect();
        let address = format!("{prefix}{}", resource.get("address").as_str().unwrap());
        (!links.is_empty()).then(|| (Text::new(&address), Json::Object(links)))
    });
    let called = module.get("module_calls").members().iter().flat_map(|(name, call)| {
        references(&format!("{prefix}module.{}.", name.value), call.get("module"))
    });
    own.chain(called).collect()
}

/// The only resource that a setting names, itself or through `each.value`.
fn source(setting: &Json, resource: &Json) -> Option<String> {
    let names = |expression: &Json| -> Vec<String> {
        let listed = expression.get("references").elements().iter().filter_map(Json::as_str);
        listed.map(|name| name.split('.').take(2).collect::<Vec<_>>().join(".")).collect()
    };
    let (own, mut named): (Vec<_>, Vec<_>) = (names(setting).into_iter())
        .partition(|name| name.starts_with("each.") || name == "count.index");
    if named.is_empty() && own.iter().any(|name| name.starts_with("each.value")) {
        named = names(resource.get("for_each_expression"));
    }
    let first = named.first()?;
    let others = "var local module data ephemeral path terraform self";
    let is_resource = !others.split(' ').any(|other| first.split('.').next() == Some(other));
    let is_alone = named.iter().all(|name| name == first || first.starts_with(&format!("{name}[")));
    (is_resource && is_alone && first.contains('.') && !first.contains('"')).then(|| first.clone())
}

fn keys(object: &Json) -> Vec<&str> {
    object.members().iter().map(|(key, _)| key.value.as_str()).collect()
}

fn block(settings: &Json) -> Json {
    let skeleton = |setting: &Json| match (setting, &keys(setting)[..]) {
        (Json::Array(blocks), _) => Json::Array(blocks.iter().map(block).collect()),
        (_, [] | ["constant_value"] | ["references"]) => Json::Bool(true),
        _ => block(setting),
    };
    Json::Object(settings.members().iter().map(|(name, it)| (name.clone(), skeleton(it))).collect())
}
