# Policies as people write them for conftest, over each section of a plan.
package main

import input as tfplan

deny contains msg if {
	some change in tfplan.resource_changes
	change.type == "aws_ebs_volume"
	not change.change.after.encrypted
	msg := sprintf("%s is not encrypted", [change.address])
}

deny_deletion contains {"msg": sprintf("%s is deleted", [change.address])} if {
	some change in input.resource_changes
	"delete" in change.change.actions
}

violation contains msg if {
	some resource in input.planned_values.root_module.resources
	resource.type == "aws_security_group"
	"0.0.0.0/0" in resource.values.ingress[_].cidr_blocks
	msg := sprintf("%s is open", [resource.address])
}

deny_region contains msg if {
	region := input.configuration.provider_config.aws.expressions.region.constant_value
	not startswith(region, "ap-")
	msg := sprintf("the region %s is not allowed", [region])
}

warn contains msg if {
	some resource in input.configuration.root_module.resources
	resource.type in {"aws_iam_role", "aws_iam_policy"}
	msg := sprintf("%s needs a second look", [resource.address])
}

warn_state contains sprintf("%s exists already", [resource.address]) if {
	some resource in input.prior_state.values.root_module.resources
}

deny_excepted contains "never shown" if input.format_version

exception contains ["excepted"]
