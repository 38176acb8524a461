//! Each built-in on every combination of some arguments, fitting or not.

use std::collections::BTreeSet;

use plan_sanitize::verdict::Status;

use super::{eval, harness, strings};

/// Lists of arguments. Each is also given a null, a number and a string.
const POOLS: &str = r#"
any := [true, false, 0, -2, 2.5, "", "a", [], [2, 1], ["b", "a"], [[1], 2], [true], set(), {1, 2}, {2, "a"},
    {"a"}, {}, {"a": 1}, {"a": {"b": 2}, "c": [1]}, {{1}, {1, 2}}, [{"a": 1}, {"a": 2, "b": {"c": 3}}]]
number := [0, 2, 10, 16, -7, 0.5, -2.5, 2.0, 1000000007, 4294967296]
small := [0, 2, -1, 5]
text := ["", "a", "ab", "aaa", " a\tb\n", "a,b,,", "Straße É😀", "<&>\"\\\u0001\u00a0", "1.5", "-3", "1e3", "0x1", "inf"]
object := [{}, {"a": 1}, {"a": {"b": 2, "c": 3}, "d": [1, 2]}, {"a": {"b": 9}}, {"": "-", "a": "b", "aa": "c"}, {"q": ["1", "é "], "r": "&"}]
path := [[], ["a"], {"a", "d"}, ["a", "b"], ["a/b"], [["a", "c"], "d/0"], ["d", 1], ["/a"], {"a": 0}]
patch := [[], [{"op": "add", "path": "/a/z", "value": 1}], [{"op": "remove", "path": "d/0"}], [{"op": "test", "path": ["a"], "value": 1}]]
graph := [{"a": ["b"], "b": {"c", "a"}, "c": null}, {}]
encoded := ["", "YQ==", "YQ", "Pz8-", "Pz8/", "6869", "6", "a+b%20%C3%A9", "%zz", "a=1&a=2&b", "{\"a\": [1, null]}", "{", "[1] x", "a: [1, b]\nc: true"]
pattern := ["", "a", "a*", "^a.?$", "(a)(b)?", `\w+`, `\s`, `[^,]+`, `(?i)STRA`, `\pL\b`, "(", "a{2}", "{", `(?P<n>a)`, `\1`, `(?=a)`, "[]a]", `[a\]-]`]
replacement := ["", "$1.", "${n}", "$$"]
glob := ["*", "a*", "**", "*.b", "a.?", "{a,b}.*", "[a-c].[!a]", `a\*`, "a:*", ""]
delimiters := [[], ["."], [":", "."]]
name := ["", "a.b", "a.b.c", "a*", "a:b.c"]
cidr := ["10.0.0.0/8", "10.1.2.3/30", "10.1.2.3", "0.0.0.0/0", "192.168.0.0/31", "::/0", "2001:db8::/126", "2001:db8::1", "10.0.0.0/33", "010.0.0.0/8"]
block := ["10.1.2.3/30", "2001:db8::/126", "10.1.2.3"]
blocks := [[], ["10.0.0.0/25", "10.0.0.128/25", "10.0.1.0/24", "10.0.2.0/24"], {"192.168.1.1", "172.16.0.0/12"}, ["::/1", "8000::/1"]]
named := [["10.0.0.0/8", ["10.1.0.0/16", "x"]], {"k": "10.1.2.0/24"}, {"10.1.2.3/32"}, "10.1.0.0/16"]
version := ["1.2.3", "1.10.0", "1.2.3-rc.1", "1.2.3+build", "1.2", "v1.2.3"]
unit := ["1", "10K", "1.5Mi", "2gb", "3KiB", "100m", "1e3K", "K", "1 K"]
instant := [0, 1709208000123456789, -1000000000, [1720000000000000000, "America/New_York"], [1706700000000000000, "Asia/Kolkata"], [0, "Nowhere"], [0, ""]]
layout := ["RFC3339", "RFC1123Z", "RFC822", "ANSIC", "2006-01-02", "January 2, 2006 3:04PM", "06.002 15:04:05.000 Z0700", "Monday _2 -07"]
stamp := ["2024-02-29T12:00:00Z", "2024-02-29T12:00:00.5+05:30", "2023-02-29T12:00:00Z", "2024-02-29", "2024-02-29 12:00:00Z", "9999-01-01T00:00:00Z",
    "Thu, 29 Feb 2024 12:00:00 -0800", "29 Feb 24 12:00 UTC", "Mon Jan  2 15:04:05 2006", "March 4, 2021 12:07AM", "24.060 01:02:03.400 Z"]
duration := ["0", "1h30m", "-1.5s", "2d", "1w1y", "100µs", ".5h", "h", "1", "1x", "9999999h"]
format := ["%v", "%s", "%d", "%5d|%-5d", "%05d", "%+d", "%x", "%X", "%#x", "%o", "%b", "%q", "%f", "%.2f", "%8.3f", "%08.2f", "%e", "%g", "%.3g",
    "%t", "%T", "%5s", "%.2s", "%-6v|", "%+v", "%%", "%", "%z", "%[1]v %[1]v", "%[3]v", "%*d", "%.3d", "% d", ""]
operand := [65, -255, 0, 1.5, -0.00001234, 123456789.125, 2.0, 12345678901234567890123, "héllo", true, [1, "a"], {"k": {1}}]
"#;

/// Functions, and the pool of each argument.
const CALLS: &[(&str, &[&str])] = &[
    (
        "count sum product max min sort type_name is_array is_boolean is_null is_number is_object is_set is_string \
         array.reverse array.flatten union intersection object.keys object.union_n json.marshal yaml.marshal to_number",
        &["any"],
    ),
    ("equal neq lt lte gt gte and or minus array.concat object.subset", &["any", "any"]),
    ("abs ceil floor round bits.negate", &["number"]),
    ("plus minus mul rem format_int bits.and bits.or bits.xor", &["number", "number"]),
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
    ("replace", &["text", "text", "replacement"]),
    ("substring", &["text", "small", "small"]),
    ("concat strings.any_prefix_match strings.any_suffix_match", &["text", "any"]),
    ("strings.replace_n", &["object", "text"]),
    ("object.union object.subset", &["object", "object"]),
    ("object.filter object.remove json.filter json.remove", &["object", "path"]),
    ("object.get", &["object", "path", "small"]),
    ("json.patch", &["object", "patch"]),
    ("graph.reachable", &["graph", "path"]),
    ("urlquery.encode_object", &["object"]),
    (
        "base64.decode base64.is_valid base64url.decode hex.decode urlquery.decode urlquery.decode_object \
         json.unmarshal json.is_valid yaml.unmarshal yaml.is_valid",
        &["encoded"],
    ),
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
    ("with_one with_two", &["format", "operand"]),
];

const HELPERS: &str = r#"
misfits := json.unmarshal(`[null, 1, "b"]`)
in_layout(instant, layout) := time.format(array.concat(instant, [layout]))
with_one(format, operand) := sprintf(format, [operand])
with_two(format, operand) := sprintf(format, [4, operand])
"#;

/// A rule that gives the positions of the arguments and the result, for each call that has one.
fn rule(function: &str, pools: &[&str]) -> String {
    let each = |text: &dyn Fn(usize) -> String, gap| (0..pools.len()).map(text).collect::<Vec<_>>().join(gap);
    let loops = each(&|n| format!("some i{n}, x{n} in array.concat({}, misfits)", pools[n]), "; ");
    let (positions, args) = (each(&|n| format!("i{n}"), ", "), each(&|n| format!("x{n}"), ", "));
    let label = format!("{function}({})", pools.join(", "));
    format!("deny contains sprintf(\"{label} %v: %v\", [[{positions}], [{function}({args})]]) if {{ {loops} }}\n")
}

#[test]
#[ignore = "needs opa"]
fn built_ins_give_the_same_results() {
    let calls = CALLS.iter().flat_map(|(names, pools)| names.split_whitespace().map(|name| rule(name, pools)));
    let rules = format!("{POOLS}{HELPERS}{}", calls.collect::<String>());
    let input = harness::corpus_input("empty-tf115");
    let theirs = eval(&format!("package zenfra\n{rules}"), input.as_bytes(), "data.zenfra.deny");
    let ours = harness::evaluate(&rules, &input);
    assert_eq!(harness::messages(&ours, Status::Error), [""; 0]);

    let (ours, theirs) = (BTreeSet::from_iter(harness::messages(&ours, Status::Deny)), BTreeSet::from_iter(strings(&theirs)));
    let differences = ours.symmetric_difference(&theirs).map(|result| {
        format!("{result}  <- {}\n", if ours.contains(result) { "ours" } else { "OPA" })
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty() && theirs.len() > 10_000, "of {}:\n{differences}", theirs.len());
}
