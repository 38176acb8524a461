//! The policy input, built the slow and obvious way from a tree, for the product to be compared with.
//!
//! It shares no code with the product, and expects a plan whose own fields have the right types.
//! It says exactly what masks do. Of the search in other strings it says what must be gone, and
//! that nothing but tokens may take its place.

mod hidden;
pub mod json;
pub mod leaks;
mod marks;
pub mod secrets;
pub mod token;

use json::{Json, Place, Step, Text};
use leaks::Readable;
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
    /// Panics unless `output` is the policy input for `plan`, compact and ending in a newline.
    #[track_caller]
    pub fn assert_agrees(&self, plan: &Json, output: &[u8], case: &str) {
        let actual = parse_compact(output, case);
        let expected = self.sanitize(plan).expect("every marked value has a token");
        if self.marked_only {
            return assert!(
                actual == expected,
                "{case}\n  product: {actual}\nreference: {expected}"
            );
        }
        assert_eq!(actual.get("zenfra"), expected.get("zenfra"), "{case}");
        assert_only_tokens_differ(&expected, &actual, case);

        let entries = actual.get("terraform").get("resource_changes").elements().iter();
        let searched = entries.flat_map(|entry| [entry.get("index"), entry.get("change")]);
        let searched = searched.chain([actual.get("third_party_metadata")]);
        assert_gone(&secrets::of(plan), &Json::Array(searched.cloned().collect()), case);
    }

    /// The policy input with only what the masks lead to replaced, or `None` if a value that must
    /// become a token has no canonical form.
    pub fn sanitize(&self, plan: &Json) -> Option<Json> {
        let entries = plan.get("resource_changes").elements();
        let entries = entries.iter().map(|entry| self.entry(entry)).collect::<Option<_>>()?;
        let checks = plan.get("checks").elements().iter();
        let checks =
            checks.map(|check| Json::object(kept(check, &["address", "status"]))).collect();
        let mut terraform = kept(
            plan,
            &["format_version", "terraform_version", "complete", "errored", "applyable"],
        );
        terraform
            .extend([("resource_changes", Json::Array(entries)), ("checks", Json::Array(checks))]);

        let custom = self.reports.iter().map(|(name, report)| (name.as_str(), report.clone()));
        let statuses = self.reports.iter().map(|(name, _)| (name.as_str(), Json::string("ok")));
        let third_party =
            [("custom", Json::object(custom)), ("custom_status", Json::object(statuses))];

        let terraform = Json::object(terraform);
        let hidden = hidden::of(plan, &terraform, &self.key);
        Some(Json::object([
            ("zenfra", self.header(plan)),
            ("terraform", terraform),
            ("third_party_metadata", Json::object(third_party)),
            ("hidden", hidden),
        ]))
    }

    fn entry(&self, entry: &Json) -> Option<Json> {
        let change = entry.get("change");
        let (before, after) = (change.get("before"), change.get("after"));
        let (before_mask, after_mask) =
            (change.get("before_sensitive"), change.get("after_sensitive"));

        let kind = entry.get("type").as_str().unwrap_or_default();
        let asked = self.asked_for(
            kind,
            &[before, after, before_mask, after_mask, change.get("after_unknown")],
        );

        let (before_marks, after_marks, closed);
        if self.marked_only {
            (before_marks, after_marks) =
                (Marks::of(&[before_mask]).and(&asked), Marks::of(&[after_mask]).and(&asked));
            closed = Vec::new();
        } else {
            let marks = Marks::of(&[before_mask, after_mask])
                .with_derived(kind, &[before, after])
                .and(&asked);
            let replaced = marks.hidden(&[before, after]).into_iter().map(|(place, _)| place);
            closed = marks.0.iter().chain(&asked).cloned().chain(replaced).collect();
            (before_marks, after_marks) = (marks.clone(), marks);
        }

        let paths = change.get("replace_paths").elements().iter();
        let change = Json::object([
            ("actions", Json::Array(change.get("actions").elements().to_vec())),
            ("before", self.side(before, &before_marks)?),
            ("after", self.side(after, &after_marks)?),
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

    fn side(&self, side: &Json, marks: &Marks) -> Option<Json> {
        let mut failed = false;
        let replaced = side.rewrite(&mut |place: &[Step], value: &Json| {
            if !marks.hide(place, value) {
                return None;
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

/// `output`, which must be compact JSON that ends in a newline.
#[track_caller]
pub fn parse_compact(output: &[u8], case: &str) -> Json {
    let text = std::str::from_utf8(output).expect("the output is UTF-8");
    let parsed = Json::parse(text).unwrap_or_else(|error| panic!("{case}: {error} in {text}"));
    assert!(text == format!("{parsed}\n"), "{case}: not compact: {text}");
    parsed
}

/// Panics unless the policy input `derived` from a sanitized plan is the one made `direct`ly. It
/// may list more lookalikes, from the sections that it does not have.
#[track_caller]
pub fn assert_same_input(derived: &[u8], direct: &[u8], case: &str) {
    let [derived, direct] = [derived, direct].map(|input| parse_compact(input, case));
    let [more, fewer] = [&derived, &direct].map(|input| input.get("hidden").get("lookalikes"));
    assert!(fewer.elements().iter().all(|token| more.elements().contains(token)), "{case}");
    let lookalikes = [Step::key("hidden"), Step::key("lookalikes")];
    let derived = derived.rewrite(&mut |place, _| (place == lookalikes).then(|| fewer.clone()));
    assert!(derived == direct, "{case}\nderived: {derived}\n direct: {direct}");
}

#[track_caller]
pub fn assert_gone(secrets: &[String], document: &Json, case: &str) {
    let readable = Readable::of(document);
    for secret in secrets {
        assert!(!readable.gives_away(secret), "{secret:?} is left: {case}\n{document}");
    }
}

/// Panics unless `actual` is `original`, but for tokens in the place of some text of its strings.
#[track_caller]
fn assert_only_tokens_differ(original: &Json, actual: &Json, case: &str) {
    let fits = |original: &Text, actual: &Text| {
        let kept: Vec<_> = leaks::around_tokens(&actual.value).collect();
        let [first, middle @ .., last] = &kept[..] else { return original.value == actual.value };
        let inside = original.value.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        let is_token = kept == ["", ""] && leaks::around_tokens(&original.value).eq(["", ""]);
        let rest = inside.and_then(|all| {
            middle.iter().try_fold(all, |rest, part| Some(rest.split_once(part)?.1))
        });
        original.value == actual.value || rest.is_some() && !is_token
    };
    let agrees = match (original, actual) {
        (Json::String(original), Json::String(actual)) => fits(original, actual),
        (Json::Array(original), Json::Array(actual)) => original.len() == actual.len(),
        (Json::Object(original), Json::Object(actual)) => {
            original.len() == actual.len()
                && original.iter().zip(actual).all(|(a, b)| fits(&a.0, &b.0))
        }
        _ => original == actual,
    };
    assert!(agrees, "{case}\n  product: {actual}\nreference: {original}");
    for ((_, original), (_, actual)) in original.children().into_iter().zip(actual.children()) {
        assert_only_tokens_differ(original, actual, case);
    }
}
