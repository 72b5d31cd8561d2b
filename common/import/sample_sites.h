/*
 * The distinct frame labels of a sample(1) report. They are numbered as the call graph is read, and
 * become frames once the list of images, which comes last, has been.
 */
#ifndef XT_IMPORT_SAMPLE_SITES_H
#define XT_IMPORT_SAMPLE_SITES_H

#include "base/map.h"
#include "base/memo.h"
#include "import/sample_lines.h"
#include "sample/frame.h"

struct site_frame {
	frame_id frame;
	bool waits;
	uint64_t pc;
};

/* A zeroed one is empty. */
struct sample_sites {
	struct memo numbers;
	struct arena texts;
	LIST(struct str) labels;
	frame_id *callers; /* by site, as is the next */
	struct site_frame *leaves;
	LIST(struct sample_image) images;
	struct memo image_numbers;
	struct map loads; /* by the hash of an image's name, for reports without that list */
};

uint32_t sample_sites_add(struct sample_sites *sites, struct str label);
void sample_sites_set_load(struct sample_sites *sites, struct str image, uint64_t address);
/* Call it after the last label and image, and before the next three. */
void sample_sites_settle(struct sample_sites *sites);
/* Whether a frame names an image that is not in the list. */
bool sample_sites_lack_image(const struct sample_sites *sites);

frame_id sample_sites_caller(struct sample_sites *sites, uint32_t site);
const struct site_frame *sample_sites_leaf(struct sample_sites *sites, uint32_t site);

/* Leaves it empty. */
void sample_sites_free(struct sample_sites *sites);

#endif
