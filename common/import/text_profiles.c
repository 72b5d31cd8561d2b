#include "import/text_profiles.h"

#include "import/folded.h"
#include "import/perf_script.h"

/* The first that recognises a file reads it, so the least particular comes last. */
static const struct {
	bool (*recognises)(struct str start);
	profile_opener *open;
} formats[] = {
	{is_perf_script, perf_script_reader_new},
	{is_folded, folded_reader_new},
};

profile_opener *text_profile_opener(struct str start)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (formats[i].recognises(start))
			return formats[i].open;
	return NULL;
}
