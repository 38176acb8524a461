package protect_from_deletion_test

import data.zenfra

findings(type, actions) := {msg |
	some msg in zenfra.deny with input.terraform.resource_changes as [{
		"address": concat(".", [type, "main"]),
		"type": type,
		"change": {"actions": actions},
	}]
	contains(msg, "is protected")
}

test_a_deletion_is_denied if {
	findings("aws_kms_key", ["delete"]) == {"aws_kms_key.main is protected, and would be deleted"}
}

test_a_replacement_is_denied_in_either_order if {
	every actions in [["delete", "create"], ["create", "delete"]] {
		findings("aws_kms_key", actions) == {"aws_kms_key.main is protected, and would be replaced"}
	}
}

test_other_actions_pass if {
	every action in ["create", "update", "no-op", "forget"] {
		findings("aws_kms_key", [action]) == set()
	}
}

test_other_types_pass if findings("aws_instance", ["delete"]) == set()

test_an_expendable_address_passes if {
	findings("aws_kms_key", ["delete"]) == set() with zenfra.expendable_addresses as {"aws_kms_key.main"}
}
