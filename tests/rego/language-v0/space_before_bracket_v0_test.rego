# A space between a set rule's name and its bracket, in Rego v0.
package space_before_bracket_v0

deny [msg] { msg := "a" }

test_it { deny == {"a"} }
