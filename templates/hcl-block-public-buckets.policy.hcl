# Require a public access block, with every setting on, for each S3 bucket.

resource_policy "aws_s3_bucket" "block_public_access" {
  locals {
    # Write `bucket = aws_s3_bucket.x.bucket` in the block: a new bucket's `id` is not known until apply.
    blocks = core::getresources("aws_s3_bucket_public_access_block", { bucket = attrs.bucket })
  }

  enforce {
    condition = core::anytrue([
      for block in local.blocks :
      block.block_public_acls && block.block_public_policy && block.ignore_public_acls && block.restrict_public_buckets
    ])
    error_message = "The bucket ${attrs.bucket} needs an aws_s3_bucket_public_access_block with all four settings on."
  }
}
