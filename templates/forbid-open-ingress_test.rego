package forbid_open_ingress_test

import data.zenfra

findings(type, after) := {msg |
	some msg in zenfra.deny with input.terraform.resource_changes as [{
		"address": "a.b",
		"type": type,
		"change": {"after": after},
	}]
	contains(msg, " lets ")
}

group(rule) := findings("aws_security_group", {"ingress": [rule]})

test_open_ssh_is_denied if {
	group({"cidr_blocks": ["0.0.0.0/0"], "from_port": 22, "to_port": 22}) == {"a.b lets 0.0.0.0/0 in on ports 22 to 22"}
}

test_open_https_passes if group({"cidr_blocks": ["0.0.0.0/0"], "from_port": 443, "to_port": 443}) == set()

test_a_range_around_the_web_is_denied if {
	count(group({"ipv6_cidr_blocks": ["::/0"], "from_port": 80, "to_port": 443})) == 1
}

test_another_spelling_of_the_whole_internet_is_denied if {
	count(group({"ipv6_cidr_blocks": ["::0/0"], "from_port": 22, "to_port": 22})) == 1
}

test_a_private_source_passes if group({"cidr_blocks": ["10.0.0.0/8"], "from_port": 22, "to_port": 22}) == set()

test_unknown_ports_are_denied if {
	group({"cidr_blocks": ["0.0.0.0/0"]}) == {"a.b lets 0.0.0.0/0 in on ports that are not yet known"}
}

test_a_rule_of_its_own_is_denied_unless_it_is_egress if {
	rule := {"cidr_blocks": ["0.0.0.0/0"], "protocol": "-1", "from_port": 0, "to_port": 0}
	count(findings("aws_security_group_rule", object.union(rule, {"type": "ingress"}))) == 1
	findings("aws_security_group_rule", object.union(rule, {"type": "egress"})) == set()
}

test_every_protocol_is_denied_whatever_the_ports if {
	rule := {"cidr_ipv4": "0.0.0.0/0", "cidr_ipv6": null, "ip_protocol": "-1", "from_port": 443, "to_port": 443}
	findings("aws_vpc_security_group_ingress_rule", rule) == {"a.b lets 0.0.0.0/0 in on every port"}
}
