# Ask for a review before a resource that holds data is deleted or replaced.

input "protected_types" {
  type = set(string)
  default = [
    "aws_db_instance",
    "aws_dynamodb_table",
    "aws_ebs_volume",
    "aws_efs_file_system",
    "aws_kms_key",
    "aws_rds_cluster",
    "aws_s3_bucket",
    "azurerm_key_vault",
    "azurerm_mssql_database",
    "azurerm_storage_account",
    "google_sql_database_instance",
    "google_storage_bucket",
  ]
}

resource_policy "*" "protect_data" {
  operations        = ["delete"]
  enforcement_level = "mandatory_overridable"
  filter            = core::contains(input.protected_types, meta.type)

  locals {
    # `tags_all` includes the AWS provider's default tags. Google Cloud has labels.
    disposable = core::try(
      prior_attrs.tags_all.disposable,
      prior_attrs.tags.disposable,
      prior_attrs.labels.disposable,
      prior_attrs.settings[0].user_labels.disposable,
      null,
    )
  }

  enforce {
    condition     = local.disposable == "true"
    error_message = "This ${meta.type} and its data would be destroyed. If that is safe, first apply the tag `disposable = \"true\"`."
  }
}
