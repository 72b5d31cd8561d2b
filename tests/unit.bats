#!/usr/bin/env bats
# The tests in C.
load helpers

@test "numbers, splitting, hashing and spilling agree with plain code" {
	"$XT_BUILD/tests/unit/base"
}

@test "any stack survives its encoding, in TSV and NDJSON" {
	"$XT_BUILD/tests/unit/encoding"
}

@test "plain rows of NDJSON read as they do through jansson" {
	"$XT_BUILD/tests/unit/ndjson"
}

@test "repeats and pairs keep their error rates under skew, drift, outliers and any stopping" {
	"$XT_BUILD/tests/unit/simulation"
}
