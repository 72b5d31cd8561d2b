#include "input/stage.h"

struct staged_reader {
	struct sample_reader reader; /* first, so that a sample_reader is also this */
	struct sample_reader *inner;
	struct stage stage;
};

static struct sample *next_sample(struct sample_reader *base, struct error *error)
{
	struct staged_reader *staged = (struct staged_reader *)base;
	struct sample *sample = staged->inner->next(staged->inner, error);

	if (sample)
		return staged->stage.apply(staged->stage.state, sample, error);
	if (!error->message && staged->stage.ended)
		staged->stage.ended(staged->stage.state);
	return NULL;
}

static void close_reader(struct sample_reader *base)
{
	struct staged_reader *staged = (struct staged_reader *)base;

	staged->inner->close(staged->inner);
	if (staged->stage.release)
		staged->stage.release(staged->stage.state);
	free(staged);
}

struct sample_reader *stage_after(struct sample_reader *reader, struct stage stage)
{
	struct staged_reader *staged = NEW(struct staged_reader);

	*staged = (struct staged_reader){{next_sample, close_reader}, reader, stage};
	return &staged->reader;
}
