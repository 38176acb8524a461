# Require tags on every AWS resource that can have them.

input "required_tags" {
  type    = list(string)
  default = ["env", "owner"]
}

resource_policy "aws_*" "required_tags" {
  # `tags_all` includes the provider's default tags. Types that cannot be tagged lack it.
  filter = core::contains(core::keys(attrs), "tags_all")

  locals {
    own = attrs.tags == null ? [] : core::keys(attrs.tags)

    # The provider leaves `tags_all` unknown for a new resource that gets no tag from anywhere.
    untagged = local.own == [] && core::valuetostring(attrs.tags_all) == "(unknown)"
    all      = local.untagged || attrs.tags_all == null ? [] : core::keys(attrs.tags_all)

    missing = [
      for tag in input.required_tags : tag
      if !core::contains(local.own, tag) && !core::contains(local.all, tag)
    ]
  }

  enforce {
    condition     = core::length(local.missing) == 0
    error_message = "Add the missing tags: ${core::join(", ", local.missing)}."
  }
}
