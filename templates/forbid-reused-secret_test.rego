package forbid_reused_secret_test

import data.zenfra

one := "sanitized:v1:11111111111111111111111111111111"

other := "sanitized:v1:22222222222222222222222222222222"

database(name, before, after) := {
	"address": concat(".", ["aws_db_instance", name]),
	"mode": "managed",
	"change": {"before": {"password": before}, "after": {"password": after}},
}

findings(resources) := {msg |
	some msg in zenfra.deny with input.terraform.resource_changes as resources
	contains(msg, "password")
}

test_a_new_reuse_is_denied_where_it_is_made if {
	findings([database("a", one, one), database("b", null, one)]) == {"aws_db_instance.b has a password that 2 resources share"}
}

test_an_old_reuse_passes if findings([database("a", one, one), database("b", one, one)]) == set()

test_different_passwords_pass if findings([database("a", null, one), database("b", null, other)]) == set()

test_unset_passwords_pass if findings([database("a", one, null), database("b", other, null)]) == set()
