//! Reads a plan's `configuration`: its modules, their resources, and their expressions.
//!
//! Nothing here fails. A part that has another shape than Terraform gives it holds nothing.

use crate::json::{Kind, Node};

/// The root module, or the `module` of a module call.
#[derive(Clone, Copy)]
pub(crate) struct Module<'d>(pub(crate) Node<'d>);

impl<'d> Module<'d> {
    /// Visits this module and those that it calls. Each comes with the start of its resources'
    /// addresses, like `module.a.module.b.`, spelled as in a JSON string.
    pub(crate) fn each(self, visit: &mut impl FnMut(&str, Self)) {
        self.each_under(&mut String::new(), visit);
    }

    fn each_under(self, prefix: &mut String, visit: &mut impl FnMut(&str, Self)) {
        visit(prefix, self);
        for (name, call) in self.0.get("module_calls").into_iter().flat_map(Node::members) {
            let Some(module) = call.get("module") else { continue };
            let len = prefix.len();
            prefix.extend(["module.", name.as_spelled_str().unwrap_or_default(), "."]);
            Self(module).each_under(prefix, visit);
            prefix.truncate(len);
        }
    }

    /// Its resources and data sources.
    pub(crate) fn resources(self) -> impl Iterator<Item = Node<'d>> {
        self.0.get("resources").into_iter().flat_map(Node::elements)
    }
}

/// What a block sets one of its names to.
pub(crate) enum Setting<'d> {
    /// An expression that refers to nothing.
    Constant,
    /// Any other expression.
    Computed,
    /// One nested block, or a map of them.
    Block(Node<'d>),
    /// A list of nested blocks.
    Blocks(Node<'d>),
}

impl<'d> Setting<'d> {
    /// Tells an expression from a block by its keys. A block may have settings that are named
    /// `constant_value` and `references`, but those are objects or lists of objects.
    pub(crate) fn of(setting: Node<'d>) -> Self {
        if setting.kind() == Kind::Array {
            return Self::Blocks(setting);
        }
        let (mut constant, mut has_others) = (None, false);
        for (key, value) in setting.members() {
            match key.as_str().as_deref() {
                Some("constant_value") => constant = Some(value),
                Some("references") if value.elements().next().is_some_and(Node::is_string) => {
                    return Self::Computed;
                }
                _ => has_others = true,
            }
        }
        match constant {
            Some(value) if !has_others || value.kind() != Kind::Object => Self::Constant,
            _ if has_others => Self::Block(setting),
            _ => Self::Computed,
        }
    }
}
