# Shared by the tests of comparisons.

# counted 'COUNT STACK'...: summed samples that each weigh 1.
counted() {
	samples "$@" | awk -F '\t' -v OFS='\t' 'NR > 1 { $11 = $10; $1 = "" } 1'
}
