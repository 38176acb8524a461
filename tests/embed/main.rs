//! The library as a long-lived host uses it.

#[cfg(target_os = "linux")]
mod memory;
mod runs;
#[path = "../support/mod.rs"]
mod support;
mod threads;

use plan_sanitize::policy::{Options, PolicySet, Sources};
use plan_sanitize::{Key, Sanitizer};

fn sanitizer(key: &str) -> Sanitizer {
    Sanitizer::new(Key::new(key).unwrap())
}

fn compile(files: &[(&str, &str)]) -> PolicySet {
    let mut sources = Sources::new();
    for (name, text) in files {
        sources.add(name, text).unwrap();
    }
    PolicySet::compile(&sources, Options::default()).unwrap()
}

/// Policies in both languages whose findings depend on each plan's addresses, values and tokens.
fn inquisitive_policies() -> PolicySet {
    let rego = r#"package zenfra

changes := input.terraform.resource_changes

deny contains sprintf("%s: %v", [rc.address, rc.change.after]) if some rc in changes

warn contains rc.address if {
	some rc in changes
	regex.match(concat("", ["^", rc.type, "|", object.get(input.zenfra.run, "id", "")]), rc.address)
}
"#;
    let hcl = r#"resource_policy "*" "alone" {
  enforce {
    condition     = core::length(core::getresources(meta.type, {})) == 1
    error_message = core::valuetostring(attrs)
  }
}
"#;
    compile(&[("all.rego", rego), ("all.policy.hcl", hcl)])
}
