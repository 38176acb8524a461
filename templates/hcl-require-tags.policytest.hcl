policytest {
  targets = ["hcl-require-tags.policy.hcl"]
}

resource "aws_vpc" "tagged" {
  attrs = { tags_all = { env = "prod", owner = "network" } }
}

resource "aws_vpc" "without_owner" {
  expect_failure = true
  attrs          = { tags_all = { env = "prod" } }
}

resource "aws_vpc" "untagged" {
  expect_failure = true
  attrs          = { tags_all = null }
}

resource "aws_vpc" "fewer_required" {
  inputs { required_tags = ["env"] }
  attrs = { tags_all = { env = "prod" } }
}

resource "aws_route" "cannot_be_tagged" {
  attrs = { route_table_id = "rtb-1" }
}
