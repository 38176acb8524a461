package with_test

import data.library.first

limit := 1

over contains n if {
	some n in input
	n > limit
}

thrice(x) := x * 3

test_a_rule_is_replaced_by_its_bare_name if {
	over == {2, 3} with input as [1, 2, 3]
	over == {3} with input as [1, 2, 3] with limit as 2
	limit == 1
}

test_it_ends_with_its_statement if {
	some n in input with input as [1]
	not input
	seen := input.a with input.a as n
	not input.a
	seen == 1
}

test_data_is_replaced if data.settings.mode == "on" with data.settings as {"mode": "on"}

test_functions_are_replaced if {
	first.twice(2) == 6 with first.twice as thrice
	first.twice(2) == 0 with first.twice as 0
	first.twice(-2) == 2 with first.twice as abs
	first.twice(2) == 4
}

test_built_ins_are_replaced if {
	time.now_ns() == 7 with time.now_ns as 7
	abs(2) == 6 with abs as thrice
	abs(-2) == 2
}

test_an_undefined_replacement_is_undefined if [1 | true with input as data.missing] == []
