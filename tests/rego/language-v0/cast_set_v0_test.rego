# cast_set in Rego v0.
package cast_set_v0

test_it { cast_set([1, 1]) == {1} }
