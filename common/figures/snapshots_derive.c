/* Fields that are worked out from others. */
#include <math.h>

#include "base/buf.h"
#include "figures/snapshots.h"
#include "table/escape.h"

#define FORM "write it like lag=status.a - status.b"

enum { NAMES_SHOWN = 30 };

struct term {
	char operation;		   /* that joins it to those before */
	const struct field *field; /* or NULL */
	double number;
};

struct terms {
	struct term *items;
	size_t count;
	size_t capacity;
};

static bool ends_operand(struct str rest)
{
	rest = str_trim(rest);
	return !rest.size || strchr("+-*/", rest.data[0]);
}

/* Keys may hold spaces and operators, so the longest name that fits is the one meant. */
static bool cut_operand(const struct snapshots *snapshots, struct str *text, struct term *term)
{
	char *end;

	*text = str_trim(*text);
	for (size_t size = text->size; size; size--) {
		uint32_t found =
			intern_find(&snapshots->field_names, (struct str){text->data, size});

		if (found != INTERN_ABSENT && ends_operand(str_skip(*text, size))) {
			term->field = &snapshots->fields.items[found];
			*text = str_trim(str_skip(*text, size));
			return true;
		}
	}
	if (!text->size || !is_digit(text->data[0]))
		return false;
	term->number = strtod(text->data, &end);
	*text = str_trim(str_skip(*text, (size_t)(end - text->data)));
	return ends_operand(*text);
}

static bool refuse_operand(const struct snapshots *snapshots, struct str text, struct error *error)
{
	struct buf names = {0};

	for (size_t i = 0; i < snapshots->fields.count && i <= NAMES_SHOWN; i++)
		buf_add_item(&names, ", ",
			     i < NAMES_SHOWN ? snapshots->fields.items[i].name : STR("..."));
	if (text.size)
		fail(error, "no field is called \"%.*s\"; there are %s",
		     STR_ARG(str_cut(&(struct str){text.data, text.size}, ' ')),
		     names.size ? buf_cstr(&names) : "none");
	else
		fail(error, FORM);
	buf_free(&names);
	return false;
}

static bool parse_terms(const struct snapshots *snapshots, struct str text, struct terms *terms,
			struct error *error)
{
	for (struct term term = {'+'}; cut_operand(snapshots, &text, &term);) {
		LIST_PUSH(*terms, term);
		if (!text.size)
			return true;
		term = (struct term){text.data[0]};
		text = str_skip(text, 1);
	}
	return refuse_operand(snapshots, text, error);
}

/* NAN if a field has no value then. */
static double value_at(const struct terms *terms, int64_t time)
{
	double sum = 0;
	double product = 0;

	for (const struct term *term = terms->items; term < terms->items + terms->count; term++) {
		const struct point *point = term->field ? field_point_at(term->field, time) : NULL;
		double value = point ? point->value : term->field ? (double)NAN : term->number;

		if (term->operation == '*') {
			product *= value;
		} else if (term->operation == '/') {
			product = value == 0 ? (double)NAN : product / value;
		} else {
			sum += product;
			product = term->operation == '-' ? -value : value;
		}
	}
	return sum + product;
}

bool snapshots_derive(struct snapshots *snapshots, const char *text, struct error *error)
{
	struct str formula = escape_keep(str_of(text));
	struct field field = {str_trim(str_cut(&formula, '=')), DERIVED};
	struct terms terms = {0};

	if (!field.name.size)
		fail(error, FORM);
	else if (intern_find(&snapshots->field_names, field.name) != INTERN_ABSENT)
		fail(error, "there is a field of that name already");
	else
		parse_terms(snapshots, formula, &terms, error);
	for (size_t i = 0; i < snapshots->ticks.count && !error->message; i++) {
		struct point point = {snapshots->ticks.items[i],
				      value_at(&terms, snapshots->ticks.items[i])};

		if (isfinite(point.value))
			LIST_PUSH(field.points, point);
	}
	if (field.points.count) {
		intern_add(&snapshots->field_names, field.name);
		LIST_PUSH(snapshots->fields, field);
	} else {
		fail(error, "no snapshot gives it a value");
	}
	error_prefix(error, "--derive '%s'", text);
	free(terms.items);
	return !error->message;
}
