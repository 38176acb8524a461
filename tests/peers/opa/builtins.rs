//! Each built-in on every combination of some arguments, fitting or not.

use std::collections::BTreeSet;

use plan_sanitize::verdict::Status;

use super::{eval, harness, strings};

/// Functions, and the pool of each argument.
const CALLS: &[(&str, &[&str])] = &[
    (
        "count sum product max min sort type_name is_array is_boolean is_null is_number is_object is_set is_string \
         array.reverse array.flatten union intersection object.keys object.union_n json.marshal to_number",
        &["any"],
    ),
    ("equal neq lt lte gt gte and or minus array.concat object.subset", &["any", "any"]),
    ("abs ceil floor round bits.negate", &["number"]),
    ("plus minus mul rem bits.and bits.or bits.xor", &["number", "number"]),
    ("format_int", &["number", "base"]),
    ("div bits.lsh bits.rsh", &["number", "small"]),
    ("numbers.range", &["small", "small"]),
    ("numbers.range_step", &["small", "small", "small"]),
    ("array.slice", &["any", "small", "small"]),
    (
        "count lower upper trim_space strings.reverse to_number json.marshal base64.encode base64url.encode \
         base64url.encode_no_pad hex.encode urlquery.encode crypto.md5 crypto.sha1 crypto.sha256 glob.quote_meta",
        &["text"],
    ),
    (
        "startswith endswith contains split trim trim_left trim_right trim_prefix trim_suffix indexof indexof_n \
         strings.count crypto.hmac.md5 crypto.hmac.sha1 crypto.hmac.sha256 crypto.hmac.sha512 crypto.hmac.equal",
        &["text", "text"],
    ),
    ("replace", &["name", "text", "replacement"]),
    ("substring", &["text", "small", "small"]),
    ("concat strings.any_prefix_match strings.any_suffix_match", &["text", "any"]),
    ("strings.replace_n", &["object", "text"]),
    ("object.union object.subset", &["object", "object"]),
    ("object.filter object.remove json.filter json.remove", &["object", "path"]),
    ("object.get", &["object", "path", "small"]),
    ("json.patch", &["object", "patch"]),
    ("graph.reachable", &["graph", "path"]),
    ("urlquery.encode_object yaml.marshal", &["object"]),
    (
        "base64.decode base64.is_valid base64url.decode urlquery.decode urlquery.decode_object \
         json.unmarshal json.is_valid yaml.unmarshal yaml.is_valid",
        &["encoded"],
    ),
    ("hex.decode", &["hex"]),
    ("regex.is_valid glob.quote_meta", &["pattern"]),
    ("regex.match regex.split", &["pattern", "text"]),
    ("regex.find_n regex.find_all_string_submatch_n", &["pattern", "text", "small"]),
    ("regex.replace", &["text", "pattern", "replacement"]),
    ("glob.match", &["glob", "delimiters", "name"]),
    ("net.cidr_is_valid", &["cidr"]),
    ("net.cidr_contains net.cidr_intersects", &["cidr", "cidr"]),
    ("net.cidr_expand", &["block"]),
    ("net.cidr_merge", &["blocks"]),
    ("net.cidr_contains_matches", &["named", "named"]),
    ("semver.is_valid", &["version"]),
    ("semver.compare", &["version", "version"]),
    ("units.parse units.parse_bytes", &["unit"]),
    ("time.date time.clock time.weekday time.format", &["instant"]),
    ("time.diff", &["instant", "instant"]),
    ("time.add_date", &["instant", "small", "small", "small"]),
    ("time.parse_rfc3339_ns", &["stamp"]),
    ("time.parse_ns", &["layout", "stamp"]),
    ("time.parse_duration_ns", &["duration"]),
    ("in_layout", &["instant", "layout"]),
    ("with_one", &["radix", "whole"]),
    ("with_one with_two", &["format", "operand"]),
];

/// A rule that gives the positions of the arguments and the result, for each call that has one.
fn rule(function: &str, pools: &[&str]) -> String {
    let each = |text: &dyn Fn(usize) -> String, gap| {
        (0..pools.len()).map(text).collect::<Vec<_>>().join(gap)
    };
    let loops =
        each(&|n| format!("some i{n}, x{n} in array.concat(pool.{}, misfits)", pools[n]), "; ");
    let (positions, args) = (each(&|n| format!("i{n}"), ", "), each(&|n| format!("x{n}"), ", "));
    let label = format!("{function}({})", pools.join(", "));
    let message =
        format!("sprintf(\"{label} %v: %s %v\", [[{positions}], type_name(result), result])");
    format!("deny contains {message} if {{ {loops}; result := {function}({args}) }}\n")
}

#[test]
#[ignore = "needs opa"]
fn built_ins_give_the_same_results() {
    let calls = CALLS
        .iter()
        .flat_map(|(names, pools)| names.split_whitespace().map(|name| rule(name, pools)));
    let arguments =
        std::fs::read_to_string(harness::path("tests/peers/opa/arguments.rego")).unwrap();
    let rules = arguments.replace("package zenfra", "") + &calls.collect::<String>();
    let input = harness::corpus_input("empty-tf115");
    let theirs = eval(&format!("package zenfra\n{rules}"), input.as_bytes(), "data.zenfra.deny");
    let ours = harness::evaluate(&rules, &input);
    assert_eq!(harness::messages(&ours, Status::Error), [""; 0]);

    let (ours, theirs) = (
        BTreeSet::from_iter(harness::messages(&ours, Status::Deny)),
        BTreeSet::from_iter(strings(&theirs)),
    );
    let differences = ours.symmetric_difference(&theirs).map(|result| {
        format!("{result}  <- {}\n", if ours.contains(result) { "ours" } else { "OPA" })
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty() && theirs.len() > 10_000, "of {}:\n{differences}", theirs.len());
}
