/*
 * The figures of samples: how much there is and where, how far it can be trusted, which kinds of
 * work it shows, and V8's own complaints.
 */
#ifndef XT_FIGURES_CPU_H
#define XT_FIGURES_CPU_H

#include "aggregate/profile.h"
#include "figures/series.h"

/* `given` is NULL for the built-in categories. It adds a collector to the profile. */
struct cpu_figures *cpu_figures_new(struct profile *profile, struct categories *given);
void cpu_figures_free(struct cpu_figures *cpu);
/* After the profile is finished. */
void cpu_figures_write(const struct cpu_figures *cpu, struct sheet *sheet,
		       const struct series_context *context);

#endif
