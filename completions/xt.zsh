#compdef xt-export xt-fold xt-samples xt-symbolize xt-top
# Made by `make completions` from each program's --help.

case $service in
xt-export)
	_arguments -S \
		'--toc[list the runs, processes and tables]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--version[show the version]' \
		'*:file:_files'
	;;
xt-fold)
	_arguments -S \
		'--count[write numbers of samples, not weights]' \
		'--threads[start each stack with its thread]' \
		'--images[write frames as image`function]' \
		'*--event=[count this event (the commonest)]:NAME: ' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'--all-states[also count threads that were not running]' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--version[show the version]' \
		'*:file:_files'
	;;
xt-samples)
	_arguments -S \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--event=[keep samples of this event]:NAME: ' \
		'*--from=[keep samples from this time on, such as 1.5s]:TIME: ' \
		'*--to=[keep samples before this time]:TIME: ' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'--all-states[also count threads that were not running]' \
		'--merge[sum rows that differ only in time and core]' \
		'--json[write NDJSON]' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--version[show the version]' \
		'*:file:_files'
	;;
xt-symbolize)
	_arguments -S \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'--no-inlines[leave inline frames out]' \
		'--json[write NDJSON]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'--all-states[also count threads that were not running]' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--version[show the version]' \
		'*:file:_files'
	;;
xt-top)
	_arguments -S \
		'*--by=[what to rank (function)]:function|line|pc|image|thread|process|core|COLUMN:(function line pc image thread process core)' \
		'*--sort=[what to rank it by (self)]:self|total|samples|COUNTER:(self total samples)' \
		'*--filter=[show only rows that hold this, in any case]:TEXT: ' \
		'*--callers=[rank the direct callers of a function]:FUNCTION: ' \
		'*--callees=[rank what a function calls directly]:FUNCTION: ' \
		'--tree[show the call tree]' \
		'--invert[start the tree at the leaves]' \
		'*--min-pct=[leave out rows under this share (1 for a tree)]:P: ' \
		'*--event=[count this event (the commonest)]:NAME: ' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'--all-states[also count threads that were not running]' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--version[show the version]' \
		'*:file:_files'
	;;
esac
