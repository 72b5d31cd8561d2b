/*
 * A file inside a bundle, which is either raw or one zlib stream. (gzread knows only gzip.) Errors
 * start with the file's name inside the bundle.
 */
#ifndef XT_BUNDLE_MEMBER_H
#define XT_BUNDLE_MEMBER_H

#include "base/buf.h"
#include "base/error.h"

struct member;

/* `root` is the bundle's directory. */
bool member_exists(const char *root, const char *name);
struct member *member_open(const char *root, const char *name, struct error *error);
void member_close(struct member *member);

/* Adds `size` bytes to `to`, or fewer at the end, where it also verifies the checksum. */
bool member_read(struct member *member, struct buf *to, size_t size, struct error *error);
/* Reads on to the end: until that succeeds, nothing that was read is known to be sound. */
bool member_finish(struct member *member, struct error *error);
/* The whole content. The caller frees `to`, also after a failure. */
bool member_load(const char *root, const char *name, struct buf *to, struct error *error);

/* Like fail, with the advice that suits every kind of damage. */
#define fail_damaged(error, format, ...) \
	fail(error, format "; the bundle is damaged, so copy or record it again", __VA_ARGS__)

#endif
