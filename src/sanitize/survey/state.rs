//! `planned_values`, `prior_state`, and the results of checks.

use super::reader::{Outcome, Survey, Usage};
use crate::json::Node;
use crate::plan::format;
use crate::sanitize::Reason;
use crate::sanitize::detect::Telling;
use crate::sanitize::edit::Replacement;
use crate::sanitize::marks::may_hold_true;
use crate::sanitize::scope::Scope;
use crate::sanitize::site::Site;

/// Which side of their changes some values repeat.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Time {
    Prior,
    Planned,
}

impl<'d> Survey<'_, 'd> {
    pub(super) fn state(&mut self, state: Node<'d>) -> Outcome {
        let [_, _, values, checks] = self.record(format::STATE, state)?;
        values.map_or(Ok(()), |values| self.values(values, Time::Prior))?;
        self.each(checks, |survey, check| survey.check(check))
    }

    pub(super) fn check(&mut self, check: Node<'d>) -> Outcome {
        let [_, _, instances] = self.record(format::CHECK, check)?;
        self.each(instances, |survey, instance| {
            let [address, ..] = survey.record(format::CHECK_INSTANCE, instance)?;
            survey.record(format::CHECK_INSTANCE_ADDRESS, address).map(drop)
        })
    }

    pub(super) fn values(&mut self, values: Node<'d>, time: Time) -> Outcome {
        let [outputs, root_module] = self.record(format::VALUES, values)?;
        self.each_named(outputs, |survey, name, output| survey.output(name, output))?;
        root_module.map_or(Ok(()), |module| self.module(module, time))
    }

    fn output(&mut self, name: &str, output: Node<'d>) -> Outcome {
        let [sensitive, value_type, value, _] = self.record(format::OUTPUT, output)?;
        let borrowed =
            self.twins.map(|twins| twins.masks_of_output(name, output)).unwrap_or_default();
        let is_hidden = [sensitive].into_iter().chain(borrowed).flatten().any(may_hold_true);
        if let Some(value_type) = value_type.filter(|it| is_hidden && !it.is_str("string")) {
            self.batch.notes.edit(value_type.span(), Replacement::StringType, Reason::MapKeys);
        }
        let site = Site::of(value, Scope::Outside);
        self.read(Site { telling: Telling::of(name), masks: [None, sensitive], borrowed, ..site })
    }

    fn module(&mut self, module: Node<'d>, time: Time) -> Outcome {
        let [resources, _, children] = self.record(format::MODULE, module)?;
        self.each(resources, |survey, resource| survey.resource(resource, time))?;
        self.each(children, |survey, child| survey.module(child, time))
    }

    #[inline(never)] // Its frame stays out of the recursion through modules.
    fn resource(&mut self, resource: Node<'d>, time: Time) -> Outcome {
        let [address, _, resource_type, _, _, _, _, values, mask, _, _, deposed, _, identity] =
            self.fields(format::RESOURCE, &format::RESOURCE.read_unrolled(resource)?)?;
        let site = Site {
            resource_type,
            masks: [None, mask],
            identities: [None, identity.filter(|_| self.usage == Usage::Whole)],
            ..Site::of(values, Scope::Resource(resource.span().start() as u32))
        };
        let Some(twin) = self.twin(address, deposed) else {
            self.note_marked_attributes(address, site.masks);
            return self.read(site);
        };

        let [twin_values, twin_mask] = twin.side(time == Time::Planned);
        // Terraform writes the same values in the state and in the change. A resource that is not
        // written out and has no marks of its own can then tell of no new secret.
        let is_as_long = values.map(|it| it.span().len()) == twin_values.map(|it| it.span().len());
        if self.usage < Usage::Selected && is_as_long && !mask.is_some_and(may_hold_true) {
            return Ok(());
        }
        twin.prefetch_later(time == Time::Planned);
        let mut site = twin.lend(site, resource);
        let same = |own: Option<Node<'d>>, twin: Option<Node<'d>>| {
            own.zip(twin).filter(|(own, twin)| own.bytes() == twin.bytes())
        };
        let same_mask = same(mask, twin_mask);
        if let Some((values, original)) = same(values, twin_values) {
            self.batch.notes.echo(original.span(), values);
            site.is_echo = true;
            if let Some((mask, original)) = same_mask {
                self.batch.notes.echo(original.span(), mask);
                site.masks = [None; 2];
            }
            // The echo hides all that the change's masks mark, so only the state's own can add more.
            if !site.masks[1].is_some_and(may_hold_true) {
                site.values = [None; 2];
                if self.usage < Usage::Selected || site.masks[1].or(site.identities[1]).is_none() {
                    return Ok(());
                }
            }
        }
        self.read(site)
    }
}
