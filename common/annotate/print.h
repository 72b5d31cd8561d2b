/* An annotation as people read it, or as rows for programs. It writes to `output`. */
#ifndef XT_ANNOTATE_PRINT_H
#define XT_ANNOTATE_PRINT_H

#include "aggregate/totals.h"
#include "annotate/annotation.h"

#define ANNOTATION_MODES "instructions|interleaved|source"
enum annotation_mode { MODE_UNSET, MODE_INSTRUCTIONS, MODE_INTERLEAVED, MODE_SOURCE };

struct annotation_style {
	struct view_options view;
	int mode;
	struct optional_number context;
	double min_pct; /* negative unless given */
	struct words source_maps;
};

void annotation_print(const struct annotation *annotation, const struct totals *totals,
		      const struct annotation_style *style);

#endif
