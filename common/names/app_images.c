#include "names/app_images.h"

#include "base/buf.h"
#include "base/mem.h"
#include "binary/layout.h"

static bool add_debug_dylib(const char *stub, struct names *places)
{
	char *path = format_new("%s" DEBUG_DYLIB_ENDING, stub);
	bool found = path_is_file(path);

	if (found)
		LIST_PUSH(*places, path);
	else
		free(path);
	return found;
}

/* A library or a tool that an application only carries, as Xcode does clang, stands alone. */
static bool add_app_around(const char *executable, struct names *places)
{
	const char *ending = str_find_last(str_of(executable), STR(".app/"));

	if (!ending || str_ends(str_of(executable), ".dylib"))
		return false;

	char *app = str_dup(str_between(executable, ending + strlen(".app")));
	struct names images = {0};
	bool found = false;

	layout_main_images(app, &images);
	for (size_t i = 0; i < images.count; i++)
		found |= strcmp(images.items[i], executable) == 0;
	names_free(&images);
	if (found)
		LIST_PUSH(*places, app);
	else
		free(app);
	return found;
}

void app_images_add(const char *path, struct names *places)
{
	struct names stubs = {0};
	char *real = path_is_file(path) ? realpath(path, NULL) : NULL;

	/* A link may lead into the application, or out of it. */
	if (real && !add_debug_dylib(path, places))
		add_debug_dylib(real, places);
	if (real && !add_app_around(path, places))
		add_app_around(real, places);
	if (!real && layout_is_bundle(str_of(path)))
		layout_main_images(path, &stubs);
	for (size_t i = 0; i < stubs.count; i++)
		add_debug_dylib(stubs.items[i], places);
	names_free(&stubs);
	free(real);
}
