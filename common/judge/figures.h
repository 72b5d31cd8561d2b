/* Recordings that are compared by their figures, and not as profiles. */
#ifndef XT_JUDGE_FIGURES_H
#define XT_JUDGE_FIGURES_H

#include "figures/scope.h"
#include "input/input.h"
#include "table/view.h"

enum figures_kind { FIGURES_NONE, FIGURES_POWER, FIGURES_ALLOCS, FIGURES_SUMMARY };

struct figures_spec {
	const struct input_options *input;
	const struct scope_options *scope;
	const char *by; /* as given, or NULL */
};

/* What a bundle or an export file is best compared by. It is none for anything else. */
enum figures_kind figures_of_recording(const char *path, const struct figures_spec *spec);
/* Fills an empty view as xt-power, xt-allocs or xt-summary would. Errors name the file. */
bool figures_read(struct view *view, enum figures_kind kind, const char *path,
		  const struct figures_spec *spec, struct error *error);

/* Reads a stream that is open: xt-export's rows give their figures, and others come as they are. */
bool figures_read_rows(struct view *view, struct input *input, const struct figures_spec *spec,
		       struct error *error);
/* By its first line, whether such a stream is best taken as samples. */
bool rows_are_samples(const struct input *input, const struct figures_spec *spec);

/* Which of those three programs a table could have come from. */
enum figures_kind figures_of_view(const struct view *view);

#endif
