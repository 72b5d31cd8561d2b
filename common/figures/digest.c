#include "figures/digest.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/program.h"
#include "import/signposts.h"

enum { EVENTS_REMEMBERED = 1 << 18 };

struct digest_series {
	const struct series_spec *spec;
	struct series *series;
	bool reported;
};

struct digest {
	const struct family *family;
	struct str schema;
	unsigned flags;
	struct filter *filter;
	struct series_context *context;
	LIST(struct digest_series) parts;

	const struct columns *columns;
	bool whole_device;
	size_t once_at[2];
	struct map events;
	struct signposts *signposts;
	size_t pid_at;
	size_t end_pid_at; /* these two in a table of signpost intervals */
	uint64_t unended;
	uint64_t rows;
};

struct digest *digest_new(const struct family *family, struct str schema, unsigned flags,
			  struct filter *filter, struct series_context *context)
{
	struct digest *digest = NEW(struct digest);

	*digest = (struct digest){family, schema, flags, filter, context};
	for (const struct series_spec *spec = family->series; spec->figures[0].name; spec++)
		if (context->keeps_single_rows || spec->figures[0].statistic != STAT_WORST)
			LIST_PUSH(digest->parts,
				  (struct digest_series){spec, series_new(spec, context)});
	return digest;
}

void digest_free(struct digest *digest)
{
	for (size_t i = 0; i < digest->parts.count; i++)
		series_free(digest->parts.items[i].series);
	free(digest->parts.items);
	map_free(&digest->events);
	signposts_free(digest->signposts);
	free(digest);
}

static bool refuse_column(struct str missing, const struct columns *columns, struct error *error)
{
	struct buf known = {0};

	for (size_t i = 0; i < columns->count; i++)
		buf_add_item(&known, ", ", columns->names[i]);
	fail(error, "there is no column %.*s, only %s%s", STR_ARG(missing), buf_cstr(&known),
	     signposts_hint(columns));
	buf_free(&known);
	return false;
}

static bool bind(struct digest *digest, const struct columns *columns, struct error *error)
{
	digest->columns = columns;
	digest->whole_device = digest->flags & DIGEST_AMONG_OTHERS && !rows_name_a_process(columns);
	digest->pid_at = columns_find(columns, STR("pid"));
	digest->end_pid_at = digest->family->kind == FAMILY_SIGNPOSTS
				     ? columns_find(columns, STR("end-pid"))
				     : NO_COLUMN;
	for (size_t i = 0; i < COUNT_OF(digest->once_at); i++)
		digest->once_at[i] =
			digest->family->once[i]
				? columns_find(columns, str_of(digest->family->once[i]))
				: NO_COLUMN;
	for (size_t i = 0; i < digest->parts.count; i++) {
		struct digest_series *part = &digest->parts.items[i];
		struct str missing = series_bind(part->series, columns);

		if (!missing.size || part->reported || part->spec->flags & SERIES_OPTIONAL)
			continue;
		if (digest->flags & DIGEST_STRICT)
			return refuse_column(missing, columns, error);
		part->reported = true;
		note("%s: %.*s has no column %.*s, so there is no %s", digest->context->name,
		     STR_ARG(digest->schema), STR_ARG(missing), part->spec->figures[0].name);
	}
	return true;
}

bool digest_header(struct digest *digest, const struct columns *columns, struct error *error)
{
	return !(digest->flags & DIGEST_STRICT) || bind(digest, columns, error);
}

static bool is_repeated(struct digest *digest, const struct row *row)
{
	struct str event = row->fields[digest->once_at[0]];
	struct str place = row_field(row, digest->once_at[1]);
	uint64_t key =
		hash_mix(hash_bytes(event.data, event.size), hash_bytes(place.data, place.size));
	bool repeated = event.size && map_get(&digest->events, key);

	if (digest->events.count >= EVENTS_REMEMBERED)
		map_clear(&digest->events);
	map_put(&digest->events, key, 1);
	return repeated;
}

/* Instruments stretches an interval that never ends to the end of the run. */
static bool is_unended(const struct digest *digest, const struct row *row, const struct span *span)
{
	return digest->end_pid_at != NO_COLUMN && span->duration &&
	       row_field(row, digest->pid_at).size && !row_field(row, digest->end_pid_at).size;
}

static bool add_row(struct digest *digest, const struct row *row, struct error *error)
{
	struct span span = {0};

	if (row->columns != digest->columns && !bind(digest, row->columns, error))
		return false;

	bool inside = digest->whole_device ? filter_device_row(digest->filter, row, &span, error)
					   : filter_row(digest->filter, row, &span, error);

	if (span.has_start && (!inside || span.share < 1))
		for (size_t i = 0; i < digest->parts.count; i++)
			series_miss(digest->parts.items[i].series, row, &span);
	if (!inside || (digest->once_at[0] != NO_COLUMN && is_repeated(digest, row)))
		return !error->message;
	if (is_unended(digest, row, &span)) {
		digest->unended++;
		return true;
	}
	for (size_t i = 0; i < digest->parts.count; i++)
		if (!series_add(digest->parts.items[i].series, row, &span, error))
			return false;
	return true;
}

bool digest_add(struct digest *digest, const struct row *row, struct error *error)
{
	struct row interval;

	if (!digest->rows++ && digest->family->kind == FAMILY_SIGNPOSTS)
		digest->signposts = signposts_new(row->columns);
	if (!digest->signposts)
		return add_row(digest, row, error);
	return !signposts_pair(digest->signposts, row, &interval) ||
	       add_row(digest, &interval, error);
}

void digest_write(struct digest *digest, struct sheet *sheet)
{
	uint64_t unpaired =
		digest->signposts ? signposts_unpaired(digest->signposts) : digest->unended;

	if (!digest->rows && digest->family->if_empty)
		note("%s: %s", digest->context->name, digest->family->if_empty);
	if (unpaired)
		note("%s: left out %" PRIu64 " signpost%s with only a beginning or only an end",
		     digest->context->name, unpaired, plural(unpaired));
	for (size_t i = 0; i < digest->parts.count; i++)
		series_write(digest->parts.items[i].series, sheet);
}
