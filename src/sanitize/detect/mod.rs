//! Finds the secrets that no mask marks, by their names and their formats.
//!
//! Reading every string of a plan would be slow. So a value's JSON is first scanned for
//! [`clues`], and only the strings that hold one are read.

mod assignments;
mod clues;
mod digests;
mod encodings;
mod formats;
mod glance;
pub(super) mod names;
mod text;

use fearless_simd::Level;

use crate::json::{Kind, Node, Positions};
pub(super) use assignments::Quote;
pub(super) use digests::{Algorithms, Digest};
pub(super) use encodings::decode_whole;
pub(super) use names::Telling;
pub(super) use text::{Finding, inspect};

/// A string that may be or hold a secret.
#[derive(Clone, Copy)]
pub(super) enum Suspect<'d> {
    /// It stands under a telling name.
    Named(Node<'d>, Telling),
    /// There is a clue in it.
    Value(Node<'d>),
    /// There is a clue in it, and it is the key of a member.
    Key(Node<'d>),
}

/// Visits the suspects in `value`, whose own name says `telling`.
pub(super) fn each_suspect<'d>(
    level: Level,
    value: Node<'d>,
    telling: Option<Telling>,
    visit: &mut impl FnMut(Suspect<'d>),
) {
    let clues = glance::clues_in(level, value);
    if telling.is_some() || !clues.is_empty() {
        Walk { clues: Positions::new(&clues), visit }.value(value, telling);
    }
}

/// Goes down to each clue, and learns on the way what the names around it say.
struct Walk<'a, V> {
    clues: Positions<'a>,
    visit: &'a mut V,
}

impl<'d, V: FnMut(Suspect<'d>)> Walk<'_, V> {
    fn value(&mut self, value: Node<'d>, telling: Option<Telling>) {
        match value.kind() {
            Kind::Object => self.object(value, telling.and_then(Telling::of_members)),
            Kind::Array => self.array(value, telling),
            Kind::String => {
                if let Some(telling) = telling {
                    (self.visit)(Suspect::Named(value, telling));
                }
                if self.clues.reach(value) {
                    (self.visit)(Suspect::Value(value));
                }
            }
            _ => {}
        }
        self.clues.pass(value);
    }

    fn object(&mut self, object: Node<'d>, of_each: Option<Telling>) {
        let mut of_pair = None;
        for (key, member) in object.members() {
            let mut telling = of_each;
            if self.clues.reach(key) {
                self.clues.pass(key);
                (self.visit)(Suspect::Key(key));
                telling = key.as_str().and_then(|name| Telling::of(&name)).or(of_each);
            }
            let has_clue = self.clues.reach(member);
            if has_clue
                && member.is_string()
                && key.as_str().is_some_and(|it| names::is_name_of_pair(&it))
            {
                of_pair = member.as_str().and_then(|name| Telling::of(&name)).or(of_pair);
            }
            if has_clue || telling.is_some() {
                self.value(member, telling);
            }
            if of_each.is_none() && !self.clues.reach(object) {
                break;
            }
        }
        let Some(telling) = of_pair else { return };
        for (key, member) in object.members() {
            if key.as_str().is_some_and(|key| names::is_value_of_pair(&key)) {
                let strings =
                    [member].into_iter().chain(member.elements()).filter(|it| it.is_string());
                strings.for_each(|string| (self.visit)(Suspect::Named(string, telling)));
            }
        }
    }

    fn array(&mut self, array: Node<'d>, of_each: Option<Telling>) {
        // In a command such as `["login", "--password", "…"]`, a flag names the next element.
        let mut of_flag = None;
        for element in array.elements() {
            let telling = of_flag.take().or(of_each);
            let has_clue = self.clues.reach(element);
            if has_clue && let Some(flag) = element.as_str().filter(|it| it.starts_with("--")) {
                of_flag = Telling::of(&flag).filter(|_| !flag.contains(['=', ' ']));
            }
            let is_flag = element.raw().starts_with("\"-");
            if has_clue || telling.is_some() {
                self.value(element, telling.filter(|_| of_each.is_some() || !is_flag));
            }
            if of_each.or(of_flag).is_none() && !self.clues.reach(array) {
                break;
            }
        }
    }
}
