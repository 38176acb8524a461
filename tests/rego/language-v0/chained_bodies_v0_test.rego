# Several bodies after one set rule's head, in Rego v0.
package chained_bodies_v0

deny[msg] {
	msg := "a"
} {
	msg := "b"
}

test_it { deny == {"a", "b"} }
