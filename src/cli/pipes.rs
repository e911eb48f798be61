//! Larger pipes, so that the programs at their ends wake each other less often.

/// As large as Linux allows any user by default.
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 1 << 20;

/// It does no harm if standard input or output is no pipe, or may not grow.
pub fn widen() {
    #[cfg(target_os = "linux")]
    {
        rustix::pipe::fcntl_setpipe_size(std::io::stdin(), PIPE_BYTES).ok();
        rustix::pipe::fcntl_setpipe_size(std::io::stdout(), PIPE_BYTES).ok();
    }
}
