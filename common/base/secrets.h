/*
 * The one rule for what counts as a credential in a command, a URL or a header. It goes by names
 * and shapes, so it cannot know a password that is given as a bare argument.
 */
#ifndef XT_BASE_SECRETS_H
#define XT_BASE_SECRETS_H

#include "base/buf.h"
#include "base/options.h"

#define REDACTED "[redacted]"

/* A copy with REDACTED for each credential. The caller frees it with secrets_free_words. */
struct words secrets_mask_words(struct words command);
void secrets_free_words(struct words *masked);

/* Adds `text`, such as a shell's command line or a message, with REDACTED for each credential. */
void secrets_mask_text(struct buf *to, struct str text);
/* The same for a label or the like, where a NAME=VALUE at the start sets no variable. */
void secrets_mask_prose(struct buf *to, struct str text);
/* That as a text which is never freed; NULL for NULL. */
const char *secrets_mask_label(const char *text);

/*
 * `text` if no URL in it has a credential, or else a masked copy that replaces the content of
 * `scratch`. It suits names from a profile, where "key=1" outside a URL means nothing.
 */
struct str secrets_mask_urls(struct buf *scratch, struct str text);
/* A quick test that secrets_mask_urls could change the text or any part of it. */
bool secrets_may_be_in_urls(struct str text);
/* Like secrets_mask_urls, for a text that is one URL, which may lack its scheme. */
struct str secrets_mask_url(struct buf *scratch, struct str url);

/* Calls `found` with each text that secrets_mask_words would replace. */
typedef void secret_handler(void *context, struct str secret);
void secrets_find_in_words(struct words command, secret_handler *found, void *context);

/* The parts of the rule, for a caller that has already taken a request apart. */
bool secrets_look_random(struct str text);
bool secrets_in_user(struct str user, struct str password);
bool secrets_in_query(struct str name, struct str value);
bool secrets_in_header(struct str name);

#endif
