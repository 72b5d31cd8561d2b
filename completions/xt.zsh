#compdef xt-allocs xt-annotate xt-bench xt-check xt-compare xt-export xt-flame xt-fold xt-poll xt-power xt-record xt-report xt-samples xt-summary xt-symbolize xt-timeline xt-top
# Made by `make completions` from each program's --help.

case $service in
xt-allocs)
	_arguments -S \
		'*--by=[what to rank (category)]:category|caller|library:(category caller library)' \
		'*--sort=[what to rank it by (allocs)]:COLUMN: ' \
		'*--min-rate=[leave out rows with fewer events a second]:N: ' \
		'--totals[show the totals in place of a ranking]' \
		'--leaks[rank leaks, whatever else was recorded]' \
		'*--duration=[the length of time that rates divide by]:TIME: ' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-annotate)
	_arguments -S \
		'*--function=[its name, or a part of it (the hottest)]:NAME: ' \
		'*--mode=[what to show (instructions)]:instructions|interleaved|source:(instructions interleaved source)' \
		'*--context=[lines and instructions around a hot one (3)]:N: ' \
		'*--min-pct=[what is under this share is cold; 0 shows all]:P: ' \
		'*--source-map=[look for sources under OLD in NEW]:OLD=NEW: ' \
		'*--threshold=[with --wasm, the least share that is shown (5)]:P: ' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-bench)
	_arguments -S \
		'*--fail-above=[exit 1 if wall or CPU time rose by more]:PCT: ' \
		'*--require-gain=[exit 1 unless wall time fell by this much]:PCT: ' \
		'*--max-time=[stop after this long in all (60s, or none with --runs)]:TIME: ' \
		'*--runs=[time each command this often (until it is clear)]:N: ' \
		'*--warmup=[runs of each that are not counted (1)]:N: ' \
		'*--prepare=[run this before every run; given twice, one for each side]:COMMAND: ' \
		'--ignore-failure[count runs that crash or exit with an error]' \
		'--times-only[do not record, and name no functions]' \
		'*-o[keep the comment, the runs and a flame graph]:DIR:_files -/' \
		'*--output=[keep the comment, the runs and a flame graph]:DIR:_files -/' \
		'--show-arguments[put the commands'\'' arguments in the Markdown]' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--version[show the version]' \
		'*:file:_files'
	;;
xt-check)
	_arguments -S \
		'*--budget=[read rules from this file, one to a line]:FILE:_files' \
		'*--preset=[use this built-in budget]:idle|idle-mac|active|allocs|leaks|footprint|footprint-media|hitches|launch|v8:(idle idle-mac active allocs leaks footprint footprint-media hitches launch v8)' \
		'*--show-preset=[print it as a budget file]:idle|idle-mac|active|allocs|leaks|footprint|footprint-media|hitches|launch|v8:(idle idle-mac active allocs leaks footprint footprint-media hitches launch v8)' \
		'*--rules=[sort into the categories of this file]:FILE:_files' \
		'*--duration=[the length of time that rates divide by]:TIME: ' \
		'--ignore-failure[judge a run whose program crashed or exited with an error]' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-compare)
	_arguments -S \
		'*--before=[repeated runs of the baseline\: one or more]:FILE:_files' \
		'*--after=[repeated runs of the change\: one or more]:FILE:_files' \
		'*--by=[what to compare (function)]:function|line|pc|image|thread|process|core|category|COLUMN:(function line pc image thread process core category)' \
		'*--sort=[whose change to rank by (self)]:self|total|samples|COUNTER:(self total samples)' \
		'*--normalize=[divide by each run'\''s total, or by its seconds]:share|rate|none:(share rate none)' \
		'*--work=[divide by the operations that each side or run did]:A,B: ' \
		'*--fail-above=[exit 1 if a total or a function is slower by more]:PCT: ' \
		'*--min-pct=[--fail-above passes over functions under this share (1)]:P: ' \
		'*--require-gain=[exit 1 unless the total fell by this much]:PCT: ' \
		'*--rules=[sort into the categories of this file]:FILE:_files' \
		'*--duration=[the length of time that rates divide by]:TIME: ' \
		'--ignore-failure[judge a run whose program crashed or exited with an error]' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-export)
	_arguments -S \
		'--toc[list the runs, processes and tables]' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-flame)
	_arguments -S \
		'*--title=[the heading (the name of the file)]:TEXT: ' \
		'*--width=[a fixed width (1200, or a wider window'\''s)]:PIXELS: ' \
		'*--min-width=[leave out narrower frames (0.1)]:PIXELS: ' \
		'--invert[start the stacks at their leaves]' \
		'--icicle[draw from the top down]' \
		'--threads[start each stack with its thread]' \
		'*--by=[what the colours show (image)]:image|category:(image category)' \
		'*--diff=[colour by what changed since this profile]:FILE:_files' \
		'*--normalize=[what --diff compares, for runs of unequal length]:share|rate|none:(share rate none)' \
		'*--rules=[sort into the categories of this file]:FILE:_files' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-fold)
	_arguments -S \
		'*--format=[lines of text, or pprof'\''s gzipped protobuf (folded)]:folded|pprof:(folded pprof)' \
		'--count[write numbers of samples, not weights]' \
		'--threads[start each stack with its thread]' \
		'--images[write frames as image`function]' \
		'--caller-lines[for pprof, also take callers'\'' lines from the recording]' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-poll)
	_arguments -S \
		'*--interval=[from one tick to the next (default 1s)]:TIME: ' \
		'*-d[how long to poll (default\: until stopped)]:TIME: ' \
		'*--duration=[how long to poll (default\: until stopped)]:TIME: ' \
		'*--timeout=[the limit of a request (default 90% of the interval)]:TIME: ' \
		'*--max-size=[the limit of a body (default 1MiB)]:SIZE: ' \
		'*--header=[send '\''Name\: value'\'', or the lines of @FILE, to every endpoint]:TEXT: ' \
		'*--format=[NDJSON (default), or a log for reading]:json|table:(json table)' \
		'--json[short for --format json]' \
		'*-o[make a run directory of the snapshots, and print its path]:DIR:_files -/' \
		'*--output=[make a run directory of the snapshots, and print its path]:DIR:_files -/' \
		'*--label=[describe that run]:TEXT: ' \
		'-f[replace a run directory that exists]' \
		'--force[replace a run directory that exists]' \
		'--dry-run[check the endpoints'\'' spelling, and fetch nothing]' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--version[show the version]' \
		'*:file:_files'
	;;
xt-power)
	_arguments -S \
		'--series[give the rows over time; on a terminal, sparklines]' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-record)
	_arguments -S \
		'*-p[record the process of this id or name]:PROCESS: ' \
		'*--attach=[record the process of this id or name]:PROCESS: ' \
		'--all[record every process]' \
		'*-t[time, alloc, leaks, sys, ..., a full name or a file (time)]:NAME: ' \
		'*--template=[time, alloc, leaks, sys, ..., a full name or a file (time)]:NAME: ' \
		'*-d[stop after this long]:TIME: ' \
		'*--duration=[stop after this long]:TIME: ' \
		'*-o[the run directory (named by time and label)]:DIR:_files -/' \
		'*--output=[the run directory (named by time and label)]:DIR:_files -/' \
		'*--label=[describe the run]:TEXT: ' \
		'-f[replace an earlier run, once this one is good]' \
		'--force[replace an earlier run, once this one is good]' \
		'*--with=[the recorder (this machine'\''s)]:xctrace|sample|perf:(xctrace sample perf)' \
		'*--device=[record on the device of this name or UDID]:NAME: ' \
		'*--env=[set a variable for the command]:K=V: ' \
		'*--target-stdout=[send the command'\''s output there (standard error)]:FILE:_files' \
		'--stop-existing[first end your processes of the same executable]' \
		'*--freq=[samples per second, for perf and sample]:N: ' \
		'*--call-graph=[how perf finds callers]:fp|dwarf:(fp dwarf)' \
		'*--poll=[take snapshots of this JSON endpoint]:NAME=URL: ' \
		'*--interval=[between snapshots (1s)]:TIME: ' \
		'*--start-timeout=[give up on a recorder that has not begun (45s)]:TIME: ' \
		'--dry-run[print the recorder'\''s command, and do nothing]' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--version[show the version]' \
		'*:file:_files'
	;;
xt-report)
	_arguments -S \
		'*-o[write PROFILE_REPORT.md and its pictures there]:DIR:_files -/' \
		'*--output=[write PROFILE_REPORT.md and its pictures there]:DIR:_files -/' \
		'*--state=[the snapshots of xt-poll (the run'\''s own)]:FILE:_files' \
		'*--derive=[add a field, such as '\''lag=status.a - status.b'\'']:NAME=FORMULA: ' \
		'*--start=[when the recording began (as it says itself)]:DATE: ' \
		'*--duration=[how long it was, for the rates of an export]:TIME: ' \
		'*--baseline=[compare with this run or profile]:PATH:_files' \
		'*--fail-above=[exit 1 if it is slower than the baseline by more]:PCT: ' \
		'*--budget=[exit 1 if a rule of this file is broken]:FILE:_files' \
		'--show-arguments[show the program'\''s arguments, with credentials masked]' \
		'*--rules=[sort into the categories of this file]:FILE:_files' \
		'--ignore-failure[judge a run whose program crashed or exited with an error]' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-samples)
	_arguments -S \
		'--merge[sum rows that differ only in time and core]' \
		'--events[list the events and counters instead]' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-summary)
	_arguments -S \
		'*--worst=[list N items (0\: all) and the worst rows; also as an operand]:N: ' \
		'*--by=[count the rows of one table by this column]:COLUMN: ' \
		'*--value=[give the sum, mean and percentiles of this column]:COLUMN: ' \
		'*--rules=[sort into the categories of this file]:FILE:_files' \
		'*--duration=[the length of time that rates divide by]:TIME: ' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-symbolize)
	_arguments -S \
		'*--slides=[only show where this recording'\''s images were loaded, or guess it]:FILE:_files' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-timeline)
	_arguments -S \
		'*--by=[give each of these a lane]:core|cluster|thread|process|function|category|COLUMN:(core cluster thread process function category)' \
		'*--bucket=[the step in time (10ms; for a picture, what fits)]:TIME: ' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown|svg:(table tsv json markdown svg)' \
		'*--rules=[sort into the categories of this file]:FILE:_files' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
xt-top)
	_arguments -S \
		'*--by=[what to rank (function)]:function|line|pc|image|thread|process|core|category|COLUMN:(function line pc image thread process core category)' \
		'*--show-rules=[print built-in categories, to edit for --rules]:native|v8:(native v8)' \
		'*--sort=[what to rank it by (self)]:self|total|samples|COUNTER:(self total samples)' \
		'*--filter=[show only rows that hold this, in any case]:TEXT: ' \
		'*--callers=[rank the direct callers of a function]:FUNCTION: ' \
		'*--callees=[rank what a function calls directly]:FUNCTION: ' \
		'--tree[show the call tree]' \
		'--invert[start the tree at the leaves]' \
		'*--min-pct=[leave out rows under this share (1 for a tree)]:P: ' \
		'*--rules=[sort into the categories of this file]:FILE:_files' \
		'*--format=[how to print (table on a terminal, else tsv)]:table|tsv|json|markdown:(table tsv json markdown)' \
		'--json[write NDJSON]' \
		'*--color=[when a table has colour]:auto|always|never:(auto always never)' \
		'-h[show this text]' \
		'--help[show this text]' \
		'--help-query[explain the options of the query]' \
		'--version[show the version]' \
		'*--table=[read this table of a recording]:NAME: ' \
		'*--run=[read this run of a recording (the last)]:N: ' \
		'*--via=[read a .trace only that way]:xctrace|bundle:(xctrace bundle)' \
		'*--toc=[the table of contents that goes with an export]:FILE:_files' \
		'--all-states[also count threads that were not running]' \
		'*--binary=[an executable, library, .app or .framework; its dSYM is sought beside it]:FILE:_files' \
		'*--dsym=[a .dSYM, or the DWARF file in it]:PATH:_files' \
		'*--search=[look below this folder for binaries and dSYMs, by UUID]:DIR:_files -/' \
		'*--images=[take load addresses from this bundle or kdebug export]:FILE:_files' \
		'*--load-address=[where a binary was loaded; cannot be checked]:[IMAGE=]ADDR: ' \
		'*--arch=[the slice that --load-address means]:NAME: ' \
		'*--wasm=[a WebAssembly module; IMAGE=FILE says which it is]:FILE:_files' \
		'--optional-names[use those only for samples that bring no binary of their own]' \
		'*--pid=[keep these processes, by id]:N[,N]: ' \
		'*--process=[keep this process, by name or id]:NAME: ' \
		'*--thread=[keep this thread, by name or id]:NAME: ' \
		'*--core=[keep these cores, or the cluster E, P or S]:N[,N]: ' \
		'*--from=[keep what lies after this time, such as 1.5s]:TIME: ' \
		'*--to=[keep what lies before this time]:TIME: ' \
		'*--during=[keep samples within these intervals of the recording]:SIGNPOST|hangs:(hangs)' \
		'*--focus=[keep stacks with a matching function]:RE: ' \
		'*--ignore=[drop stacks with a matching function]:RE: ' \
		'*--hide=[take matching functions out of stacks]:RE: ' \
		'*--only-image=[charge other images'\'' time to callers in these]:RE: ' \
		'--no-inlines[charge inlined functions to their hosts]' \
		'*--event=[keep samples of this event (a view takes the commonest)]:NAME: ' \
		'*--metric=[weigh samples by this counter]:NAME|N: ' \
		'*:file:_files'
	;;
esac
