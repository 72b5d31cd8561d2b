/* What kind of file this is, by its content. */
#ifndef XT_INPUT_SNIFF_H
#define XT_INPUT_SNIFF_H

#include "import/text_profiles.h"

enum file_kind { FILE_UNUSABLE, FILE_XML, FILE_ROWS, FILE_PROFILE };

/* Uses up no input. FILE_UNUSABLE comes with an error that says what the file is. */
enum file_kind sniff(struct reader *reader, profile_opener **open_profile, struct error *error);

#endif
