#include "record/keep_binary.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/program.h"
#include "binary/layout.h"
#include "binary/macho.h"
#include "names/app_images.h"

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#endif

enum { STAB_OBJECT = 0x66 };

struct keeper {
	char *folder;
	struct intern copied; /* the sources */
	struct intern images; /* their real paths */
};

struct mapped_image {
	struct str bytes;
	struct macho_slices slices; /* none unless it is Mach-O */
};

static struct mapped_image image_read(const char *path)
{
	struct error ignored = {0};
	struct mapped_image image = {0};

	if (file_map(path, &image.bytes, &ignored))
		macho_read(image.bytes, &image.slices, &ignored);
	error_clear(&ignored);
	return image;
}

static void image_free(struct mapped_image *image)
{
	macho_slices_free(&image->slices);
	file_unmap(image->bytes);
}

/* False if the name is taken. The time is kept, as it shows which build an object is from. */
static bool copy_as(const struct keeper *keeper, const char *source, struct str name)
{
	char *path = format_new("%s/%.*s", keeper->folder, STR_ARG(name));
	int from = open(source, O_RDONLY | O_CLOEXEC);
	int to = -1;
	struct stat status;

	if (from >= 0 && fstat(from, &status) == 0 && make_parents(path))
		to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0777);

	bool taken = from >= 0 && to < 0 && (errno == EEXIST || errno == ENOTDIR);

	if (!taken && (to < 0 || !copy_rest(from, to) ||
		       futimens(to, (struct timespec[]){status.st_atim, status.st_mtim}) != 0)) {
		note("cannot keep a copy of %s: %s", source, strerror(errno));
		unlink(path);
	}
	if (from >= 0)
		close(from);
	if (to >= 0)
		close(to);
	free(path);
	return !taken;
}

/* Readers try every ending of the path that they know, so the shortest that is free will do. */
static void copy_by_ending(struct keeper *keeper, const char *source, struct str known)
{
	size_t count = keeper->copied.count;

	if (intern_add(&keeper->copied, str_of(source)) < count)
		return;
	for (size_t at = known.size; at--;) {
		struct str ending = str_skip(known, at);

		if (ending.data[0] == '/' || (at && known.data[at - 1] != '/'))
			continue;
		if (str_starts(ending, "../"))
			break;
		if (copy_as(keeper, source, ending))
			return;
	}
	note("cannot keep a copy of %s: another file has its name", source);
}

static bool is_dsym_of(const struct mapped_image *image, const char *path)
{
	struct mapped_image dsym = image_read(path);
	bool found = false;

	for (size_t i = 0; i < image->slices.count; i++)
		for (size_t j = 0; j < dsym.slices.count; j++)
			found |= memcmp(&image->slices.items[i].uuid, &dsym.slices.items[j].uuid,
					sizeof(struct uuid)) == 0;
	image_free(&dsym);
	return found;
}

static bool keep_dsym(struct keeper *keeper, const struct mapped_image *image, const char *path)
{
	struct str name = path_base(str_of(path));
	char *kept = format_new("%s.dSYM/Contents/Resources/DWARF/%s", name.data, name.data);
	struct names paths = {0};
	bool found = false;

	layout_dsyms_beside(path, &paths);
	layout_cargo_dsyms(path, &paths);
	for (size_t i = 0; i < paths.count && !found; i++)
		found = is_dsym_of(image, paths.items[i]) &&
			copy_as(keeper, paths.items[i], str_of(kept));
	names_free(&paths);
	free(kept);
	return found;
}

/* Whether there is such a file, where it was linked or where its folder has moved. */
static bool keep_object(struct keeper *keeper, struct str recorded, const char *image)
{
	char *path = str_dup(recorded);
	struct names moved = {0};

	if (!path_is_file(path))
		layout_moved_files(recorded, image, (struct words){0}, &moved);

	const char *source = moved.count ? moved.items[0] : path;
	bool found = path_is_file(source);

	if (found)
		copy_by_ending(keeper, source, recorded);
	names_free(&moved);
	free(path);
	return found;
}

static void keep_objects(struct keeper *keeper, const struct macho *slice, const char *image)
{
	for (struct cursor table = cursor_over(slice->symbols); cursor_left(&table);) {
		struct macho_symbol stab = macho_next_symbol(&table);
		struct str path =
			stab.type == STAB_OBJECT ? macho_symbol_name(slice, stab) : STR("");

		/* In "lib.a(x.o)" the file is the library, and either name may have brackets. */
		while (path.size && !keep_object(keeper, path, image)) {
			const char *bracket = str_find_last(path, STR("("));

			path.size = bracket ? (size_t)(bracket - path.data) : 0;
		}
	}
}

/* Where objcopy and dwp put what they split from an ELF file. */
static void keep_split_parts(struct keeper *keeper, const char *path)
{
	static const char *const endings[] = {".debug", ".dwp"};

	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		char *part = format_new("%s%s", path, endings[i]);

		if (path_is_file(part))
			copy_by_ending(keeper, part, str_of(part));
		free(part);
	}
}

static void keep_image(struct keeper *keeper, const char *path)
{
	char *real = realpath(path, NULL);
	size_t count = keeper->images.count;
	bool is_kept = intern_add(&keeper->images, str_of(real ? real : path)) < count;

	free(real);
	if (is_kept)
		return;

	struct mapped_image image = image_read(path);

	copy_by_ending(keeper, path, str_of(path));
	if (!image.slices.count)
		keep_split_parts(keeper, path);
	else if (!keep_dsym(keeper, &image, path))
		for (size_t i = 0; i < image.slices.count; i++)
			keep_objects(keeper, &image.slices.items[i], path);
	image_free(&image);
}

static void keep_place(struct keeper *keeper, const char *path)
{
	struct names files = {0};

	if (path_is_file(path))
		keep_image(keeper, path);
	else if (layout_is_bundle(str_of(path)))
		layout_walk(path, &files);
	for (size_t i = 0; i < files.count; i++)
		if (macho_may_be_at(files.items[i]))
			keep_image(keeper, files.items[i]);
	names_free(&files);
}

void keep_binary(struct new_run *run, const char *program)
{
	struct keeper keeper = {new_run_file(run, RUN_BINARIES)};
	struct names places = {0};

	keep_place(&keeper, program);
	app_images_add(program, &places);
	for (size_t i = 0; i < places.count; i++)
		keep_place(&keeper, places.items[i]);
	names_free(&places);
	intern_free(&keeper.images);
	intern_free(&keeper.copied);
	free(keeper.folder);
}
