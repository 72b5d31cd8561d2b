# Shared by every bats file. Each test starts in an empty folder, with the programs on PATH.
# shellcheck disable=SC2034,SC2154 # bats sets $status, $output and $stderr; tests use $DATA

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
DATA=$ROOT/tests/data
TOOLS=$ROOT/tests/tools
PATH=$XT_BUILD/bin:$XT_BUILD/tests/tools:$XT_BUILD/tests/bench:$PATH
export LC_ALL=C PYTHONDONTWRITEBYTECODE=1
# A real xctrace must not answer for the direct reader.
export XCTRACE=/nonexistent/xctrace
unset XT_XML NO_COLOR COLUMNS

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

need_corpus() {
	[ -d "${XT_CORPUS:-}" ] || skip "XT_CORPUS does not name the corpus"
}

need() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# columns NAME...: those columns of the TSV on standard input, without the header.
columns() {
	awk -F '\t' -v names="$*" '
		NR == 1 {
			for (i = 1; i <= NF; i++) at[$i] = i
			count = split(names, wanted, " ")
			for (i = 1; i <= count; i++)
				if (!(wanted[i] in at)) {
					print "no column " wanted[i] > "/dev/stderr"
					exit 1
				}
			next
		}
		{ for (i = 1; i <= count; i++) printf "%s%s", $at[wanted[i]], i < count ? "\t" : "\n" }'
}

# sum NAME: the total of a column.
sum() {
	columns "$1" | awk '{ total += $1 } END { printf "%.0f\n", total }'
}

# rows: how many rows follow the header.
rows() {
	awk 'END { print NR - 1 }'
}

# same ACTUAL LINE...: fails, showing the difference, unless the text is those lines.
# A "|" in them stands for a tab.
same() {
	local actual=$1
	shift
	diff -u <(printf '%s\n' "$@") <(printf '%s\n' "$actual" | tr '\t' '|')
}

# contains TEXT PART
contains() {
	case $1 in
	*"$2"*) ;;
	*)
		printf 'expected "%s" in:\n%s\n' "$2" "$1"
		return 1
		;;
	esac
}

# refuses PART COMMAND...: the command exits 2 and says PART on standard error.
refuses() {
	local part=$1
	shift
	run -2 --separate-stderr "$@"
	contains "$stderr" "$part"
}
