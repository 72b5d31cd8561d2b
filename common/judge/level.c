#include "judge/level.h"

#include "base/buf.h"

/* A smaller level without a unit is more likely meant as ms or s than as nanoseconds. */
enum { LEAST_BARE_NS = 1000000 };

static struct scale scale_of(const struct rule *rule, const struct gauged *gauged)
{
	struct scale scale = scale_of_unit(gauged->unit);
	struct str named = unit_of_name(rule->subject);

	/* A rate of anything may be given in any unit. */
	return scale.dimension || str_is(named, "count/s") ? scale : scale_of_unit(named);
}

/*
 * Whether the user could not tell from the rule that the level would be nanoseconds. Where the
 * table does not say, a small value is taken to be in the unit that the user means.
 */
static bool needs_unit(const struct rule *rule, const struct level *level,
		       const struct gauged *gauged)
{
	struct scale scale = scale_of(rule, gauged);

	if (level->scale.dimension || level->value <= 0 ||
	    level->value >= LEAST_BARE_NS * AMOUNT_ONE ||
	    (!gauged->unit.size && !gauged->is_exported &&
	     gauged->value < LEAST_BARE_NS * AMOUNT_ONE))
		return false;
	if (!scale.dimension)
		return gauged->is_unknown_weight;
	return scale.dimension == DIMENSION_TIME && scale.factor == 1 &&
	       !str_ends(rule->subject, "_ns");
}

static bool test(const struct rule *rule, const struct level *level, const struct gauged *gauged,
		 bool *holds, struct error *error)
{
	static const char *const dimensions[] = {"", "a count", "a time", "a size", "a percentage"};
	enum dimension wanted = level->scale.dimension;
	struct scale scale = scale_of(rule, gauged);
	amount value = gauged->value;

	*holds = true;
	if (!level->given)
		return true;
	if (!level->is_number) {
		*holds = rule->good & (str_eq(gauged->text, level->text) ? EQUAL : ABOVE);
		return true;
	}
	if (needs_unit(rule, level, gauged))
		return fail(error, "%.*s %s a time, so give the level a unit, as in %.*sms%s",
			    STR_ARG(rule->subject), scale.dimension ? "is" : "may be",
			    STR_ARG(level->text),
			    scale.dimension ? "" : "; a count takes k, M or G");
	if (wanted && scale.dimension && wanted != scale.dimension)
		return fail(error, "%.*s is %s, but %.*s is %s", STR_ARG(rule->subject),
			    dimensions[scale.dimension], STR_ARG(level->text), dimensions[wanted]);
	if (wanted > DIMENSION_COUNT && gauged->unit.size && !scale_of_unit(gauged->unit).dimension)
		return fail(error,
			    "%.*s is in \"%.*s\", which is no unit that xt knows; give the level "
			    "without one",
			    STR_ARG(rule->subject), STR_ARG(gauged->unit));
	if (wanted == DIMENSION_PERCENT && !scale.dimension)
		return fail(error, "%.*s is not a percentage; those have names that end in _pct",
			    STR_ARG(rule->subject));
	if (wanted && !amount_scale(&value, scale.factor))
		return fail(error, "%.*s is too large", STR_ARG(gauged->text));
	*holds = rule->good & (value < level->value ? BELOW : value > level->value ? ABOVE : EQUAL);
	return true;
}

bool level_test(const struct rule *rule, const struct gauged *gauged, enum result *result,
		struct error *error)
{
	bool allowed = false;
	bool quiet = false;

	if (!test(rule, &rule->failure, gauged, &allowed, error) ||
	    !test(rule, &rule->warning, gauged, &quiet, error))
		return false;
	*result = !allowed ? RESULT_FAIL : quiet ? RESULT_PASS : RESULT_WARN;
	return true;
}

struct str level_unit(const struct rule *rule, struct str stated)
{
	const struct level *level = rule->failure.given ? &rule->failure : &rule->warning;
	struct str named = unit_of_name(rule->subject);

	if (stated.size || !level->is_number)
		return stated;
	if (scale_of(rule, &(struct gauged){0}).dimension)
		return named;
	return unit_name(level->scale.dimension == DIMENSION_TIME   ? UNIT_NS
			 : level->scale.dimension == DIMENSION_SIZE ? UNIT_BYTES
								    : UNIT_PLAIN);
}
