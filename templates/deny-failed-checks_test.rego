package deny_failed_checks_test

import data.zenfra

findings(status, report) := {msg |
	some msg in zenfra.deny with input as {
		"zenfra": {"input_status": {"custom_inputs": "ok"}},
		"third_party_metadata": {"custom_status": {"checkov": status}, "custom": {"checkov": report}},
	}
	startswith(msg, "Checkov")
}

failing := {"results": {"failed_checks": [{
	"check_id": "CKV_AWS_3",
	"check_name": "Encrypt volumes",
	"resource": "aws_ebs_volume.plain",
}]}}

unreadable := {"Checkov results are missing or unreadable"}

test_a_failed_check_is_denied if {
	findings("ok", failing) == {"Checkov CKV_AWS_3 fails for aws_ebs_volume.plain: Encrypt volumes"}
}

test_a_failed_check_without_details_is_denied if {
	count(findings("ok", {"results": {"failed_checks": [{}]}})) == 1
}

test_a_tolerated_check_passes if {
	findings("ok", failing) == set() with zenfra.tolerated_checks as {"CKV_AWS_3"}
}

test_a_clean_report_passes if findings("ok", {"results": {"failed_checks": []}}) == set()

test_a_report_on_nothing_passes if findings("ok", {"failed": 0, "parsing_errors": 0}) == set()

test_a_refused_report_is_denied if findings("invalid", null) == unreadable

test_a_report_of_another_shape_is_denied if findings("ok", {"issues": []}) == unreadable

test_a_scan_that_could_not_parse_is_denied if {
	findings("ok", {"results": {"failed_checks": []}, "summary": {"parsing_errors": 1}}) == unreadable
}

test_a_run_without_reports_is_denied if {
	"Checkov results are missing or unreadable" in zenfra.deny with input.zenfra.input_status.custom_inputs as "absent"
}
