#include "input/run_dir.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/utf8.h"

static json_t *load_metadata(const char *directory, struct error *error)
{
	char *path = format_new("%s/" RUN_METADATA, directory);
	json_t *metadata = NULL;
	json_error_t problem;
	struct str bytes;

	if (path_is_file(path) && file_map(path, &bytes, error)) {
		struct str text = without_bom(bytes);

		metadata = json_loadb(text.size ? text.data : "", text.size, 0, &problem);
		if (!metadata)
			fail(error, "line %d: %s", problem.line, problem.text);
		file_unmap(bytes);
	}
	error_prefix(error, RUN_METADATA);
	free(path);
	if (str_is(str_of(json_string_value(json_object_get(metadata, "format"))), RUN_FORMAT))
		return metadata;
	json_decref(metadata);
	return NULL;
}

bool path_is_run_dir(const char *path)
{
	struct error ignored = {0};
	json_t *metadata = load_metadata(path, &ignored);
	bool found = metadata != NULL;

	json_decref(metadata);
	error_clear(&ignored);
	return found;
}

const struct run_dir *run_dir_at(const char *path, struct error *error)
{
	static struct intern paths;
	static LIST(struct run_dir *) known;
	uint32_t number = intern_find(&paths, str_of(path));

	if (number != INTERN_ABSENT)
		return known.items[number];

	json_t *metadata = strcmp(path, "-") != 0 ? load_metadata(path, error) : NULL;
	json_int_t version = json_integer_value(json_object_get(metadata, "version"));

	if (metadata && version != RUN_VERSION)
		fail(error,
		     "it is a run directory of version %lld, and this xt knows %d; upgrade xt",
		     (long long)version, RUN_VERSION);
	if (version != RUN_VERSION) {
		json_decref(metadata);
		return NULL;
	}

	struct run_dir *run = NEW(struct run_dir);

	number = intern_add(&paths, str_of(path));
	*run = (struct run_dir){paths.items[number].data, metadata};
	LIST_PUSH(known, run);
	return run;
}

const char *run_dir_text(const struct run_dir *run, const char *key)
{
	return json_string_value(json_object_get(run->metadata, key));
}

const char *run_dir_file(const struct run_dir *run, const char *key)
{
	const char *name = run_dir_text(run, key);

	for (struct str rest = str_of(name); rest.size;)
		if (str_is(str_cut(&rest, '/'), ".."))
			return NULL;
	return name && *name ? lasting(format_new("%s/%s", run->path, name)) : NULL;
}

const char *run_dir_binaries(const struct run_dir *run)
{
	const char *path = run ? lasting(format_new("%s/" RUN_BINARIES, run->path)) : NULL;

	return path && path_is_directory(path) ? path : NULL;
}

const char *run_dir_export_path(const char *directory, const struct toc_table *table)
{
	struct str name = table ? table->schema : STR("toc");
	char *path = format_new("%s/" RUN_EXPORTS "/%.*s.xml", directory, STR_ARG(name));

	for (char *at = path + strlen(path) - name.size - strlen(".xml"); *at; at++)
		if (*at == '/')
			*at = '-';
	return lasting(path);
}
