# Let AWS security groups open only the listed ports to the whole internet.

input "public_ports" {
  type    = set(number)
  default = [80, 443]
}

locals {
  # With one of these, AWS opens every port, whatever ports the rule names.
  every_protocol = ["-1", "all"]
}

resource_policy "aws_*" "public_ports" {
  filter = core::contains([
    "aws_default_security_group",
    "aws_security_group",
    "aws_security_group_rule",
    "aws_vpc_security_group_ingress_rule",
  ], meta.type)

  locals {
    # The inbound rules of each of these types, in one shape.
    rules = (
      meta.type == "aws_vpc_security_group_ingress_rule" ? [local.vpc_rule] :
      meta.type == "aws_security_group_rule" ? (attrs.type == "ingress" ? [attrs] : []) :
      # A new group without `ingress` blocks leaves that attribute for AWS to fill in.
      core::isunset("ingress") ? [] : attrs.ingress
    )
    vpc_rule = {
      protocol         = attrs.ip_protocol
      from_port        = attrs.from_port
      to_port          = attrs.to_port
      cidr_blocks      = [attrs.cidr_ipv4]
      ipv6_cidr_blocks = [attrs.cidr_ipv6]
    }

    # For each rule, whether it is open to everyone on a port that is not listed.
    too_open = [
      for rule in local.rules : (
        (
          (rule.cidr_blocks != null && core::contains(rule.cidr_blocks, "0.0.0.0/0"))
          || (rule.ipv6_cidr_blocks != null && core::contains(rule.ipv6_cidr_blocks, "::/0"))
        ) && (
          core::contains(local.every_protocol, rule.protocol)
          || rule.from_port != rule.to_port
          || !core::contains(input.public_ports, rule.to_port)
        )
      )
    ]
  }

  enforce {
    condition     = !core::anytrue(local.too_open)
    error_message = "Only these ports may be open to the internet: ${core::join(", ", input.public_ports)}."
  }
}
