#include "binary/layout.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/buf.h"
#include "base/intern.h"

static const char *const bundle_endings[] = {
	".app",	   ".framework", ".appex",     ".xpc",
	".bundle", ".plugin",	 ".xctest",    ".systemextension",
	".kext",   ".dext",	 ".component", ".vst",
	".vst3",   ".clap",	 ".prefPane",  ".saver",
	NULL,
};

/* For macOS, for a macOS framework, and for iOS. */
static const char *const image_folders[] = {
	"/Contents/MacOS", "/Versions/Current", "/Versions/A", "", NULL,
};

/* From the folder of an image or bundle: for a build, an .xcframework and an .xcarchive. */
static const char *const dsym_folders[] = {"", "dSYMs/", "../../dSYMs/", NULL};

static const char *const cargo_folders[] = {"deps", ".", NULL};

/* Build folders hold thousands of such files, so skipping them by name saves opening each. */
static const char *const other_endings[] = {
	".o",	 ".d",	   ".a",    ".c",	".h",	  ".m",		  ".cc",  ".cpp",
	".hpp",	 ".rs",	   ".rlib", ".rmeta",	".swift", ".swiftmodule", ".pcm", ".dia",
	".json", ".plist", ".png",  ".strings", ".nib",	  ".yml",	  NULL,
};

static bool ends_with_any(struct str name, const char *const *endings)
{
	while (*endings && !str_ends(name, *endings))
		endings++;
	return *endings;
}

bool layout_is_bundle(struct str path)
{
	return ends_with_any(path_base(path), bundle_endings);
}

/* What comes before the last component, with its slash. */
static struct str folder_of(struct str path)
{
	return str_between(path.data, path_base(path).data);
}

static struct str without_slashes(struct str path)
{
	struct str base = path_base(path);

	return str_between(path.data, base.data + base.size);
}

/* Empty if the folder cannot be read. */
static struct names list_quietly(const char *folder)
{
	struct error ignored = {0};
	struct names names;

	directory_list(folder, &names, &ignored);
	error_clear(&ignored);
	return names;
}

/* Takes over `path`. */
static bool add_if_file(struct names *paths, char *path)
{
	bool is_file = path_is_file(path);

	if (is_file)
		LIST_PUSH(*paths, path);
	else
		free(path);
	return is_file;
}

/* Takes over `folder`. Hidden files are skipped, as the Finder and tar leave them behind. */
static void add_files_in(struct names *paths, char *folder)
{
	struct names names = list_quietly(folder);

	for (size_t i = 0; i < names.count; i++)
		if (names.items[i][0] != '.')
			add_if_file(paths, format_new("%s/%s", folder, names.items[i]));
	names_free(&names);
	free(folder);
}

bool layout_main_images(const char *bundle, struct names *paths)
{
	struct str root = without_slashes(str_of(bundle));
	struct str name = path_base(root);
	struct str stem = str_between(name.data, str_find_last(name, STR(".")));

	for (const char *const *folder = image_folders; *folder; folder++)
		if (add_if_file(paths,
				format_new("%.*s%s/%.*s", STR_ARG(root), *folder, STR_ARG(stem))))
			return true;
	for (const char *const *folder = image_folders; *folder; folder++)
		add_files_in(paths, format_new("%.*s%s", STR_ARG(root), *folder));
	return false;
}

void layout_dwarf_files(const char *dsym, struct names *paths)
{
	struct str root = without_slashes(str_of(dsym));

	add_files_in(paths, format_new("%.*s/Contents/Resources/DWARF", STR_ARG(root)));
}

/* The nearest bundle around `path`, or nothing. */
static struct str outer_bundle(struct str path)
{
	do
		path = without_slashes(folder_of(path));
	while (path.size > 1 && !layout_is_bundle(path));
	return path.size > 1 ? path : STR("");
}

/* The dSYM of an embedded framework lies beside the application, and not beside the framework. */
static void add_dsyms_around(struct str image, struct names *paths)
{
	for (struct str named = image; named.size; named = outer_bundle(named))
		for (struct str near = named; near.size; near = outer_bundle(near))
			for (const char *const *folder = dsym_folders; *folder; folder++) {
				struct str parent = folder_of(near);
				struct str name = path_base(named);
				char *dsym = format_new("%.*s%s%.*s.dSYM", STR_ARG(parent), *folder,
							STR_ARG(name));

				/* "dsymutil --flat" writes a file. */
				layout_dwarf_files(dsym, paths);
				add_if_file(paths, dsym);
			}
}

void layout_dsyms_beside(const char *image, struct names *paths)
{
	char *real = realpath(image, NULL);

	add_dsyms_around(str_of(image), paths);
	if (real)
		add_dsyms_around(str_of(real), paths);
	free(real);
}

/* "my-tool" is built as "my_tool-HASH", and "libfoo.dylib" keeps its name. */
static bool is_cargo_dsym(struct str entry, struct str name)
{
	if (entry.size <= name.size || !str_ends(entry, ".dSYM"))
		return false;
	for (size_t i = 0; i < name.size; i++)
		if (entry.data[i] != name.data[i] && (entry.data[i] != '_' || name.data[i] != '-'))
			return false;
	return entry.data[name.size] == '-' || entry.data[name.size] == '.';
}

void layout_cargo_dsyms(const char *image, struct names *paths)
{
	struct str parent = folder_of(str_of(image));

	for (const char *const *inner = cargo_folders; *inner; inner++) {
		char *folder = format_new("%.*s%s", STR_ARG(parent), *inner);
		struct names names = list_quietly(folder);

		for (size_t i = 0; i < names.count; i++)
			if (is_cargo_dsym(str_of(names.items[i]), path_base(str_of(image)))) {
				char *dsym = format_new("%s/%s", folder, names.items[i]);

				layout_dwarf_files(dsym, paths);
				free(dsym);
			}
		names_free(&names);
		free(folder);
	}
}

static void add_endings(struct str folder, struct str recorded, struct names *paths)
{
	for (struct str ending = recorded; ending.size; str_cut(&ending, '/'))
		if (ending.data[0] != '/' && ending.size < PATH_MAX)
			add_if_file(paths,
				    format_new("%.*s/%.*s", STR_ARG(folder), STR_ARG(ending)));
}

void layout_moved_files(struct str recorded, const char *image, struct words folders,
			struct names *paths)
{
	char *real = realpath(image, NULL);

	for (struct str at = str_of(real); (at = without_slashes(folder_of(at))).size > 1;)
		add_endings(at, recorded, paths);
	for (size_t i = 0; i < folders.count; i++)
		add_endings(without_slashes(str_of(folders.items[i])), recorded, paths);
	free(real);
}

struct walk {
	struct intern seen; /* devices and inodes */
	struct names folders;
	struct names *files;
};

/* Takes over `path`. */
static void visit(struct walk *walk, char *path)
{
	struct stat status;
	size_t known = walk->seen.count;

	if (stat(path, &status) == 0 && (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode))) {
		uint64_t identity[] = {(uint64_t)status.st_dev, status.st_ino};
		struct names *list = S_ISDIR(status.st_mode) ? &walk->folders : walk->files;

		if (intern_add(&walk->seen, KEY_OF(identity)) == known) {
			LIST_PUSH(*list, path);
			return;
		}
	}
	free(path);
}

void layout_walk(const char *folder, struct names *paths)
{
	struct walk walk = {.files = paths};

	visit(&walk, str_dup(without_slashes(str_of(folder))));
	for (size_t next = 0; next < walk.folders.count; next++) {
		const char *parent = walk.folders.items[next];
		struct names names = list_quietly(parent);

		for (size_t i = 0; i < names.count; i++) {
			char *path = format_new("%s/%s", parent, names.items[i]);

			/* A folder may be called "Lib.swift". */
			if (str_ends(str_of(path), "/.git") ||
			    (ends_with_any(str_of(path), other_endings) &&
			     !path_is_directory(path)))
				free(path);
			else
				visit(&walk, path);
		}
		names_free(&names);
	}
	names_free(&walk.folders);
	intern_free(&walk.seen);
}
