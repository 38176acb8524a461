//! Which rule stands at which path under `data`, and what each file's global names mean.

use std::collections::{BTreeMap, HashMap, HashSet};

use regorus::unstable::{self as ast, Expr, RuleHead, Span};

use super::tree::{Step, static_prefix};
use crate::eval::Problem;
use crate::eval::file::PolicyFile;
use crate::rego::plain::{Kind, Place, Rule, RuleId};
use crate::rego::syntax::Parsed;

pub(super) struct Catalog<'a> {
    pub(super) units: Vec<Unit<'a>>,
    pub(super) root: Node<'a>,
    /// By [`RuleId`].
    pub(super) kinds: Vec<Kind>,
}

/// One path under `data`.
#[derive(Default)]
pub(super) struct Node<'a> {
    pub(super) rule: Option<RuleId>,
    pub(super) children: BTreeMap<&'a str, Node<'a>>,
    /// For a package, the names with which its rules start.
    declared: HashSet<&'a str>,
}

impl<'a> Node<'a> {
    pub(super) fn find(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |node, name| node.children.get(*name))
    }

    fn make(&mut self, path: &[&'a str]) -> &mut Self {
        path.iter().fold(self, |node, name| node.children.entry(name).or_default())
    }
}

/// One file.
pub(super) struct Unit<'a> {
    index: usize,
    pub(super) file: &'a PolicyFile,
    pub(super) parsed: &'a Parsed,
    package: Vec<&'a str>,
    imports: HashMap<&'a str, Vec<&'a str>>,
    pub(super) rules: Vec<(&'a ast::Rule, RuleId)>,
}

impl<'a> Unit<'a> {
    fn new(index: usize, file: &'a PolicyFile, parsed: &'a Parsed) -> Self {
        let imports = parsed.module.imports.iter().filter_map(|import| {
            let path = static_prefix(&import.refr).0;
            let alias = import.r#as.as_ref().map(Span::text).or(path.last().copied())?;
            matches!(path[0], "data" | "input").then_some((alias, path))
        });
        let package = static_prefix(&parsed.module.package.refr).0;
        Self { index, file, parsed, package, imports: imports.collect(), rules: Vec::new() }
    }

    pub(super) fn place(&self, span: &Span) -> Place {
        Place { file: self.index, start: span.start as usize, end: span.end as usize }
    }

    pub(super) fn text(&self, place: Place) -> &'a str {
        self.file.text().get(place.span()).unwrap_or_default()
    }

    pub(super) fn error(
        &self,
        code: &'static str,
        message: impl Into<String>,
        at: Place,
    ) -> Problem {
        Problem::error(code, message).at(self.file, at.span())
    }
}

/// A rule's head, however it is spelled.
pub(super) struct Head<'a> {
    reference: &'a Expr,
    path: Vec<&'a str>,
    pub(super) params: &'a [ast::Ref<Expr>],
    pub(super) keys: Vec<Step<'a>>,
    pub(super) value: Option<&'a Expr>,
    pub(super) is_member: bool,
}

impl<'a> Head<'a> {
    pub(super) fn of(rule: &'a ast::Rule) -> Self {
        let assigned = |assign: &'a Option<ast::RuleAssign>| assign.as_ref().map(|a| &*a.value);
        let (reference, params, value, is_member) = match rule {
            ast::Rule::Default { refr, args, value, .. } => {
                (refr, &args[..], Some(&**value), false)
            }
            ast::Rule::Spec { head, .. } => match head {
                RuleHead::Compr { refr, assign, .. } => (refr, &[][..], assigned(assign), false),
                RuleHead::Func { refr, args, assign, .. } => {
                    (refr, &args[..], assigned(assign), false)
                }
                RuleHead::Set { refr, key, .. } => (refr, &[][..], key.as_deref(), true),
            },
        };
        let (path, keys) = static_prefix(reference);
        Self { reference, path, params, keys, value, is_member }
    }

    fn kind(&self) -> Kind {
        match self {
            Self { params: [_, ..], .. } => Kind::Function(self.params.len()),
            _ if !self.keys.is_empty() => Kind::Object,
            Self { is_member: true, .. } => Kind::Set,
            _ => Kind::Value,
        }
    }
}

impl<'a> Catalog<'a> {
    /// The catalog, and its rules as yet without definitions.
    pub(super) fn of(
        files: &'a [PolicyFile],
        parsed: &'a [Parsed],
        problems: &mut Vec<Problem>,
    ) -> (Self, Vec<Rule>) {
        let (mut units, mut root, mut rules) = (Vec::new(), Node::default(), Vec::<Rule>::new());
        for (index, (file, parsed)) in files.iter().zip(parsed).enumerate() {
            let mut unit = Unit::new(index, file, parsed);
            for source in &parsed.module.policy {
                let head = Head::of(source);
                let (place, kind) = (unit.place(head.reference.span()), head.kind());
                if head.is_member && head.value.is_none() {
                    let problem = unit.error("unsupported", "this head is ambiguous", place);
                    problems.push(problem.with_help("write `a[\"b\"]` or `a.b = true`"));
                    continue;
                }
                let package = root.make(&unit.package);
                package.declared.extend(head.path.first());
                let id = *package.make(&head.path).rule.get_or_insert(rules.len());
                if id == rules.len() {
                    let path = unit.package.iter().chain(&head.path).map(|&name| name.to_owned());
                    rules.push(Rule {
                        path: path.collect(),
                        package_len: unit.package.len(),
                        place,
                        kind,
                        definitions: Vec::new(),
                        default: None,
                    });
                }
                let is_default = matches!(**source, ast::Rule::Default { .. });
                if rules[id].kind == kind && !(is_default && kind == Kind::Object) {
                    unit.rules.push((source, id));
                } else {
                    let first = files[rules[id].place.file].position(rules[id].place.start);
                    let name = rules[id].name();
                    let message = format!("`{name}` has another shape here than at {first}");
                    problems.push(unit.error("rule_conflict", message, place));
                }
            }
            units.push(unit);
        }
        for rule in rules.iter().filter(|rule| rule.kind != Kind::Object) {
            let path: Vec<_> = rule.path.iter().map(String::as_str).collect();
            if let Some(inner) = root.find(&path).and_then(|node| node.children.keys().next()) {
                let message = format!("`{0}` is a rule, and so is `{0}.{inner}`", path.join("."));
                problems.push(units[rule.place.file].error("rule_conflict", message, rule.place));
            }
        }
        (Self { units, root, kinds: rules.iter().map(|rule| rule.kind).collect() }, rules)
    }

    /// The path, from `input` or `data`, that a name stands for unless a variable hides it.
    pub(super) fn global(&self, unit: &Unit<'a>, name: &'a str) -> Option<Vec<&'a str>> {
        if let Some(path) = unit.imports.get(name) {
            return Some(path.clone());
        }
        if self.root.find(&unit.package).is_some_and(|package| package.declared.contains(name)) {
            return Some([&["data"], &unit.package[..], &[name]].concat());
        }
        matches!(name, "input" | "data").then(|| vec![name])
    }
}
