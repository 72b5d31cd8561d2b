/*
 * V8's call frames as xt's frames. A script's image is as little of its URL as tells it from the
 * other scripts of the file, so frames are made only once all are known.
 */
#ifndef XT_IMPORT_V8_FRAMES_H
#define XT_IMPORT_V8_FRAMES_H

#include <jansson.h>

#include "base/buf.h"
#include "base/intern.h"
#include "sample/frame.h"

/* A zeroed one is empty. */
struct v8_frames {
	struct intern urls;
	struct intern calls;
	struct buf scratch;
	struct buf masked;
};

/* Numbers a call frame, from 0. `first_line` is what the file calls the first line. */
uint32_t v8_frames_add(struct v8_frames *frames, const json_t *call_frame, unsigned first_line);
/* The frame of each number, to be freed. */
frame_id *v8_frames_keep(struct v8_frames *frames);
void v8_frames_free(struct v8_frames *frames);

#endif
