/*
 * What form.template says about one run. The file also holds the recorded environment and command
 * line, so only this module looks into it, and only at the fields that it names.
 */
#ifndef XT_BUNDLE_FORM_H
#define XT_BUNDLE_FORM_H

#include "base/map.h"
#include "base/uuid.h"
#include "bundle/archive.h"
#include "table/toc.h"

/* The lists of images that one process had. */
struct form_process {
	uint64_t pid;
	struct str path;
	struct str signature;
	struct object cache_numbers; /* further signatures, for form_cache_signatures */
};

/* All is empty if the file or the run is missing. It lasts as long as the archive. */
struct form {
	const struct archive *archive;
	struct object run;
	LIST(struct form_process) processes; /* the recorded ones, by rising pid */
	char clusters[256];
	uint64_t start_ticks;
	double ns_per_tick;

	struct entries named[2]; /* processes and threads, when first asked for */
	struct map places[2];
};

/* `archive` may be NULL. */
void form_init(struct form *form, const struct archive *archive, uint64_t run);
void form_free(struct form *form);

/* Fills in the duration and the facts. */
void form_describe(const struct form *form, struct toc_run *run);
/* The major version of Instruments, or 0. */
uint64_t form_release(const struct form *form);
bool form_has_instrument(const struct form *form, const char *name);

/* Raw text; empty if unknown. */
struct str form_process_name(struct form *form, uint64_t pid);
struct str form_thread_name(struct form *form, uint64_t tid);

/* 'E', 'P', or 0 if unknown. */
static inline char form_cluster(const struct form *form, uint64_t core)
{
	return (char)(core < sizeof(form->clusters) ? form->clusters[core] : 0);
}

/* The signatures of a shared cache's images, by number. */
struct entries form_cache_signatures(const struct form *form, struct uuid cache);

#endif
