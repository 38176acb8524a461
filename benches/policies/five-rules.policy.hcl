# The rules of five-rules.rego, over the same resources: unchanged ones too.

resource_policy "*" "nothing_deleted" {
  operations = ["delete"]
  enforce {
    condition     = false
    error_message = "is deleted"
  }
}

resource_policy "aws_ebs_volume" "encrypted" {
  operations = ["create", "update", "no-op"]
  enforce {
    condition     = core::try(attrs.encrypted, false) != false
    error_message = "unencrypted"
  }
}

resource_policy "aws_security_group" "closed" {
  operations = ["create", "update", "no-op"]
  enforce {
    condition     = !core::anytrue([for rule in attrs.ingress : core::contains(rule.cidr_blocks, "0.0.0.0/0")])
    error_message = "open"
  }
}

resource_policy "aws_launch_template" "small" {
  operations = ["create", "update", "no-op"]
  enforce {
    condition     = attrs.instance_type == "t3.micro"
    error_message = "type"
  }
}

resource_policy "aws_*" "tagged" {
  operations = ["create", "update", "no-op"]
  filter     = core::can(attrs.tags_all)
  enforce {
    condition     = core::can(attrs.tags_all.env)
    error_message = "tags"
  }
}
