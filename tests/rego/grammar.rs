//! Makes rules that combine the common idioms, and values for them to go wrong on.

use serde_json::{Value, json};

const KEYS: [&str; 3] = ["a", "b", "c"];

pub const HELPERS: &str = r#"
import input.terraform.resource_changes as changes

created contains r if { some r in changes; "create" in r.change.actions }
by_address[r.address] := r if some r in changes
afters := [r.change.after | some r in changes]
by_type[r.type] contains r.change.after if some r in changes
wanted := {"x", 1, true}
of_type(type) := [r | some r in changes; r.type == type]
same(x) := x
in_scope(r) if { r.type == "t0"; r.change.after.a }
in_scope(r) if { a := r.change.after.a; not a.b; is_set_up(a) }
b_of(r, type) := r.change.after.b if r.type == type
maybe := changes[99]
inner(x) := x.a
is_set_up(x) if { x != null; x != false }
as_list(x) := x if is_array(x)
as_list(x) := [x] if not is_array(x)
label(x) := "text" if is_string(x) else := x.b if x.a else := "other"
default size(_) := -1
size(x) := count(x)
"#;

/// Each binds `r` to a resource change.
pub const LOOPS: &[&str] = &[
    "some r in changes",
    "r := input.terraform.resource_changes[_]",
    "some i; r = changes[i]; i % 2 == 0",
    "some i, r in changes; r.type == \"t1\"; i > 2",
    "some r in created",
    "created[r]",
    "some _, r in by_address",
    "some r in of_type(\"t0\")",
    "some r in array.concat(of_type(\"t1\"), of_type(\"t2\"))",
    "some {\"it\": r} in [{\"it\": c} | some c in changes]",
];

/// `V` is a value, `C` a constant, `K` a key, and `$` makes a variable's name unique.
pub const STATEMENTS: &[&str] = &[
    "V",
    "not V",
    "V == C",
    "V != C",
    "not V == C",
    "not V != C",
    "V = V",
    "not V = V",
    "V > C",
    "not V <= V",
    "V in wanted",
    "not V in wanted",
    "C in V",
    "not C in V",
    "K, C in V",
    "is_set_up(V)",
    "not is_set_up(V)",
    "not inner(V)",
    "is_string(V)",
    "not is_null(V)",
    "count(V) > 1",
    "not count(V) == 0",
    "startswith(V, \"x\")",
    "not endswith(V, \"x\")",
    "some x$ in V; x$ != C",
    "some k$, x$ in V; k$ != x$",
    "V[_] == C",
    "V[k$]; k$ != K",
    "every x$ in V { x$ != C }",
    "every k$, x$ in V { k$ != K; not x$.a }",
    "[x$, _] := V; x$",
    "{K: x$} = V; x$",
    "x$ != C; x$ = V",
    "walk(V, [_, C])",
    "[p$, x$] := walk(V); count(p$) > 1; x$",
    "[p$, x$] := walk(V); q$ := [K]; p$ == q$; x$",
    "walk(V, [[K, K], x$]); x$",
    "r.type != \"t0\"",
    "r.type == [\"t0\", \"t2\"][_]",
    "some t$ in maybe; not r.type == t$",
    "some t$ in object.keys(by_type); r.type > t$",
    "c$ := r.change; some a$ in c$.actions; a$ != r.type",
    "t$ := r.type; not t$ in {\"t1\"}",
    "in_scope(r)",
    "not in_scope(r)",
    "some x$ in b_of(r, \"t1\"); x$",
    "x$ := V; not x$.a",
    "not r.type == maybe",
    "r.type != maybe",
    "r.type in {\"t1\", \"t2\"}",
    "not r.type == \"t1\"",
    "some o$ in changes; o$.type == r.type; o$.change.after.a == V",
    "r.change.after in by_type.t1",
    "same(V) == C with input.unused as 1",
    "count(V, n$); n$ < 2",
];

/// `P` is a path into the resource. `same` hides a type from OPA's checker, which would refuse misfits.
const VALUES: &[&str] = &[
    "P",
    "P",
    "P",
    "P",
    "P",
    "P",
    "same(V)",
    "inner(V)",
    "same(as_list(V))",
    "same(as_list(V))[0]",
    "same(label(V))",
    "same(size(V))",
    "object.get(P, K, C)",
    "object.get(r.change, [\"after\", K, K], C)",
    "same(object.keys(P))",
    "P[P]",
    "same([V, C])",
    "same({K: V})",
    "same([y$ | some y$ in V])",
    "same({y$ | y$ := V[_][_]})",
    "same({k$: y$.a | some k$, y$ in V})",
    "same(P + 1)",
    "same(lower(P))",
    "same(V == V)",
    "afters[3][K]",
    "by_address[r.address].change.after[K]",
    "same($\"{P}!\")",
];

const CONSTANTS: &[&str] = &["null", "true", "false", "0", "1", "\"\"", "\"x\"", "[]", "[1]", "{}"];

/// `choose` gives a number below the one that it is given.
pub struct Generator<C> {
    choose: C,
    names: usize,
}

impl<C: FnMut(usize) -> usize> Generator<C> {
    pub fn new(choose: C) -> Self {
        Self { choose, names: 0 }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.choose)(bound)
    }

    pub fn pick<'a, T: ?Sized>(&mut self, choices: &[&'a T]) -> &'a T {
        choices[self.below(choices.len())]
    }

    pub fn expand(&mut self, choices: &[&str], depth: usize) -> String {
        self.names += 1;
        let text = self.pick(choices).replace("$\"", "#").replace('$', &self.names.to_string());
        let parts = text.chars().map(|c| match c {
            'V' if depth < 2 => self.expand(VALUES, depth + 1),
            'V' | 'P' => {
                let steps = (0..self.below(4).div_ceil(2) + self.below(2))
                    .map(|_| self.pick(&[".a", ".b", ".c", ".a", ".b", "[0]"]));
                format!("r.change.after{}", steps.collect::<String>())
            }
            'C' => self.pick(CONSTANTS).to_owned(),
            'K' => format!("{:?}", self.pick(&KEYS)),
            '#' => "$\"".to_owned(),
            _ => c.to_string(),
        });
        parts.collect()
    }

    /// A value whose strings are among `texts`.
    pub fn value(&mut self, depth: usize, texts: &[&str]) -> Value {
        match self.below(4 + depth * 2) {
            0 => Value::Null,
            1 => (self.below(2) == 0).into(),
            2 => [json!(0), json!(1), json!(2.5)][self.below(3)].clone(),
            3 => self.pick(texts).into(),
            4 | 5 => (0..self.below(3)).map(|_| self.value(depth - 1, texts)).collect(),
            _ if depth > 1 => self.object(depth, texts),
            _ => json!({}),
        }
    }

    pub fn object(&mut self, depth: usize, texts: &[&str]) -> Value {
        let fields =
            KEYS.map(|key| (self.below(5) > 0).then(|| (key, self.value(depth - 1, texts))));
        fields.into_iter().flatten().collect()
    }
}
