#include "binary/finder.h"

#include "base/intern.h"
#include "base/program.h"
#include "binary/binary_parts.h"
#include "binary/layout.h"

struct binary_file {
	char *path;
	struct str bytes;
	struct macho_slices slices;
};

struct finder {
	LIST(struct binary_file *) files;
	LIST(struct binary *) binaries;
	struct intern uuids;
	LIST(struct binary *) by_uuid; /* by the number of the UUID */
};

static void close_file(struct binary_file *file)
{
	macho_slices_free(&file->slices);
	file_unmap(file->bytes);
	free(file->path);
	free(file);
}

static bool is_linked(const struct macho *macho, struct error *error)
{
	if (macho->type == MACHO_OBJECT || macho->type == MACHO_CORE)
		return fail(error, "%s; give the executable or library that was recorded",
			    macho->type == MACHO_OBJECT ? "an object file" : "a core dump");
	return true;
}

static bool is_dsym(const struct binary_file *file)
{
	return file->slices.items[0].type == MACHO_DSYM;
}

/* The finder keeps the file. */
static const struct binary_file *open_file(struct finder *finder, const char *path,
					   struct error *error)
{
	struct binary_file *file = NEW(struct binary_file);

	file->path = str_dup(str_of(path));
	if (file_map(path, &file->bytes, error) && macho_read(file->bytes, &file->slices, error) &&
	    is_linked(&file->slices.items[0], error)) {
		LIST_PUSH(finder->files, file);
		return file;
	}
	error_prefix(error, "%s", path);
	close_file(file);
	return NULL;
}

static const struct binary_file *open_quietly(struct finder *finder, const char *path)
{
	struct error ignored = {0};
	const struct binary_file *file = open_file(finder, path, &ignored);

	error_clear(&ignored);
	return file;
}

struct binary *finder_by_uuid(const struct finder *finder, struct uuid uuid)
{
	uint32_t number = intern_find(&finder->uuids, KEY_OF(uuid));

	return number == INTERN_ABSENT ? NULL : finder->by_uuid.items[number];
}

static struct binary *binary_for(struct finder *finder, struct uuid uuid)
{
	struct binary *binary = finder_by_uuid(finder, uuid);

	if (binary)
		return binary;
	binary = NEW(struct binary);
	LIST_PUSH(finder->binaries, binary);
	if (uuid_is_known(uuid)) {
		intern_add(&finder->uuids, KEY_OF(uuid));
		LIST_PUSH(finder->by_uuid, binary);
	}
	return binary;
}

/* `file` may be NULL, and then the result is false. */
static bool add_file(struct finder *finder, const struct binary_file *file, size_t argument)
{
	for (size_t i = 0; file && i < file->slices.count; i++) {
		const struct macho *slice = &file->slices.items[i];
		struct binary *binary = binary_for(finder, slice->uuid);

		binary_add_part(binary, (struct binary_part){slice, file->path});
		if (!binary->info.argument)
			binary->info.argument = argument;
	}
	return file;
}

static void add_folder(struct finder *finder, const char *folder)
{
	struct names paths = {0};

	layout_walk(folder, &paths);
	for (size_t i = 0; i < paths.count; i++)
		if (macho_may_be_at(paths.items[i]))
			add_file(finder, open_quietly(finder, paths.items[i]), 0);
	names_free(&paths);
}

/* Where the image is not named after its bundle, it is the executable there, or the only image. */
static const struct binary_file *guess_main_image(struct finder *finder, const struct names *paths)
{
	const struct binary_file *best = NULL;

	for (size_t i = 0; i < paths->count && !(best && best->slices.items[0].is_executable);
	     i++) {
		const struct binary_file *file = open_quietly(finder, paths->items[i]);

		if (file && (!best || file->slices.items[0].is_executable))
			best = file;
	}
	return best;
}

static bool add_bundle(struct finder *finder, const char *path, size_t argument,
		       struct error *error)
{
	struct names paths = {0};
	const struct binary_file *image = layout_main_images(path, &paths)
						  ? open_file(finder, paths.items[0], error)
						  : guess_main_image(finder, &paths);

	names_free(&paths);
	if (!add_file(finder, image, argument))
		return fail(error, "%s: no Mach-O image where a bundle keeps its own; try --search",
			    path);
	add_folder(finder, path);
	return true;
}

static bool add_dsym_folder(struct finder *finder, const char *path, size_t argument,
			    struct error *error)
{
	struct names paths = {0};
	bool added = true;

	layout_dwarf_files(path, &paths);
	if (!paths.count && str_ends(path_base(str_of(path)), ".dSYM"))
		added = fail(error, "%s: nothing in Contents/Resources/DWARF; run dsymutil again",
			     path);
	else if (!paths.count)
		added = fail(error, "%s: a folder, but no .app, .framework or .dSYM; try --search",
			     path);
	for (size_t i = 0; added && i < paths.count; i++)
		added = add_file(finder, open_file(finder, paths.items[i], error), argument);
	names_free(&paths);
	return added;
}

static bool add_named(struct finder *finder, const char *path, size_t argument, bool as_dsym,
		      struct error *error)
{
	bool is_folder = path_is_directory(path);
	bool is_bundle = is_folder && layout_is_bundle(str_of(path));
	const struct binary_file *file = is_folder ? NULL : open_file(finder, path, error);

	if (as_dsym && (is_bundle || (file && !is_dsym(file))))
		return fail(error, "%s: not a dSYM; give it with --binary", path);
	if (is_bundle)
		return add_bundle(finder, path, argument, error);
	if (is_folder)
		return add_dsym_folder(finder, path, argument, error);
	return add_file(finder, file, argument);
}

/* Whether the dSYM is called after the image, by its DWARF file or by the folder around that. */
static bool is_named_after(const struct binary *dsym, const struct binary *image)
{
	struct str name = image->info.name;
	char *folder = format_new("/%.*s.dSYM/", STR_ARG(name));
	bool named = str_eq(dsym->info.name, name) || strstr(dsym->info.path, folder) ||
		     str_starts(str_of(dsym->info.path), folder + 1);

	free(folder);
	return named;
}

/* The image that a dSYM seems meant for, if none of the dSYM's slices has found its own. */
static const struct binary *mismatched_image(const struct finder *finder, const struct binary *dsym)
{
	const struct binary *meant = NULL;

	for (size_t i = 0; i < finder->binaries.count; i++) {
		const struct binary *other = finder->binaries.items[i];

		if (!other->image.macho)
			continue;
		if (other->dsym.path == dsym->dsym.path)
			return NULL;
		if (is_named_after(dsym, other) &&
		    (!meant || strcmp(other->info.arch, dsym->info.arch) == 0))
			meant = other;
	}
	return meant;
}

static bool check_named_dsyms(const struct finder *finder, struct error *error)
{
	for (size_t i = 0; i < finder->binaries.count; i++) {
		const struct binary *dsym = finder->binaries.items[i];
		bool is_alone = dsym->info.argument && !dsym->image.macho;
		const struct binary *image = is_alone ? mismatched_image(finder, dsym) : NULL;

		if (image)
			return fail(error,
				    "%s: its UUID is %s (%s), but that of %s is %s (%s); give the "
				    "dSYM of the same build",
				    dsym->info.path, uuid_format(dsym->info.uuid).text,
				    dsym->info.arch, image->info.path,
				    uuid_format(image->info.uuid).text, image->info.arch);
	}
	return true;
}

static bool has_image(const struct finder *finder, struct uuid uuid)
{
	const struct binary *binary = finder_by_uuid(finder, uuid);

	return binary && binary->image.macho;
}

/* Pairs the image with its dSYM, if that is among `paths`. Returns one that belongs to no image. */
static struct binary_part try_dsyms(struct finder *finder, struct binary *binary,
				    const struct names *paths, struct error *unreadable)
{
	struct binary_part stale = {0};

	for (size_t i = 0; i < paths->count && !binary->dsym.macho; i++) {
		struct error error = {0};
		const struct binary_file *file = open_file(finder, paths->items[i], &error);

		if (error.message)
			error_set(unreadable, ERROR_PLAIN, "%s", error.message);
		error_clear(&error);
		for (size_t j = 0; file && is_dsym(file) && j < file->slices.count; j++) {
			struct binary_part part = {&file->slices.items[j], file->path};

			if (uuid_eq(part.macho->uuid, binary->info.uuid))
				binary_add_part(binary, part);
			else if (!stale.macho && strcmp(part.macho->arch, binary->info.arch) == 0 &&
				 !has_image(finder, part.macho->uuid))
				stale = part;
		}
	}
	return stale;
}

static void find_dsym_beside(struct finder *finder, struct binary *binary)
{
	const struct binary_info *info = &binary->info;
	struct error unreadable = {0};
	struct error ignored = {0};
	struct names beside = {0};
	struct names cargo = {0};

	layout_dsyms_beside(info->path, &beside);

	struct binary_part stale = try_dsyms(finder, binary, &beside, &unreadable);

	if (!info->dsym_path)
		layout_cargo_dsyms(info->path, &cargo);
	try_dsyms(finder, binary, &cargo, &ignored);
	if (!info->dsym_path && stale.macho)
		note("%s: stale, and not used: its UUID is %s, but that of %s (%s) is %s; run "
		     "dsymutil again",
		     stale.path, uuid_format(stale.macho->uuid).text, info->path, info->arch,
		     uuid_format(info->uuid).text);
	else if (!info->dsym_path && unreadable.message)
		note("%s (going on without this dSYM)", unreadable.message);
	error_clear(&unreadable);
	error_clear(&ignored);
	names_free(&beside);
	names_free(&cargo);
}

static void put_named_first(struct finder *finder)
{
	struct binary **binaries = finder->binaries.items;
	size_t named = 0;

	for (size_t i = 0; i < finder->binaries.count; i++) {
		struct binary *binary = binaries[i];

		if (!binary->info.argument)
			continue;
		memmove((void *)&binaries[named + 1], (void *)&binaries[named],
			(i - named) * sizeof(*binaries));
		binaries[named++] = binary;
	}
}

static bool add_all(struct finder *finder, const struct finder_options *options,
		    struct error *error)
{
	size_t argument = 0;

	for (size_t i = 0; i < options->binaries.count; i++)
		if (!add_named(finder, options->binaries.items[i], ++argument, false, error))
			return false;
	for (size_t i = 0; i < options->dsyms.count; i++)
		if (!add_named(finder, options->dsyms.items[i], ++argument, true, error))
			return false;
	if (!check_named_dsyms(finder, error))
		return false;

	size_t given = finder->binaries.count;

	for (size_t i = 0; i < options->folders.count; i++) {
		const char *folder = options->folders.items[i];
		struct names entries;

		if (!directory_list(folder, &entries, error)) {
			error_prefix(error, "%s", folder);
			return false;
		}
		names_free(&entries);
		add_folder(finder, folder);
	}
	for (size_t i = 0; i < given; i++) {
		struct binary *binary = finder->binaries.items[i];

		if (!binary->dsym.macho && uuid_is_known(binary->info.uuid))
			find_dsym_beside(finder, binary);
	}
	for (size_t i = 0; i < finder->binaries.count; i++)
		finder->binaries.items[i]->object_folders = options->folders;
	put_named_first(finder);
	return true;
}

struct finder *finder_open(const struct finder_options *options, struct error *error)
{
	struct finder *finder = NEW(struct finder);

	if (add_all(finder, options, error))
		return finder;
	finder_close(finder);
	return NULL;
}

void finder_close(struct finder *finder)
{
	if (!finder)
		return;
	for (size_t i = 0; i < finder->binaries.count; i++)
		binary_free(finder->binaries.items[i]);
	for (size_t i = 0; i < finder->files.count; i++)
		close_file(finder->files.items[i]);
	free((void *)finder->binaries.items);
	free((void *)finder->files.items);
	free((void *)finder->by_uuid.items);
	intern_free(&finder->uuids);
	free(finder);
}

size_t finder_count(const struct finder *finder)
{
	return finder->binaries.count;
}

struct binary *finder_at(const struct finder *finder, size_t index)
{
	return finder->binaries.items[index];
}
