# A reference in the head gives the body a value for its key.
package head_binds

names := ["a", "b"]

later contains names[i] if i > 0

test_it if {
	later == {"b"}
	[upper(names[i]) | not i == 1] == ["A"]
}
