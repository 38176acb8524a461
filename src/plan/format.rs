//! Every object of a plan that this release knows, as Terraform and OpenTofu write it.
//!
//! To keep a new field in the plan's own shape, add it here, with what it holds.

pub(crate) use super::fields::Wanted;
use super::fields::{Holds, Record, Type};

pub(crate) const PLAN: &Record<19> = &Record {
    name: "the plan",
    fields: [
        word("format_version"),
        word("terraform_version"),
        object("variables"),
        object("planned_values"),
        list("resource_drift"),
        list("resource_changes"),
        list("deferred_changes"),
        list("deferred_action_invocations"),
        object("output_changes"),
        list("action_invocations"),
        object("prior_state"),
        object("configuration"),
        list("relevant_attributes"),
        list("checks"),
        word("timestamp"),
        flag("applyable"),
        flag("complete"),
        flag("errored"),
        object("sanitizer"),
    ],
};

/// The keys by which a policy that walks a whole plan knows the plan's own records.
pub(crate) const RECORD_KEYS: [&str; 12] = [
    "address",
    "change",
    "child_modules",
    "expressions",
    "mode",
    "module",
    "module_calls",
    "resources",
    "root_module",
    "source",
    "type",
    "values",
];

// Changes

pub(crate) const RESOURCE_CHANGE: &Record<12> = &Record {
    name: "resource_changes[]",
    fields: [
        address("address"),
        address("previous_address"),
        address("module_address"),
        word("mode"),
        word("type"),
        word("name"),
        instance_key("index"),
        flag("index_unknown"),
        word("provider_name"),
        word("deposed"),
        object("change"),
        word("action_reason"),
    ],
};

/// Of a resource or an output.
pub(crate) const CHANGE: &Record<11> = &Record {
    name: "change",
    fields: [
        list("actions"),
        value("before"),
        value("after"),
        mask("after_unknown"),
        mask("before_sensitive"),
        mask("after_sensitive"),
        list("replace_paths"),
        object("importing"),
        value("generated_config"),
        value("before_identity"),
        value("after_identity"),
    ],
};

pub(crate) const DEFERRED_CHANGE: &Record<2> =
    &Record { name: "deferred_changes[]", fields: [word("reason"), object("resource_change")] };

pub(crate) const ACTION_INVOCATION: &Record<9> = &Record {
    name: "action_invocations[]",
    fields: [
        address("address"),
        word("type"),
        word("name"),
        value("config_values"),
        mask("config_sensitive"),
        mask("config_unknown"),
        word("provider_name"),
        object("lifecycle_action_trigger"),
        text("invoke_action_trigger"),
    ],
};

pub(crate) const LIFECYCLE_TRIGGER: &Record<4> = &Record {
    name: "lifecycle_action_trigger",
    fields: [
        address("triggering_resource_address"),
        word("action_trigger_event"),
        number("action_trigger_block_index"),
        number("actions_list_index"),
    ],
};

pub(crate) const DEFERRED_INVOCATION: &Record<2> = &Record {
    name: "deferred_action_invocations[]",
    fields: [word("reason"), object("action_invocation")],
};

pub(crate) const RELEVANT_ATTRIBUTE: &Record<2> =
    &Record { name: "relevant_attributes[]", fields: [address("resource"), list("attribute")] };

// Values

pub(crate) const VARIABLE: &Record<1> = &Record { name: "variables.*", fields: [value("value")] };

pub(crate) const STATE: &Record<4> = &Record {
    name: "prior_state",
    fields: [word("format_version"), word("terraform_version"), object("values"), list("checks")],
};

/// `planned_values`, or those of the prior state.
pub(crate) const VALUES: &Record<2> =
    &Record { name: "values", fields: [object("outputs"), object("root_module")] };

pub(crate) const OUTPUT: &Record<4> = &Record {
    name: "outputs.*",
    fields: [flag("sensitive"), type_of("type"), value("value"), text("deprecated")],
};

pub(crate) const MODULE: &Record<3> = &Record {
    name: "child_modules[]",
    fields: [list("resources"), address("address"), list("child_modules")],
};

pub(crate) const RESOURCE: &Record<14> = &Record {
    name: "resources[]",
    fields: [
        address("address"),
        word("mode"),
        word("type"),
        word("name"),
        instance_key("index"),
        word("provider_name"),
        number("schema_version"),
        value("values"),
        mask("sensitive_values"),
        addresses("depends_on"),
        flag("tainted"),
        word("deposed_key"),
        number("identity_schema_version"),
        value("identity"),
    ],
};

// Checks

pub(crate) const CHECK: &Record<3> =
    &Record { name: "checks[]", fields: [object("address"), word("status"), list("instances")] };

pub(crate) const CHECK_INSTANCE: &Record<3> = &Record {
    name: "checks[].instances[]",
    fields: [object("address"), word("status"), text("problems")],
};

pub(crate) const CHECK_INSTANCE_ADDRESS: &Record<3> = &Record {
    name: "checks[].instances[].address",
    fields: [instance_key("instance_key"), address("module"), address("to_display")],
};

// The configuration

pub(crate) const CONFIGURATION: &Record<2> =
    &Record { name: "configuration", fields: [object("provider_config"), object("root_module")] };

pub(crate) const PROVIDER_BLOCK: &Record<6> = &Record {
    name: "provider_config.*",
    fields: [
        word("name"),
        word("full_name"),
        word("alias"),
        word("version_constraint"),
        word("module_address"),
        object("expressions"),
    ],
};

/// The root module, or one that is called.
pub(crate) const MODULE_SOURCE: &Record<5> = &Record {
    name: "configuration.root_module",
    fields: [
        object("outputs"),
        list("resources"),
        object("module_calls"),
        object("variables"),
        list("actions"),
    ],
};

/// A resource, a data source or an action.
pub(crate) const RESOURCE_BLOCK: &Record<12> = &Record {
    name: "configuration.resources[]",
    fields: [
        word("address"),
        word("mode"),
        word("type"),
        word("name"),
        word("provider_config_key"),
        list("provisioners"),
        object("expressions"),
        number("schema_version"),
        object("count_expression"),
        object("for_each_expression"),
        object("enabled_expression"),
        addresses("depends_on"),
    ],
};

pub(crate) const PROVISIONER_BLOCK: &Record<2> =
    &Record { name: "provisioners[]", fields: [word("type"), object("expressions")] };

pub(crate) const MODULE_BLOCK: &Record<9> = &Record {
    name: "module_calls.*",
    fields: [
        text("source"),
        text("resolved_source"),
        object("expressions"),
        object("count_expression"),
        object("for_each_expression"),
        object("enabled_expression"),
        object("module"),
        word("version_constraint"),
        addresses("depends_on"),
    ],
};

pub(crate) const VARIABLE_BLOCK: &Record<7> = &Record {
    name: "configuration.variables.*",
    fields: [
        type_of("type"),
        value("default"),
        text("description"),
        flag("required"),
        flag("sensitive"),
        flag("ephemeral"),
        text("deprecated"),
    ],
};

pub(crate) const OUTPUT_BLOCK: &Record<7> = &Record {
    name: "configuration.outputs.*",
    fields: [
        flag("sensitive"),
        flag("ephemeral"),
        text("deprecated"),
        object("expression"),
        addresses("depends_on"),
        text("description"),
        type_of("type"),
    ],
};

pub(crate) const EXPRESSION: &Record<2> =
    &Record { name: "expressions.*", fields: [value("constant_value"), addresses("references")] };

/// A string of Terraform's own, or a name from the source, in which no value can stand.
const fn word(name: &'static str) -> Wanted {
    Type::TEXT.named(name)
}

const fn flag(name: &'static str) -> Wanted {
    Type::BOOL.named(name)
}

const fn number(name: &'static str) -> Wanted {
    Type::NUMBER.named(name)
}

const fn list(name: &'static str) -> Wanted {
    Type::LIST.named(name)
}

const fn object(name: &'static str) -> Wanted {
    Type::OBJECT.named(name)
}

const fn mask(name: &'static str) -> Wanted {
    Type::MASK.named(name)
}

/// A value that something beside it says more about, as a mask does.
const fn value(name: &'static str) -> Wanted {
    Type::ANY.named(name)
}

const fn text(name: &'static str) -> Wanted {
    Type::ANY.named(name).holding(Holds::Text)
}

const fn type_of(name: &'static str) -> Wanted {
    Type::ANY.named(name).holding(Holds::Type)
}

const fn address(name: &'static str) -> Wanted {
    Type::TEXT.named(name).holding(Holds::Address)
}

const fn addresses(name: &'static str) -> Wanted {
    Type::LIST.named(name).holding(Holds::Address)
}

const fn instance_key(name: &'static str) -> Wanted {
    Type::INDEX.named(name).holding(Holds::InstanceKey)
}
