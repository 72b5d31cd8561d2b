/* The figures of one table: each series of its family, over the rows that the filter keeps. */
#ifndef XT_FIGURES_DIGEST_H
#define XT_FIGURES_DIGEST_H

#include "figures/series.h"

enum digest_flags {
	DIGEST_AMONG_OTHERS = 1, /* --pid and --process apply only if rows name a process */
	DIGEST_STRICT = 2,	 /* a missing column is an error, and not a note */
};

/* The arguments must outlive the digest. */
struct digest *digest_new(const struct family *family, struct str schema, unsigned flags,
			  struct filter *filter, struct series_context *context);
void digest_free(struct digest *digest);

/* Only a table without rows needs this. */
bool digest_header(struct digest *digest, const struct columns *columns, struct error *error);
bool digest_add(struct digest *digest, const struct row *row, struct error *error);
void digest_write(struct digest *digest, struct sheet *sheet);

#endif
