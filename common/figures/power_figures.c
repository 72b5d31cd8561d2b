/* What is known of the tables of Power Profiler and Activity Monitor. */
#include "figures/power_parts.h"

const char *const power_tables[POWER_TABLES] = {"ProcessSubsystemPowerImpact",
						"activity-monitor-process-live", "SystemPowerLevel",
						"device-thermal-state-intervals"};

/* clang-format off */
const struct power_figure power_figures[POWER_FIGURES] = {
	{POWER_IMPACT, "seconds", NULL, UNIT_PLAIN, METHOD_SECONDS, {"duration"}, "0"},
	{POWER_IMPACT, "cpu_avg", "cpu", UNIT_PLAIN, METHOD_MEAN, {"cpu-impact"}},
	{POWER_IMPACT, "cpu_max", NULL, UNIT_PLAIN, METHOD_MAX, {"cpu-impact"}},
	{POWER_IMPACT, "display_avg", "display", UNIT_PLAIN, METHOD_MEAN, {"display-impact"}},
	{POWER_IMPACT, "gpu_avg", "gpu", UNIT_PLAIN, METHOD_MEAN, {"gpu-impact"}},
	{POWER_IMPACT, "instructions", NULL, UNIT_COUNT, METHOD_SUM, {"cpu-instructions"}, "0"},
	{POWER_IMPACT, "instr_mps", "instr_mps", UNIT_PLAIN, METHOD_RATE,
	 {"cpu-instructions"}, "0", TRAIT_HEADLINE, 1e6},
	{POWER_IMPACT, "rx_bytes", "rx_bytes", UNIT_BYTES, METHOD_SUM,
	 {"wifi-received", "cellular-received"}, "1"},
	{POWER_IMPACT, "tx_bytes", "tx_bytes", UNIT_BYTES, METHOD_SUM,
	 {"wifi-transmitted", "cellular-transmitted"}, "1"},

	{POWER_ACTIVITY, "seconds", NULL, UNIT_PLAIN, METHOD_SECONDS, {"duration"}},
	{POWER_ACTIVITY, "cpu_pct", "cpu_pct", UNIT_PLAIN, METHOD_MEAN,
	 {"cpu-percent"}, NULL, TRAIT_HEADLINE},
	{POWER_ACTIVITY, "wakeups_per_s", "wakeups_per_s", UNIT_PLAIN, METHOD_RATE,
	 {"idle-wakeups"}, NULL, TRAIT_RUNNING},
	{POWER_ACTIVITY, "peak_footprint_bytes", "footprint_bytes", UNIT_BYTES, METHOD_MAX,
	 {"memory-physical-footprint"}},
	{POWER_ACTIVITY, "disk_read_bytes", "disk_read_bytes", UNIT_BYTES, METHOD_SUM,
	 {"disk-bytes-read"}, NULL, TRAIT_RUNNING},
	{POWER_ACTIVITY, "disk_written_bytes", "disk_written_bytes", UNIT_BYTES, METHOD_SUM,
	 {"disk-bytes-written"}, NULL, TRAIT_RUNNING},

	{POWER_SYSTEM, "system_pct_per_hour", "system_pct_per_hour", UNIT_PLAIN, METHOD_MEAN,
	 {"power-usage"}},
	{POWER_THERMAL, "thermal_state", "thermal_state", UNIT_TEXT, METHOD_MAX,
	 {"thermal-state"}, NULL, TRAIT_STATE},
};
/* clang-format on */

static const char *const thermal_states[] = {"Nominal", "Fair", "Serious", "Critical"};

amount thermal_level(struct str state)
{
	for (size_t i = 0; i < COUNT_OF(thermal_states); i++)
		if (str_eq_nocase(state, str_of(thermal_states[i])))
			return i * AMOUNT_ONE;
	return AMOUNT_NONE;
}

static const struct power_figure *find_figure(struct str name)
{
	for (size_t i = 0; i < POWER_FIGURES; i++)
		if (str_is(name, power_figures[i].name))
			return &power_figures[i];
	return NULL;
}

bool power_has_figure(struct str name)
{
	return find_figure(name) != NULL;
}

bool power_is_traffic(struct str column)
{
	const struct power_figure *figure = find_figure(column);

	return figure && figure->method == METHOD_SUM && figure->unit == UNIT_BYTES;
}

bool power_is_level(struct str column)
{
	const struct power_figure *figure = find_figure(column);

	return figure && figure->method != METHOD_SECONDS && figure->method != METHOD_SUM &&
	       !(figure->traits & TRAIT_STATE);
}

struct str power_headline(const struct view *view)
{
	for (size_t i = 0; i < view->columns.count; i++) {
		const struct power_figure *figure = find_figure(view->columns.items[i].name);

		if (figure && (figure->traits & TRAIT_HEADLINE))
			return str_of(figure->name);
	}
	return STR("");
}

void power_describe_column(struct view_column *column)
{
	const struct power_figure *figure = find_figure(column->name);

	column->unit = figure ? figure->unit : UNIT_TEXT;
	column->style = figure && figure->method == METHOD_SUM ? STYLE_DIM : 0;
}

amount tally_result(const struct power_tally *tally, const struct power_figure *figure)
{
	if (!tally->measured)
		return AMOUNT_NONE;
	if (figure->method == METHOD_SUM || figure->method == METHOD_MAX)
		return figure->method == METHOD_SUM ? tally->sum : tally->max;
	if (figure->method == METHOD_SECONDS)
		return amount_of_real(tally->ns / 1e9);

	/* Billionths per nanosecond equal whole units per second. */
	double total = figure->method == METHOD_MEAN ? tally->weighted : (double)tally->sum;
	double ns = tally->ns * (figure->divisor > 0 ? figure->divisor : 1);

	return ns > 0 ? amount_of_real(total / ns) : AMOUNT_NONE;
}

void power_add_cell(struct view *view, const struct power_figure *figure, amount value)
{
	if (value != AMOUNT_NONE && (figure->traits & TRAIT_STATE))
		view_text(view, str_of(thermal_states[(size_t)(value / AMOUNT_ONE)]));
	else
		view_amount(view, value, power_decimals(figure), true);
}
