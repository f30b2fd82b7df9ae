//! Room for a large text.

/// An empty buffer that will be filled with up to `capacity` bytes.
///
/// The first touch of each page is a fault, and for a text of many megabytes those took a third of
/// the time to format it. On Linux the buffer therefore asks for huge pages.
pub fn large_buffer(capacity: usize) -> Vec<u8> {
    let mut buffer = Vec::new();
    // Without the room, the buffer grows as it is filled.
    if buffer.try_reserve_exact(capacity).is_ok() {
        #[cfg(target_os = "linux")]
        ask_for_huge_pages(buffer.spare_capacity_mut());
    }
    buffer
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn ask_for_huge_pages(room: &mut [std::mem::MaybeUninit<u8>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let Some(aligned) = room.get_mut(room.as_ptr().align_offset(HUGE_PAGE)..) else { return };
    let length = aligned.len() / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range lies inside `room`, which we alone borrow, and this advice changes how its
    // pages are backed but neither their contents nor their mapping.
    _ = unsafe {
        rustix::mm::madvise(aligned.as_mut_ptr().cast(), length, rustix::mm::Advice::LinuxHugepage)
    };
}
