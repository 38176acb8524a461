# OPA evaluates what is nested in a negated expression first, and outside of the negation.
package negation_test

is_one(x) if x == 1

outcomes contains "missing" if not input.missing

outcomes contains "false" if not input.no

outcomes contains "equal" if not input.missing == 1

outcomes contains "unify" if not input.missing = 1

outcomes contains "unequal" if not input.missing != 1

outcomes contains "greater" if not input.missing > 1

outcomes contains "member" if not input.missing in {1}

outcomes contains "member of missing" if not 1 in input.missing

outcomes contains "function" if not is_one(input.missing)

outcomes contains "function fails" if not is_one(input.list)

outcomes contains "built-in" if not startswith(input.missing, "a")

outcomes contains "built-in fails" if not startswith(input.one, "a")

outcomes contains "nested call" if not count(input.missing) == 0

outcomes contains "nested call fails" if not count(input.one) == 0

outcomes contains "key" if not input.list[input.missing]

outcomes contains "array" if not [input.missing] == [1]

outcomes contains "output" if not count(input.list, 2)

outcomes contains "step after a call" if not array.reverse(input.list)[3]

outcomes contains "step after a failed call" if not array.reverse(input.one)[3]

test_only_the_outermost_operation_is_negated if {
	outcomes == {
		"missing", "false", "equal", "unify", "function fails",
		"built-in fails", "output", "step after a call",
	}
		with input as {"one": 1, "list": [1], "no": false}
}
