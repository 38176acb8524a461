# Let AWS security groups open only the listed ports to the whole internet.

input "public_ports" {
  type    = set(number)
  default = [80, 443]
}

locals {
  everywhere = ["0.0.0.0/0", "::/0"]

  # With one of these, AWS opens every port, whatever ports the rule names.
  every_protocol = ["-1", "all"]
}

resource_policy "aws_security_group" "public_ports_inline" {
  locals {
    exposed = [
      for rule in attrs.ingress : "${rule.from_port}-${rule.to_port}"
      if core::length(core::setintersection(core::flatten([rule.cidr_blocks, rule.ipv6_cidr_blocks]), local.everywhere)) > 0
      && !(rule.from_port == rule.to_port && core::contains(input.public_ports, rule.to_port))
    ]
  }

  enforce {
    condition     = core::length(local.exposed) == 0
    error_message = "Ports ${core::join(", ", local.exposed)} are open to the internet."
  }
}

resource_policy "aws_security_group_rule" "public_ports_rule" {
  filter = (
    attrs.type == "ingress"
    && core::length(core::setintersection(core::flatten([attrs.cidr_blocks, attrs.ipv6_cidr_blocks]), local.everywhere)) > 0
  )

  enforce {
    condition = (
      !core::contains(local.every_protocol, attrs.protocol)
      && attrs.from_port == attrs.to_port && core::contains(input.public_ports, attrs.to_port)
    )
    error_message = "This rule opens ports to the internet that are not in public_ports."
  }
}

resource_policy "aws_vpc_security_group_ingress_rule" "public_ports_vpc_rule" {
  filter = core::contains(local.everywhere, attrs.cidr_ipv4) || core::contains(local.everywhere, attrs.cidr_ipv6)

  enforce {
    condition = (
      !core::contains(local.every_protocol, attrs.ip_protocol)
      && attrs.from_port == attrs.to_port && core::contains(input.public_ports, attrs.to_port)
    )
    error_message = "This rule opens ports to the internet that are not in public_ports."
  }
}
