package require_tags_test

import data.zenfra

findings(change) := {msg |
	some msg in zenfra.deny with input.terraform.resource_changes as [{
		"address": "aws_vpc.main",
		"mode": "managed",
		"change": object.union({"actions": ["create"], "after_unknown": {}}, change),
	}]
	contains(msg, " tags")
}

test_both_tags_pass if findings({"after": {"tags": {"environment": "test", "owner": "network"}}}) == set()

test_unset_tags_are_denied if {
	findings({"after": {"tags": null}}) == {"aws_vpc.main lacks the tags: environment, owner"}
}

test_an_empty_tag_is_denied if {
	findings({"after": {"tags": {"environment": "test", "owner": ""}}}) == {"aws_vpc.main lacks the tags: owner"}
}

test_default_tags_count if {
	findings({"after": {"tags": null, "tags_all": {"environment": "test", "owner": "network"}}}) == set()
}

test_a_tag_with_an_unknown_value_counts if {
	findings({"after": {"tags": {"environment": "test"}}, "after_unknown": {"tags": {"owner": true}}}) == set()
}

test_wholly_unknown_tags_are_denied if {
	findings({"after": {}, "after_unknown": {"tags": true}}) == {"aws_vpc.main has tags that are known only after apply"}
}

test_what_takes_no_tags_passes if {
	findings({"after": {"name": "a"}}) == set()
	findings({"after": {"tags": ["web"]}}) == set()
}

test_what_is_left_alone_passes if findings({"actions": ["no-op"], "after": {"tags": null}}) == set()
