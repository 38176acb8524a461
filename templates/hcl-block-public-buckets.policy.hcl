# Require a public access block, with every setting on, for each S3 bucket.

resource_policy "aws_s3_bucket" "has_public_access_block" {
  # With "no-op", removing the block of an unchanged bucket is noticed.
  operations = ["create", "update", "no-op"]

  locals {
    # This also finds a block whose `bucket` is the `id` of a new bucket, known only after apply.
    blocks = core::getcompanions("aws_s3_bucket_public_access_block", "bucket", attrs.bucket)
  }

  enforce {
    condition     = core::length(local.blocks) > 0
    error_message = "The bucket ${attrs.bucket} needs an aws_s3_bucket_public_access_block."
  }
}

resource_policy "aws_s3_bucket_public_access_block" "block_public_access" {
  operations = ["create", "update", "no-op"]

  enforce {
    condition = core::alltrue([
      attrs.block_public_acls == true,
      attrs.block_public_policy == true,
      attrs.ignore_public_acls == true,
      attrs.restrict_public_buckets == true,
    ])
    error_message = "Turn on all four settings of this public access block."
  }
}
