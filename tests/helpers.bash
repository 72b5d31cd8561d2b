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
		{ for (i = 1; i <= count; i++) printf "%s%s", $at[wanted[i]], (i < count ? "\t" : "\n") }'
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

# table SCHEMA 'MNEMONIC:TYPE...' ROW...: a synthetic export with one node.
table() {
	printf '<?xml version="1.0"?>\n<trace-query-result>\n'
	node "$@"
	printf '</trace-query-result>\n'
}

# node SCHEMA 'MNEMONIC:TYPE...' ROW...: one node of run $RUN. An empty schema is left out.
node() {
	local column
	printf "<node xpath='//trace-toc[1]/run[%s]/data[1]/table[1]'>" "${RUN:-1}"
	if [ -n "$1" ]; then
		printf '<schema name="%s">' "$1"
		for column in $2; do
			printf '<col><mnemonic>%s</mnemonic><engineering-type>%s</engineering-type></col>' \
				"${column%%:*}" "${column#*:}"
		done
		printf '</schema>'
	fi
	[ $# -le 2 ] || printf '<row>%s</row>\n' "${@:3}"
	printf '</node>\n'
}

# samples 'WEIGHT STACK'...: a sample stream in which each frame is NAME or IMAGE`NAME.
samples() {
	printf '%s\n' "$@" | awk -v OFS='\t' '
		BEGIN {
			print "time\tpid\tprocess\ttid\tthread\tcore\tcluster\tstate\tevent\tweight\tcount\tpc",
				"image\tfunction\tfile\tline\tstack\taddrs"
		}
		{
			depth = split(substr($0, length($1) + 2), frames, ";")
			stack = addrs = image = name = ""
			for (i = 1; i <= depth; i++) {
				image = split(frames[i], parts, "`") > 1 ? parts[1] : "app"
				name = parts[2] != "" ? parts[2] : parts[1]
				stack = stack (i > 1 ? ";" : "") name
				addrs = addrs (i > 1 ? ";" : "") image "@+" i
			}
			print NR "000000", 1, "app", 10, "Main Thread", 0, "P", "Running", "cpu-ns", $1, 1, "",
				image, name, "", "", stack, addrs
		}'
}

# with COLUMN VALUE...: the TSV on standard input, with that column taking these values in turn.
with() {
	WITH=$(printf '%s\n' "${@:2}") awk -F '\t' -v OFS='\t' -v name="$1" -v count=$(($# - 1)) '
		NR == 1 {
			split(ENVIRON["WITH"], values, "\n")
			for (at = 1; at <= NF && $at != name;) at++
		}
		{ $at = NR == 1 ? name : values[(NR - 2) % count + 1]; print }'
}
