/* A function's instructions, each with its samples and its source. Texts are in stream form. */
#ifndef XT_ANNOTATE_ANNOTATION_H
#define XT_ANNOTATE_ANNOTATION_H

#include "annotate/hosts.h"

/* A function, and the line in it. The file is empty and the line 0 if unknown. */
struct source_origin {
	struct str function;
	struct str file;
	uint32_t line;
};

struct annotated {
	uint64_t address; /* as the linker gave it */
	struct str text;  /* empty if no file has the code */
	struct heat heat;
	/* The innermost, then each that it was inlined into. Equal chains have the same address. */
	const struct source_origin *origins;
	size_t depth;	/* at least 1 */
	int branch;	/* -1 if it jumps back within the host, 1 if forward, else 0 */
	bool is_target; /* of such a jump */
	bool after_gap; /* the code before it is not the function's */
};

/* The function's code within one host. */
struct listing {
	struct host host;
	bool inlined;
	struct heat heat;
	LIST(struct annotated) rows;
};

struct annotation {
	struct str function;
	struct heat heat;
	LIST(struct listing) listings; /* the heaviest first */
	struct intern kept;	       /* texts and chains */
};

/* `wanted` is as for hosts_choose. Notes what a binary lacks. The spots must outlive the result. */
bool annotation_make(struct annotation *annotation, const char *wanted, const struct spots *spots,
		     struct error *error);
void annotation_free(struct annotation *annotation);

#endif
