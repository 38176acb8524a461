//! Plants secrets in a whole plan: each with one kind of evidence, and copies of it in any form
//! and any section.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::generate::Generator;
use crate::reference::leaks;

/// Strings that stand in the plan unmarked, and must stay readable whatever else holds them.
pub const ORDINARY: [&str; 5] = [
    "eu-west-1",
    "vpc-0a1b2c3d4e5f60718",
    "example-access-logs",
    "sts:ExternalId",
    "db.example.com",
];

/// A plan, by its sections, and the secrets that must not be readable once it is sanitized.
#[derive(Default)]
pub struct Planted {
    pub secrets: Vec<String>,
    changes: Vec<Value>,
    drift: Vec<Value>,
    deferred: Vec<Value>,
    planned: Vec<Value>,
    prior: Vec<Value>,
    blocks: Vec<Value>,
    rest: Value,
    names: usize,
}

impl Planted {
    pub fn new(generator: &mut Generator<'_>) -> Self {
        let mut plan = Self::default();
        plan.resource(json!({"settings": ORDINARY}), json!({}));
        for number in 0..=generator.below(3) {
            let padding = "x".repeat(generator.below(70));
            let word = format!("Pq{number}w7Zr{}k{padding}Lm4", generator.below(1000));
            let odd = generator.pick(&["", "", " ", "/+", "<&>", "\"\\", "é"]);
            let secret = plan.give_evidence(generator, &word, odd);
            for _ in 0..generator.below(4) {
                let copy = disguise(generator, &secret);
                plan.copy(generator, &secret, copy);
            }
            plan.secrets.push(secret);
        }
        plan
    }

    pub fn to_json(&self) -> Value {
        let mut plan = self.rest.clone();
        plan["format_version"] = json!("1.2");
        plan["resource_changes"] = json!(self.changes);
        plan["resource_drift"] = json!(self.drift);
        plan["deferred_changes"] = json!(self.deferred);
        plan["planned_values"]["root_module"]["resources"] = json!(self.planned);
        plan["prior_state"]["values"]["root_module"]["child_modules"] =
            json!([{"resources": self.prior}]);
        plan["configuration"]["root_module"]["resources"] = json!(self.blocks);
        plan
    }

    /// Makes a secret of `word` and perhaps the `odd` characters, and gives the plan evidence of it.
    fn give_evidence(&mut self, generator: &mut Generator<'_>, word: &str, odd: &str) -> String {
        let secret = format!("{}{odd}{}", &word[..4], &word[4..]);
        let (name, marked) = (self.name(), json!({"a": true}));
        let beside_ordinary = json!({"a": {"s": secret, "others": ORDINARY}});
        let root = &mut self.rest["configuration"]["root_module"];
        match generator.below(14) {
            0 => self.resource(beside_ordinary, marked),
            1 => self.resource(json!({"a": beside_ordinary.to_string()}), marked),
            2 => self.prior.push(state(&name, &beside_ordinary, &marked)),
            3 => self.drift.push(change(&name, &beside_ordinary, &Value::Null, &marked)),
            4 => self.deferred.push(
                json!({"resource_change": change(&name, &Value::Null, &beside_ordinary, &marked)}),
            ),
            5 => {
                self.rest["output_changes"][name] =
                    json!({"after": beside_ordinary, "after_sensitive": true})
            }
            6 => {
                root["variables"][&name] = json!({"sensitive": true});
                self.rest["variables"][name] = json!({"value": beside_ordinary});
            }
            7 => {
                let module = json!({"variables": {"v": {"sensitive": true}}});
                root["module_calls"][name] =
                    json!({"expressions": {"v": {"constant_value": secret}}, "module": module});
            }
            8 => {
                let output = json!({"sensitive": true, "expression": {"constant_value": secret}});
                root["module_calls"][name] = json!({"module": {"outputs": {"o": output}}});
            }
            9 => self.prior.push(state(
                &name,
                &json!({"outputs": {"dbPassword": secret}}),
                &json!({}),
            )),
            10 => self.resource(json!({"env": [{"name": "API_KEY", "value": secret}]}), json!({})),
            11 => {
                self.resource(json!({"a": json!({"client_secret": secret}).to_string()}), json!({}))
            }
            _ => {
                let key = format!("ghp_{word:0<36}");
                let (text, secret) = generator.pick(&[
                    (format!("run\nexport DB_PASSWORD={word}\n"), word),
                    (format!("postgres://app:{word}@db/app"), word),
                    (format!("git clone {key} ."), &key),
                ]);
                let text = if generator.one_in(3) { encode(generator, &text) } else { text };
                self.resource(json!({"a": text}), json!({}));
                return secret.to_owned();
            }
        }
        secret
    }

    /// Puts `copy`, which is a form of `secret`, where nothing marks it.
    fn copy(&mut self, generator: &mut Generator<'_>, secret: &str, copy: String) {
        let (name, unmarked) = (self.name(), json!({}));
        match generator.below(10) {
            0 => self.resource(json!({"a": [{"b": copy}]}), unmarked),
            1 => self.resource(json!({"tags": {&copy: "x"}}), json!({"tags": {&copy: false}})),
            2 => {
                let mut entry = change(
                    &format!("{name}[{}]", json!(secret)),
                    &Value::Null,
                    &unmarked,
                    &unmarked,
                );
                entry["index"] = json!(secret);
                self.changes.push(entry);
            }
            3 => self.prior.push(state(&name, &json!({"a": copy}), &unmarked)),
            4 => self.rest["variables"][name] = json!({"value": copy}),
            5 => self.rest["checks"] = json!([{"instances": [{"problems": [{"message": copy}]}]}]),
            6 => {
                self.rest["action_invocations"] =
                    json!([{"address": "action.t.a", "config_values": {"a": copy}}])
            }
            7 => self.rest[name] = json!(copy),
            8 => {
                let mut entry = change(&name, &Value::Null, &unmarked, &unmarked);
                let field =
                    generator.pick(&["importing", "generated_config", "after_identity", "future"]);
                entry["change"][field] = json!({"id": copy});
                self.changes.push(entry);
            }
            _ => {
                let old = format!("Old{name}Vv93kQ2z");
                let [before, after] =
                    [&old, secret].map(|it| json!({"a": format!("login {it}\nagain")}));
                self.changes.push(change(&name, &before, &after, &unmarked));
                self.prior.push(state(&name, &before, &unmarked));
                self.secrets.push(old);
            }
        }
    }

    /// A resource that stays as it is. Its states omit the `mask`, as for a schema's marks.
    fn resource(&mut self, values: Value, mask: Value) {
        let name = self.name();
        self.changes.push(change(&name, &values, &values, &mask));
        self.planned.push(state(&name, &values, &json!({})));
        self.prior.push(state(&name, &values, &json!({})));
        let members = values.as_object().into_iter().flatten();
        let constants: Value =
            members.map(|(key, it)| (key, json!({"constant_value": it}))).collect();
        self.blocks.push(json!({"address": format!("t.{name}"), "expressions": constants}));
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }
}

fn change(name: &str, before: &Value, after: &Value, mask: &Value) -> Value {
    let change = json!({"before": before, "after": after, "before_sensitive": mask, "after_sensitive": mask});
    json!({"address": format!("t.{name}"), "type": "t", "change": change})
}

fn state(name: &str, values: &Value, mask: &Value) -> Value {
    json!({"address": format!("t.{name}"), "values": values, "sensitive_values": mask})
}

/// `secret` escaped or hashed, amid other text, and perhaps encoded once or twice.
fn disguise(generator: &mut Generator<'_>, secret: &str) -> String {
    let forms = if generator.one_in(4) { leaks::digests(secret) } else { leaks::forms(secret) };
    let (lead, tail) = ("~".repeat(generator.below(70)), generator.pick(&["", "\n", " & so on"]));
    let text = format!("{lead}{}{tail}", generator.pick(&forms));
    (0..generator.below(5).saturating_sub(2)).fold(text, |text, _| encode(generator, &text))
}

fn encode(generator: &mut Generator<'_>, text: &str) -> String {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let bytes = if generator.one_in(3) { gzip.finish().unwrap() } else { text.into() };
    format!("{}{}", generator.pick(&["", "data: ", "x\n"]), BASE64_STANDARD.encode(bytes))
}
