# Ask for a review before a resource that holds data is deleted or replaced.

input "protected_types" {
  type    = set(string)
  default = ["aws_db_instance", "aws_dynamodb_table", "aws_ebs_volume", "aws_rds_cluster", "aws_s3_bucket"]
}

resource_policy "*" "protect_data" {
  operations        = ["delete"]
  enforcement_level = "mandatory_overridable"
  filter            = core::contains(input.protected_types, meta.type)

  enforce {
    condition     = core::try(prior_attrs.tags.disposable, null) == "true"
    error_message = "This ${meta.type} and its data would be destroyed. If that is safe, first apply the tag disposable = \"true\"."
  }
}
