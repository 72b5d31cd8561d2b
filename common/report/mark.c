#include "report/mark.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/hash.h"

#define MARK_START "<!-- Written by xt-report."

void report_mark_add(struct buf *to, struct str content)
{
	buf_printf(to, MARK_START " Checksum %016" PRIx64 ". -->\n",
		   hash_bytes(content.data, content.size));
}

static enum authorship authorship_of(struct str bytes)
{
	const char *start = str_find_last(bytes, STR(MARK_START));
	struct buf expected = {0};

	if (!start)
		return NOT_A_REPORT;

	struct str mark = str_between(start, bytes.data + bytes.size);

	if (str_starts(mark, MARK_START " -->"))
		return REPORT_WITHOUT_CHECKSUM;
	report_mark_add(&expected, str_between(bytes.data, start));

	bool matches = str_eq(mark, buf_str(&expected));

	buf_free(&expected);
	return matches ? REPORT_AS_WRITTEN : REPORT_EDITED;
}

enum authorship report_authorship(const char *path)
{
	struct error unreadable = {0};
	struct str bytes = STR("");

	if (path_is_file(path))
		file_map(path, &bytes, &unreadable);

	enum authorship authorship = authorship_of(bytes);

	file_unmap(bytes);
	error_clear(&unreadable);
	return authorship;
}
