//! The input's `hidden`.

use super::json::{Json, Text};
use super::token::token;

pub fn of(plan: &Json, key: &str) -> Json {
    let mut booleans = [true, false].map(|flag| token(key, &Json::Bool(flag)).unwrap());
    booleans.sort();
    let invocations = plan.get("action_invocations").elements().iter();
    Json::object([
        ("booleans", Json::Array(booleans.iter().map(|token| Json::string(token)).collect())),
        ("configured", Json::Object(configured("", plan.get("configuration").get("root_module")))),
        ("references", Json::Object(references("", plan.get("configuration").get("root_module")))),
        ("actions", Json::Array(invocations.map(|action| action.get("address").clone()).collect())),
    ])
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
