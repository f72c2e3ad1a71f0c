#include "cli/brevity.h"

#include <unistd.h>

struct cli_brevity cli_brevity;

bool cli_is_brevity_flag(const bool *flag)
{
	return flag == &cli_brevity.brief || flag == &cli_brevity.full;
}

bool cli_is_brief(FILE *out)
{
	return !cli_brevity.full && (cli_brevity.brief || isatty(fileno(out)));
}
