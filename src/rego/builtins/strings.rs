//! Built-ins on strings. As in OPA, positions count code points.

use regorus::Value;

use super::{
    ALL, Args, Builtin, Context, FIRST, Fault, MEMBERS, NONE, Outcome, SECOND, bounded_array,
    builtin, check_text, integer, sequence, sprintf, string,
};
use crate::rego::notation::{self, Notation};
use crate::rego::value::members;

pub(super) const TABLE: &[Builtin] = &[
    builtin("startswith", 2, ALL, |a, _| two(a, |text, part| text.starts_with(part))),
    builtin("endswith", 2, ALL, |a, _| two(a, |text, part| text.ends_with(part))),
    builtin("contains", 2, ALL, |a, _| two(a, |text, part| text.contains(part))),
    builtin("sprintf", 2, NONE, |a, context| {
        Ok(context.written(sprintf::sprintf(string(a[0])?, a[1])?, a[1]))
    }),
    builtin("internal.template", 2, NONE, |a, context| {
        Ok(context.written(template(a[0], a[1])?, a[1]))
    }),
    builtin("concat", 2, SECOND, |a, context| {
        let (separator, parts) = (string(a[0])?, sequence(a[1])?.map(string));
        let parts = parts.collect::<Outcome<Vec<_>>>()?;
        check_text(parts.iter().map(|part| part.len() + separator.len()).sum())?;
        Ok(context.written(parts.join(separator), a[1]))
    }),
    builtin("lower", 1, FIRST, |a, _| recase(a[0], char::to_lowercase)),
    builtin("upper", 1, FIRST, |a, _| recase(a[0], char::to_uppercase)),
    builtin("trim_space", 1, FIRST, |a, _| Ok(string(a[0])?.trim().into())),
    builtin("trim", 2, ALL, |a, _| two(a, |text, cut| text.trim_matches(|c| cut.contains(c)))),
    builtin("trim_left", 2, ALL, |a, _| {
        two(a, |text, cut| text.trim_start_matches(|c| cut.contains(c)))
    }),
    builtin("trim_right", 2, ALL, |a, _| {
        two(a, |text, cut| text.trim_end_matches(|c| cut.contains(c)))
    }),
    builtin("trim_prefix", 2, ALL, |a, _| {
        two(a, |text, part| text.strip_prefix(part).unwrap_or(text))
    }),
    builtin("trim_suffix", 2, ALL, |a, _| {
        two(a, |text, part| text.strip_suffix(part).unwrap_or(text))
    }),
    builtin("split", 2, ALL, |a, _| match (string(a[0])?, string(a[1])?) {
        (text, "") => bounded_array(text.split_inclusive(|_| true)),
        (text, separator) => bounded_array(text.split(separator)),
    }),
    builtin("replace", 3, FIRST | SECOND, |a, _| {
        let (text, old, new) = (string(a[0])?, string(a[1])?, string(a[2])?);
        check_text(text.matches(old).count().saturating_mul(new.len()))?;
        Ok(text.replace(old, new).into())
    }),
    builtin("strings.replace_n", 2, ALL, |a, _| replace_each(a[0], string(a[1])?)),
    builtin("substring", 3, ALL, |a, _| {
        let (text, offset, length) = (string(a[0])?, integer(a[1])?, integer(a[2])?);
        let offset =
            usize::try_from(offset).map_err(|_| Fault::Invalid("the offset is negative"))?;
        let part = text.chars().skip(offset).take(usize::try_from(length).unwrap_or(usize::MAX));
        Ok(part.collect::<String>().into())
    }),
    builtin("indexof", 2, ALL, |a, _| {
        Ok(positions(a)?.next().map_or((-1_i64).into(), Value::from))
    }),
    builtin("indexof_n", 2, ALL, |a, _| bounded_array(positions(a)?)),
    builtin("strings.count", 2, ALL, |a, _| two(a, |text, part| text.matches(part).count())),
    builtin("strings.reverse", 1, FIRST, |a, _| {
        Ok(string(a[0])?.chars().rev().collect::<String>().into())
    }),
    builtin("strings.any_prefix_match", 2, ALL | MEMBERS, |a, context| {
        any_match(a, context, |text, part| text.starts_with(part))
    }),
    builtin("strings.any_suffix_match", 2, ALL | MEMBERS, |a, context| {
        any_match(a, context, |text, part| text.ends_with(part))
    }),
];

fn two<'a, T: Into<Value>>(args: &Args<'a>, apply: impl Fn(&'a str, &'a str) -> T) -> Outcome {
    Ok(apply(string(args[0])?, string(args[1])?).into())
}

/// Go maps one character to one, so `ß` stays as it is.
fn recase<C: ExactSizeIterator<Item = char>>(text: &Value, map: fn(char) -> C) -> Outcome {
    let one_for_one = |c| match (c, map(c)) {
        ('İ', mut mapped) => mapped.next().unwrap_or(c),
        (_, mut mapped) if mapped.len() == 1 => mapped.next().unwrap_or(c),
        _ => c,
    };
    Ok(string(text)?.chars().map(one_for_one).collect::<String>().into())
}

/// Where the second argument starts in the first, overlaps included.
fn positions<'a>(args: &Args<'a>) -> Outcome<impl Iterator<Item = usize> + 'a> {
    let (text, part) = (string(args[0])?, string(args[1])?);
    if part.is_empty() {
        return Err(Fault::Invalid("the text to search for is empty"));
    }
    let starts = text.char_indices().enumerate();
    Ok(starts.filter(move |(_, (at, _))| text[*at..].starts_with(part)).map(|(index, _)| index))
}

fn any_match(args: &Args<'_>, context: &mut Context, matches: fn(&str, &str) -> bool) -> Outcome {
    fn one_or_many(value: &Value) -> Outcome<Vec<&str>> {
        string(value).map(|one| vec![one]).or_else(|_| sequence(value)?.map(string).collect())
    }
    let (texts, parts) = (one_or_many(args[0])?, one_or_many(args[1])?);
    for (index, text) in texts.iter().enumerate() {
        if parts.iter().any(|part| matches(text, part)) {
            return Ok(true.into());
        } else if index % 256 == 255 {
            context.check_time()?;
        }
    }
    Ok(false.into())
}

/// In one pass, where the first key in order wins at each position.
fn replace_each(patterns: &Value, mut text: &str) -> Outcome {
    let Value::Object(patterns) = patterns else {
        return Err(Fault::Invalid("an argument is not an object"));
    };
    let pairs = patterns.iter_sorted().map(|(old, new)| Ok((string(old)?, string(new)?)));
    let pairs = pairs.collect::<Outcome<Vec<_>>>()?;
    let (mut out, mut may_be_empty) = (String::new(), true);
    loop {
        check_text(out.len())?;
        let matches = |old: &str| text.starts_with(old) && (may_be_empty || !old.is_empty());
        if let Some((old, new)) = pairs.iter().find(|(old, _)| matches(old)) {
            out.push_str(new);
            (text, may_be_empty) = (&text[old.len()..], !old.is_empty());
        } else if let Some(next) = text.chars().next() {
            out.push(next);
            (text, may_be_empty) = (&text[next.len_utf8()..], true);
        } else {
            return Ok(out.into());
        }
    }
}

/// `$"…"`, from its literal pieces and the set of values of each expression between them.
fn template(pieces: &Value, gaps: &Value) -> Outcome<String> {
    let (mut out, mut gaps) = (String::new(), members(gaps));
    for piece in members(pieces) {
        out.push_str(string(piece)?);
        let Some(gap) = gaps.next() else { break };
        match members(gap).collect::<Vec<_>>()[..] {
            [] => out.push_str("<undefined>"),
            [Value::String(text)] => out.push_str(text),
            [other] => out.push_str(&notation::to_text(other, Notation::Rego)?),
            _ => return Err(Fault::Limit("an expression in a template string has several values")),
        }
        check_text(out.len())?;
    }
    Ok(out)
}
