//! Gives freed memory back to the system.

/// glibc keeps freed memory for reuse unless it is asked. Other allocators return it by themselves.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "it calls the C library")]
    {
        unsafe extern "C" {
            safe fn malloc_trim(kept_bytes: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
