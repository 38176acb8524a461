//! Warns of an attribute that no resource of its type has, but that nearly matches one.
//!
//! This is no compile error, since attributes differ between versions of a provider.

use foldhash::HashMap;

use super::subject::resource_around;
use super::value::Container;
use crate::eval::file::Span;
use crate::eval::spelling::did_you_mean;
use crate::json::Kind;

/// The keys under which a resource has its attributes.
const VALUES: [&str; 3] = ["after", "before", "values"];

/// How many kinds of object are kept for one name in a policy.
const MAX_SAMPLES: usize = 16;

/// For each name that was not found, some of the objects that lacked it.
#[derive(Default)]
pub(super) struct Misses<'a>(HashMap<Span, (&'a str, Vec<&'a Container<'a>>)>);

pub(super) struct NearMiss<'a> {
    pub span: Span,
    pub name: &'a str,
    pub resource_type: &'a str,
    pub near: &'a str,
}

impl<'a> Misses<'a> {
    #[inline]
    pub fn note(&mut self, name: &'a str, span: Span, object: &'a Container<'a>) {
        // The keys of a map, such as `tags`, are the configuration's to choose.
        let is_block = object.parent.is_some_and(|list| list.node().kind() == Kind::Array);
        if is_block || VALUES.contains(&object.name()) {
            let (_, samples) = self.0.entry(span).or_insert((name, Vec::new()));
            // Resources of one type mostly have the same number of attributes.
            if samples.len() < MAX_SAMPLES
                && samples.iter().all(|own| own.slots().len() != object.slots().len())
            {
                samples.push(object);
            }
        }
    }

    /// In the order of the policies' text.
    pub fn near(&self) -> Vec<NearMiss<'a>> {
        let near = self.0.iter().filter_map(|(&span, (name, samples))| {
            let types: Vec<_> =
                samples.iter().map(|object| resource_around(object)?.0.string("type")).collect();
            // A rule that goes through resources of any type expects most of them to lack the attribute.
            let is_about_one_type = types.iter().all(|own| *own == types[0]);
            samples.iter().zip(types).find_map(|(object, resource_type)| {
                let near = did_you_mean(name, object.slots().iter().map(|slot| slot.key))?;
                let resource_type = resource_type
                    .filter(|_| object.lineage().any(|part| VALUES.contains(&part.name())))?;
                let only = is_about_one_type.then_some(resource_type);
                (!any_has(object, only, name)).then_some(NearMiss {
                    span,
                    name,
                    resource_type,
                    near,
                })
            })
        });
        let mut near: Vec<_> = near.collect();
        near.sort_by_key(|miss| miss.span);
        near
    }
}

/// Whether any resource in the same document, of `only` this type if one is given, has such a key anywhere.
fn any_has<'a>(part: &'a Container<'a>, only: Option<&str>, name: &str) -> bool {
    let key = format!("\"{name}\":");
    let root = part.lineage().last().unwrap_or(part);
    let changes = root.inner("terraform").unwrap_or(root).inner("resource_changes");
    let mut entries = changes.into_iter().flat_map(Container::inners);
    entries.any(|entry| {
        (only.is_none() || entry.string("type") == only) && entry.node().raw().contains(&key)
    })
}
