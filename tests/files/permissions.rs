//! Who can read what was written.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn secrets_are_their_owners_alone_and_other_files_keep_their_permissions() {
    let cases = [
        ("$PS collect . -o out", 0o600),
        ("echo earlier > out; $PS collect . -o out", 0o600),
        ("$PS collect . > out", 0o600),
        ("$PS collect . -o /dev/stdout > out", 0o600),
        ("$PS keygen > out", 0o600),
        ("echo log > out; $PS keygen >> out", 0o644),
        ("$PS plans/a.json -o out", 0o644),
        ("umask 077; $PS plans/a.json -o out", 0o600),
        ("touch out; chmod 660 out; $PS plans/a.json -o out", 0o660),
    ];
    for (commands, expected) in cases {
        let scratch = project();
        shell(&scratch, &format!("umask 022; {commands}")).ok();
        let mode = scratch.path("out").metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(mode, expected, "{commands}");
    }
}
