/* What the number in a field means, which no file of a bundle says: by engineering type. */
#ifndef XT_BUNDLE_TYPES_H
#define XT_BUNDLE_TYPES_H

#include "base/str.h"

enum decoding {
	AS_UNKNOWN,
	AS_NUMBER,
	AS_BITS, /* a number that may be all ones */
	AS_FIXED_POINT,
	AS_CORE,
	/* From here on a value is or holds references. */
	AS_THREAD_NAME, /* a string in the high half */
	AS_LOCATION,	/* an image in the high half, an offset in the low */
	/* From here on it is one reference, 32 bits wide. */
	AS_STRING,
	AS_PROCESS,
	AS_THREAD,
	AS_NUMBERS,
	AS_UUID,
	AS_SYMBOL, /* a process and an address in it */
	AS_PARTS,  /* a typed array, read as one text */
	AS_ANY,	   /* a typed array of one value */
	AS_BACKTRACE,
	AS_TAGGED_BACKTRACE,
	AS_KPERF_BACKTRACE,
	AS_TEXT_BACKTRACE,
};

/* How Instruments writes a number inside a text. */
enum wording { IN_DECIMAL, IN_HEX, IN_TIME_UNITS, IN_CLOCK_TIME, IN_BYTE_UNITS, IN_YES_OR_NO };

struct value_type {
	const char *name;     /* without "XR" and "TypeID" */
	const char *exported; /* as exports spell it; empty where none has been seen */
	enum decoding decoding;
	enum wording wording;
};

/* By a name such as "XRThreadTypeID". One that is not known gets AS_UNKNOWN. */
const struct value_type *value_type_find(struct str name);

#endif
