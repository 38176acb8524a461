//! The secrets that a plan gives evidence of beyond doubt.
//!
//! Where the product weighs how a string looks, this takes only the clear cases. So it says what
//! must be gone at least, and the tests of each rule say where the line is.

use super::json::{Json, Step};
use super::marks::Marks;

const TELLING: [&str; 6] =
    ["password", "passphrase", "_secret", "_token", "api_key", "private_key"];
const PREFIXES: [(&str, usize); 3] = [("AKIA", 20), ("ghp_", 40), ("glpat-", 26)];

/// Those of the plan's secrets that must be readable nowhere.
pub fn of(plan: &Json) -> Vec<String> {
    let deferred =
        plan.get("deferred_changes").elements().iter().map(|it| it.get("resource_change"));
    let entries = ["resource_changes", "resource_drift"].map(|name| plan.get(name).elements());
    let changes = entries.into_iter().flatten().chain(deferred).map(|entry| entry.get("change"));
    let outputs = plan.get("output_changes").members().iter().map(|(_, output)| output);

    // Values, each with its masks.
    let mut sites: Vec<(&Json, Vec<&Json>)> = Vec::new();
    for change in changes.chain(outputs) {
        let masks = vec![change.get("before_sensitive"), change.get("after_sensitive")];
        sites.extend(["before", "after"].map(|side| (change.get(side), masks.clone())));
    }
    let state = plan.get("prior_state").get("values");
    in_state(state.get("root_module"), &mut sites);
    let outputs = state.get("outputs").members().iter();
    sites.extend(outputs.map(|(_, output)| (output.get("value"), vec![output.get("sensitive")])));
    let root = plan.get("configuration").get("root_module");
    for (name, variable) in plan.get("variables").members() {
        sites.push((
            variable.get("value"),
            vec![root.get("variables").get(&name.value).get("sensitive")],
        ));
    }
    in_configuration(root, &mut sites);

    let mut secrets = Vec::new();
    for (value, masks) in sites {
        let marked =
            Marks::of(&masks).hidden(&[value]).into_iter().flat_map(|(_, it)| it.strings());
        secrets.extend(marked.flat_map(with_parts));
        for (place, inner) in value.descendants() {
            let is_named = matches!(place.last(), Some(Step::Key(key)) if is_telling(key));
            secrets.extend(
                inner.as_str().filter(|text| is_named && is_one_word(text)).map(str::to_owned),
            );
            let in_pair = inner
                .get("name")
                .as_str()
                .filter(|name| is_telling(name))
                .and(inner.get("value").as_str());
            secrets.extend(in_pair.filter(|text| is_one_word(text)).map(str::to_owned));
            secrets.extend(inner.as_str().into_iter().flat_map(in_text).map(str::to_owned));
        }
    }
    secrets.retain(|secret| is_unmistakable(secret));
    secrets.sort();
    secrets.dedup();
    secrets
}

fn in_state<'j>(module: &'j Json, sites: &mut Vec<(&'j Json, Vec<&'j Json>)>) {
    let resources = module.get("resources").elements().iter();
    sites.extend(resources.map(|it| (it.get("values"), vec![it.get("sensitive_values")])));
    module.get("child_modules").elements().iter().for_each(|child| in_state(child, sites));
}

fn in_configuration<'j>(module: &'j Json, sites: &mut Vec<(&'j Json, Vec<&'j Json>)>) {
    for (_, output) in module.get("outputs").members() {
        sites.push((output.get("expression").get("constant_value"), vec![output.get("sensitive")]));
    }
    for (_, variable) in module.get("variables").members() {
        sites.push((variable.get("default"), vec![variable.get("sensitive")]));
    }
    for (_, call) in module.get("module_calls").members() {
        for (name, argument) in call.get("expressions").members() {
            let declared = call.get("module").get("variables").get(&name.value);
            sites.push((argument.get("constant_value"), vec![declared.get("sensitive")]));
        }
        in_configuration(call.get("module"), sites);
    }
}

/// `secret`, and the strings inside it if it is JSON.
fn with_parts(secret: &str) -> Vec<String> {
    let inner = Json::parse(secret).ok().filter(Json::is_container);
    let parts = inner.iter().flat_map(Json::strings).map(str::to_owned);
    parts.chain([secret.to_owned()]).collect()
}

fn is_telling(name: &str) -> bool {
    TELLING.iter().any(|ending| name.to_lowercase().ends_with(ending)) && name != "client_token"
}

fn is_one_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// The prefixed keys, passwords of URLs and values of `NAME=value` among the words of `text`.
fn in_text(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\n']).filter_map(|word| {
        let is_key = |&(prefix, len): &(&str, usize)| word.starts_with(prefix) && word.len() == len;
        let in_url = || {
            word.split_once("://")?
                .1
                .split_once('@')?
                .0
                .split_once(':')
                .filter(|(user, _)| is_one_word(user))
        };
        let assigned = || word.split_once('=').filter(|(name, _)| is_telling(name));
        match PREFIXES.iter().any(is_key) {
            true => Some(word).filter(|key| is_one_word(&key[4..])),
            false => {
                in_url().or_else(assigned).map(|(_, value)| value).filter(|it| is_one_word(it))
            }
        }
    })
}

/// Whether `secret` could pass for no identifier: it mixes capitals, small letters and digits.
fn is_unmistakable(secret: &str) -> bool {
    let classes: [fn(&u8) -> bool; 3] =
        [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
    secret.len() >= 6
        && classes.iter().all(|class| secret.as_bytes().iter().any(class))
        && !secret.starts_with('/')
        && secret.split_once(':').is_none_or(|(start, _)| start.contains(char::is_uppercase))
}
