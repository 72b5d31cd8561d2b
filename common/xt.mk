# Rules from a recording to its views and gates; see xt-make(7). Written for GNU make 3.81.

XT_RUN ?= latest.run
XT_KINDS ?= trace xml xml.gz cpuprofile json json.gz perf txt collapsed tsv tsv.gz ndjson

xt_default_goal := $(.DEFAULT_GOAL)

xt_quote = '$(subst ','\'',$(1))'
xt_source = $(call xt_quote,$(if $(xt_is_run),$(subst /metadata.json//,,$<//),$<))
xt_is_run = $(findstring /metadata.json//,$<//)
xt_target = $(call xt_quote,$@)
xt_quote_each = $(foreach word,$(1),$(call xt_quote,$(word)))

# Shows and runs stages that are joined by $(xt_pipe). There is no pipefail in sh, but a stage fails
# on this line from the one before, even if that was killed.
xt_pipe = <pipe>
xt_flag = $(findstring $(1),$(firstword -$(MAKEFLAGS:--%=-)))
xt_echo = $(if $(call xt_flag,s),:,printf '%s\n')
xt_pipe_or_fail = || echo '\#error: an earlier stage failed'; } | {
xt_run = $(xt_echo) $(call xt_quote,$(subst $(xt_pipe),|,$(1))$(2)); \
	{ $(subst $(xt_pipe),$(xt_pipe_or_fail),$(1)); }
# Runs $(1), but shows only $(2). A program's arguments and environment may hold credentials.
xt_run_hidden = $(xt_echo) $(call xt_quote,$(2) ...); $(1)

# Apple's make sees only whole seconds, so times cannot show that a target is up to date. Every
# recipe therefore runs, and looks at a hidden note beside its target. The note has two checksums:
# of the command and inputs that last succeeded, and of the file that was last written. It holds no
# more, since options may hold credentials.
.PHONY: xt-always xt-compared
xt_real = $(filter-out xt-always xt-compared,$(1))
xt_hidden = $(call xt_quote,$(dir $(1)).$(notdir $(1)).xt)

# Prints the checksums of the files and recordings that its arguments name.
xt_define_sums = sums() { for word; do \
	case $$word in --*=*) word=$${word\#*=};; esac; \
	case $$word in /*) ;; *) word=./$$word;; esac; word=$${word%/}; \
	if [ -f "$$word" ]; then cksum <"$$word"; \
	elif [ -f "$$word/metadata.json" ] || [ "$$word" != "$${word%.trace}" ]; then \
		find "$$word/" \( -type f -o -type l \) -exec cksum {} + 2>/dev/null | LC_ALL=C sort; \
	fi; done; }

# Ends the recipe if the file $(3) exists, and neither the command $(1) nor the inputs $(2) have
# changed since that was made. $(4) is the target. A newer prerequisite counts too, as in any rule.
xt_unless_current = $(xt_define_sums); target=$(call xt_quote,$(4)); note=$(call xt_hidden,$(4)); \
	sum=$$({ printf '%s\n' $(call xt_quote,$(1)); sums $(2); } | cksum); made=; written=; \
	[ ! -f "$$note" ] || { read -r made; read -r written; } <"$$note"; \
	$(if $(call xt_real,$?)$(call xt_flag,B),,[ "$$sum" != "$$made" ] || [ ! -e $(3) ] || exit 0;) \
	remember() { printf '%s\n' "$$1" "$${written:--}" >"$$note"; }
xt_inputs = $(if $(xt_is_run),$(xt_source)) $(call xt_quote_each,$(call xt_real,$^))

# Runs the command $(1) into the target; $(2) are the options that may name files. The target
# appears only when it is whole, and one from before does not outlast a failure. With $(3) set, the
# output is a verdict: it is also shown, and kept as TARGET.failed unless it is a pass.
# A file that is not the one last written is the user's. The notes of xt 0.1.0 cannot tell, so the
# file is then kept as TARGET.old. The draft starts as a copy of the target, for its permissions.
xt_write = @$(call xt_unless_current,$(1),$(xt_inputs) $(2),"$$target",$@); \
	part=$$note.part; trap 'rm -f -- "$$part"' 0; trap 'exit 2' 1 2 15; \
	[ ! -f "$$target" ] || { cp -p -- "$$target" "$$part" && chmod -- u+w "$$part"; }; \
	for old in "$$target" "$$target.failed"; do \
		[ ! -f "$$old" ] || [ "$$(cksum <"$$old")" != "$$written" ] || rm -f -- "$$old"; done; \
	[ -z "$$made" ] || [ -n "$$written" ] || [ ! -f "$$target" ] || [ -e "$$target.old" ] || \
		mv -- "$$target" "$$target.old"; \
	remember - || exit; \
	$(call xt_run,$(1), > $(xt_target)) >"$$part"; status=$$?; \
	$(if $(3),cat <"$$part";) \
	if [ $$status != 0 ]; then $(if $(3),[ -s "$$part" ] ||) exit $$status; \
		sum=-; target=$$target.failed; fi; \
	if [ -e "$$target" ] && ! cmp -s -- "$$part" "$$target"; then \
		printf 'xt.mk: %s was edited, or not made by this rule; move or remove it\n' \
			"$$target" >&2; exit 2; fi; \
	written=$$(cksum <"$$part"); remember - && mv -- "$$part" "$$target" && remember "$$sum" && \
	exit $$status
xt_judge = $(call xt_write,$(1),$(2),verdict)

# The same for a command that fills the folder $(4) itself, with the file $(3). Nothing is removed:
# after a failure the folder explains it, and the note keeps it from counting as up to date.
# If $(5) is set, only that is shown of the command.
xt_fill = @$(call xt_unless_current,$(1),$(2),"$$target"/$(3),$(4)); \
	remember - && { $(if $(5),$(call xt_run_hidden,$(1),$(5)),$(call xt_run,$(1))); } && \
	touch -- $(xt_target) && remember "$$sum"

xt_for_reading = --format table --color never
xt_format_unless = $(if $(filter --format% --json,$(1)),,$(xt_for_reading)) $(1)
xt_binaries = $(foreach binary,$(XT_BINARY),--binary $(call xt_quote,$(binary))) $(XT_SYMBOLIZE)
xt_budgets = $(foreach budget,$(XT_BUDGET),--budget $(call xt_quote,$(budget))) $(XT_CHECK)
# One XT_BINARY serves every recording: also one without samples, and a run that keeps its own.
# Binaries are not inputs: once rebuilt they no longer match, and the names would be lost.
xt_query = $(strip $(if $(strip $(xt_binaries)),--optional-names $(xt_binaries)) $(XT_READ))
xt_samples = xt-samples $(xt_query) $(xt_source) $(XT_FILTER)
xt_check = xt-check $(xt_for_reading) $(xt_budgets)
xt_report = xt-report $(xt_query) $(xt_source) $(XT_REPORT) -o $(xt_target)
xt_flame = xt-flame $(if $(filter --title%,$(XT_FLAME)),,--title $(call xt_quote,$*)) $(XT_FLAME)
xt_sides = --before $(call xt_quote_each,$(XT_BEFORE)) \
	--after $(if $(strip $(XT_AFTER)),$(call xt_quote_each,$(XT_AFTER)),$(xt_source))
xt_compare = $(if $(filter %.folded,$(XT_BEFORE) $(XT_AFTER)),$(error $@: folded stacks do not say \
	how a run ended; compare the recordings or their .samples))$(call xt_judge,xt-compare \
	$(call xt_format_unless,$(XT_COMPARE)) $(xt_query) $(xt_sides),$(XT_READ) $(XT_COMPARE) $(xt_sides))

# Otherwise make would delete these when it made them only on the way to something else.
.PRECIOUS: %.samples

%.folded: %.samples xt-always
	$(call xt_write,xt-fold $(XT_FOLD) $(xt_source),$(XT_FOLD))

%.svg: %.samples xt-always
	$(call xt_write,$(xt_flame) $(xt_source),$(XT_FLAME))

%.top: %.samples xt-always
	$(call xt_write,xt-top $(call xt_format_unless,$(XT_TOP)) $(xt_source),$(XT_TOP))

%.gate: %.samples xt-always
	$(call xt_judge,xt-top 0 $(XT_GATE) $(xt_source) $(xt_pipe) $(xt_check),$(XT_GATE) $(xt_budgets))

# The rules that read the recording itself, whose name is the pattern $(1).
define xt_recording_rules
%.check: $(1) xt-always
	$$(call xt_judge,$$(xt_check) $$(xt_query) $$(xt_source),$$(XT_READ) $$(xt_budgets))

%.report: $(1) xt-always
	$$(call xt_fill,$$(xt_report),$$(xt_inputs) $$(XT_READ) $$(XT_REPORT),PROFILE_REPORT.md,$$@,)
endef

define xt_samples_rule
%.samples: $(1) xt-always
	$$(call xt_write,$$(xt_samples),$$(XT_READ) $$(XT_FILTER))
endef

define xt_compare_rule
%.compare: $(1) xt-compared
	$$(xt_compare)
endef

xt_patterns := %.run/metadata.json %/metadata.json $(addprefix %.,$(XT_KINDS))
$(foreach pattern,$(xt_patterns),$(eval $(call xt_samples_rule,$(pattern))))
$(foreach pattern,$(xt_patterns) %.samples,$(eval $(call xt_recording_rules,$(pattern))))

xt-compared: $(XT_BEFORE) $(XT_AFTER)
ifneq ($(strip $(XT_AFTER)),)
$(eval $(call xt_compare_rule,))
else
ifneq ($(strip $(XT_BEFORE)),)
$(foreach pattern,$(xt_patterns) %.samples,$(eval $(call xt_compare_rule,$(pattern))))
endif
endif

# A measurement depends on more than files, so it is never up to date.
ifneq ($(strip $(XT_BEFORE_COMMAND)$(XT_AFTER_COMMAND)),)
xt_bench = xt-bench $(XT_BENCH) -o $(xt_target) -- $(call xt_quote,$(XT_BEFORE_COMMAND)) \
	$(call xt_quote,$(XT_AFTER_COMMAND))

%.bench: xt-always
	@$(call xt_run_hidden,$(xt_bench),xt-bench -o $(xt_target))
endif

ifneq ($(strip $(XT_MERGE)),)
merged.samples: $(XT_MERGE) xt-always
	$(call xt_write,xt-samples $(call xt_quote_each,$(XT_MERGE)))
endif

# Only this one run is ever recorded, so that a rebuild cannot replace a baseline.
ifneq ($(strip $(XT_PROGRAM)),)
XT_COMMAND ?= $(call xt_quote,$(dir $(firstword $(XT_PROGRAM)))$(notdir $(firstword $(XT_PROGRAM)))) $(XT_ARGS)
xt_record_start = xt-record -f -o $(call xt_quote,$(XT_RUN))
xt_record = $(xt_record_start) $(XT_RECORD) -- $(XT_COMMAND)

.PRECIOUS: $(XT_RUN)/metadata.json
$(XT_RUN): $(XT_RUN)/metadata.json ;
$(XT_RUN)/metadata.json: $(XT_PROGRAM) xt-always
	@mkdir -p $(call xt_quote,$(dir $(XT_RUN)))
	$(call xt_fill,$(xt_record),$(xt_inputs),metadata.json,$(XT_RUN),$(xt_record_start))
endif

.DEFAULT_GOAL := $(xt_default_goal)
