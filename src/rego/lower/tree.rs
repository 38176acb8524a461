//! Takes regorus's expressions apart: a reference into its steps, anything into its operands.

use regorus::unstable::Expr;

/// One step of a reference such as `a.b[c]`.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    /// The reference up to and including this step.
    pub(super) whole: &'a Expr,
    pub(super) key: Key<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Key<'a> {
    /// `.name` or `["name"]`.
    Name(&'a str),
    Computed(&'a Expr),
}

impl<'a> Step<'a> {
    pub(super) fn name(&self) -> Option<&'a str> {
        match self.key {
            Key::Name(name) => Some(name),
            Key::Computed(_) => None,
        }
    }
}

/// What a reference starts from, and its steps.
pub(super) fn split_reference(mut expr: &Expr) -> (&Expr, Vec<Step<'_>>) {
    let mut steps = Vec::new();
    loop {
        let (inner, key) = match expr {
            Expr::RefDot { refr, field, .. } => (refr, Key::Name(field.0.text())),
            Expr::RefBrack { refr, index, .. } => match &**index {
                Expr::String { value: regorus::Value::String(name), .. }
                | Expr::RawString { value: regorus::Value::String(name), .. } => {
                    (refr, Key::Name(name))
                }
                index => (refr, Key::Computed(index)),
            },
            _ => break,
        };
        steps.push(Step { whole: expr, key });
        expr = inner;
    }
    steps.reverse();
    (expr, steps)
}

/// The names with which a reference starts, and the steps from its first computed key on.
pub(super) fn static_prefix(expr: &Expr) -> (Vec<&str>, Vec<Step<'_>>) {
    let (root, mut steps) = split_reference(expr);
    let Expr::Var { span, .. } = root else { return (Vec::new(), steps) };
    let names: Vec<_> =
        [span.text()].into_iter().chain(steps.iter().map_while(Step::name)).collect();
    steps.drain(..names.len() - 1);
    (names, steps)
}

/// The expressions directly within one, leaving out the name of a function and all of a
/// comprehension.
pub(super) fn operands(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Array { items, .. } | Expr::Set { items, .. } | Expr::Call { params: items, .. } => {
            items.iter().map(AsRef::as_ref).collect()
        }
        Expr::Object { fields, .. } => {
            fields.iter().flat_map(|(_, key, value)| [&**key, &**value]).collect()
        }
        Expr::UnaryExpr { expr: inner, .. } | Expr::RefDot { refr: inner, .. } => vec![inner],
        Expr::RefBrack { refr: lhs, index: rhs, .. }
        | Expr::BinExpr { lhs, rhs, .. }
        | Expr::BoolExpr { lhs, rhs, .. }
        | Expr::ArithExpr { lhs, rhs, .. }
        | Expr::AssignExpr { lhs, rhs, .. } => vec![lhs, rhs],
        Expr::Membership { key, value, collection, .. } => {
            key.iter().chain([value, collection]).map(AsRef::as_ref).collect()
        }
        _ => Vec::new(),
    }
}
