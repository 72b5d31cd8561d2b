/* The elements that mean something particular. */
#ifndef XT_XML_ROLES_H
#define XT_XML_ROLES_H

#include "base/str.h"

enum role {
	ROLE_OTHER,
	/* Around rows */
	ROLE_RESULT,

	ROLE_SCHEMA,
	ROLE_COLUMN,
	ROLE_MNEMONIC,
	ROLE_COLUMN_TYPE,
	ROLE_ROW,
	/* In rows */
	ROLE_SENTINEL,
	ROLE_THREAD,
	ROLE_TID,
	ROLE_PROCESS,
	ROLE_PID,
	ROLE_CORE,
	ROLE_BACKTRACE,
	ROLE_TAGGED_BACKTRACE,
	ROLE_KPERF_BACKTRACE,
	ROLE_ADDRESSES,
	ROLE_ADDRESS,
	ROLE_REGISTER,
	ROLE_FRAME,
	ROLE_BINARY,
	ROLE_SOURCE,
};

int role_of(struct str tag);

#endif
