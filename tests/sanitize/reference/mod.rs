//! The policy input, built the slow and obvious way from a tree, for the product to be compared with.
//!
//! It shares no code with the product, and expects a plan whose own fields have the right types.

pub mod copies;
mod hidden;
pub mod json;
mod marks;
pub mod token;

use copies::Sought;
use json::{Json, Place, Step};
use marks::Marks;

/// The reference sanitizer, for a run without a context.
#[derive(Clone, Debug, Default)]
pub struct Reference {
    pub key: String,
    pub key_id: String,
    pub marked_only: bool,
    /// A resource type and the keys that lead to a place in it, through any lists on the way.
    pub also_hide: Vec<(String, Place)>,
    /// Accepted reports in key order.
    pub reports: Vec<(String, Json)>,
}

impl Reference {
    /// The policy input, or `None` if a value that must become a token has no canonical form.
    pub fn sanitize(&self, plan: &Json) -> Option<Json> {
        let entries = plan.get("resource_changes").elements();
        let mut everywhere = Vec::new();
        if !self.marked_only {
            everywhere.extend(variable_secrets(plan));
            everywhere.extend(
                entries.iter().flat_map(marked_secrets).filter(|secret| secret.len() >= 16),
            );
        }

        let entries =
            entries.iter().map(|entry| self.entry(entry, &everywhere)).collect::<Option<_>>()?;
        let checks = plan.get("checks").elements().iter();
        let checks =
            checks.map(|check| Json::object(kept(check, &["address", "status"]))).collect();
        let mut terraform = kept(
            plan,
            &["format_version", "terraform_version", "complete", "errored", "applyable"],
        );
        terraform
            .extend([("resource_changes", Json::Array(entries)), ("checks", Json::Array(checks))]);

        let sought = Sought::new(everywhere);
        let custom = self.reports.iter().map(|(name, report)| {
            (name.as_str(), report.rewrite(&mut |_, value| sought.replace(&self.key, value)))
        });
        let statuses = self.reports.iter().map(|(name, _)| (name.as_str(), Json::string("ok")));
        let third_party =
            [("custom", Json::object(custom)), ("custom_status", Json::object(statuses))];

        Some(Json::object([
            ("zenfra", self.header(plan)),
            ("terraform", Json::object(terraform)),
            ("third_party_metadata", Json::object(third_party)),
            ("hidden", hidden::of(plan, &self.key)),
        ]))
    }

    fn entry(&self, entry: &Json, everywhere: &[&str]) -> Option<Json> {
        let change = entry.get("change");
        let (before, after) = (change.get("before"), change.get("after"));
        let (before_mask, after_mask) =
            (change.get("before_sensitive"), change.get("after_sensitive"));

        let kind = entry.get("type").as_str().unwrap_or_default();
        let asked = self.asked_for(
            kind,
            &[before, after, before_mask, after_mask, change.get("after_unknown")],
        );

        let (before_marks, after_marks, sought, closed);
        if self.marked_only {
            (before_marks, after_marks) =
                (Marks::of(&[before_mask]).and(&asked), Marks::of(&[after_mask]).and(&asked));
            (sought, closed) = (Sought::new([]), Vec::new());
        } else {
            let marks = Marks::of(&[before_mask, after_mask])
                .with_derived(kind, &[before, after])
                .and(&asked);
            let replaced = marks.hidden(&[before, after]).into_iter().map(|(place, _)| place);
            closed = marks.0.iter().cloned().chain(replaced).collect();
            sought = Sought::new(everywhere.iter().copied().chain(marked_secrets(entry)));
            (before_marks, after_marks) = (marks.clone(), marks);
        }

        let paths = change.get("replace_paths").elements().iter();
        let change = Json::object([
            ("actions", Json::Array(change.get("actions").elements().to_vec())),
            ("before", self.side(before, &before_marks, &sought)?),
            ("after", self.side(after, &after_marks, &sought)?),
            ("after_unknown", marks::collapse(change.get("after_unknown"), &closed)),
            ("before_sensitive", marks::collapse(before_mask, &closed)),
            ("after_sensitive", marks::collapse(after_mask, &closed)),
            ("replace_paths", Json::Array(paths.map(|path| marks::cut(path, &closed)).collect())),
        ]);
        let names = [
            "address",
            "module_address",
            "mode",
            "type",
            "name",
            "index",
            "provider_name",
            "deposed",
        ];
        Some(Json::object(kept(entry, &names).into_iter().chain([("change", change)])))
    }

    /// The places in `values` that `also_hide` names.
    fn asked_for(&self, kind: &str, values: &[&Json]) -> Vec<Place> {
        let is_named = |place: &Place| {
            let keys = || place.iter().filter(|step| matches!(step, Step::Key(_)));
            matches!(place.last(), Some(Step::Key(_)))
                && self.also_hide.iter().any(|(name, wanted)| name == kind && keys().eq(wanted))
        };
        let places = values.iter().flat_map(|value| value.descendants()).map(|(place, _)| place);
        places.filter(is_named).collect()
    }

    fn side(&self, side: &Json, marks: &Marks, sought: &Sought) -> Option<Json> {
        let mut failed = false;
        let replaced = side.rewrite(&mut |place: &[Step], value: &Json| {
            if !marks.hide(place, value) {
                return sought.replace(&self.key, value);
            }
            let token = token::token(&self.key, value);
            failed |= token.is_none();
            token.map(|token| Json::string(&token))
        });
        (!failed).then_some(replaced)
    }

    fn header(&self, plan: &Json) -> Json {
        let entries = plan.get("resource_changes").elements();
        let count =
            |counts: &dyn Fn(&Json) -> bool| entries.iter().filter(|entry| counts(entry)).count();
        let doing =
            |action| count(&|entry| entry.get("change").get("actions").strings().contains(&action));
        let (add, change, destroy, forgotten) =
            (doing("create"), doing("update"), doing("delete"), doing("forget"));
        let imported = count(&|entry| *entry.get("change").get("importing") != Json::Null);
        let moved = count(&|entry| {
            let previous = entry.get("previous_address").as_str();
            previous.is_some() && previous != entry.get("address").as_str()
        });
        let total = add + change + destroy + imported + moved + forgotten;

        let outputs = plan.get("output_changes").members().iter();
        let mut output_actions = outputs.flat_map(|(_, output)| output.get("actions").strings());
        let is_applyable = match plan.get("applyable") {
            Json::Bool(applyable) => *applyable,
            _ => entries.is_empty(),
        };
        let has_changes = total > 0
            || output_actions.any(|action| action != "no-op")
            || !plan.get("action_invocations").elements().is_empty()
            || is_applyable && !plan.get("resource_drift").elements().is_empty();
        let custom_inputs = if self.reports.is_empty() { "absent" } else { "ok" };
        let key_id = Json::string(&self.key_id);

        let header = format!(
            r#"{{
                "input_version": 1,
                "run": {{
                    "id": null, "type": null, "status": null, "trigger": "unknown", "trigger_source": null,
                    "triggered_by": {{"id": null, "email": null}}, "triggered_at": null,
                    "plan_has_changes": {has_changes},
                    "delta": {{
                        "add": {add}, "change": {change}, "destroy": {destroy}, "imported": {imported},
                        "moved": {moved}, "forgotten": {forgotten}, "total": {total}
                    }}
                }},
                "stack": {{
                    "id": null, "name": null, "slug": null, "space_id": null,
                    "iac": {{"engine": null, "version": null}}, "labels": []
                }},
                "commit": {{"sha": null, "ref": null, "pr_number": null}},
                "input_status": {{"plan_json": "ok", "custom_inputs": "{custom_inputs}"}},
                "sanitizer": {{"kek_id": {key_id}, "version": "v1"}}
            }}"#
        );
        Json::parse(&header).unwrap()
    }
}

fn kept<'n>(object: &Json, names: &[&'n str]) -> Vec<(&'n str, Json)> {
    names.iter().map(|&name| (name, object.get(name).clone())).collect()
}

/// The strings at or under a mark of either mask, on either side.
fn marked_secrets(entry: &Json) -> Vec<&str> {
    let change = entry.get("change");
    let marks = Marks::of(&[change.get("before_sensitive"), change.get("after_sensitive")]);
    let hidden = marks.hidden(&[change.get("before"), change.get("after")]);
    hidden.into_iter().flat_map(|(_, value)| value.strings()).collect()
}

/// The strings in root variables that are declared sensitive.
fn variable_secrets(plan: &Json) -> Vec<&str> {
    let declared = plan.get("configuration").get("root_module").get("variables").members().iter();
    let sensitive = declared.filter(|(_, variable)| *variable.get("sensitive") == Json::Bool(true));
    sensitive
        .flat_map(|(name, _)| plan.get("variables").get(&name.value).get("value").strings())
        .collect()
}

/// Panics unless `output` is `expected`, compact and ending in a newline.
///
/// Only the escapes in a string where a copy was replaced may be spelled differently.
#[track_caller]
pub fn assert_agrees(output: &[u8], expected: &Json, case: &str) {
    let text = std::str::from_utf8(output).expect("the output is UTF-8");
    let actual = Json::parse(text).unwrap_or_else(|error| panic!("{case}: {error} in {text}"));
    assert!(text == format!("{actual}\n"), "{case}: not compact: {text}");

    let respell = |document: &Json| {
        let with_token = |value: &Json| {
            value.as_str().filter(|text| text.contains("sanitized:v1:")).map(Json::string)
        };
        document.rewrite(&mut |_, value| with_token(value)).to_string()
    };
    let (actual, expected) = (respell(&actual), respell(expected));
    if actual != expected {
        let same = actual.chars().zip(expected.chars()).take_while(|(a, b)| a == b).count();
        let around =
            |text: &str| text.chars().skip(same.saturating_sub(200)).take(400).collect::<String>();
        panic!("{case}\n  product: {}\nreference: {}", around(&actual), around(&expected));
    }
}
