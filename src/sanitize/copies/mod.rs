//! Finds secrets inside other strings.
//!
//! Few plans hold many copies, so the search has two rounds. The first sifts all visible text for
//! the heads of secrets. Only secrets whose head turned up go into an automaton, and only values
//! in which one turned up are read by it. Both rounds are linear whatever the secrets are.

mod automaton;
mod matcher;
mod secrets;
mod sieve;

use foldhash::HashSet;

use super::Batch;
use super::edit::{Edit, within};
use crate::json::{Document, Node, Span, string};
use crate::plan::Field;
use crate::tuning::{Tuning, prefetch_after};
use matcher::{Matcher, replace_copies};
pub(super) use secrets::Secrets;
use secrets::{Head, LONG, SHORT, Sought};
use sieve::{LongSieve, ShortSieve};

/// The copies in each batch and then in each report, or an empty list if there are none at all.
pub(super) fn find<'d>(
    plan: &'d Document<'d>,
    variables: &Secrets,
    secrets: &[Secrets],
    batches: &[Batch],
    reports: &[Node<'_>],
    tuning: &Tuning,
) -> Vec<Vec<Edit>> {
    let long = || secrets.iter().chain([variables]).flat_map(|secrets| &secrets.long);
    let local = secrets.iter().flat_map(|secrets| &secrets.local).map(|(_, sought)| sought);
    let sieves = Sieves {
        long: LongSieve::new(long().map(|sought| &sought.head)),
        short: ShortSieve::new(local.chain(&variables.short).map(|sought| &sought.head)),
        short_everywhere: !variables.short.is_empty(),
    };
    if sieves.long.is_none() && sieves.short.is_none() {
        return Vec::new();
    }

    let size = plan.text().len() + reports.iter().map(|report| report.raw().len()).sum::<usize>();
    let subjects =
        batches.iter().zip(secrets).map(|(batch, secrets)| Task::Changes(batch, secrets));
    let sifted =
        tuning.run(size, subjects.chain(reports.iter().copied().map(Task::Report)), |task| {
            let mut sifter =
                Sifter { sieves: &sieves, seen: HashSet::default(), room: 0, window: Vec::new() };
            (sifter.suspects(task, plan), sifter.seen, sifter.room)
        });

    let seen: HashSet<&Head> = sifted.iter().flat_map(|(_, seen, _)| seen).collect();
    if seen.is_empty() {
        return Vec::new();
    }
    let room = sifted.iter().map(|&(.., room)| room).max().unwrap_or(0);
    let was_seen = |sought: &&Sought| seen.contains(&sought.head);
    let everywhere = Matcher::new(long().chain(&variables.short).filter(was_seen), room, plan);
    tuning.run(size, &sifted, |(suspects, ..)| {
        let mut copies = Vec::new();
        for Subject { values, edits, local } in suspects {
            let own =
                Matcher::new(local.iter().map(|(_, sought)| sought).filter(was_seen), room, plan);
            let matchers = [everywhere.as_ref(), own.as_ref()];
            for &value in values.iter().flatten().filter(|_| matchers.iter().any(Option::is_some)) {
                each_visible_string(value, edits, &mut |string, text| {
                    let mut is_suspect = false;
                    sieves.sift(text.as_bytes(), own.is_some(), &mut |_| is_suspect = true);
                    if is_suspect {
                        replace_copies(matchers, string, text, &mut copies);
                    }
                });
            }
        }
        copies
    })
}

/// One task's share of the text to search.
enum Task<'a> {
    Changes(&'a Batch, &'a Secrets),
    Report(Node<'a>),
}

/// The two sides of a change, or a report, with what is already replaced there and the secrets
/// that are sought only there.
struct Subject<'a> {
    values: [Option<Node<'a>>; 2],
    edits: &'a [Edit],
    local: &'a [(Span, Sought)],
}

struct Sieves {
    long: Option<LongSieve>,
    short: Option<ShortSieve>,
    short_everywhere: bool,
}

impl Sieves {
    fn sift(&self, text: &[u8], has_local: bool, found: &mut impl FnMut(Head)) {
        if let Some(long) = &self.long {
            long.sift(text, found);
        }
        if let Some(short) = self.short.as_ref().filter(|_| has_local || self.short_everywhere) {
            short.sift(text, found);
        }
    }
}

/// The first round, for one task.
struct Sifter<'s> {
    sieves: &'s Sieves,
    seen: HashSet<Head>,
    /// The longest stretch of visible text in which a head was seen.
    room: usize,
    window: Vec<u8>,
}

impl Sifter<'_> {
    /// Those of the task's subjects in which the head of a secret may stand.
    fn suspects<'a>(&mut self, task: Task<'a>, plan: &'a Document<'a>) -> Vec<Subject<'a>> {
        let is_suspect = |subject: &Subject<'_>| {
            let [before, after] = subject.values;
            // Equal sides have equal edits, so one look serves both.
            let after = after.filter(|after| before.map(Node::raw) != Some(after.raw()));
            let sides = before.into_iter().chain(after);
            sides.fold(false, |any, side| {
                any | self.sift_value(side, subject.edits, !subject.local.is_empty())
            })
        };
        match task {
            Task::Report(report) => {
                let subject = Subject { values: [Some(report), None], edits: &[], local: &[] };
                Some(subject).into_iter().filter(is_suspect).collect()
            }
            Task::Changes(batch, secrets) => {
                let subjects = batch.iter().map(|(change, edits)| {
                    prefetch_after(plan.text(), change.span.range());
                    let values = [Field::Before, Field::After].map(|side| change.get(side, plan));
                    Subject { values, edits, local: secrets.local_to(change.span) }
                });
                subjects.filter(is_suspect).collect()
            }
        }
    }

    /// Sifts what `edits` leave of `value`, keys and punctuation too: telling those from strings
    /// would cost more than the rare false alarm.
    fn sift_value(&mut self, value: Node<'_>, edits: &[Edit], has_local: bool) -> bool {
        let text = value.document().text();
        let (mut found, mut start) = (false, value.span().start());
        for edit in within(edits, value.span()) {
            found |= self.sift_spelled(&text[start..edit.span.start()], has_local);
            start = edit.span.end();
        }
        found | self.sift_spelled(&text[start..value.span().end()], has_local)
    }

    fn sift_spelled(&mut self, spelled: &str, has_local: bool) -> bool {
        let mut found = false;
        string::each_window(spelled, LONG - 1, &mut self.window, |text| {
            self.sieves.sift(text, has_local, &mut |head| {
                found = true;
                self.room = self.room.max(spelled.len());
                self.seen.insert(head);
            });
        });
        found
    }
}

/// Visits the strings in `value` that `edits` leave visible and that could hold a secret.
fn each_visible_string(value: Node<'_>, edits: &[Edit], visit: &mut impl FnMut(Node<'_>, &str)) {
    let mut hidden = within(edits, value.span()).iter().peekable();
    value.each_leaf(&mut |leaf| {
        while hidden.next_if(|edit| edit.span.end() <= leaf.span().start()).is_some() {}
        let is_visible = hidden.peek().is_none_or(|edit| leaf.span().start() < edit.span.start());
        if is_visible
            && leaf.raw().len() >= SHORT + 2
            && let Some(text) = leaf.as_str()
        {
            visit(leaf, &text);
        }
    });
}
