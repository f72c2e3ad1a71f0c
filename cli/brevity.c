#include "cli/brevity.h"

#include <unistd.h>

struct cli_brevity cli_brevity;

bool cli_is_brief(FILE *out)
{
	return !cli_brevity.full && (cli_brevity.brief || isatty(fileno(out)));
}
