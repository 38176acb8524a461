//! Finds the name that a misspelt one was meant to be.

/// Longer names are not typed by hand, and comparing them takes quadratic time.
const MAX_NAME_BYTES: usize = 128;

/// The candidate nearest to `name`, if a slip of the fingers explains the difference: one edit in
/// a name of up to seven letters, and two in a longer one. Case counts for nothing, and of equally
/// near candidates the first wins. `name` itself is never suggested.
pub(crate) fn did_you_mean<C: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = C>,
) -> Option<C> {
    let allowed = match name.len() {
        0..=2 => 0,
        3..=7 => 1,
        8..=MAX_NAME_BYTES => 2,
        _ => return None,
    };
    let lower = name.to_lowercase();
    let distance = |candidate: &str| {
        (candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
            .then(|| strsim::osa_distance(&lower, &candidate.to_lowercase()))
            .filter(|&distance| distance <= allowed)
    };
    let near = candidates.into_iter().filter_map(|one| Some((distance(one.as_ref())?, one)));
    near.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_suggested() {
        let known = ["id", "acl", "labels", "tags", "tags_all", "storage_encrypted"];
        let cases = [
            ("lables", Some("labels")),
            ("Tags", Some("tags")),
            ("tag", Some("tags")),
            ("storage_encryptd", Some("storage_encrypted")),
            ("ip", None),
            ("arn", None),
            ("tags", None),
        ];
        for (name, expected) in cases {
            assert_eq!(did_you_mean(name, known), expected, "{name}");
        }
    }
}
