//! Builds JSON values and plans from arbitrary bytes.
//!
//! Keys and text come from small pools, so that masks meet values, keys repeat and secrets overlap.

use arbitrary::Unstructured;

use crate::reference::json::{Json, Step, Text};
use crate::reference::leaks;

const KEYS: &[&str] = &[
    "a",
    "b",
    "tags",
    "tags_all",
    "input",
    "output",
    "values",
    "set_sensitive",
    "metadata",
    "manifest",
    "object",
    "password",
    "content",
    "id",
    "content_md5",
    "",
    "true",
    "é",
    "\u{ff5e}",
    "😀",
    "a\"\\\n",
];
const TYPES: &[&str] = &[
    "aws_instance",
    "terraform_data",
    "helm_release",
    "kubernetes_manifest",
    "local_file",
    "local_sensitive_file",
];
const ACTIONS: &[&str] = &["create", "update", "delete", "forget", "no-op", "read", "future"];
const FRAGMENTS: &[&str] = &[
    "",
    "a",
    "-",
    "true",
    "postgres",
    "lowercaseletter",
    "Seven-7",
    "Eight-88",
    "Fifteen-bytes-1",
    "abab-abab-abab-abab-",
    "abab-",
    "10.20.0.0/16",
    "2001:db8:aaaa:bbbb::1",
    "<&>",
    "\"",
    "\\",
    "\\n",
    "\n",
    "\u{1}",
    "\u{7f}",
    "/",
    "é",
    "€",
    "\u{2028}",
    "😀",
    "{[,:]} ",
    "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcde",
];

pub struct Generator<'b> {
    bytes: Unstructured<'b>,
    /// Every string value so far, for later ones to copy.
    written: Vec<String>,
    /// Off outside resource changes, where only the plan's own shape needs a token for a string.
    lone_surrogates: bool,
}

impl<'b> Generator<'b> {
    pub fn new(bytes: &'b [u8]) -> Self {
        Self { bytes: Unstructured::new(bytes), written: Vec::new(), lone_surrogates: true }
    }

    /// A number below `bound`; 0 once the bytes have run out.
    pub fn below(&mut self, bound: usize) -> usize {
        self.bytes.choose_index(bound).unwrap_or(0)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn up_to<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| make(self)).collect()
    }

    pub fn key(&mut self) -> &'static str {
        self.pick(KEYS)
    }

    pub fn resource_type(&mut self) -> &'static str {
        self.pick(TYPES)
    }

    /// `value` in one of the ways that JSON allows it to be written.
    fn spell(&mut self, value: &str) -> Text {
        let escapes: fn(char) -> bool = match self.below(16) {
            0..12 => return Text::new(value),
            12 | 13 => |c| "<>&/\u{2028}".contains(c),
            14 => |c| !c.is_ascii() || c == 'a',
            _ => |_| true,
        };
        let spell_char = |c: char| match c {
            '/' if escapes(c) => r"\/".to_owned(),
            _ if escapes(c) => {
                c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect()
            }
            _ => {
                let quoted = Text::new(&c.to_string()).spelling;
                quoted[1..quoted.len() - 1].to_owned()
            }
        };
        let inside: String = value.chars().map(spell_char).collect();
        Text { spelling: format!("\"{inside}\""), value: value.to_owned() }
    }

    fn object(&mut self, members: Vec<(&str, Json)>) -> Json {
        Json::Object(members.into_iter().map(|(key, value)| (self.spell(key), value)).collect())
    }

    /// An object of the plan's own fields: in any order, and with the `optional` ones sometimes absent.
    fn record<'k>(
        &mut self,
        mut fields: Vec<(&'k str, Json)>,
        optional: Vec<(&'k str, Json)>,
    ) -> Json {
        fields.extend(optional.into_iter().filter(|_| !self.one_in(12)));
        if self.one_in(3) {
            for n in 1..fields.len() {
                fields.swap(n, self.below(n + 1));
            }
        }
        self.object(fields)
    }

    pub fn string(&mut self) -> Json {
        let pieces = self.up_to(3, |this| {
            if this.written.is_empty() || !this.one_in(3) {
                return this.pick(FRAGMENTS).to_owned();
            }
            let earlier = this.below(this.written.len());
            this.pick(&leaks::forms(&this.written[earlier]))
        });
        let text = pieces.concat();
        if (8..200).contains(&text.len()) {
            self.written.push(text.clone());
        }
        let mut text = self.spell(&text);
        if self.lone_surrogates && self.one_in(100) {
            text.spelling.insert_str(1, r"\udc00");
            text.value.insert(0, char::REPLACEMENT_CHARACTER);
        }
        Json::String(text)
    }

    fn number(&mut self) -> Json {
        let sign = self.pick(&["", "", "-"]);
        let whole = self.pick(&[
            "0",
            "1",
            "42",
            "1500",
            "100000000000000000000",
            "12345678901234567890123",
        ]);
        let fraction =
            self.pick(&["", "", ".0", ".50", ".000001", ".00000012", ".918273645546372819918"]);
        let exponent = match self.below(4) {
            0 | 1 => String::new(),
            2 => format!("{}{}", self.pick(&["e", "E", "e+", "e-", "E-0"]), self.below(30)),
            _ => self.pick(&["e400", "e999999999", "e-999999999"]).to_owned(),
        };
        Json::Number(format!("{sign}{whole}{fraction}{exponent}"))
    }

    pub fn value(&mut self, depth: usize) -> Json {
        match self.below(if depth == 0 { 7 } else { 11 }) {
            0 => Json::Null,
            1 => Json::Bool(self.one_in(2)),
            2 => self.number(),
            3..7 => self.string(),
            7 | 8 => Json::Array(self.up_to(3, |this| this.value(depth - 1))),
            _ => self.members(3, depth - 1),
        }
    }

    pub fn members(&mut self, most: usize, depth: usize) -> Json {
        let members = self.up_to(most, |this| (this.key(), this.value(depth)));
        self.object(members)
    }

    /// `value` with a few of its parts replaced, as `after` is to `before`.
    fn vary(&mut self, value: &Json) -> Json {
        value.rewrite(&mut |place, _| {
            self.one_in(6).then(|| self.value(3usize.saturating_sub(place.len())))
        })
    }

    /// A mask that mostly has the shape of `value`, and sometimes has not.
    fn mask(&mut self, value: &Json) -> Json {
        match (self.below(16), value) {
            (14, _) => Json::Bool(true),
            (15, _) => {
                let other = self.value(2);
                if other.is_container() && self.one_in(4) { other } else { self.mask(&other) }
            }
            (_, Json::Array(elements)) => {
                Json::Array(elements.iter().map(|element| self.mask(element)).collect())
            }
            (_, Json::Object(members)) => {
                let mut masks = Vec::new();
                for (key, value) in members {
                    if !self.one_in(4) {
                        masks.push((key.value.as_str(), self.mask(value)));
                    }
                }
                let absent = if self.one_in(4) {
                    vec![(self.key(), self.mask(&Json::Null))]
                } else {
                    vec![]
                };
                self.record(masks, absent)
            }
            (odds, _) => Json::Bool(odds > 9),
        }
    }

    /// One of `replace_paths`.
    fn path(&mut self, value: &Json) -> Json {
        let (place, _) = self.pick(&value.descendants());
        let steps = place.iter().map(|step| match step {
            Step::Key(name) => Json::String(self.spell(name)),
            Step::Index(index) => Json::Number(index.to_string()),
        });
        Json::Array(steps.collect())
    }

    fn actions(&mut self) -> Json {
        Json::Array(self.up_to(2, |this| {
            let action = this.pick(ACTIONS);
            Json::String(this.spell(action))
        }))
    }

    fn change(&mut self) -> Json {
        let values = self.members(6, 2);
        let (before, after) = match self.below(6) {
            0 => (Json::Null, values),
            1 => (values, Json::Null),
            2 => (values, self.members(6, 2)),
            _ => (self.vary(&values), values),
        };
        let importing = self.one_in(4).then(|| ("importing", self.members(1, 0)));
        let mut fields = vec![
            ("actions", self.actions()),
            ("before", before.clone()),
            ("after", after.clone()),
            ("after_unknown", self.mask(&after)),
            ("before_sensitive", self.mask(&before)),
            ("after_sensitive", self.mask(&after)),
            ("replace_paths", Json::Array(self.up_to(2, |this| this.path(&after)))),
        ];
        fields.extend(importing);
        self.record(Vec::new(), fields)
    }

    fn entry(&mut self) -> Json {
        let required = vec![
            ("address", Json::string(self.pick(&["x.a", "x.b[\"Eight-88\"]"]))),
            ("type", {
                let name = self.resource_type();
                Json::String(self.spell(name))
            }),
            ("change", self.change()),
        ];
        let optional = vec![
            ("previous_address", Json::string("x.a")),
            ("mode", Json::string("managed")),
            ("name", self.string()),
            ("index", if self.one_in(2) { self.string() } else { Json::Number("0".into()) }),
            ("action_reason", self.string()),
        ];
        self.record(required, optional)
    }

    /// A plan whose own fields are well formed, around values and masks that may be anything.
    pub fn plan(&mut self) -> Json {
        let (mut variables, mut declarations) = (Vec::new(), Vec::new());
        self.lone_surrogates = false;
        for name in &["v", "é", "w"][..self.below(4)] {
            let (value, sensitive) = (self.value(1), Json::Bool(!self.one_in(3)));
            variables.push((*name, self.object(vec![("value", value)])));
            declarations.push((*name, self.record(Vec::new(), vec![("sensitive", sensitive)])));
        }
        let root_module = Json::object([("variables", self.record(declarations, Vec::new()))]);
        let output = Json::object([("actions", self.actions()), ("after", self.value(0))]);
        let check = vec![
            ("address", self.members(2, 0)),
            ("status", Json::string("pass")),
            ("instances", Json::Array(vec![Json::object([("problems", self.value(1))])])),
        ];

        let resource = Json::object([
            ("values", self.members(3, 1)),
            ("sensitive_values", Json::Bool(self.one_in(2))),
        ]);
        let state = Json::object([(
            "root_module",
            Json::object([("resources", Json::Array(vec![resource]))]),
        )]);
        self.lone_surrogates = true;

        let required = vec![
            ("format_version", Json::string("1.2")),
            ("resource_changes", Json::Array(self.up_to(5, Self::entry))),
        ];
        let optional = vec![
            ("terraform_version", Json::string("1.15.5")),
            ("variables", self.object(variables)),
            ("configuration", Json::object([("root_module", root_module)])),
            ("output_changes", Json::object([("o", output)])),
            ("checks", Json::Array(vec![self.record(check, Vec::new())])),
            ("prior_state", Json::object([("values", state)])),
            ("errored", Json::Bool(self.one_in(2))),
        ];
        self.record(required, optional)
    }

    /// `value` with its strings and keys spelled in any way.
    pub fn respell(&mut self, value: &Json) -> Json {
        match value {
            Json::String(text) => Json::String(self.spell(&text.value)),
            Json::Array(elements) => {
                Json::Array(elements.iter().map(|it| self.respell(it)).collect())
            }
            Json::Object(members) => {
                let members = members
                    .iter()
                    .map(|(key, it)| (key.value.as_str(), self.respell(it)))
                    .collect();
                self.record(members, Vec::new())
            }
            scalar => scalar.clone(),
        }
    }

    /// The text of `value`, compact or spaced out, slid along the scanner's blocks by leading whitespace.
    pub fn text(&mut self, value: &Json) -> String {
        let space = self.pick(&["", "", " ", "\r\n\t"]);
        " ".repeat(self.below(520)) + &spaced(value, space)
    }
}

/// The text of `value` with `space` between all its tokens.
pub fn spaced(value: &Json, space: &str) -> String {
    let comma = format!("{space},{space}");
    match value {
        Json::Array(elements) => {
            let elements: Vec<_> = elements.iter().map(|element| spaced(element, space)).collect();
            format!("[{space}{}{space}]", elements.join(&comma))
        }
        Json::Object(members) => {
            let member = |(key, value): &(Text, Json)| {
                format!("{}{space}:{space}{}", key.spelling, spaced(value, space))
            };
            format!(
                "{{{space}{}{space}}}",
                members.iter().map(member).collect::<Vec<_>>().join(&comma)
            )
        }
        scalar => scalar.to_string(),
    }
}
