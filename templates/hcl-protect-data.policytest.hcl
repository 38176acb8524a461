policytest {
  targets = ["hcl-protect-data.policy.hcl"]
}

resource "aws_s3_bucket" "deleted" {
  expect_failure = true
  prior_attrs    = { bucket = "invoices", tags = null }
}

resource "aws_s3_bucket" "disposable" {
  prior_attrs = { bucket = "scratch", tags = { disposable = "true" } }
}

resource "aws_s3_bucket" "updated" {
  prior_attrs = { bucket = "invoices", tags = null }
  attrs       = { bucket = "invoices", tags = { env = "prod" } }
}

resource "aws_subnet" "holds_no_data" {
  prior_attrs = { vpc_id = "vpc-1" }
}

resource "aws_ebs_volume" "disposable_by_default" {
  prior_attrs = { tags = null, tags_all = { disposable = "true" } }
}

resource "google_storage_bucket" "disposable" {
  prior_attrs = { labels = { disposable = "true" } }
}
