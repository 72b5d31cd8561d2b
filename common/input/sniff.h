/* What kind of file this is, by its content. */
#ifndef XT_INPUT_SNIFF_H
#define XT_INPUT_SNIFF_H

#include "base/reader.h"

enum file_kind { FILE_UNUSABLE, FILE_XML, FILE_ROWS, FILE_FOLDED };

/* Uses up no input. FILE_UNUSABLE comes with an error that says what the file is. */
enum file_kind sniff(struct reader *reader, struct error *error);

#endif
