#include "import/text_profiles.h"

#include "import/deep_copy.h"
#include "import/folded.h"
#include "import/perf_script.h"
#include "import/sample_report.h"

/* The first that recognises a file reads it, so the least particular comes last. */
static const struct {
	bool (*recognises)(struct str start);
	profile_opener *open;
} formats[] = {
	{is_sample_report, sample_report_reader_new},
	{is_deep_copy, deep_copy_reader_new},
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
