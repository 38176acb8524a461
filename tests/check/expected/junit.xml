<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="plan-sanitize" tests="2" failures="1" errors="0">
  <testsuite name="plan.json" tests="2" failures="1" errors="0">
    <testcase classname="plan.json: policies/p.policy.hcl" name="encrypted" file="policies/p.policy.hcl" line="1"><system-out>warn: aws_ebs_volume.plain: Encrypt the volume.&#10;condition: attrs.encrypted&#10;attrs.encrypted = false
</system-out></testcase>
    <testcase classname="plan.json: policies/p.rego" name="deny" file="policies/p.rego" line="3"><failure type="deny" message="aws_ebs_volume.plain is not encrypted">deny: aws_ebs_volume.plain is not encrypted
</failure></testcase>
  </testsuite>
</testsuites>
