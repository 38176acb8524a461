//! Turns what an evaluation noted into findings, each about its resource where that can be told.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use regorus::Value;

use super::builtins::Look;
use super::entry::Entry;
use super::machine::Failure;
use super::notation::{self, Notation};
use super::operation::Report;
use super::plain::Place;
use super::value::{self, field};
use crate::eval::file::PolicyFile;
use crate::sanitize::{TOKEN_LEN, TOKEN_PREFIX, is_token};
use crate::verdict::{Finding, Position, Status};

pub(super) struct Findings<'f> {
    pub(super) files: &'f [PolicyFile],
    pub(super) entries: &'f [Entry],
    pub(super) input: &'f Value,
}

fn address(resource: &Value) -> Option<&str> {
    field(resource, "address")?.as_string().ok().map(|address| &**address)
}

impl<'f> Findings<'f> {
    fn position(&self, place: Place) -> Position {
        self.files[place.file].position(place.start)
    }

    fn resources(&self) -> impl Iterator<Item = &'f Value> {
        value::members(&self.input["terraform"]["resource_changes"])
    }

    /// An error blocks even in a `warn` rule: OPA gives no answer at all for such a package.
    pub(super) fn failed(&self, entry: usize, Failure { place, message }: Failure) -> Finding {
        let entry = &self.entries[entry];
        let (within, elsewhere) = match place {
            Some(place) if !entry.place.contains(place) => {
                (entry.place, format!(", at {}", self.position(place)))
            }
            _ => (place.unwrap_or(entry.place), String::new()),
        };
        Finding::new(entry.name.clone(), Status::Error, message + &elsewhere)
            .at(self.position(within))
    }

    /// One finding for each value of each rule, in the order of the entries.
    pub(super) fn reported(&self, mut reports: Vec<Report>) -> Vec<Finding> {
        if reports.is_empty() {
            return Vec::new();
        }
        reports.sort_by_key(|report| report.entry);
        let addresses: HashSet<_> = self.resources().filter_map(address).collect();
        let mut findings = Vec::<Finding>::with_capacity(reports.len());
        let mut seen = HashMap::<_, usize>::default();
        for reports in reports.chunk_by(|a, b| a.entry == b.entry) {
            let entry = &self.entries[reports[0].entry];
            let position = self.position(entry.place);
            for report in reports {
                let (key, message) = match &report.value {
                    Value::String(message) => {
                        ((entry.rule, true, message.clone()), message.to_string())
                    }
                    other => {
                        let text = notation::to_text(other, Notation::Rego);
                        let text =
                            text.unwrap_or_else(|_| "(a value too large to show)".to_owned());
                        let message =
                            field(other, "msg").and_then(|message| message.as_string().ok());
                        let message = message.map_or_else(|| text.clone(), ToString::to_string);
                        ((entry.rule, false, Arc::from(text)), message)
                    }
                };
                let address = subject(report, &message, &addresses);
                let index = *seen.entry(key).or_insert(findings.len());
                match findings.get_mut(index) {
                    // The same words about several resources are about none in particular.
                    Some(first) if first.address.as_deref() != address => first.address = None,
                    Some(_) => {}
                    None => {
                        let mut finding =
                            Finding::new(entry.name.clone(), entry.enforcement.failure(), message);
                        finding.address = address.map(str::to_owned);
                        findings.push(finding.at(position.clone()));
                    }
                }
            }
        }
        findings
    }

    /// One finding for each entry and each token that it tried to look into.
    pub(super) fn undecided(&self, looks: Vec<(usize, Look)>) -> Vec<Finding> {
        // Threads differ in which entry is the first to need a shared rule, but not in the earliest.
        let mut earliest = BTreeMap::new();
        let rank = |&entry: &usize| (self.entries[entry].enforcement.failure(), entry);
        for (entry, Look { place, token }) in &looks {
            let known = earliest.entry((*place, token.as_ptr())).or_insert((*entry, token));
            known.0 = std::cmp::min_by_key(known.0, *entry, rank);
        }
        if earliest.is_empty() {
            return Vec::new();
        }
        let mut search = Search::default();
        search.wanted.extend(earliest.values().map(|(_, token)| token.as_ptr()));
        for resource in self.resources() {
            search.visit(resource, address(resource));
        }
        search.visit(&self.input["third_party_metadata"], None);

        let mut ordered = BTreeMap::new();
        for ((place, ..), (entry, token)) in earliest {
            let home = search.homes.get(&token.as_ptr()).or_else(|| search.quoting(token));
            ordered.entry((entry, home, &**token)).or_insert(place);
        }
        ordered
            .into_iter()
            .map(|((entry, home, _), place)| self.looked(entry, home, place))
            .collect()
    }

    fn looked(&self, entry: usize, home: Option<&Home<'_>>, place: Place) -> Finding {
        let entry = &self.entries[entry];
        let what = home.map_or("a value".to_owned(), |home| format!("`{}`", home.path));
        let message = format!("{what} is sensitive, so the rule cannot look inside it");
        let source = self.files[place.file].text().get(place.span()).unwrap_or_default();
        let mut finding = Finding::new(entry.name.clone(), Status::Undecided, message)
            .enforced(entry.enforcement)
            .at(self.position(if entry.place.contains(place) { place } else { entry.place }))
            .because(source, Vec::new())
            .help("review it by hand, or keep the sensitive part out of this attribute");
        finding.address = home.and_then(|home| home.address).map(str::to_owned);
        finding
    }
}

/// The resource that a report is about: of those that the rule had at hand, the first that its
/// message names, or else the first. With none at hand, the only one that the message names.
fn subject<'a>(report: &Report, message: &str, addresses: &HashSet<&'a str>) -> Option<&'a str> {
    let known = |text: &str| addresses.get(text).copied();
    let at_hand =
        || [&report.value].into_iter().chain(&report.subjects).filter_map(|v| known(address(v)?));
    if let (Some(only), None) = (at_hand().next(), at_hand().nth(1)) {
        return Some(only);
    }
    let words = message.split_whitespace();
    let mut named = words.filter_map(|word| known(word.trim_matches(|c| "'\"`(),.:;".contains(c))));
    match (at_hand().next(), named.next()) {
        (Some(first), named) => {
            named.filter(|&named| at_hand().any(|a| a == named)).or(Some(first))
        }
        (None, first) => first.filter(|&first| named.all(|other| other == first)),
    }
}

/// Where in the input a token lies.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Home<'v> {
    order: usize,
    address: Option<&'v str>,
    path: String,
}

#[derive(Default)]
struct Search<'v> {
    wanted: HashSet<*const u8>,
    path: Vec<Value>,
    homes: HashMap<*const u8, Home<'v>>,
    /// The tokens within longer strings, each with its home if it has only one.
    quoted: HashMap<&'v str, Option<Home<'v>>>,
}

impl<'v> Search<'v> {
    fn visit(&mut self, node: &'v Value, address: Option<&'v str>) {
        if let Value::String(text) = node {
            let order = self.homes.len();
            if self.wanted.contains(&text.as_ptr()) {
                self.homes.insert(text.as_ptr(), Home { order, address, path: spell(&self.path) });
            } else if !is_token(text) {
                for (start, _) in text.match_indices(TOKEN_PREFIX) {
                    let Some(token) = text.get(start..start + TOKEN_LEN) else {
                        continue;
                    };
                    let home = Home { order, address, path: spell(&self.path) };
                    let known = self.quoted.entry(token).or_insert(Some(home));
                    known.take_if(|home| home.address != address);
                }
            }
        }
        for (key, member) in value::entries(node) {
            self.path.push(key);
            self.visit(member, address);
            self.path.pop();
        }
    }

    /// The home of a token that a rule parsed out of a longer string.
    fn quoting(&self, token: &str) -> Option<&Home<'v>> {
        self.quoted.get(token)?.as_ref()
    }
}

/// A path as a policy would write it, such as `change.after.ingress[0]`.
fn spell(path: &[Value]) -> String {
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
    };
    let steps = path.iter().map(|key| match key {
        Value::String(name) if is_name(name) => format!(".{name}"),
        _ => format!("[{}]", notation::to_text(key, Notation::Rego).unwrap_or_default()),
    });
    steps.collect::<String>().trim_start_matches('.').to_owned()
}
