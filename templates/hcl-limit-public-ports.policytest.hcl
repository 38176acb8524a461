policytest {
  targets = ["hcl-limit-public-ports.policy.hcl"]
}

locals {
  https = { protocol = "tcp", from_port = 443, to_port = 443, cidr_blocks = ["0.0.0.0/0"], ipv6_cidr_blocks = null }
  ssh   = core::merge(local.https, { from_port = 22, to_port = 22 })
}

resource "aws_security_group" "web" {
  attrs = { ingress = [local.https, core::merge(local.ssh, { cidr_blocks = ["10.0.0.0/8"] })] }
}

resource "aws_security_group" "open_ssh" {
  expect_failure = true
  attrs          = { ingress = [local.https, local.ssh] }
}

resource "aws_security_group" "wide_range_over_ipv6" {
  expect_failure = true
  attrs          = { ingress = [{ protocol = "tcp", from_port = 80, to_port = 443, cidr_blocks = [], ipv6_cidr_blocks = ["::/0"] }] }
}

resource "aws_security_group_rule" "outbound" {
  attrs = core::merge(local.ssh, { type = "egress" })
}

resource "aws_security_group_rule" "open_ssh" {
  expect_failure = true
  attrs          = core::merge(local.ssh, { type = "ingress" })
}

resource "aws_security_group_rule" "every_protocol" {
  expect_failure = true
  attrs          = core::merge(local.https, { type = "ingress", protocol = "-1" })
}

resource "aws_vpc_security_group_ingress_rule" "web" {
  attrs = { ip_protocol = "tcp", from_port = 80, to_port = 80, cidr_ipv4 = "0.0.0.0/0", cidr_ipv6 = null }
}

resource "aws_vpc_security_group_ingress_rule" "all_traffic" {
  expect_failure = true
  attrs          = { ip_protocol = "-1", from_port = null, to_port = null, cidr_ipv4 = null, cidr_ipv6 = "::/0" }
}

resource "aws_default_security_group" "open_ssh" {
  expect_failure = true
  attrs          = { ingress = [local.ssh] }
}

resource "aws_security_group" "without_rules" {
  attrs = { name = "app" }
}
