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
/* The same for a file that Instruments never pads with zeros, which may inflate less far. */
struct member *member_open_unpadded(const char *root, const char *name, struct error *error);
void member_close(struct member *member);

/*
 * Says that only zeros should follow the first `used` bytes, up to `size`. If the checksum confirms
 * that, the member ends early instead of inflating them. Call it within the first block.
 */
void member_expect_padding(struct member *member, uint64_t used, uint64_t size);

/* Takes `*size` bytes, or fewer at the end, where it also verifies the checksum; says how many. */
bool member_take(struct member *member, char *to, size_t *size, struct error *error);
/* The same, adding them to a buffer. */
bool member_read(struct member *member, struct buf *to, size_t size, struct error *error);
/* Reads on to the end: until that succeeds, nothing that was read is known to be sound. */
bool member_finish(struct member *member, struct error *error);
/* The whole content. The caller frees `to`, also after a failure. */
bool member_load(const char *root, const char *name, struct buf *to, struct error *error);

#define DAMAGE_ADVICE "; the bundle is damaged, so copy or record it again"

/* Like fail, with the advice that suits every kind of damage. */
#define fail_damaged(error, format, ...) fail(error, format DAMAGE_ADVICE, __VA_ARGS__)

/*
 * For a file that rows can do without. If `cause` is set, this clears it and tells the user, with
 * what is lost; but only once for each loss.
 */
void note_loss(const char *root, struct error *cause, const char *loss);

#endif
