/* The lines of a report of macOS's sample(1). Texts are parts of the line, or empty. */
#ifndef XT_IMPORT_SAMPLE_LINES_H
#define XT_IMPORT_SAMPLE_LINES_H

#include "base/uuid.h"
#include "binary/location.h"

/* A line of the call graph. */
struct sample_node {
	size_t column; /* where the count starts */
	uint64_t count;
	struct str label;
};

/* Eight bytes after the line must be readable. */
bool sample_parse_node(struct str line, struct sample_node *node);

/* The label of a thread. */
bool sample_parse_thread(struct str label, struct str *tid, struct str *name);

/* The label of a frame. */
struct sample_site {
	struct location location;
	struct str image;
	uint64_t address; /* these three are 0 if not given */
	uint64_t start;	  /* of the function */
	uint64_t load;	  /* of the image */
	bool merged;	  /* it stands for several addresses, of which that is the first */
};

void sample_parse_site(struct str label, struct sample_site *site);
/* Whether a thread whose leaf this is waits for something. */
bool sample_site_waits(const struct sample_site *site);

/* A line of "Binary Images". */
struct sample_image {
	uint64_t first;
	uint64_t last;
	struct uuid uuid;
};

bool sample_parse_image(struct str line, struct sample_image *image);

#endif
