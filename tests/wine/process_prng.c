// Rust's standard library takes its random numbers from this function, which Wine 8 lacks.
#include <windows.h>
#include <bcrypt.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *into, SIZE_T count) {
    return count <= MAXDWORD && BCryptGenRandom(NULL, into, count, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}
