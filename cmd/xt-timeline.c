#include "aggregate/profile.h"
#include "render/timeline.h"
#include "table/row_writer.h"

static const struct command command = {
	"xt-timeline",
	"[N] [FILE...]",
	"Show weight over time: a strip for each of the N heaviest lanes (20; 0 for all)\n"
	"on a terminal, and else a row for every bucket and lane.",
	"xt-timeline --by core run.trace\n"
	"xt-timeline 5 --by function --format svg run.tsv > timeline.svg\n"
	"xt-timeline --by thread --bucket 100ms run.trace > threads.tsv",
};

enum {
	DEFAULT_LANES = 20,
	ROW_BUCKET_NS = 10000000,
	PICTURE_BUCKET_NS = 1000000,
	FORMAT_SVG = FORMAT_MARKDOWN + 1
};

struct options {
	struct query query;
	struct view_options view;
	struct optional_number bucket;
	struct optional_number lanes;
	const char *by;
	const char *rules;
};

#define AT(field) offsetof(struct options, field)

static const struct option option_table[] = {
	{"by", "core|cluster|thread|process|function|category|COLUMN", OPTION_TEXT, AT(by),
	 "give each of these a lane"},
	{"bucket", "TIME", OPTION_DURATION, AT(bucket),
	 "the step in time (10ms; for a picture, what fits)"},
	{"format", "table|tsv|json|markdown|svg", OPTION_CHOICE, AT(view.format),
	 "how to print (table on a terminal, else tsv)"},
	{0},
};

static void write_rows(const struct timeline *timeline, const struct totals *totals, bool json)
{
	struct row_writer writer = {.json = json};
	struct str lane = ranking_key_names(&timeline->spec->lanes);
	bool lacks_event = !str_is(lane, "event");
	char *header = format_new("time\tweight\tsamples\t%.*s%s", STR_ARG(lane),
				  lacks_event ? "\tevent" : "");
	const struct columns *columns = columns_keep(str_of(header), STR(""));

	for (size_t i = 0; i < timeline->buckets.count; i++) {
		const struct bucket *bucket = &timeline->buckets.items[i];

		row_begin(&writer, columns);
		buf_add_u64(&output, bucket->index * timeline->bucket_ns);
		buf_add_char(&output, '\t');
		buf_add_u64(&output, bucket->weight);
		buf_add_char(&output, '\t');
		if (!totals->uncounted)
			buf_add_u64(&output, bucket->samples);
		buf_add_char(&output, '\t');
		buf_add(&output, timeline->lanes.items[bucket->lane].key);
		if (lacks_event) {
			buf_add_char(&output, '\t');
			buf_add(&output, totals->event);
		}
		row_end(&writer);
	}
	row_writer_free(&writer);
	free(header);
}

int main(int argc, char **argv)
{
	struct options options = {0};
	const struct option_group groups[] = {{option_table, &options},
					      {rules_option_table, &options.rules},
					      {view_option_table, &options.view},
					      QUERY_OPTIONS(options.query),
					      {0}};
	struct words operands = options_parse(&command, groups, argc, argv);
	struct words files = options_input_files(options_take_row_count(operands, &options.lanes));
	int format = (int)view_format(&options.view);
	bool as_rows = format == FORMAT_TSV || format == FORMAT_JSON;
	struct categories *categories = categories_for(&options.by, options.rules);
	struct timeline_spec spec = {
		.lanes = {.by = options.by ? options.by : "event", .categories = categories},
		.bucket_ns = options.bucket.given ? options.bucket.value
			     : as_rows		  ? ROW_BUCKET_NS
						  : PICTURE_BUCKET_NS,
		.may_coarsen = !as_rows,
	};
	struct profile profile = {0};
	size_t lanes = options.lanes.given ? options.lanes.value : DEFAULT_LANES;
	struct error error = {0};

	if (!spec.bucket_ns)
		die("--bucket must be longer than 0");
	if (as_rows && options.lanes.value)
		die("N limits the lanes of a picture; rows are always whole");

	query_start(&options.query);

	struct timeline *timeline =
		profile_collect(&profile, timeline_collector(&spec), files, &options.query);
	const struct totals *totals = profile_totals(&profile);

	timeline_finish(timeline, &error);
	die_on(&error);
	if (as_rows)
		write_rows(timeline, totals, format == FORMAT_JSON);
	else if (format == FORMAT_SVG)
		timeline_draw_svg(timeline, totals, lanes);
	else if (format == FORMAT_MARKDOWN)
		timeline_draw_markdown(timeline, totals, lanes);
	else
		timeline_draw_terminal(timeline, totals, lanes, view_wants_color(&options.view));
	profile_free(&profile);
	categories_free(categories);
	query_end(&options.query);
	return finish(STATUS_OK);
}
