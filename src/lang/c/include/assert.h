// C's `assert`. Each inclusion defines it anew, by whether NDEBUG is defined at that point.

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __tf_fail("assertion failed: " #__VA_ARGS__))
#endif
