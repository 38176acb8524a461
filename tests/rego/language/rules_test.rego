package rules_test

import data.rules_test.shapes as imported
import input.nested as nested

default size := "none"

size := "large" if {
	input.n > 10
} else := input.label if {
	input.n > 5
} else := "small" if input.n > 0

test_else_and_default_take_over_from_an_undefined_value if {
	size == "large" with input.n as 11
	size == "small" with input.n as 6
	size == "given" with input as {"n": 6, "label": "given"}
	size == "none"
}

default describe(_) := "other"

describe(0) := "zero"

describe(false) := "no"

describe([x, _]) := x

test_functions_match_their_arguments if {
	[describe(x) | some x in [0, false, ["first", 2], 7]] == ["zero", "no", "first", "other"]
}

pick(x) := x.a if x.use_a

else := x.b

test_a_function_may_give_false if pick({"use_a": true, "a": false, "b": 1}) == false

keys(object) := keys if keys := {key | some key, _ in object}

test_a_variable_may_be_named_like_a_function if keys({"a": 1}) == {"a"}

constant() := 4

test_a_function_may_have_no_parameters if constant == 4

shapes.circle.sides := 0

shapes[name].sides := sides if some name, sides in {"square": 4}

groups[n % 2] contains n if some n in [1, 2, 3]

nothing[key] := 1 if some key in []

test_heads_may_be_references if {
	shapes == {"circle": {"sides": 0}, "square": {"sides": 4}}
	imported.square.sides == 4
	groups == {0: {2}, 1: {1, 3}}
	nothing == {}
}

test_an_import_may_name_input if nested.a == 1 with input as {"nested": {"a": 1}}

test_a_package_is_an_object if {
	data.library.first == {"names": {"a"}}
	{name | some name in data.library[_].names} == {"a", "b"}
}

test_a_variable_hides_a_rule_from_where_it_is_declared if {
	size := 3
	[size | some size in [4]] == [4]
	size == 3
}

test_cases[name] if some name in ["one", "two"]

test_repeated if true

test_repeated if 1 == 1

todo_test_skipped if false
