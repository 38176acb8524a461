package require_scanner_report_test

import data.zenfra

findings(collection, statuses) := {msg |
	some msg in zenfra.deny with input as {
		"zenfra": {"input_status": {"custom_inputs": collection}},
		"third_party_metadata": {"custom_status": statuses},
	}
	contains(msg, "scanner report")
}

test_an_intact_report_passes if findings("ok", {"checkov": "ok"}) == set()

test_a_collection_that_is_not_ok_is_denied if {
	every collection in ["absent", "none", "incomplete"] {
		count(findings(collection, {})) == 1
	}
}

test_another_report_is_no_substitute if {
	findings("ok", {"trivy": "ok"}) == {"the scanner report checkov is missing"}
}

test_a_refused_report_is_denied if {
	findings("ok", {"checkov": "too_large", "trivy": "ok"}) == {"the scanner report checkov is too_large"}
}
