//! The catalogue of starter policies. Their text and their tests are in `templates/`.

/// A tested policy to copy and edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Template {
    file_name: &'static str,
    source: &'static str,
}

macro_rules! templates {
    ($($file_name:literal),* $(,)?) => {
        &[$(Template {
            file_name: $file_name,
            source: include_str!(concat!("../../templates/", $file_name)),
        }),*]
    };
}

impl Template {
    /// Every template, Rego's first.
    pub const ALL: &[Self] = templates![
        "cap-change-size.rego",
        "deny-failed-checks.rego",
        "forbid-open-ingress.rego",
        "forbid-reused-secret.rego",
        "protect-from-deletion.rego",
        "require-scanner-report.rego",
        "require-tags.rego",
        "hcl-block-public-buckets.policy.hcl",
        "hcl-limit-public-ports.policy.hcl",
        "hcl-protect-data.policy.hcl",
        "hcl-require-tags.policy.hcl",
    ];

    /// The first template whose file name is `name`, with or without its ending.
    pub fn named(name: &str) -> Option<Self> {
        let is_named = |template: &&Self| {
            let rest = template.file_name.strip_prefix(name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        Self::ALL.iter().find(is_named).copied()
    }

    /// The name to save it under, such as `require-tags.rego`.
    pub fn file_name(&self) -> &'static str {
        self.file_name
    }

    /// What it does, in one line: its opening comment.
    pub fn summary(&self) -> &'static str {
        self.source.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    /// Its text.
    pub fn source(&self) -> &'static str {
        self.source
    }
}
