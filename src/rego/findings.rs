//! Turns what the entries give into findings.

use foldhash::{HashMap, HashSet};

use super::entry::Entry;
use super::ir::NodeId;
use super::near_misses::NearMiss;
use super::program::Program;
use super::subject;
use super::value::{Doubt, Fault, Notation, Value, Writer};
use crate::eval::budget::Budget;
use crate::eval::file::Span;
use crate::eval::hidden::Reason;
use crate::verdict::{Fields, Finding, Status};

/// What a finding shows of a rule's value.
pub(super) struct Wording {
    pub message: String,
    /// All of a value that is no string, since two such may share a message.
    whole: Option<String>,
    details: Fields,
}

impl Wording {
    /// A string is the message itself, and an object may have one under `msg`. Anything else is shown as it is.
    pub fn of<'a>(value: &Value<'a>, budget: &'a Budget) -> Result<Self, Fault> {
        let mut writer = Writer::new(budget);
        let whole = writer.bare(value).map(|()| writer.take())?;
        let message = match value {
            Value::Object(object) => object.field("msg").map(|message| (object, message)),
            _ => None,
        };
        let Some((object, message)) = message else {
            let is_text = value.spelling().is_some();
            return Ok(Self {
                whole: (!is_text).then(|| whole.clone()),
                message: whole,
                details: Fields::new(),
            });
        };
        let mut details = Fields::new();
        for (key, field) in object.iter() {
            let Some(key) = key.as_str().filter(|key| !matches!(*key, "msg" | "address")) else {
                continue;
            };
            writer.value(&field, Notation::Json)?;
            details.extend(
                serde_json::from_str(&writer.take()).ok().map(|field| (key.to_owned(), field)),
            );
        }
        Ok(Self {
            message: writer.bare(&message).map(|()| writer.take())?,
            whole: Some(whole),
            details,
        })
    }

    pub fn plain(message: String) -> Self {
        Self { message, whole: None, details: Fields::new() }
    }
}

/// The findings so far, each with the position of its entry if it has one.
pub(super) struct Findings<'f> {
    program: &'f Program,
    entries: &'f [Entry],
    budget: &'f Budget,
    all: Vec<(Option<usize>, Finding)>,
    /// Where each sure value of each rule stands in `all`.
    values: HashMap<(NodeId, bool, String), usize>,
    /// The resources about which each entry is sure.
    decided: HashSet<(usize, String)>,
    /// The resources about which each entry is in doubt, and for each the first thing that it may say.
    undecided: HashSet<(usize, Option<String>)>,
    doubted: Vec<(usize, (NodeId, bool, String), Finding)>,
}

impl<'f> Findings<'f> {
    pub fn new(program: &'f Program, entries: &'f [Entry], budget: &'f Budget) -> Self {
        let (all, values, decided, undecided, doubted) = Default::default();
        Self { program, entries, budget, all, values, decided, undecided, doubted }
    }

    fn key(&self, entry: usize, wording: &Wording) -> (NodeId, bool, String) {
        let text = wording.whole.as_ref().unwrap_or(&wording.message);
        (self.entries[entry].named, wording.whole.is_some(), text.clone())
    }

    fn finding(&self, entry: usize, status: Status, message: String, span: Span) -> Finding {
        let Entry { name, metadata, span: whole, .. } = &self.entries[entry];
        let is_within = whole.file == span.file && whole.range().contains(&span.start);
        let mut finding = Finding::new(name.clone(), status, message);
        finding.metadata.clone_from(metadata);
        finding.at(self.program.position(if is_within { span } else { *whole }))
    }

    pub fn add_sure(
        &mut self,
        entry: usize,
        wording: Wording,
        address: Option<&str>,
    ) -> Result<(), Fault> {
        self.decided.extend(address.map(|address| (entry, address.to_owned())));
        let key = self.key(entry, &wording);
        if let Some(&first) = self.values.get(&key) {
            // The same words about several resources are about none in particular.
            self.all[first].1.address.take_if(|first| Some(&**first) != address);
            return Ok(());
        }
        let Entry { enforcement, span, .. } = self.entries[entry];
        let mut finding = self.finding(entry, enforcement.failure(), wording.message, span);
        (finding.address, finding.details) = (address.map(str::to_owned), wording.details);
        self.budget.allocate(finding.footprint() + 4 * key.2.len())?;
        self.values.insert(key, self.all.len());
        self.all.push((Some(entry), finding));
        Ok(())
    }

    /// Adds something that an entry may say. Without a `doubt`, it says so once pending values are there.
    pub fn add_doubtful(
        &mut self,
        entry: usize,
        wording: &Wording,
        address: Option<&str>,
        doubt: Option<&Doubt<'_>>,
    ) -> Result<(), Fault> {
        let place = doubt.and_then(|doubt| subject::attribute(doubt.origin));
        let (holder, path) = place
            .map_or((None, "a value".to_owned()), |(holder, path)| (holder, format!("`{path}`")));
        let (address, value) = (address.or(holder).map(str::to_owned), self.key(entry, wording));
        if self.values.contains_key(&value) || self.undecided.contains(&(entry, address.clone())) {
            return Ok(());
        }
        let reason = doubt.map_or(Reason::AfterApply, |doubt| doubt.reason);
        let elsewhere = holder.filter(|&holder| Some(holder) != address.as_deref());
        let message = format!(
            "{path}{} {}, so the rule cannot be decided",
            elsewhere.map(|holder| format!(" of {holder}")).unwrap_or_default(),
            reason.predicate(),
        );
        let line = doubt.and_then(|doubt| doubt.origin.line);
        let Entry { enforcement, span, .. } = self.entries[entry];
        let mut finding = self
            .finding(entry, Status::Undecided, message, line.unwrap_or(span))
            .enforced(enforcement);
        finding.condition = line.map(|line| self.program.source(line).into());
        finding.address.clone_from(&address);
        finding.help = Some(remedy(reason).to_owned());
        self.budget.allocate(finding.footprint() + 2 * value.2.len())?;
        self.undecided.insert((entry, address));
        self.doubted.push((entry, value, finding));
        Ok(())
    }

    /// An error blocks even in a `warn` rule: OPA gives no answer at all for such a package.
    pub fn add_fault(&mut self, entry: usize, Fault(fault): Fault) {
        let span = fault.span.unwrap_or(self.entries[entry].span);
        let mut finding = self.finding(entry, Status::Error, fault.message.into(), span);
        if finding.position != Some(self.program.position(span)) {
            finding.message += &format!(", at {}", self.program.position(span));
        }
        self.all.push((Some(entry), finding));
    }

    pub fn add_near_miss(&mut self, NearMiss { span, name, resource_type, near }: &NearMiss<'_>) {
        let finding = Finding::new(
            "unknown_attribute",
            Status::Warn,
            format!("no `{resource_type}` in this plan has `{name}`"),
        );
        self.all.push((
            None,
            finding.at(self.program.position(*span)).help(format!("did you mean `{near}`?")),
        ));
    }

    /// Where an entry is sure about a resource, what else it may say of it adds nothing.
    pub fn finish(mut self) -> Vec<(Option<usize>, Finding)> {
        for (entry, value, finding) in self.doubted {
            let is_decided = finding
                .address
                .clone()
                .is_some_and(|address| self.decided.contains(&(entry, address)));
            if !is_decided && !self.values.contains_key(&value) {
                self.all.push((Some(entry), finding));
            }
        }
        self.all
    }
}

fn remedy(reason: Reason) -> &'static str {
    match reason {
        Reason::AfterApply => "review it by hand, or have the rule test `after_unknown` first",
        Reason::HugeNumber => "review it by hand",
        _ => "review it by hand, or keep the sensitive part out of this attribute",
    }
}
