//! `configuration`, and the root `variables` that it declares.
//!
//! It has no masks. A constant is hidden where any instance of its resource has a mark, and where
//! it is given to a variable or an output that is declared sensitive.

use std::borrow::Cow;

use foldhash::HashMap;
use foldhash::quality::RandomState;

use super::reader::{Outcome, Survey, Usage};
use super::route::{MarkedAttributes, Route};
use crate::json::{Kind, Node};
use crate::plan::{Module, PlanError, Setting, format};
use crate::sanitize::Reason;
use crate::sanitize::detect::{Telling, names};
use crate::sanitize::place::Steps;
use crate::sanitize::reach::Evidence;
use crate::sanitize::scope::Scope;
use crate::sanitize::site::Site;
use crate::sanitize::target::Step;

/// What is known of a place in the configuration.
#[derive(Clone)]
struct Setup<'a, 'd> {
    marked: &'a MarkedAttributes,
    scope: Scope,
    /// `None` where nothing is marked.
    route: Option<Route>,
    is_marked: bool,
    /// What is left of each `--also-hide` path that leads through here.
    asked: Vec<Steps<'d>>,
    /// The `true` that declares it sensitive.
    declared: Option<Node<'d>>,
    telling: Option<Telling>,
}

impl<'a> Setup<'a, '_> {
    fn outside(marked: &'a MarkedAttributes) -> Self {
        let asked = Vec::new();
        Self {
            marked,
            scope: Scope::Outside,
            route: None,
            is_marked: false,
            asked,
            declared: None,
            telling: None,
        }
    }

    fn after(&self, step: &Step<'_>, hasher: &RandomState) -> Self {
        let (route, telling) = match step {
            Step::Key(name) => (self.route.map(|route| route.to(name, hasher)), Telling::of(name)),
            Step::Index(_) => (self.route, None),
        };
        Self {
            route,
            is_marked: self.is_marked || route.is_some_and(|route| self.marked.has(route)),
            asked: self.asked.iter().filter_map(|steps| steps.after(step)).collect(),
            telling,
            ..*self
        }
    }
}

impl<'d> Survey<'_, 'd> {
    pub(super) fn variables(&mut self, variables: Node<'d>, root: Option<Module<'d>>) -> Outcome {
        let sensitive = sensitive_variables(root.map(|root| root.0))?;
        self.each_named(Some(variables), |survey, name, variable| {
            let [value] = survey.record(format::VARIABLE, variable)?;
            survey.read(declared(
                value,
                sensitive.get(name).copied(),
                Telling::of(name),
                Scope::Outside,
            ))
        })
    }

    pub(super) fn configuration(
        &mut self,
        configuration: Node<'d>,
        marked: &MarkedAttributes,
    ) -> Outcome {
        let [providers, root_module] = self.record(format::CONFIGURATION, configuration)?;
        let outside = Setup::outside(marked);
        self.each_named(providers, |survey, _, provider| {
            let [.., settings] = survey.record(format::PROVIDER_BLOCK, provider)?;
            survey.block(settings, &outside)
        })?;
        self.module_source(root_module, Route::default(), &outside)
    }

    fn module_source(
        &mut self,
        module: Option<Node<'d>>,
        route: Route,
        outside: &Setup<'_, 'd>,
    ) -> Outcome {
        let [outputs, resources, calls, variables, actions] =
            self.record(format::MODULE_SOURCE, module)?;
        self.each_named(outputs, |survey, name, output| {
            let [sensitive, ephemeral, _, expression, ..] =
                survey.record(format::OUTPUT_BLOCK, output)?;
            let declared = first_true([sensitive, ephemeral]);
            survey.expression(
                expression,
                &Setup { declared, telling: Telling::of(name), ..outside.clone() },
            )
        })?;
        // A resource's constants stand in its change too, so they are read only if they are written.
        for blocks in [resources, actions]
            .into_iter()
            .filter(|_| self.usage == Usage::Whole)
            .collect::<Vec<_>>()
        {
            self.each(blocks, |survey, resource| survey.resource_block(resource, route, outside))?;
        }
        self.each_named(calls, |survey, name, call| {
            let hasher = &survey.job.hasher;
            survey.module_block(call, route.to("module", hasher).to(name, hasher), outside)
        })?;
        self.each_named(variables, |survey, name, variable| {
            let [_, default, _, _, sensitive, ephemeral, _] =
                survey.record(format::VARIABLE_BLOCK, variable)?;
            survey.read(declared(
                default,
                first_true([sensitive, ephemeral]),
                Telling::of(name),
                Scope::Outside,
            ))
        })
    }

    fn module_block(&mut self, call: Node<'d>, route: Route, outside: &Setup<'_, 'd>) -> Outcome {
        let [_, _, arguments, count, for_each, enabled, module, ..] =
            self.record(format::MODULE_BLOCK, call)?;
        let sensitive = sensitive_variables(module.filter(|_| arguments.is_some()))?;
        for (name, argument) in arguments.into_iter().flat_map(Node::members) {
            let name = name.as_str().unwrap_or_default();
            let declared = sensitive.get(&name).copied();
            self.setting(
                argument,
                &Setup { declared, telling: Telling::of(&name), ..outside.clone() },
            )?;
        }
        [count, for_each, enabled].into_iter().try_for_each(|it| self.expression(it, outside))?;
        self.module_source(module, route, outside)
    }

    fn resource_block(
        &mut self,
        resource: Node<'d>,
        module: Route,
        outside: &Setup<'_, 'd>,
    ) -> Outcome {
        let [
            address,
            _,
            resource_type,
            _,
            _,
            provisioners,
            settings,
            _,
            count,
            for_each,
            enabled,
            _,
        ] = self.record(format::RESOURCE_BLOCK, resource)?;
        for provisioner in provisioners.into_iter().flat_map(Node::elements) {
            let [_, settings] = self.record(format::PROVISIONER_BLOCK, provisioner)?;
            self.block(settings, outside)?;
        }
        let [address, resource_type] =
            [address, resource_type].map(|it| it.and_then(Node::as_str).unwrap_or_default());
        let route = module.along(&address, &self.job.hasher);
        let setup = Setup {
            scope: Scope::Configuration,
            route: Some(route).filter(|route| outside.marked.has(route.inside())),
            is_marked: outside.marked.has(route),
            asked: self
                .job
                .rules
                .also_hide
                .iter()
                .filter_map(|place| place.steps_in(&resource_type))
                .collect(),
            ..outside.clone()
        };
        self.block(settings, &setup)?;
        [count, for_each, enabled].into_iter().try_for_each(|it| self.expression(it, outside))
    }

    fn block(&mut self, block: Option<Node<'d>>, setup: &Setup<'_, 'd>) -> Outcome {
        let Some(block) = block else { return Ok(()) };
        if block.kind() != Kind::Object {
            return self.constant(block, setup);
        }
        let settings =
            || block.members().map(|(name, setting)| (name.as_str().unwrap_or_default(), setting));
        let of_pair = settings()
            .filter(|(name, _)| names::is_name_of_pair(name))
            .find_map(|(_, setting)| Telling::of(&setting.get("constant_value")?.as_str()?));
        for (name, setting) in settings() {
            let of_pair = of_pair.filter(|_| names::is_value_of_pair(&name));
            let mut inner = setup.after(&Step::Key(name), &self.job.hasher);
            inner.telling = of_pair.or(inner.telling);
            self.setting(setting, &inner)?;
        }
        Ok(())
    }

    fn setting(&mut self, setting: Node<'d>, setup: &Setup<'_, 'd>) -> Outcome {
        match Setting::of(setting) {
            _ if !setting.is_container() => self.constant(setting, setup),
            Setting::Constant | Setting::Computed => self.expression(Some(setting), setup),
            Setting::Block(block) => self.block(Some(block), setup),
            Setting::Blocks(blocks) => Step::each(blocks).try_for_each(|(step, block)| {
                self.block(Some(block), &setup.after(&step, &self.job.hasher))
            }),
        }
    }

    fn expression(&mut self, expression: Option<Node<'d>>, setup: &Setup<'_, 'd>) -> Outcome {
        let [constant, _] = self.record(format::EXPRESSION, expression)?;
        constant.map_or(Ok(()), |constant| self.constant(constant, setup))
    }

    fn constant(&mut self, constant: Node<'d>, setup: &Setup<'_, 'd>) -> Outcome {
        self.hide_as_in_resource(constant, setup)?;
        self.read(declared(Some(constant), setup.declared, setup.telling, setup.scope))
    }

    fn hide_as_in_resource(&mut self, value: Node<'d>, setup: &Setup<'_, 'd>) -> Outcome {
        if setup.is_marked {
            Ok(self.batch.notes.hide(value, Reason::Marked)?)
        } else if setup.asked.iter().any(|steps| steps.have_arrived()) {
            Ok(self.batch.notes.hide(value, Reason::Derived)?)
        } else if setup.route.is_some() || !setup.asked.is_empty() {
            Step::each(value).try_for_each(|(step, inner)| {
                self.hide_as_in_resource(inner, &setup.after(&step, &self.job.hasher))
            })
        } else {
            Ok(())
        }
    }
}

/// The site of a variable, an output or a constant. `sensitive` is the `true` that declares it so.
fn declared<'d>(
    value: Option<Node<'d>>,
    sensitive: Option<Node<'d>>,
    telling: Option<Telling>,
    scope: Scope,
) -> Site<'d, 'd> {
    Site {
        evidence: Evidence::Variable,
        telling,
        borrowed: [None, sensitive],
        ..Site::of(value, scope)
    }
}

fn first_true(flags: [Option<Node<'_>>; 2]) -> Option<Node<'_>> {
    flags.into_iter().flatten().find(|flag| flag.as_bool() == Some(true))
}

/// The variables that `module` declares sensitive or ephemeral, each with the flag that says so.
fn sensitive_variables(
    module: Option<Node<'_>>,
) -> Result<HashMap<Cow<'_, str>, Node<'_>>, PlanError> {
    let [_, _, _, variables, _] = format::MODULE_SOURCE.pick(module)?;
    let mut found = HashMap::default();
    for (name, variable) in variables.into_iter().flat_map(Node::members) {
        let [.., sensitive, ephemeral, _] = format::VARIABLE_BLOCK.read(variable)?.nodes();
        found.extend(name.as_str().zip(first_true([sensitive, ephemeral])));
    }
    Ok(found)
}
