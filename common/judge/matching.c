#include "judge/matching.h"

#include "table/columns.h"

struct build {
	struct uuid uuid;
	bool differs; /* between runs, or it is not known: then offsets cannot be compared */
};

struct matching {
	struct str *executables; /* by run: the name to replace, or empty */
	struct str executable;	 /* its replacement */
	struct intern images;
	LIST(struct build) builds; /* by image */
	struct fields names;
	size_t image_place;
	size_t function_place;
};

static struct str main_executable(const struct ranking *ranking)
{
	struct str name = {0};
	uint64_t weight = 0;

	for (size_t i = 1; i < image_limit(); i++) {
		struct image_use use = ranking_image_use(ranking, i);

		if (use.executable && use.weight > weight) {
			name = frame_tables.images[i]->name;
			weight = use.weight;
		}
	}
	return name;
}

static bool has_image(const struct ranking *ranking, struct str name)
{
	for (size_t i = 1; i < image_limit(); i++)
		if (ranking_image_use(ranking, i).seen &&
		    str_eq(frame_tables.images[i]->name, name))
			return true;
	return false;
}

/* A ranking by thread or process knows no images. */
static struct str lone_process(const struct ranking *ranking, const struct matching *matching)
{
	const struct ranked_list *rows = ranking_rows(ranking);
	struct str process = {0};

	if (!str_is(matching->names.items[matching->names.count - 1], "process"))
		return process;
	for (size_t i = 0; i < rows->count; i++) {
		struct str name = rows->items[i].key;

		for (size_t field = 1; field < matching->names.count; field++)
			str_cut(&name, '\t');
		if (i && !str_eq(name, process))
			return STR("");
		process = name;
	}
	return str_keep(process);
}

/* Two programs that are in one recording are not two names of the same. */
static void match_executables(struct matching *matching, const struct compared_run *runs,
			      size_t count)
{
	for (size_t i = count; i--;) {
		const struct ranking *ranking = runs[i].ranking;
		struct str name = matching->image_place == NO_COLUMN
					  ? lone_process(ranking, matching)
					  : main_executable(ranking);

		if (i == count - 1)
			matching->executable = name;
		else if (matching->executable.size && !has_image(ranking, matching->executable) &&
			 !has_image(runs[count - 1].ranking, name))
			matching->executables[i] = name;
	}
}

static struct str shared_name(const struct matching *matching, size_t run, struct str name)
{
	return name.size && str_eq(name, matching->executables[run]) ? matching->executable : name;
}

static void note_build(struct matching *matching, struct str name, struct uuid uuid)
{
	uint32_t number = intern_add(&matching->images, name);

	if (number == matching->builds.count)
		LIST_PUSH(matching->builds, (struct build){uuid, !uuid_is_known(uuid)});
	matching->builds.items[number].differs |=
		!uuid_eq(matching->builds.items[number].uuid, uuid);
}

struct matching *matching_new(const struct compared_run *runs, size_t count, struct str key_names)
{
	struct matching *matching = NEW(struct matching);
	const struct columns *columns = columns_keep(key_names, STR(""));

	fields_split(&matching->names, columns->header);
	matching->image_place = columns_find(columns, STR("image"));
	matching->function_place = columns_find(columns, STR("function"));
	matching->executables = xcalloc(count, sizeof(struct str));
	match_executables(matching, runs, count);
	for (size_t run = 0; run < count; run++)
		for (size_t i = 1; i < image_limit(); i++) {
			const struct image *image = frame_tables.images[i];

			if (ranking_image_use(runs[run].ranking, i).seen)
				note_build(matching, shared_name(matching, run, image->name),
					   image->uuid);
		}
	return matching;
}

void matching_free(struct matching *matching)
{
	if (!matching)
		return;
	free(matching->executables);
	intern_free(&matching->images);
	free(matching->builds.items);
	free(matching->names.items);
	free(matching);
}

void matching_program_names(const struct matching *matching, struct str names[2])
{
	if (matching->executables[0].size &&
	    !str_eq(matching->executables[0], matching->executable)) {
		names[0] = matching->executables[0];
		names[1] = matching->executable;
	}
}

static struct str field_at(struct str key, size_t place)
{
	if (place == NO_COLUMN)
		return STR("");
	while (place--)
		str_cut(&key, '\t');
	return str_cut(&key, '\t');
}

/* A bare address moves from run to run, whatever the build. */
static bool offsets_compare(const struct matching *matching, struct str image)
{
	uint32_t number = intern_find(&matching->images, image);

	return number != INTERN_ABSENT && !matching->builds.items[number].differs;
}

enum match matching_key(const struct matching *matching, size_t run, struct str key,
			struct buf *shared)
{
	struct function function = {field_at(key, matching->function_place),
				    field_at(key, matching->image_place)};
	struct str image = shared_name(matching, run, function.image);
	bool unnamed = function_is_unnamed(&function);
	bool pooled = unnamed && !offsets_compare(matching, image);

	shared->size = 0;
	for (size_t i = 0; i < matching->names.count; i++) {
		struct str name = matching->names.items[i];
		struct str field = str_cut(&key, '\t');

		if (i)
			buf_add_char(shared, '\t');
		if (i == matching->function_place && pooled) {
			field = STR(UNNAMED);
		} else if (i == matching->function_place && unnamed && !str_starts(field, "0x")) {
			buf_add(shared, image);
			field = str_skip(field, function.image.size);
		} else if (i == matching->image_place || str_eq(name, STR("process"))) {
			field = shared_name(matching, run, field);
		} else if (str_eq(name, STR("pc")) && !offsets_compare(matching, image)) {
			field = STR("");
		}
		buf_add(shared, field);
	}
	if (str_eq(function.name, STR(UNNAMED)) && offsets_compare(matching, image))
		return MATCH_NOTHING;
	return pooled ? MATCH_POOLED : MATCH_WHOLE;
}
