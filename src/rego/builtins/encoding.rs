//! Built-ins for JSON, YAML, URL queries and digests.

use std::collections::BTreeMap;
use std::fmt::Write;

use hmac::{EagerHash, Hmac, KeyInit, Mac};
use md5::Md5;
use regorus::Value;
use regorus::value::Object;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::{
    ALL, Args, Builtin, FIRST, Fault, MEMBERS, NONE, Outcome, TOO_LARGE, builtin, sequence, stock,
    string,
};
use crate::json::{Document, JsonError};
use crate::rego::load;
use crate::rego::notation::{self, Notation};
use crate::rego::yaml;
use crate::sanitize::is_token;

pub(super) const TABLE: &[Builtin] = &[
    builtin("json.marshal", 1, NONE, |a, context| {
        Ok(context.written(notation::to_text(a[0], Notation::Json)?, a[0]))
    }),
    builtin("json.unmarshal", 1, NONE, |a, context| {
        // The tokens in a longer text come out again, and a look into them is noticed then.
        if is_token(string(a[0])?) {
            context.open(a[0]);
        }
        let document = parse_json(a[0])?;
        load::whole(document.root()).map_err(|_| TOO_LARGE)
    }),
    builtin("json.is_valid", 1, FIRST, |a, _| {
        stock::or_false(parse_json(a[0]).map(|_| true.into()))
    }),
    builtin("yaml.marshal", 1, NONE, |a, context| {
        // Writing it as JSON first bounds its size.
        notation::to_text(a[0], Notation::Json)?;
        Ok(context.written(string(&stock::call("yaml.marshal", a)?)?, a[0]))
    }),
    builtin("yaml.unmarshal", 1, FIRST, |a, _| parse_yaml(a[0])),
    builtin("yaml.is_valid", 1, FIRST, |a, _| {
        stock::or_false(parse_yaml(a[0]).map(|_| true.into()))
    }),
    builtin("urlquery.encode", 1, FIRST, |a, _| Ok(escape_query(string(a[0])?).into())),
    builtin("urlquery.decode", 1, FIRST, |a, _| unescape_query(string(a[0])?)),
    builtin("urlquery.encode_object", 1, FIRST | MEMBERS, |a, _| encode_query(a[0])),
    builtin("urlquery.decode_object", 1, FIRST, |a, _| decode_query(string(a[0])?)),
    builtin("crypto.md5", 1, FIRST, |a, _| digest::<Md5>(a)),
    builtin("crypto.sha1", 1, FIRST, |a, _| digest::<Sha1>(a)),
    builtin("crypto.sha256", 1, FIRST, |a, _| digest::<Sha256>(a)),
    builtin("crypto.hmac.md5", 2, ALL, |a, _| mac::<Md5>(a)),
    builtin("crypto.hmac.sha1", 2, ALL, |a, _| mac::<Sha1>(a)),
    builtin("crypto.hmac.sha256", 2, ALL, |a, _| mac::<Sha256>(a)),
    builtin("crypto.hmac.sha512", 2, ALL, |a, _| mac::<Sha512>(a)),
    builtin("crypto.hmac.equal", 2, NONE, |a, _| Ok((string(a[0])? == string(a[1])?).into())),
];

fn parse_json(text: &Value) -> Outcome<Document<'_>> {
    Document::parse(string(text)?.as_bytes()).map_err(|error| match error {
        JsonError::TooDeep { .. } | JsonError::TooLarge => TOO_LARGE,
        _ => Fault::Invalid("an argument is not JSON"),
    })
}

fn parse_yaml(text: &Value) -> Outcome {
    yaml::load(string(text)?).map_err(|error| {
        if error.is_too_large() { TOO_LARGE } else { Fault::Invalid("an argument is not YAML") }
    })
}

fn hex(bytes: &[u8]) -> Value {
    let mut text = String::new();
    bytes.iter().for_each(|byte| _ = write!(text, "{byte:02x}"));
    text.into()
}

fn digest<D: Digest>(args: &Args<'_>) -> Outcome {
    Ok(hex(&D::digest(string(args[0])?)))
}

fn mac<D: EagerHash>(args: &Args<'_>) -> Outcome {
    let mac = Hmac::<D>::new_from_slice(string(args[1])?.as_bytes()).map_err(|_| TOO_LARGE)?;
    Ok(hex(&mac.chain_update(string(args[0])?).finalize().into_bytes()))
}

fn escape_query(text: &str) -> String {
    let mut out = String::new();
    for byte in text.bytes() {
        let _ = match byte {
            b' ' => out.write_char('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => {
                out.write_char(byte.into())
            }
            _ => write!(out, "%{byte:02X}"),
        };
    }
    out
}

fn unescape_query(text: &str) -> Outcome {
    let (mut out, mut bytes) = (Vec::new(), text.bytes());
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        out.push(match byte {
            b'+' => b' ',
            b'%' => (digit().zip(digit()).map(|(high, low)| (high * 16 + low) as u8))
                .ok_or(Fault::Invalid("a query has a malformed escape"))?,
            _ => byte,
        });
    }
    Ok((*String::from_utf8_lossy(&out)).into())
}

fn encode_query(object: &Value) -> Outcome {
    let Value::Object(fields) = object else {
        return Err(Fault::Invalid("an argument is not an object"));
    };
    notation::to_text(object, Notation::Json)?;
    let mut query = String::new();
    for (key, values) in fields.iter_sorted() {
        let values =
            if string(values).is_ok() { vec![values] } else { sequence(values)?.collect() };
        for value in values {
            let gap = if query.is_empty() { "" } else { "&" };
            let _ = write!(
                query,
                "{gap}{}={}",
                escape_query(string(key)?),
                escape_query(string(value)?)
            );
            super::check_text(query.len())?;
        }
    }
    Ok(query.into())
}

fn decode_query(query: &str) -> Outcome {
    if query.contains(';') {
        return Err(Fault::Invalid("a query has a semicolon"));
    }
    let mut fields = BTreeMap::<_, Vec<_>>::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        fields.entry(unescape_query(key)?).or_default().push(unescape_query(value)?);
    }
    Ok(fields.into_iter().map(|(key, values)| (key, values.into())).collect::<Object>().into())
}
