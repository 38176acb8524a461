//! The files of `corpus/`, and what its index says of each plan.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The full path of a file in the corpus, such as `not-plans/human-tf115.txt`.
pub fn path(name: &str) -> String {
    format!("{}/corpus/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The bytes of a file in the corpus.
pub fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap_or_else(|error| panic!("corpus/{name}: {error}"))
}

/// Every plan in the index.
pub fn plans() -> Vec<Plan> {
    serde_json::from_slice(&read("index.json")).expect("the corpus index")
}

/// The plan with a name such as `aws-stack-tf115`.
pub fn plan(name: &str) -> Plan {
    let found = plans().into_iter().find(|plan| plan.name == name);
    found.unwrap_or_else(|| panic!("no plan named {name} in the corpus"))
}

/// A real plan.
#[derive(Deserialize)]
pub struct Plan {
    pub name: String,
    /// `add`, `change`, `destroy`, `imported`, `moved` and `forgotten`.
    pub delta: BTreeMap<String, u64>,
    pub secrets: Vec<Secret>,
}

impl Plan {
    pub fn path(&self) -> String {
        path(&format!("plans/{}.json", self.name))
    }

    pub fn bytes(&self) -> Vec<u8> {
        read(&format!("plans/{}.json", self.name))
    }

    /// The planted secrets that `output` gives away.
    pub fn secrets_in(&self, output: &str) -> Vec<&Secret> {
        self.secrets.iter().filter(|secret| secret.is_in(output)).collect()
    }
}

/// A fake secret planted in a plan.
#[derive(Debug, Deserialize, PartialEq)]
pub struct Secret {
    /// A fragment that is unique in its plan.
    pub text: String,
    /// How it spreads through the plan, such as `tags_all`.
    pub kind: String,
    /// The plan's encodings and digests of it.
    #[serde(default)]
    pub disguises: Vec<String>,
}

impl Secret {
    pub fn is_in(&self, output: &str) -> bool {
        output.contains(&self.text) || self.disguises.iter().any(|form| output.contains(form))
    }
}
