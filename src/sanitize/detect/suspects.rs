//! Goes from the clues in a value to the strings that may be or hold a secret.

use super::names::{self, Telling};
use crate::json::{Kind, Node};

/// A string that may be or hold a secret.
#[derive(Clone, Copy)]
pub(in crate::sanitize) enum Suspect<'d> {
    /// It stands under a telling name.
    Named(Node<'d>, Telling),
    /// There is a clue in it.
    Value(Node<'d>),
    /// There is a clue in it, and it is the key of a member.
    Key(Node<'d>),
}

/// Visits the suspects in `value`, whose own name says `telling` and which has `clues`.
pub(in crate::sanitize) fn each_suspect<'d>(
    value: Node<'d>,
    telling: Option<Telling>,
    clues: &[usize],
    visit: &mut impl FnMut(Suspect<'d>),
) {
    if let Some(telling) = telling {
        named(value, telling, visit);
    }
    let (document, mut pair_names) = (value.document(), Vec::new());
    for (clue, string) in document.strings_at(clues) {
        let telling = || Telling::of(&string.as_str()?);
        let member = string.value_of_key();
        // A name at the very end of a string names nothing within it.
        if clue + 1 < string.span().end() {
            visit(if member.is_some() { Suspect::Key(string) } else { Suspect::Value(string) });
        }
        if let Some(member) = member {
            telling().into_iter().for_each(|telling| named(member, telling, visit));
        } else if string.span() == value.span() {
            // What stands beside it is no part of the value.
        } else if let Some(key) = string.key() {
            let telling =
                key.as_str().filter(|key| names::is_name_of_pair(key)).and_then(|_| telling());
            pair_names.extend(telling.map(|telling| (string.span().start(), telling)));
        } else if let Some((argument, telling)) = argument_of_flag(string) {
            named(argument, telling, visit);
        }
    }
    if !pair_names.is_empty() {
        pairs(value, &mut &pair_names[..], visit);
    }
}

/// Visits the strings that a name which says `telling` applies to, if `value` has that name.
fn named<'d>(value: Node<'d>, telling: Telling, visit: &mut impl FnMut(Suspect<'d>)) {
    match (value.kind(), telling.of_members()) {
        (Kind::String, _) => visit(Suspect::Named(value, telling)),
        (Kind::Array, _) => value.elements().for_each(|element| named(element, telling, visit)),
        (Kind::Object, Some(each)) => value.members().for_each(|(_, it)| named(it, each, visit)),
        _ => {}
    }
}

/// In a command such as `["login", "--password", "…"]`, a flag names the next element.
fn argument_of_flag(element: Node<'_>) -> Option<(Node<'_>, Telling)> {
    // The dash may be spelled as an escape.
    matches!(element.bytes()[1], b'-' | b'\\').then_some(())?;
    let flag = element.as_str().filter(|it| it.starts_with("--") && !it.contains(['=', ' ']))?;
    let argument = element.next_element().filter(|next| !next.raw().starts_with("\"-"))?;
    Some((argument, Telling::of(&flag)?))
}

/// Visits the values of the pairs like `{name, value}` in `container`. `names` has where their
/// telling names start, in order, and is used up on the way.
fn pairs<'d>(
    container: Node<'d>,
    names: &mut &[(usize, Telling)],
    visit: &mut impl FnMut(Suspect<'d>),
) {
    let mut own = None;
    // Tells whether the next name may be in a later item.
    let mut enter = |item: Node<'d>, visit: &mut _| {
        match **names {
            [(start, telling), ..] if start == item.span().start() => {
                (own, *names) = (Some(telling), &names[1..]);
            }
            [(start, _), ..] if start < item.span().end() => pairs(item, names, visit),
            _ => {}
        }
        names.first().is_some_and(|&(start, _)| start < container.span().end())
    };
    match container.kind() {
        Kind::Array => container.elements().all(|element| enter(element, visit)),
        _ => container.members().all(|(_, member)| enter(member, visit)),
    };
    let Some(telling) = own else { return };
    for (key, member) in container.members() {
        if names::spells_value_of_pair(key) {
            let strings = [member].into_iter().chain(member.elements()).filter(|it| it.is_string());
            strings.for_each(|string| visit(Suspect::Named(string, telling)));
        }
    }
}
