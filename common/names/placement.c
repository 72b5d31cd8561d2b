#include "names/placement.h"

#include "base/buf.h"
#include "base/number.h"
#include "table/escape.h"

bool check_no_other_build(const struct finder *finder, struct str name, struct uuid uuid,
			  struct error *error)
{
	struct buf offered = {0};
	const char *path = NULL;

	for (size_t i = 0; i < finder_count(finder) && uuid_is_known(uuid); i++) {
		const struct binary_info *info = binary_info(finder_at(finder, i));

		if (info->argument && str_eq(escape_keep(info->name), name)) {
			path = path ? path : info->path;
			buf_printf(&offered, "%s%s (%s)", offered.size ? " and " : "",
				   uuid_format(info->uuid).text, info->arch);
		}
	}
	if (path)
		fail(error,
		     "%s: its UUID is %s, but the recorded %.*s has %s; give the build that was "
		     "recorded",
		     path, buf_cstr(&offered), STR_ARG(name), uuid_format(uuid).text);
	buf_free(&offered);
	return !path;
}

static void place(struct placement *placement, const struct binary_info *info, uint64_t address,
		  struct str pid)
{
	LIST_PUSH(placement->images,
		  (struct placed_image){image_keep(info->name, info->uuid), address,
					info->text_size,
					pid.size ? intern_add(&placement->pids, pid) + 1 : 0});
}

bool placement_add_recorded(struct placement *placement, const struct finder *finder,
			    const struct image_loads *loads, struct error *error)
{
	for (size_t i = 0; i < loads->count; i++) {
		const struct image_load *load = &loads->items[i];
		const struct binary *binary = finder_by_uuid(finder, load->uuid);

		if (binary)
			place(placement, binary_info(binary), load->address, load->pid);
		else if (!check_no_other_build(finder, load->name, load->uuid, error))
			return false;
	}
	return true;
}

bool placement_add_given(struct placement *placement, const struct finder *finder, const char *text,
			 const char *arch, struct error *error)
{
	const char *equals = strrchr(text, '=');
	struct str name = str_between(text, equals ? equals : text);
	const struct binary_info *chosen = NULL;
	uint64_t address;

	if (!parse_hex(str_of(equals ? equals + 1 : text), &address))
		return fail(error, "--load-address takes [IMAGE=]ADDRESS in hexadecimal, not '%s'",
			    text);
	for (size_t i = 0; i < finder_count(finder); i++) {
		const struct binary_info *info = binary_info(finder_at(finder, i));
		bool named = name.size ? str_eq(info->name, name) || str_is(name, info->path)
				       : info->argument != 0;

		if (!named || (arch && strcmp(info->arch, arch) != 0) ||
		    (chosen && chosen->argument && !info->argument))
			continue;
		if (chosen && str_eq(chosen->name, info->name) &&
		    strcmp(chosen->arch, info->arch) != 0)
			return fail(error, "%s has both %s and %s; say with --arch which one ran",
				    info->path, chosen->arch, info->arch);
		if (chosen)
			return fail(error,
				    "--load-address %s could mean %s or %s; give one of them, or "
				    "write IMAGE=ADDRESS",
				    text, chosen->path, info->path);
		chosen = info;
	}
	if (!chosen)
		return fail(error,
			    "--load-address %s: no such binary was given%s%s; add it with --binary",
			    text, arch ? " for " : "", arch ? arch : "");
	place(placement, chosen, address, STR(""));
	return true;
}

void placement_free(struct placement *placement)
{
	free(placement->images.items);
	intern_free(&placement->pids);
}

uint32_t placement_process(const struct placement *placement, struct str pid)
{
	return intern_find(&placement->pids, pid) + 1;
}

const struct placed_image *placement_find(const struct placement *placement, uint32_t process,
					  uint64_t address)
{
	/* A later load replaces an earlier one at its address. */
	for (size_t i = placement->images.count; i-- > 0;) {
		const struct placed_image *placed = &placement->images.items[i];

		if (address - placed->start < placed->size &&
		    (!placed->process || placed->process == process))
			return placed;
	}
	return NULL;
}
