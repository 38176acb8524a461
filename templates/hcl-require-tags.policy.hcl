# Require tags on every AWS resource that can have them.

input "required_tags" {
  type    = list(string)
  default = ["env", "owner"]
}

resource_policy "aws_*" "required_tags" {
  # `tags_all` includes the provider's default tags. Types that cannot be tagged lack it.
  filter = core::contains(core::keys(attrs), "tags_all")

  locals {
    present = attrs.tags_all == null ? [] : core::keys(attrs.tags_all)
    missing = core::setsubtract(input.required_tags, local.present)
  }

  enforce {
    condition     = core::length(local.missing) == 0
    error_message = "Add the missing tags: ${core::join(", ", local.missing)}."
  }
}
