/* A byte order mark, CRLF, Latin-1 (café) and no last newline, all on purpose. */
#include "expect.h"
#define SUM(a, b) \
    ((a) + (b))
displacement old_editor()
{
    SAME(SUM(1, 2), 3); SAME(__LINE__, 7);
    DONE;
}