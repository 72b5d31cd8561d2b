#include "base/date.h"

#include <time.h>

static bool take_one_of(struct str *rest, const char *choices)
{
	if (!rest->size || !rest->data[0] || !strchr(choices, rest->data[0]))
		return false;
	*rest = str_skip(*rest, 1);
	return true;
}

static bool take_digits(struct str *rest, int count, int *value)
{
	for (*value = 0; count; count--) {
		if (!rest->size || !is_digit(rest->data[0]))
			return false;
		*value = *value * 10 + rest->data[0] - '0';
		*rest = str_skip(*rest, 1);
	}
	return true;
}

static bool take_fraction(struct str *rest, int64_t *ns)
{
	int64_t unit = NS_PER_SECOND;
	int digit;

	*ns = 0;
	if (!take_one_of(rest, ".,"))
		return true;
	while (take_digits(rest, 1, &digit))
		*ns += digit * (unit /= 10);
	return unit < NS_PER_SECOND;
}

static bool parse_zone(struct str rest, int *seconds)
{
	int sign = str_starts(rest, "-") ? -1 : 1;
	int hours;
	int minutes = 0;

	*seconds = 0;
	if (take_one_of(&rest, "Zz"))
		return !rest.size;
	if (!take_one_of(&rest, "+-") || !take_digits(&rest, 2, &hours))
		return false;
	if ((take_one_of(&rest, ":") || rest.size) && !take_digits(&rest, 2, &minutes))
		return false;
	*seconds = sign * (hours * 60 + minutes) * 60;
	return !rest.size && hours < 24 && minutes < 60;
}

bool parse_date(struct str text, int64_t *ns)
{
	struct tm parts = {0};
	int64_t fraction;
	int second;
	int zone;

	text = str_trim(text);
	if (!take_digits(&text, 4, &parts.tm_year) || !take_one_of(&text, "-") ||
	    !take_digits(&text, 2, &parts.tm_mon) || !take_one_of(&text, "-") ||
	    !take_digits(&text, 2, &parts.tm_mday) || !take_one_of(&text, "Tt ") ||
	    !take_digits(&text, 2, &parts.tm_hour) || !take_one_of(&text, ":") ||
	    !take_digits(&text, 2, &parts.tm_min) || !take_one_of(&text, ":") ||
	    !take_digits(&text, 2, &second) || !take_fraction(&text, &fraction) ||
	    !parse_zone(str_trim(text), &zone))
		return false;
	/* So that the time between any two dates, and half as much again, fits in 64 bits. */
	if (parts.tm_year < 1960 || parts.tm_year > 2139 || second > 60)
		return false;

	parts.tm_year -= 1900;
	parts.tm_mon--;

	/*
	 * timegm carries an oversized field into the next one, so an invalid date comes back
	 * changed.
	 */
	struct tm carried = parts;
	int64_t seconds = (int64_t)timegm(&carried) + second - zone;

	if (carried.tm_mon != parts.tm_mon || carried.tm_mday != parts.tm_mday ||
	    carried.tm_min != parts.tm_min)
		return false;
	*ns = seconds * NS_PER_SECOND + fraction;
	return true;
}

void buf_add_date(struct buf *buf, int64_t ns, int decimals)
{
	int64_t fraction = ns % NS_PER_SECOND;
	time_t seconds = (time_t)(ns / NS_PER_SECOND - (fraction < 0));
	struct tm parts = {0};

	gmtime_r(&seconds, &parts);
	buf_printf(buf, "%04d-%02d-%02dT%02d:%02d:%02d.%09d", parts.tm_year + 1900,
		   parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
		   (int)(fraction < 0 ? fraction + NS_PER_SECOND : fraction));
	buf->size -= (size_t)(decimals ? 9 - decimals : 10);
	buf_add_char(buf, 'Z');
}

static int64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t date_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

int64_t steady_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}
