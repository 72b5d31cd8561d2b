/* The identity of one build of an image. All zeros means unknown. */
#ifndef XT_BASE_UUID_H
#define XT_BASE_UUID_H

#include <stdint.h>

#include "base/str.h"

struct uuid {
	uint8_t bytes[16];
};

struct uuid_text {
	char text[37];
};

/* 32 hexadecimal digits, with or without dashes. */
bool uuid_parse(struct str text, struct uuid *uuid);
/* Upper case with dashes, as Apple's tools print it. */
struct uuid_text uuid_format(struct uuid uuid);

static inline bool uuid_eq(struct uuid a, struct uuid b)
{
	return memcmp(a.bytes, b.bytes, sizeof(a.bytes)) == 0;
}

static inline bool uuid_is_known(struct uuid uuid)
{
	return !uuid_eq(uuid, (struct uuid){{0}});
}

#endif
