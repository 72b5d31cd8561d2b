#include "sample/stored_secrets.h"

#include "base/secrets.h"

struct str stored_name_masked(struct str field)
{
	static struct buf raw;
	static struct buf masked;

	if (!secrets_may_be_in_urls(field))
		return field;
	raw.size = 0;
	unescape_add(&raw, field);

	struct str name = secrets_mask_urls(&masked, buf_str(&raw));

	return name.data == raw.data ? field : escape_keep(name);
}

struct str stored_frames_masked(struct buf *scratch, struct str field)
{
	if (!secrets_may_be_in_urls(field))
		return field;
	scratch->size = 0;
	for (struct str rest = field; rest.size;) {
		size_t left = rest.size;
		struct str frame = str_cut(&rest, ';'), name = stored_name_masked(frame);

		for (size_t i = 0; i < name.size; i++)
			buf_add(scratch, name.data[i] == ';' ? STR("\\x3b")
							     : (struct str){name.data + i, 1});
		if (frame.size < left)
			buf_add_char(scratch, ';');
	}
	return buf_str(scratch);
}
