package cap_change_size_test

import data.zenfra

# How many denials and how many warnings.
findings(delta) := [count(denials), count(warnings)] if {
	denials := {msg | some msg in zenfra.deny; contains(msg, "the cap")} with input.zenfra.run.delta as delta
	warnings := {msg | some msg in zenfra.warn; contains(msg, "the cap")} with input.zenfra.run.delta as delta
}

test_a_small_plan_passes if findings({"total": 80, "destroy": 8}) == [0, 0]

test_a_plan_at_the_caps_is_warned_about if findings({"total": 100, "destroy": 10}) == [0, 2]

test_too_many_changes_are_denied if findings({"total": 101, "destroy": 0}) == [1, 0]

test_too_many_deletions_are_denied if findings({"total": 11, "destroy": 11}) == [1, 0]
