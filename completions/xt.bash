# Made by `make completions` from each program's --help.
# shellcheck shell=bash

_xt() {
	local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} options match
	local -a how=(-f)

	if [[ $word == --*=* ]]; then
		option=${word%%=*} word=${word#*=}
	elif [[ $word == = ]]; then
		word=
	elif [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	case ${1##*/} in
	xt-allocs)
		options='--by --sort --min-rate --totals --leaks --duration --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--by) how=(-W 'category caller library') ;;
		--sort) how=(-W '') ;;
		--min-rate) how=(-W '') ;;
		--duration) how=(-W '') ;;
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-annotate)
		options='--function --mode --context --min-pct --source-map --threshold --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--function) how=(-W '') ;;
		--mode) how=(-W 'instructions interleaved source') ;;
		--context) how=(-W '') ;;
		--min-pct) how=(-W '') ;;
		--source-map) how=(-W '') ;;
		--threshold) how=(-W '') ;;
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-bench)
		options='--fail-above --require-gain --max-time --runs --warmup --prepare --ignore-failure --times-only --output --show-arguments --format --json --color --help --version'
		case $option in
		--fail-above) how=(-W '') ;;
		--require-gain) how=(-W '') ;;
		--max-time) how=(-W '') ;;
		--runs) how=(-W '') ;;
		--warmup) how=(-W '') ;;
		--prepare) how=(-W '') ;;
		-o | --output) how=(-d) ;;
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		esac
		;;
	xt-check)
		options='--budget --preset --show-preset --rules --duration --ignore-failure --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--preset) how=(-W 'idle idle-mac active allocs leaks footprint footprint-media hitches launch v8') ;;
		--show-preset) how=(-W 'idle idle-mac active allocs leaks footprint footprint-media hitches launch v8') ;;
		--duration) how=(-W '') ;;
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-compare)
		options='--before --after --by --sort --normalize --work --fail-above --min-pct --require-gain --rules --duration --ignore-failure --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--by) how=(-W 'function line pc image thread process core category') ;;
		--sort) how=(-W 'self total samples') ;;
		--normalize) how=(-W 'share rate none') ;;
		--work) how=(-W '') ;;
		--fail-above) how=(-W '') ;;
		--min-pct) how=(-W '') ;;
		--require-gain) how=(-W '') ;;
		--duration) how=(-W '') ;;
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-export)
		options='--toc --format --json --color --help --help-query --version --table --run --via --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-flame)
		options='--title --width --min-width --invert --icicle --threads --by --diff --normalize --rules --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--title) how=(-W '') ;;
		--width) how=(-W '') ;;
		--min-width) how=(-W '') ;;
		--by) how=(-W 'image category') ;;
		--normalize) how=(-W 'share rate none') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-fold)
		options='--format --count --threads --images --caller-lines --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--format) how=(-W 'folded pprof') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-poll)
		options='--interval --duration --timeout --max-size --header --format --json --output --label --force --dry-run --help --version'
		case $option in
		--interval) how=(-W '') ;;
		-d | --duration) how=(-W '') ;;
		--timeout) how=(-W '') ;;
		--max-size) how=(-W '') ;;
		--header) how=(-W '') ;;
		--format) how=(-W 'json table') ;;
		-o | --output) how=(-d) ;;
		--label) how=(-W '') ;;
		esac
		;;
	xt-power)
		options='--series --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-record)
		options='--attach --all --template --duration --output --label --force --with --device --env --target-stdout --stop-existing --freq --call-graph --poll --interval --start-timeout --dry-run --help --version'
		case $option in
		-p | --attach) how=(-W '') ;;
		-t | --template) how=(-W '') ;;
		-d | --duration) how=(-W '') ;;
		-o | --output) how=(-d) ;;
		--label) how=(-W '') ;;
		--with) how=(-W 'xctrace sample perf') ;;
		--device) how=(-W '') ;;
		--env) how=(-W '') ;;
		--freq) how=(-W '') ;;
		--call-graph) how=(-W 'fp dwarf') ;;
		--poll) how=(-W '') ;;
		--interval) how=(-W '') ;;
		--start-timeout) how=(-W '') ;;
		esac
		;;
	xt-report)
		options='--output --state --derive --start --duration --baseline --fail-above --budget --show-arguments --rules --ignore-failure --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		-o | --output) how=(-d) ;;
		--derive) how=(-W '') ;;
		--start) how=(-W '') ;;
		--duration) how=(-W '') ;;
		--fail-above) how=(-W '') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-samples)
		options='--merge --events --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-summary)
		options='--worst --by --value --rules --duration --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--worst) how=(-W '') ;;
		--by) how=(-W '') ;;
		--value) how=(-W '') ;;
		--duration) how=(-W '') ;;
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-symbolize)
		options='--slides --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-timeline)
		options='--by --bucket --format --rules --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--by) how=(-W 'core cluster thread process function category') ;;
		--bucket) how=(-W '') ;;
		--format) how=(-W 'table tsv json markdown svg') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	xt-top)
		options='--by --show-rules --sort --filter --callers --callees --tree --invert --min-pct --rules --format --json --color --help --help-query --version --table --run --via --toc --all-states --binary --dsym --search --images --load-address --arch --wasm --optional-names --pid --process --thread --core --from --to --during --focus --ignore --hide --only-image --no-inlines --event --metric'
		case $option in
		--by) how=(-W 'function line pc image thread process core category') ;;
		--show-rules) how=(-W 'native v8') ;;
		--sort) how=(-W 'self total samples') ;;
		--filter) how=(-W '') ;;
		--callers) how=(-W '') ;;
		--callees) how=(-W '') ;;
		--min-pct) how=(-W '') ;;
		--format) how=(-W 'table tsv json markdown') ;;
		--color) how=(-W 'auto always never') ;;
		--table) how=(-W '') ;;
		--run) how=(-W '') ;;
		--via) how=(-W 'xctrace bundle') ;;
		--search) how=(-d) ;;
		--load-address) how=(-W '') ;;
		--arch) how=(-W '') ;;
		--pid) how=(-W '') ;;
		--process) how=(-W '') ;;
		--thread) how=(-W '') ;;
		--core) how=(-W '') ;;
		--from) how=(-W '') ;;
		--to) how=(-W '') ;;
		--during) how=(-W 'hangs') ;;
		--focus) how=(-W '') ;;
		--ignore) how=(-W '') ;;
		--hide) how=(-W '') ;;
		--only-image) how=(-W '') ;;
		--event) how=(-W '') ;;
		--metric) how=(-W '') ;;
		esac
		;;
	esac
	if [[ $word == -* && ${how[0]} == -f ]]; then
		how=(-W "$options")
	fi
	COMPREPLY=()
	while IFS= read -r match; do
		[[ -z $match ]] || COMPREPLY+=("$match")
	done <<<"$(compgen "${how[@]}" -- "$word")"
}

complete -o filenames -F _xt xt-allocs xt-annotate xt-bench xt-check xt-compare xt-export xt-flame xt-fold xt-poll xt-power xt-record xt-report xt-samples xt-summary xt-symbolize xt-timeline xt-top
