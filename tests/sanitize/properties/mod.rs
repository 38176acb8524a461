//! What must hold for any bytes. `fuzz/` feeds these from libFuzzer, and `seeded.rs` from a fixed seed.
//!
//! Each property says how its input fared, so that a seeded run can require cases of every kind.

pub mod generate;
mod planted;

use std::collections::HashSet;

use plan_sanitize::custom::{Collection, FileStatus};
use plan_sanitize::testing::{self, Tuning};
use plan_sanitize::{Attachments, Key, Limits, PolicyInput, Sanitizer, Shape};
use serde::de::IgnoredAny;
use struson::reader::{JsonReader, JsonStreamReader, ReaderSettings};

use crate::reference::json::{Json, Step};
use crate::reference::leaks::Readable;
use crate::reference::{self, Reference, parse_compact};
use generate::Generator;
use planted::{ORDINARY, Planted};

const KEY: &str = "a-key-for-generated-plans-0123456789";

/// Each instruction set, with the whole text as one task and with tasks of `task_size` bytes.
fn tunings(task_size: usize) -> Vec<Tuning> {
    let sets = Tuning::all().into_iter();
    assert!(sets.len() > 0);
    sets.flat_map(|tuning| [tuning, tuning.with_tasks_of(task_size)]).collect()
}

/// The scanner accepts exactly what serde_json and struson accept, nested at most 256 deep.
/// Tells whether the bytes were accepted.
pub fn scan(bytes: &[u8]) -> bool {
    let is_valid = |bytes| std::str::from_utf8(bytes).is_ok_and(|text| is_json(text, 256));
    let valid = is_valid(bytes);
    assert_eq!(struson_accepts(bytes), valid, "the two parsers differ: {}", bytes.escape_ascii());

    // Seeds stay plain JSON: how to slide and cut them comes from their hash.
    let [a, b, c, ..] = *blake3::hash(bytes).as_bytes();
    let slid = [&vec![b' '; usize::from(a) + usize::from(b)], bytes].concat();
    // Only a long stretch without whitespace takes the scanner's shorter path.
    let filler = |length| format!(r#""{}""#, "x".repeat(length)).into_bytes();
    let (head, tail) = (filler(usize::from(a) + usize::from(b)), filler(4096));
    let packed = [b"[", &head[..], b",", bytes, b",", &tail, b"]"].concat();
    for (text, valid) in [(bytes, valid), (&slid, valid), (&packed, is_valid(&packed))] {
        for tuning in tunings(usize::from(c)) {
            let scanned = testing::scan(text, tuning);
            assert_eq!(scanned.is_ok(), valid, "{tuning:?} {scanned:?}: {}", text.escape_ascii());
        }
    }
    // Whatever it is, it gives an input or an error, never a panic.
    if let Ok(input) =
        Sanitizer::new(Key::new(KEY).unwrap()).sanitize_or_open(bytes, &Attachments::default())
    {
        serde_json::from_slice::<IgnoredAny>(input.as_bytes()).unwrap();
    }
    valid
}

/// Whether serde_json can skip `text`, and it nests at most `levels` deep.
fn is_json(text: &str, levels: usize) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok() && depth(text) <= levels
}

/// The second opinion. Unlike [`is_json`], struson checks the encoding and the depth itself.
fn struson_accepts(bytes: &[u8]) -> bool {
    // JSON's grammar allows half a surrogate pair, which struson refuses. Turning `\ud800` into
    // `\u0800` gets round that, and makes no other text more or less valid.
    let mut bytes = bytes.to_vec();
    for at in 2..bytes.len() {
        if matches!(bytes[at - 2..=at], [b'\\', b'u', b'd' | b'D']) {
            bytes[at] = b'0';
        }
    }
    // By default it stops at 128 levels, and at numbers such as 1e100.
    let settings = ReaderSettings {
        max_nesting_depth: Some(256),
        restrict_number_values: false,
        ..ReaderSettings::default()
    };
    let mut reader = JsonStreamReader::new_custom(&bytes[..], settings);
    reader.skip_value().and_then(|()| reader.consume_trailing_whitespace()).is_ok()
}

/// How deep valid JSON nests, found without recursion.
fn depth(json: &str) -> usize {
    let plain = json.replace(r"\\", "").replace(r#"\""#, "");
    let outside_strings = plain.split('"').step_by(2).flat_map(str::bytes);
    let depths = outside_strings.scan(0, |depth, byte| {
        *depth += usize::from(matches!(byte, b'[' | b'{'));
        *depth -= usize::from(matches!(byte, b']' | b'}'));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// The canonical form is the reference's, of a value built from the bytes and of the bytes
/// themselves if they are JSON. Tells whether the built value has a canonical form.
pub fn canonical(bytes: &[u8]) -> bool {
    let has_form = |text: &str| {
        let expected =
            reference::token::canonical(&Json::parse(text).unwrap()).map(|json| json.to_string());
        let actual =
            testing::canonical(text.as_bytes()).ok().map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(actual, expected, "{text}");
        actual.is_some()
    };
    if let Some(text) = std::str::from_utf8(bytes).ok().filter(|text| is_json(text, 256)) {
        has_form(text);
    }
    let mut generator = Generator::new(bytes);
    let value = generator.value(4);
    has_form(&generator.text(&value))
}

/// What became of a generated plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlanOutcome {
    /// Secrets were planted in it, and none is left.
    SecretsRemoved,
    /// It had arbitrary masks, and some of its values became tokens.
    ValuesReplaced,
    /// It had arbitrary masks, and no value became a token.
    NothingReplaced,
    /// A value that had to become a token has no canonical form.
    Refused,
}

/// A generated plan gives the reference's document, and no secret is left in it in either shape.
pub fn plan(bytes: &[u8]) -> PlanOutcome {
    let mut generator = Generator::new(bytes);
    if generator.one_in(2) { planted_plan(generator) } else { arbitrary_plan(generator) }
}

/// Values and masks of any shape, around strings that overlap in all ways.
fn arbitrary_plan(mut generator: Generator<'_>) -> PlanOutcome {
    let (task_size, marked_only) = (generator.below(400), generator.one_in(5));
    let tuning = generator.pick(&tunings(task_size));
    let mut sanitizer =
        Sanitizer::new(Key::new(KEY).unwrap().with_id("k")).tuned(tuning).marked_only(marked_only);
    let mut reference =
        Reference { key: KEY.into(), key_id: "k".into(), marked_only, ..Reference::default() };

    while generator.one_in(4) {
        let kind = generator.resource_type();
        let keys: Vec<_> = (0..=generator.below(2))
            .map(|_| generator.pick(&["a", "b", "tags", "input"]))
            .collect();
        sanitizer = sanitizer.also_hide(format!("{kind}.{}", keys.join(".")).parse().unwrap());
        reference.also_hide.push((kind.into(), keys.into_iter().map(Step::key).collect()));
    }

    let plan = generator.plan();
    let text = generator.text(&plan);
    let mut attachments = Attachments::default();
    let report = generator.members(3, 2);
    if keeps_the_report_rules(&report) {
        attachments.collection =
            Some(Collection::from_bytes(&collection_of(&report.to_string())).unwrap());
        reference.reports.push(("r".into(), report));
    }

    let case = format!(
        "marked only: {marked_only}, also hiding {:?}, {tuning:?}\n{}",
        reference.also_hide,
        text.trim_start()
    );
    let input = sanitizer.sanitize(text.as_bytes(), &attachments);
    let Some(expected) = reference.sanitize(&plan) else {
        assert_eq!(input.err().map(|error| error.code()), Some("lone_surrogate"), "{case}");
        return PlanOutcome::Refused;
    };
    let input = input.unwrap_or_else(|error| panic!("{error}: {case}"));
    reference.assert_agrees(&plan, input.as_bytes(), &case);
    in_its_own_shape(&sanitizer, &text, &case);
    match expected.get("terraform").to_string().contains("sanitized:v1:") {
        true => PlanOutcome::ValuesReplaced,
        false => PlanOutcome::NothingReplaced,
    }
}

/// No planted secret is left in either shape, however the plan is spelled, and what is ordinary stays.
fn planted_plan(mut generator: Generator<'_>) -> PlanOutcome {
    let task_size = generator.below(400);
    let tuning = generator.pick(&tunings(task_size));
    let sanitizer = Sanitizer::new(Key::new(KEY).unwrap().with_id("k")).tuned(tuning);
    let reference = Reference { key: KEY.into(), key_id: "k".into(), ..Reference::default() };
    let planted = Planted::new(&mut generator);
    let plan = generator.respell(&Json::parse(&planted.to_json().to_string()).unwrap());
    let text = generator.text(&plan);
    let case = format!("{tuning:?}\n{plan}");

    // A secret that the check cannot find in the raw plan would prove nothing by being gone.
    let raw = Readable::of(&plan);
    assert!(planted.secrets.iter().all(|secret| raw.gives_away(secret)), "{case}");

    let input = sanitizer.sanitize(text.as_bytes(), &Attachments::default()).unwrap();
    reference.assert_agrees(&plan, input.as_bytes(), &case);
    for output in
        [parse_compact(input.as_bytes(), &case), in_its_own_shape(&sanitizer, &text, &case)]
    {
        reference::assert_gone(&planted.secrets, &output, &case);
        let readable = Readable::of(&output);
        assert!(ORDINARY.iter().all(|text| readable.shows(text)), "{case}\n{output}");
    }
    PlanOutcome::SecretsRemoved
}

/// The sanitized plan, which must open again and give the very policy input that the raw one gives.
fn in_its_own_shape(sanitizer: &Sanitizer, plan: &str, case: &str) -> Json {
    let none = Attachments::default();
    let whole = sanitizer.clone().shape(Shape::Plan).explain(true).sanitize(plan.as_bytes(), &none);
    let whole = whole.unwrap_or_else(|error| panic!("{error}: {case}"));
    let opened = PolicyInput::open(whole.as_bytes(), &Limits::default()).unwrap();
    let derived = sanitizer.input_of(&opened, &none).unwrap();
    let direct = sanitizer.sanitize(plan.as_bytes(), &none).unwrap();
    reference::assert_same_input(derived.as_bytes(), direct.as_bytes(), case);
    parse_compact(whole.as_bytes(), case)
}

fn keeps_the_report_rules(report: &Json) -> bool {
    let has_unique_keys = |value: &Json| {
        let mut seen = HashSet::new();
        value.members().iter().all(|(key, _)| seen.insert(&key.value))
    };
    matches!(report, Json::Object(members) if members.len() <= 32)
        && report.depth() <= 32
        && report.descendants().into_iter().all(|(_, value)| has_unique_keys(value))
}

/// `text` as a report, if it is JSON that keeps the rules.
fn as_report(text: &str) -> Option<Json> {
    is_json(text, 32).then(|| Json::parse(text).unwrap()).filter(keeps_the_report_rules)
}

/// A file is accepted exactly if it keeps the rules, and then arrives without its whitespace.
///
/// The files are an object built from the bytes, and the bytes themselves. Tells whether each was
/// accepted.
pub fn report(bytes: &[u8]) -> [bool; 2] {
    let mut generator = Generator::new(bytes);
    let generated = generator.members(4, 3);
    let directory = tempfile::tempdir().unwrap();
    [generator.text(&generated).as_bytes(), bytes].map(|written| {
        std::fs::write(directory.path().join("r.custom.zenfra.json"), written).unwrap();
        let collection = Collection::collect(directory.path());

        let (text, _, malformed) = encoding_rs::UTF_8.decode(written);
        let expected = as_report(&text).filter(|_| !malformed);
        let status = if expected.is_some() { FileStatus::Ok } else { FileStatus::Invalid };
        assert!(collection.files().eq([("r", status)]), "{collection:?}: {text}");
        assert_eq!(
            collection.reports().next().map(|(_, json)| json.to_owned()),
            expected.map(|json| json.to_string())
        );

        let read_back = Collection::from_bytes(&collection.to_bytes()).unwrap();
        assert!(
            read_back.reports().eq(collection.reports())
                && read_back.files().eq(collection.files())
        );
        status == FileStatus::Ok
    })
}

/// Which of the three collections that [`collection`] makes of its bytes were accepted.
pub struct Accepted {
    /// The bytes as they are.
    pub as_given: bool,
    /// The bytes with their last digest put right.
    pub resealed: bool,
    /// A collection that has the bytes for its one report.
    pub as_report: bool,
}

/// Whatever the reader accepts keeps every rule and survives another round trip. A collection with
/// right digests is accepted exactly if its report keeps the rules.
///
/// No fuzzer guesses a digest, so the bytes are also tried with a right one, and as a report.
pub fn collection(bytes: &[u8]) -> Accepted {
    let body = &bytes[..bytes.iter().rposition(|&byte| byte == b',').unwrap_or(0)];
    let text = String::from_utf8_lossy(bytes);
    // A report's digest does not cover the whitespace around it.
    let report = text.trim_ascii();
    let [as_given, resealed, wrapped] =
        [bytes, &sealed(body), &collection_of(report)].map(read_and_check);

    let expected = as_report(report).map(|json| vec![json.to_string()]);
    let arrived = wrapped.map(|it| Vec::from_iter(it.reports().map(|(_, json)| json.to_owned())));
    assert_eq!(arrived, expected, "{report}");
    Accepted {
        as_given: as_given.is_some(),
        resealed: resealed.is_some(),
        as_report: arrived.is_some(),
    }
}

/// The collection in `stored`, if the reader accepts it. Panics if it should not have.
fn read_and_check(stored: &[u8]) -> Option<Collection> {
    let collection = Collection::from_bytes(stored).ok()?;
    for (key, report) in collection.reports() {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
        assert!(key.bytes().all(is_allowed) && !key.starts_with(['_', '-']), "{key}");
        assert!(key != "cost" && (1..=64).contains(&key.len()), "{key}");
        assert!(as_report(report).is_some(), "{report}");
    }
    let again = collection.to_bytes();
    assert_eq!(Collection::from_bytes(&again).unwrap().to_bytes(), again);
    Some(collection)
}

/// A stored collection whose one report, `r`, is this text.
pub fn collection_of(report: &str) -> Vec<u8> {
    let digest = blake3::hash(report.as_bytes());
    let file = format!(r#"{{"key":"r","status":"ok","blake3":"{digest}","report":{report}}}"#);
    sealed(format!(r#"{{"collection_version":1,"status":"ok","files":[{file}]"#).as_bytes())
}

/// The start of a stored collection, closed with the right digest.
pub fn sealed(body: &[u8]) -> Vec<u8> {
    [body, format!(",\"blake3\":\"{}\"}}\n", blake3::hash(body)).as_bytes()].concat()
}
