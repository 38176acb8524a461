package values_test

import future.keywords
import future.keywords.in
import rego.v1

test_decimals_are_exact if {
	0.1 + 0.2 == 0.3
	100 * 0.07 == 7
	0.3 / 0.1 == 3
	(1 / 3) * 3 == 1
	sprintf("%v %v", [(2 / 3) * 100, 100 * (-1 / 3)]) == "66.66666666666667 -33.333333333333336"
	9007199254740993 + 1 == 9007199254740994
	9007199254740993 != 9007199254740992
}

test_sprintf_gives_the_text_of_go if {
	sprintf("%.2f|%5d|%-4s|%v|%v", [101.00, 42, "a", 0.5, {"k": [null, {1}]}]) == `101.00|   42|a   |0.5|{"k": [null, {1}]}`
	sprintf(input, ["a"]) == "a %!s(MISSING)" with input as "%s %s"
	sprintf(input, ["a", 1]) == "%!d(string=a)%!(EXTRA int=1)" with input as "%d"
}

test_strings_count_code_points if {
	count("a😀é") == 3
	substring("a😀é", 1, 1) == "😀"
	indexof("a😀é", "é") == 2
}

test_regular_expressions_are_those_of_go if {
	not regex.match(`^\w$`, "é")
	not regex.match(`\d`, "٣")
	regex.match(`^${name}[[:digit:]][\w-.][[&~]$`, "${name}1-&") == false
	regex.match(`^\${name}[[:digit:]][\w-.][[&~]$`, "${name}1-&")
	regex.match(`^\Qa.b\E\<`, "a.b<")
}

test_yaml_is_of_version_1_1 if {
	yaml.unmarshal("[yes, Off, 'no', yEs, ~, !!str on, !Ref a]") == [true, false, "no", "yEs", null, "on", "a"]
	yaml.unmarshal("a: [\n  1,\n]\nb: |-\n  no") == {"a": [1], "b": "no"}
	yaml.unmarshal("[0644, -0x1F, +1_000, 08, 1.e2, .5, 1:30, 1e999]") == [420, -31, 1000, 8, 100, 0.5, "1:30", "1e999"]
	yaml.unmarshal("1: a\non: b\n---\nc: d") == {"1": "a", "true": "b"}
	yaml.unmarshal("a: &a {p: 1, q: 1}\nb: {<<: [*a, {p: 2, r: 2}], q: 3}").b == {"p": 1, "q": 3, "r": 2}
	[text | some text in [".inf", "~: a", "<<: 1", "a: b: c"]; yaml.is_valid(text)] == []
}

test_template_strings if {
	name := "é"
	$"{name}: {[1, "a"]} \{ {input.missing} {$"{1 + 1}"}\n" == "é: [1, \"a\"] { <undefined> 2\n"
	$`"{name}"\n` == `"é"\n`
	$"" == ""
}

test_print_holds_whatever_it_is_given if print(input.missing)

test_a_long_run_of_unicode_classes_is_a_usable_pattern if regex.match(`^[\p{L}\p{Z}\p{N}_.:/=+\-@]{0,256}$`, "é 1")

test_a_version_may_have_leading_zeros if semver.compare("01.02.3-04", "1.2.3-5") == -1

test_many_values_are_sorted_whatever_they_start_with if {
	ordered := numbers.range(1000, 1599)
	shuffled := [(1000 + ((n * 77) % 600)) | some n in ordered]
	long := concat("", ["-" | some _ in numbers.range(1, 94)])
	every prefix in ["", long] {
		texts := [sprintf("%s%d", [prefix, n]) | some n in shuffled]
		sorted := [sprintf("%s%d", [prefix, n]) | some n in ordered]
		sort(texts) == sorted
		sort([["same", text] | some text in texts]) == [["same", text] | some text in sorted]
		objects := [{"a": text, "b": 1} | some text in sorted]
		[o | some o in {{"a": text, "b": 1} | some text in array.concat(texts, texts)}] == objects
		sort(array.concat([{"b": ""}], objects)) == array.concat(objects, [{"b": ""}])
		sort(array.concat([[""]], texts)) == array.concat(sorted, [[""]])
	}
}
