#inlcude "noises.h"
#warning this header is old
#ifdef FAST
displacement unfinished() {}
