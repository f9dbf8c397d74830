# SPDX-License-Identifier: GPL-2.0
# Adds up the results in job logs, prints the totals, and fails if any test failed.
# A skip for a reason that is not a line of the first file counts as a failure.
#
# usage: awk -f add_totals.awk EXPECTED-SKIPS LOG...

function finish_log() {
	if (log_name == "")
		return
	if (log_skipped > log_expected_skips) {
		print "FAILED  " log_name " has unexpected skips: " log_skipped - log_expected_skips
		log_failed += log_skipped - log_expected_skips
		log_skipped = log_expected_skips
	}
	# A job that failed, or that ran no test, counts as at least one failure.
	if (!log_failed && (job_failed || !(log_passed + log_skipped)))
		log_failed = 1
	passed += log_passed
	failed += log_failed
	skipped += log_skipped
	log_passed = log_failed = log_skipped = log_expected_skips = job_failed = 0
}

function get_count(label) {
	match($0, " " label ":[0-9]+")
	return substr($0, RSTART + length(label) + 2, RLENGTH - length(label) - 2)
}

FILENAME == ARGV[1] { expected_skips[$0] = 1; next }
FNR == 1 { finish_log(); log_name = FILENAME }

/^Job exit status: [1-9]/ { job_failed = 1 }

/^ *ok .* # SKIP / {
	print "skipped " $0
	log_expected_skips += substr($0, index($0, " # SKIP ") + 8) in expected_skips
}

/^ *# Totals: pass:/ {
	log_passed += get_count("pass")
	log_failed += get_count("fail")
	log_skipped += get_count("skip")
}

/^[0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ {
	log_passed += $1
	log_failed += $3
	log_skipped += $5
}

END {
	finish_log()
	print passed + 0 " passed, " failed + 0 " failed, " skipped + 0 " skipped"
	exit failed > 0
}
