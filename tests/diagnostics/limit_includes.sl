#include "limit_includes.sl"
