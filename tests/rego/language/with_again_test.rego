# A costly rule under one `with` after another, each of which differs from the last in one way.
package with_again

offset := 0

scale(n) := n

total := sum([(scale(n) + offset) | some n in numbers.range(1, input.last)]) + data.extra

doubled(n) := 2 * n

test_each_with_gets_its_own_value if {
	[
		[t | t := total with input as {"last": 400} with data.extra as 0],
		[t | t := total with input as {"last": 400} with data.extra as 0],
		[t | t := total with input as {"last": 401} with data.extra as 0],
		[t | t := total with input as {"first": 400} with data.extra as 0],
		[t | t := total with input as {"last": 400} with data.extra as 1],
		[t | t := total with input as {"last": 400}],
		[t | t := total with input as {"last": 400} with data.extra as 0 with offset as 1],
		[t | t := total with input as {"last": 400} with data.extra as 0 with scale as doubled],
		[t | t := total with input as {"last": 400} with data.extra as 0],
	] == [[80200], [80200], [80601], [0], [80201], [], [80600], [160400], [80200]]
}

plain_total := sum([scale(n) | some n in numbers.range(1, count([input]) * 400)])

test_a_replaced_function_is_not_taken_for_the_real_one if {
	[
		[t | t := plain_total with input as null],
		[t | t := plain_total with input as null with scale as doubled],
		[t | t := plain_total with input as null with scale as 0],
		[t | t := plain_total with input as null],
	] == [[80200], [160400], [0], [80200]]
}
