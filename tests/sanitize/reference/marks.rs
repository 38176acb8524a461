//! Which places of a resource change are hidden, as plain lists of places.

use super::json::{Json, Place, Step};

/// Places that hold a `true`, and places that the user has named.
#[derive(Clone, Default)]
pub struct Marks(pub Vec<Place>, Vec<Place>);

impl Marks {
    pub fn of(masks: &[&Json]) -> Self {
        let all = masks.iter().flat_map(|mask| mask.descendants());
        Self(
            all.filter(|(_, mask)| **mask == Json::Bool(true)).map(|(place, _)| place).collect(),
            Vec::new(),
        )
    }

    pub fn and(self, named: &[Place]) -> Self {
        Self(self.0, named.to_vec())
    }

    /// Whether `value` is replaced whole: a mark is at its place, or runs into it with the wrong shape.
    pub fn hide(&self, place: &[Step], value: &Json) -> bool {
        let named = self.1.iter().filter(|named| *named == place);
        let mut onward = self.0.iter().chain(named).filter_map(|mark| mark.strip_prefix(place));
        onward.any(|rest| match (rest.first(), value) {
            (Some(Step::Key(_)), Json::Object(_)) | (Some(Step::Index(_)), Json::Array(_)) => false,
            _ => *value != Json::Null,
        })
    }

    /// The values that these marks replace on the given sides.
    pub fn hidden<'j>(&self, sides: &[&'j Json]) -> Vec<(Place, &'j Json)> {
        let all = sides.iter().flat_map(|side| side.descendants());
        all.filter(|(place, value)| self.hide(place, value)).collect()
    }

    /// These marks and those that follow from them for a resource of type `kind`.
    pub fn with_derived(&self, kind: &str, sides: &[&Json]) -> Self {
        let mut all = self.0.clone();

        let mirrors = [
            (true, "tags", "tags_all"),
            (kind == "terraform_data", "input", "output"),
            (kind == "kubernetes_manifest", "manifest", "object"),
        ];
        for (_, from, to) in mirrors.into_iter().filter(|(applies, ..)| *applies) {
            let inside = self.0.iter().filter_map(|mark| mark.strip_prefix(&[Step::key(from)]));
            all.extend(inside.map(|rest| [&[Step::key(to)], rest].concat()));
        }

        let (sources, targets): (&[&str], &[&str]) = match kind {
            "helm_release" => (
                &["values", "set", "set_list", "set_sensitive"],
                &["metadata", "manifest", "resources"],
            ),
            "kubectl_manifest" => (&["yaml_body"], &["yaml_body_parsed"]),
            "local_file" | "local_sensitive_file" => (
                &["content", "content_base64", "sensitive_content"],
                &[
                    "id",
                    "content_md5",
                    "content_sha1",
                    "content_sha256",
                    "content_sha512",
                    "content_base64sha256",
                    "content_base64sha512",
                ],
            ),
            _ => (&[], &[]),
        };
        let is_source =
            |place: &Place| sources.iter().any(|name| place.first() == Some(&Step::key(name)));
        if self.hidden(sides).iter().any(|(place, _)| is_source(place)) {
            all.extend(targets.iter().map(|name| vec![Step::key(name)]));
        }
        Self(all, Vec::new())
    }
}

/// A mask or `after_unknown`, with each object or list at one of `places` reduced to a boolean.
pub fn collapse(mask: &Json, places: &[Place]) -> Json {
    mask.rewrite(&mut |place, part| {
        let collapses = part.is_container() && places.iter().any(|marked| marked == place);
        collapses.then(|| Json::Bool(!Marks::of(&[part]).0.is_empty()))
    })
}

/// One of `replace_paths`, up to the first of `places` that it reaches.
pub fn cut(path: &Json, places: &[Place]) -> Json {
    let is_step = |(written, step): (&Json, &Step)| match step {
        Step::Key(name) => written.as_str() == Some(name),
        Step::Index(index) => *written == Json::Number(index.to_string()),
    };
    let steps = path.elements();
    let reached = places
        .iter()
        .filter(|place| place.len() < steps.len() && steps.iter().zip(*place).all(is_step));
    reached.map(Vec::len).min().map_or(path.clone(), |length| Json::Array(steps[..length].to_vec()))
}
