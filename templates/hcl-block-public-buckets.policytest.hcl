policytest {
  targets = ["hcl-block-public-buckets.policy.hcl"]
}

locals {
  all_on = { block_public_acls = true, block_public_policy = true, ignore_public_acls = true, restrict_public_buckets = true }
}

resource "aws_s3_bucket" "blocked" {
  attrs = { bucket = "invoices" }
}

resource "aws_s3_bucket_public_access_block" "blocked" {
  attrs = core::merge(local.all_on, { bucket = aws_s3_bucket.blocked.bucket })
}

resource "aws_s3_bucket_public_access_block" "partly_on" {
  expect_failure = true
  attrs          = core::merge(local.all_on, { bucket = "uploads", block_public_policy = false })
}

resource "aws_s3_bucket" "without_a_block" {
  expect_failure = true
  attrs          = { bucket = "exports" }
}

resource "aws_s3_bucket" "losing_its_block" {
  expect_failure = true
  attrs          = { bucket = "backups" }
  meta           = { operation = "no-op" }
}

resource "aws_s3_bucket_public_access_block" "removed" {
  prior_attrs = core::merge(local.all_on, { bucket = "backups" })
}
