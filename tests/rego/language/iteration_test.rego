package iteration_test

items := [{"t": "a"}, {}, {"t": "c"}]

wrapped contains {"msg": item.t} if some item in items

formatted contains sprintf("%v!", [item.t]) if some item in items

by_index[index] := item.t if some index, item in items

test_an_undefined_head_skips_only_its_solution if {
	wrapped == {{"msg": "a"}, {"msg": "c"}}
	formatted == {"a!", "c!"}
	by_index == {0: "a", 2: "c"}
}

test_what_is_no_collection_has_no_members if {
	[x | some scalar in input; some x in scalar] == [] with input as [null, 1, "text", true]
}

test_every_needs_a_collection if {
	[d | some d in input; every x in d { x > 0 }] == [[], [1], {"a": 1}] with input as [[], [1], [0], {"a": 1}, null, "a"]
}

test_walk_iterates_in_both_spellings if {
	expected := {[], ["a"], ["a", 0]}
	{path | [path, _] := walk({"a": [1]})} == expected
	{path | walk({"a": [1]}, [path, _])} == expected
	{value | walk({"a": [1]}, [["a", 0], value])} == {1}
}

at(root, path) := value if {
	[found, value] := walk(root)
	steps := array.reverse(path)
	unused := count(steps)
	found == steps
}

test_a_walk_may_seek_one_path if {
	root := {"a": [1, {"b": false}], "s": {"m"}}
	paths := [[], ["b", 1, "a"], ["m", "s"], ["x"], [0, 0, "a"], ["0", "a"]]
	[[value | value := at(root, path)] | some path in paths] == [[root], [false], ["m"], [], [], []]
	[value | [path, value] := walk({"a": "a", "b": "c"}); path == [value]] == ["a"]
}

test_loops_nest_in_the_order_written if {
	[[x, y] | xs := array.reverse([1, 2]); some x in xs; some y in ["a", "b"]] == [[2, "a"], [2, "b"], [1, "a"], [1, "b"]]
}

test_a_statement_waits_for_its_variables if {
	[y | y = x + 1; x > 1; x = [1, 2, 3][_]] == [3, 4]
	[sizes | sizes = [n | n = count(word)]; word = ["a", "bb"][_]] == [[1], [2]]
}

test_a_repeated_key_joins if {
	a := [1, 2, 3]
	b := [3, 2, 1]
	[i | a[i] == b[i]] == [1]
}

test_patterns_take_apart_and_compare if {
	[x | some [x, x] in input] == [1] with input as [[1, 1], [1, 2], [1, 1, 1], "ab"]
	[x | some {"a": x} in input] == [1] with input as [{"a": 1}, {"a": 2, "b": 3}]
	[x | {[1, "a"], [2, "b"]}[[x, "b"]]] == [2]
	[p, 2] = [1, q]
	[p, q] == [1, 2]
}

test_a_filtered_loop_keeps_its_keys if {
	[i | some i, item in input; item.type == "b"] == [1] with input as [{"type": "a"}, {"type": "b"}, 3]
	[k | some k, item in input; item.type != "a"] == ["y"] with input as {"x": {"type": "a"}, "y": {"type": "b"}, "z": {}}
	[k | some k, item in {{"type": "a"}, {"type": "b"}}; item.type == "b"] == [{"type": "b"}]
}

test_membership_with_a_key if {
	1, "b" in ["a", "b"]
	not "a", "a" in {"a"}
	not "k", 2 in {"k": 1}
}
