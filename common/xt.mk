# Rules from a recording to its views and gates; see xt-make(7). Written for GNU make 3.81.

XT_RUN ?= latest.run
XT_KINDS ?= trace xml xml.gz cpuprofile json json.gz perf txt collapsed tsv tsv.gz ndjson

xt_default_goal := $(.DEFAULT_GOAL)

xt_quote = '$(subst ','\'',$(1))'
xt_source = $(call xt_quote,$(if $(xt_is_run),$(subst /metadata.json//,,$<//),$<))
xt_is_run = $(findstring /metadata.json//,$<//)
xt_target = $(call xt_quote,$@)
xt_part = $(call xt_quote,$@.part)

# Shows and runs stages that are joined by $(xt_pipe). There is no pipefail in sh, but a stage fails
# on this line from the one before, even if that was killed.
xt_pipe = <pipe>
xt_echo = $(if $(findstring s,$(firstword -$(MAKEFLAGS:--%=-))),:,printf '%s\n')
xt_pipe_or_fail = || echo '\#error: an earlier stage failed'; } | {
xt_run = $(xt_echo) $(call xt_quote,$(subst $(xt_pipe),|,$(1))$(2)); \
	{ $(subst $(xt_pipe),$(xt_pipe_or_fail),$(1)); }

# The target appears only when it is whole, and one from before does not outlast a failure.
xt_start = rm -f $(xt_target); $(call xt_run,$(1), > $(xt_target)) >$(xt_part)
xt_keep = mv $(xt_part) $(xt_target) || { rm -f $(xt_part); exit 1; }
xt_write = @$(xt_start) && $(xt_keep)
# A verdict is also shown, whichever it is.
xt_judge = @$(xt_start); status=$$?; cat $(xt_part); [ $$status = 0 ] && $(xt_keep)

xt_for_reading = --format table --color never
xt_binaries = $(foreach binary,$(XT_BINARY),--binary $(call xt_quote,$(binary))) $(XT_SYMBOLIZE)
xt_budgets = $(foreach budget,$(XT_BUDGET),--budget $(call xt_quote,$(budget))) $(XT_CHECK)
# One XT_BINARY serves every recording: also one without samples, and a run that keeps its own.
xt_reading = $(1) $(strip $(if $(strip $(xt_binaries)),--optional-names $(xt_binaries)) $(XT_READ)) $(xt_source)
xt_samples = $(call xt_reading,xt-samples) $(XT_FILTER)
xt_check = xt-check $(xt_for_reading) $(xt_budgets)
xt_report = $(call xt_reading,xt-report) $(XT_REPORT)

# Each target depends on a hidden file that changes when its settings $(1), or the files $(2), do.
# It holds only a checksum, since settings may hold credentials.
xt_note = @sum=$$(printf %s $(call xt_quote,$(1)) | cat - $(2) | cksum); \
	[ "$$sum" = "$$(cat $(xt_target) 2>/dev/null)" ] || echo "$$sum" >$(xt_target)

.PHONY: xt-always
.%.samples.xt: xt-always ; $(call xt_note,$(XT_READ) | $(xt_binaries) | $(XT_FILTER))
.%.folded.xt: xt-always ; $(call xt_note,$(XT_FOLD))
.%.svg.xt: xt-always ; $(call xt_note,$(XT_FLAME))
.%.top.xt: xt-always ; $(call xt_note,$(XT_TOP))
.%.gate.xt: xt-always ; $(call xt_note,$(XT_GATE) | $(xt_budgets),$(XT_BUDGET))
.%.check.xt: xt-always ; $(call xt_note,$(XT_READ) | $(xt_binaries) | $(xt_budgets),$(XT_BUDGET))
.%.report.xt: xt-always ; $(call xt_note,$(XT_READ) | $(xt_binaries) | $(XT_REPORT))

# Otherwise make would delete these when it made them only on the way to something else.
.PRECIOUS: %.samples $(foreach kind,samples folded svg top gate check report,.%.$(kind).xt)

%.folded: %.samples .%.folded.xt
	$(call xt_write,xt-fold $(XT_FOLD) $(xt_source))

%.svg: %.samples .%.svg.xt
	$(call xt_write,xt-flame $(if $(filter --title%,$(XT_FLAME)),,--title $(call xt_quote,$*)) \
		$(XT_FLAME) $(xt_source))

%.top: %.samples .%.top.xt
	$(call xt_write,xt-top $(if $(filter --format% --json,$(XT_TOP)),,$(xt_for_reading)) $(XT_TOP) \
		$(xt_source))

%.gate: %.samples .%.gate.xt
	$(call xt_judge,xt-top 0 $(XT_GATE) $(xt_source) $(xt_pipe) $(xt_check))

# The rules that read the recording itself, whose name is the pattern $(1).
define xt_recording_rules
%.check: $(1) .%.check.xt
	$$(call xt_judge,$$(call xt_reading,$$(xt_check)))

%.report: $(1) .%.report.xt
	@$$(call xt_run,$$(xt_report) -o $$(xt_target)) && touch $$(xt_target) || $$(xt_drop_report)
endef

# The folder may hold other files. Dated long ago, it is not taken for up to date.
xt_drop_report = { rm -f $(xt_target)/PROFILE_REPORT.md; rmdir $(xt_target) 2>/dev/null || \
	touch -c -t 200001010000 $(xt_target); exit 1; }

define xt_samples_rule
%.samples: $(1) .%.samples.xt
	$$(call xt_write,$$(xt_samples))
endef

xt_patterns := %.run/metadata.json %/metadata.json $(addprefix %.,$(XT_KINDS))
$(foreach pattern,$(xt_patterns),$(eval $(call xt_samples_rule,$(pattern))))
$(foreach pattern,$(xt_patterns) %.samples,$(eval $(call xt_recording_rules,$(pattern))))

ifneq ($(strip $(XT_MERGE)),)
.merged.list.xt: xt-always ; $(call xt_note,$(XT_MERGE))
merged.samples: $(XT_MERGE) .merged.list.xt
	$(call xt_write,xt-samples $(foreach part,$(XT_MERGE),$(call xt_quote,$(part))))
endif

# Only this one run is ever recorded, so that a rebuild cannot replace a baseline.
ifneq ($(strip $(XT_PROGRAM)),)
xt_run_note := $(dir $(XT_RUN)).$(notdir $(XT_RUN)).xt
XT_COMMAND ?= $(call xt_quote,$(dir $(firstword $(XT_PROGRAM)))$(notdir $(firstword $(XT_PROGRAM)))) $(XT_ARGS)

.PRECIOUS: $(XT_RUN)/metadata.json
$(XT_RUN): $(XT_RUN)/metadata.json ;
$(xt_run_note): xt-always
	@mkdir -p $(call xt_quote,$(@D))
	$(call xt_note,$(XT_RECORD) -- $(XT_COMMAND))
$(XT_RUN)/metadata.json: $(XT_PROGRAM) $(xt_run_note)
	xt-record -f -o $(call xt_quote,$(XT_RUN)) $(XT_RECORD) -- $(XT_COMMAND)
endif

.DEFAULT_GOAL := $(xt_default_goal)
