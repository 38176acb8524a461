//! Takes resource addresses apart.

/// The address of an instance as the configuration has it: `module.a["x"].b.c[0]` gives `module.a.b.c`.
pub(crate) fn without_keys(address: &str) -> String {
    let mut plain = String::with_capacity(address.len());
    let (mut in_key, mut in_quotes, mut characters) = (false, false, address.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' if in_quotes => _ = characters.next(),
            '"' if in_key => in_quotes = !in_quotes,
            '[' | ']' if !in_quotes => in_key = character == '[',
            _ if !in_key => plain.push(character),
            _ => {}
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_key_may_hold_anything() {
        let address = r#"module.a["x].y[\"\\"].module.b[0].c.d["]"]"#;
        assert_eq!(super::without_keys(address), "module.a.module.b.c.d");
    }
}
