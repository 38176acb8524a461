//! Reads `expressions.txt`, the expressions that mean the same here as in Terraform.

/// Each expression, without `core::`, and its value as JSON or `error`.
pub fn shared_expressions() -> Vec<(String, &'static str)> {
    let lines = include_str!("expressions.txt").lines();
    let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|row| row.split_once(" ⇒ ").unwrap_or_else(|| panic!("no result in {row}")))
        .map(|(expression, result)| (expression.replace('⏎', "\n"), result))
        .collect()
}
