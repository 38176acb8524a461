//! Writes `hidden`: what a policy engine must know, beside the values, to tell which of them it
//! cannot see. It holds no value of the plan.

use std::sync::OnceLock;

use super::layout::separate;
use super::references;
use crate::json::{Node, Sink};
use crate::plan::{Plan, Setting};
use crate::sanitize::{Key, Redaction};

/// The value of `hidden`. It is worked out when it is measured, and kept until it is written.
pub(super) struct Hidden<'a> {
    plan: &'a Plan<'a>,
    redaction: &'a Redaction,
    key: &'a Key,
    /// Deep modules with long names make it far larger than the plan, so no more than this is kept.
    limit: usize,
    text: OnceLock<Vec<u8>>,
}

impl<'a> Hidden<'a> {
    pub(super) fn new(
        plan: &'a Plan<'a>,
        redaction: &'a Redaction,
        key: &'a Key,
        limit: usize,
    ) -> Self {
        Self { plan, redaction, key, limit, text: OnceLock::new() }
    }

    /// Writes all of it, or else more than the limit.
    pub(super) fn write(&self, out: &mut impl Sink) {
        out.put(self.text.get_or_init(|| {
            let mut text = UpToLimit { text: Vec::new(), limit: self.limit };
            self.work_out(&mut text);
            text.text
        }));
    }

    fn work_out(&self, out: &mut impl Sink) {
        let [first, second] = self.key.boolean_tokens().map(|token| token.spell());
        out.put_all([br#"{"booleans":[""#, &first, br#"",""#, &second, br#""],"configured":{"#]);
        write_configured(self.plan, out);
        out.put(br#"},"references":{"#);
        references::write(self.plan, out);
        out.put(br#"},"actions":["#);
        for (index, address) in self.plan.invoked_actions().enumerate() {
            separate(index, out);
            self.redaction.plan(self.plan).write(address.span().range(), out);
        }
        out.put(br#"],"lookalikes":["#);
        for (index, token) in self.redaction.lookalikes.iter().enumerate() {
            separate(index, out);
            out.put_all([b"\"", &token.spell(), b"\""]);
        }
        out.put(b"]}");
    }
}

/// Takes no more once it has passed its limit.
struct UpToLimit {
    text: Vec<u8>,
    limit: usize,
}

impl Sink for UpToLimit {
    fn put(&mut self, bytes: &[u8]) {
        if self.text.len() <= self.limit {
            self.text.put(bytes);
        }
    }
}

/// For each resource of the configuration, the settings that may be known only after apply.
fn write_configured(plan: &Plan<'_>, out: &mut impl Sink) {
    let Some(root) = plan.root_module else { return };
    let mut count = 0;
    root.each(&mut |prefix, module| {
        for resource in module.resources() {
            let Some(address) = resource.get("address").and_then(Node::as_spelled_str) else {
                continue;
            };
            separate(count, out);
            count += 1;
            out.put_all([b"\"", prefix.as_bytes(), address.as_bytes(), b"\":"]);
            let settings = resource.get("expressions").into_iter().flat_map(Node::members);
            let may_be_pending =
                |&(_, setting): &(_, Node<'_>)| !matches!(Setting::of(setting), Setting::Constant);
            write_skeleton(settings.filter(may_be_pending), out);
        }
    });
}

/// Writes a block's settings with `true` in the place of each expression.
fn write_skeleton<'d>(settings: impl Iterator<Item = (Node<'d>, Node<'d>)>, out: &mut impl Sink) {
    out.put(b"{");
    for (index, (name, setting)) in settings.enumerate() {
        separate(index, out);
        out.put_all([name.raw().as_bytes(), b":"]);
        match Setting::of(setting) {
            Setting::Constant | Setting::Computed => out.put(b"true"),
            Setting::Block(block) => write_skeleton(block.members(), out),
            Setting::Blocks(blocks) => {
                out.put(b"[");
                for (index, block) in blocks.elements().enumerate() {
                    separate(index, out);
                    write_skeleton(block.members(), out);
                }
                out.put(b"]");
            }
        }
    }
    out.put(b"}");
}
