#include "poll/lines.h"

#include "base/date.h"
#include "base/utf8.h"
#include "poll/body.h"
#include "table/terminal.h"

void snapshot_add_json(struct buf *to, const struct snapshot *snapshot)
{
	struct buf errors = {0};

	buf_add(to, STR("{\"ts\":\""));
	buf_add_date(to, snapshot->time_ns, 3);
	buf_add(to, STR("\","));
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct poll_answer *answer = &snapshot->answers[i];

		body_add_string(to, str_of(answer->name));
		buf_add_char(to, ':');
		buf_add(to, answer->error.message ? STR("null") : buf_str(&answer->body));
		buf_add_char(to, ',');
		if (!answer->error.message)
			continue;
		buf_add_item(&errors, ",", STR("{\"name\":"));
		body_add_string(&errors, str_of(answer->name));
		buf_add(&errors, STR(",\"error\":"));
		body_add_string(&errors, str_of(answer->error.message));
		buf_add_char(&errors, '}');
	}
	buf_printf(to, "\"errors\":[%s]}\n", buf_cstr(&errors));
	buf_free(&errors);
}

void snapshot_add_log(struct buf *to, const struct snapshot *snapshot)
{
	struct buf text = {0};
	size_t widest = 0;

	for (size_t i = 0; i < snapshot->count; i++) {
		size_t width = text_width(str_of(snapshot->answers[i].name));

		widest = width > widest ? width : widest;
	}
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct poll_answer *answer = &snapshot->answers[i];

		text.size = 0;
		if (answer->error.message)
			buf_printf(&text, "FAILED: %s", answer->error.message);
		else
			body_add_fields(&text, buf_str(&answer->body));
		buf_add_date(to, snapshot->time_ns, 3);
		buf_printf(to, "  %s  ", answer->name);
		buf_repeat(to, STR(" "), widest - text_width(str_of(answer->name)));
		utf8_add_printable(to, buf_str(&text));
		buf_add_char(to, '\n');
	}
	buf_free(&text);
}
