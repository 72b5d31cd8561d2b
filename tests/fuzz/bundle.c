/*
 * Each part of an input is a line with the path of a member of a bundle in base/, and the bytes
 * that take its place. Then every table of the first part's bundle is read.
 */
#include "fuzz.h"

#include <ftw.h>

#include "base/file.h"
#include "bundle/bundle.h"

static LIST(struct original {
	char *path;
	struct str bytes;
}) originals;

/* Seeds change nothing, so only this tells libFuzzer that each is of another member. */
static uint8_t members_seen[256] __attribute__((section("__libfuzzer_extra_counters"), used));

static int keep_original(const char *path, const struct stat *status, int type)
{
	struct original original = {0};

	(void)status;
	if (type != FTW_F || !file_map(path, &original.bytes, &(struct error){0}))
		return 0;
	original.path = str_dup(str_of(path));
	LIST_PUSH(originals, original);
	return 0;
}

static void read_bundle(const char *path)
{
	struct query query = {.via = VIA_BUNDLE};
	struct error error = {0};
	struct image_loads loads = {0};
	struct buf rows = {0};
	struct recording *recording = recording_open(path, &query, &error);
	const struct toc *toc = error.message ? NULL : recording_toc(recording, &error);

	for (size_t i = 0; toc && i < toc->runs.count; i++) {
		const struct toc_run *run = &toc->runs.items[i];

		query.run = (struct optional_number){true, run->number};
		for (size_t j = 0; j < run->tables.count; j++)
			fuzz_add_table(&rows, recording, run->tables.items[j].schema.data);
		bundle_images(trace_bundle(recording->trace), run->number, &loads, &error);
		error_clear(&error);
	}
	error_clear(&error);
	recording_close(recording);
	free(loads.items);
	buf_free(&rows);
}

/* Writes the parts, or else puts back what they replaced. Returns the path of the first. */
static const char *replace_members(struct str data, bool restore)
{
	const char *first = NULL;

	while (data.size) {
		struct str part = fuzz_cut(&data);
		struct str path = str_cut(&part, '\n');

		for (size_t i = 0; i < originals.count; i++) {
			const struct original *original = &originals.items[i];

			if (!str_is(path, original->path))
				continue;
			fuzz_write(original->path, restore ? original->bytes : part);
			members_seen[i % sizeof(members_seen)] = 1;
			first = first ? first : original->path;
		}
	}
	return first;
}

void fuzz_one(struct str data)
{
	if (!originals.count && ftw("base", keep_original, 16) != 0)
		abort();

	const char *member = replace_members(data, false);

	if (!member)
		return;

	char *bundle = str_dup(str_between(member, strchr(member + strlen("base/"), '/')));

	read_bundle(bundle);
	free(bundle);
	replace_members(data, true);
}
