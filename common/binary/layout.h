/* Where Xcode and Cargo put images and dSYMs. These functions add paths to a list, in order. */
#ifndef XT_BINARY_LAYOUT_H
#define XT_BINARY_LAYOUT_H

#include "base/file.h"
#include "base/options.h"

/* Whether the name is that of an application, a framework, a plug-in or the like. */
bool layout_is_bundle(struct str path);

/* The files that may be a bundle's own image. True if the first one has the bundle's name. */
bool layout_main_images(const char *bundle, struct names *paths);
/* The DWARF files in a dSYM folder. */
void layout_dwarf_files(const char *dsym, struct names *paths);
/* The DWARF files in the dSYMs that are named after the image, or after a bundle around it. */
void layout_dsyms_beside(const char *image, struct names *paths);
/* The DWARF files that Cargo has left from builds of that name, new and old. */
void layout_cargo_dsyms(const char *image, struct names *paths);
/*
 * The files that may be what the linker knew as `recorded`, after a build folder has moved: those
 * whose paths end alike, from the image's folder, a folder above that, or one of `folders`.
 */
void layout_moved_files(struct str recorded, const char *image, struct words folders,
			struct names *paths);
/*
 * Every file below a folder that could be an image or DWARF, each once, even if links lead to it
 * twice.
 */
void layout_walk(const char *folder, struct names *paths);

#endif
