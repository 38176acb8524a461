# `in` as a variable in Rego v0.
package in_as_variable_v0

test_it {
	in := {"port": 22}
	in.port == 22
}
