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
