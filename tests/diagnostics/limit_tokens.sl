#define TEN(x) x x x x x x x x x x
TEN(TEN(TEN(TEN(TEN(TEN(TEN(;)))))))
