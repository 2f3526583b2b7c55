//! The few calls of Windows that `std` does not offer.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::process::Child;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::time::Duration;

/// `JOBOBJECT_EXTENDED_LIMIT_INFORMATION`.
#[derive(Default)]
#[repr(C)]
struct JobLimits {
    basic: BasicLimits,
    io_counters: [u64; 6],
    memory: [usize; 4],
}

#[derive(Default)]
#[repr(C)]
struct BasicLimits {
    times: [i64; 2],
    flags: u32,
    working_set: [usize; 2],
    processes: u32,
    affinity: usize,
    classes: [u32; 2],
}

/// `PROCESS_MEMORY_COUNTERS`.
#[derive(Default)]
#[repr(C)]
struct MemoryCounters {
    size_and_faults: [u32; 2],
    peak_resident: usize,
    resident: usize,
    others: [usize; 6],
}

/// The start of an `EXCEPTION_RECORD`.
#[repr(C)]
pub(super) struct Exception {
    pub code: u32,
    flags: u32,
    nested_and_place: [usize; 2],
    pub parameter_count: u32,
    /// For an access violation, its kind and its address.
    pub parameters: [usize; 2],
}

/// The first member of `EXCEPTION_POINTERS` is the record.
type Filter = extern "system" fn(&&Exception) -> i32;

#[rustfmt::skip]
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn AddVectoredExceptionHandler(is_first: u32, handler: Filter) -> *const c_void;
    safe fn FlsAlloc(callback: extern "system" fn(usize)) -> u32;
    safe fn FlsSetValue(key: u32, value: usize) -> i32;
    safe fn GetCurrentProcess() -> RawHandle;
    safe fn IsDebuggerPresent() -> i32;
    safe fn SetUnhandledExceptionFilter(filter: Filter) -> *const c_void;
    safe fn Sleep(milliseconds: u32);
    fn AssignProcessToJobObject(job: RawHandle, process: RawHandle) -> i32;
    fn CreateFileMappingW(file: isize, security: *const c_void, protection: u32, high: u32, low: u32, name: *const u16) -> RawHandle;
    fn CreateJobObjectW(security: *const c_void, name: *const u16) -> RawHandle;
    fn CreatePipe(reader: &mut RawHandle, writer: &mut RawHandle, security: *const c_void, size: u32) -> i32;
    fn DuplicateHandle(from: RawHandle, handle: RawHandle, to: RawHandle, copy: &mut usize, access: u32, inherit: i32, options: u32) -> i32;
    fn GetProcessTimes(process: RawHandle, start: &mut u64, end: &mut u64, kernel: &mut u64, user: &mut u64) -> i32;
    fn K32GetProcessMemoryInfo(process: RawHandle, counters: &mut MemoryCounters, size: u32) -> i32;
    fn MapViewOfFile(mapping: RawHandle, access: u32, high: u32, low: u32, size: usize) -> *mut c_void;
    fn PeekNamedPipe(pipe: RawHandle, buffer: *mut u8, size: u32, read: *mut u32, waiting: &mut u32, left: *mut u32) -> i32;
    fn SetInformationJobObject(job: RawHandle, class: i32, limits: &JobLimits, size: u32) -> i32;
    fn TerminateJobObject(job: RawHandle, code: u32) -> i32;
    fn TerminateProcess(process: RawHandle, code: u32) -> i32;
    fn UnmapViewOfFile(view: *const c_void) -> i32;
}

fn succeeded(code: i32) -> io::Result<()> {
    match code {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// # Safety
/// `handle` is null, or new and without another owner.
unsafe fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    // SAFETY: the caller's promise.
    succeeded((!handle.is_null()).into()).map(|()| unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// A process and all that it starts. They end when this is dropped, or when its owner dies.
pub(super) struct JobObject(OwnedHandle);

impl JobObject {
    pub fn of(process: &Child) -> io::Result<Self> {
        const EXTENDED_LIMITS: i32 = 9;
        const NO_CRASH_DIALOG: u32 = 0x400;
        const KILL_ON_CLOSE: u32 = 0x2000;
        let mut limits = JobLimits::default();
        limits.basic.flags = NO_CRASH_DIALOG | KILL_ON_CLOSE;
        let size = size_of::<JobLimits>() as u32;
        // SAFETY: the handles are open, and the limits have the layout of their class.
        unsafe {
            let job = owned(CreateJobObjectW(ptr::null(), ptr::null()))?;
            let raw = job.as_raw_handle();
            succeeded(SetInformationJobObject(raw, EXTENDED_LIMITS, &limits, size))?;
            succeeded(AssignProcessToJobObject(raw, process.as_raw_handle()))?;
            Ok(Self(job))
        }
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// A `T` that lies in the memory of two processes.
pub(super) struct Shared<T>(NonNull<T>);

// SAFETY: it only lends out `&T`, and any thread may unmap it.
unsafe impl<T: Sync> Send for Shared<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    /// New memory, full of zeros.
    pub fn allocate() -> io::Result<OwnedHandle> {
        const NO_FILE: isize = -1;
        const READ_WRITE: u32 = 4;
        let size = size_of::<T>() as u32;
        // SAFETY: it needs no attributes and no name, and the handle is new.
        unsafe {
            owned(CreateFileMappingW(
                NO_FILE,
                ptr::null(),
                READ_WRITE,
                0,
                size,
                ptr::null(),
            ))
        }
    }

    /// # Safety
    /// `memory` is from [`allocate`](Self::allocate), and `T` holds only atomics.
    pub unsafe fn map(memory: &OwnedHandle) -> io::Result<Self> {
        const WRITE: u32 = 2;
        // SAFETY: the handle is open.
        let view = unsafe { MapViewOfFile(memory.as_raw_handle(), WRITE, 0, 0, size_of::<T>()) };
        (NonNull::new(view.cast()).map(Self)).ok_or_else(io::Error::last_os_error)
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: it is mapped until `drop`, and any bytes are valid atomics.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: `map` mapped it, and no borrow of it is left.
        unsafe { UnmapViewOfFile(self.0.as_ptr().cast()) };
    }
}

/// The reader and the writer. That of `std` holds too little for one that is read once a tick.
pub(super) fn pipe(bytes: u32) -> io::Result<(File, File)> {
    let (mut reader, mut writer) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: it needs no attributes, and both handles are new.
    unsafe {
        succeeded(CreatePipe(&mut reader, &mut writer, ptr::null(), bytes))?;
        Ok((owned(reader)?.into(), owned(writer)?.into()))
    }
}

/// How many bytes can be read without waiting.
pub(super) fn waiting(pipe: &File) -> u64 {
    let (mut bytes, none) = (0, ptr::null_mut());
    // SAFETY: the handle is open, and the other outputs are optional.
    unsafe {
        PeekNamedPipe(
            pipe.as_raw_handle(),
            ptr::null_mut(),
            0,
            none,
            &mut bytes,
            none,
        )
    };
    bytes.into()
}

/// The number by which `process` knows its copy. An inherited handle would also reach the
/// processes that other threads start meanwhile.
pub(super) fn give(handle: impl AsRawHandle, process: &Child) -> io::Result<usize> {
    const SAME_ACCESS: u32 = 2;
    let (from, to, mut copy) = (GetCurrentProcess(), process.as_raw_handle(), 0);
    // SAFETY: the handles are open.
    let code = unsafe {
        DuplicateHandle(
            from,
            handle.as_raw_handle(),
            to,
            &mut copy,
            0,
            0,
            SAME_ACCESS,
        )
    };
    succeeded(code).map(|()| copy)
}

/// This process's processor time and resident bytes.
pub(super) fn own_usage() -> (Duration, usize) {
    let (mut kernel, mut user, mut memory) = (0, 0, MemoryCounters::default());
    // SAFETY: the outputs have the layouts that Windows writes.
    unsafe {
        GetProcessTimes(GetCurrentProcess(), &mut 0, &mut 0, &mut kernel, &mut user);
        K32GetProcessMemoryInfo(
            GetCurrentProcess(),
            &mut memory,
            size_of::<MemoryCounters>() as u32,
        );
    }
    (Duration::from_nanos((kernel + user) * 100), memory.resident)
}

/// `first` sees every exception before anything else does, and `last` those that nothing handles.
pub(super) fn on_exception(first: Filter, last: Filter) {
    AddVectoredExceptionHandler(1, first);
    SetUnhandledExceptionFilter(last);
}

/// Has `callback` called if this thread ends the process, or ends, during `work`. It must always be
/// the same one.
pub(in super::super) fn on_exit_during(callback: extern "system" fn(usize), work: impl FnOnce()) {
    static KEY: OnceLock<u32> = OnceLock::new();
    let key = *KEY.get_or_init(|| FlsAlloc(callback));
    FlsSetValue(key, 1);
    work();
    FlsSetValue(key, 0);
}

/// It takes next to no stack.
pub(super) fn sleep_for_good() {
    Sleep(u32::MAX);
}

pub(in super::super) fn is_debugged() -> bool {
    IsDebuggerPresent() != 0
}

/// Runs no destructor and no exit handler.
pub(in super::super) fn exit(code: u32) -> ! {
    // SAFETY: it has no precondition.
    unsafe { TerminateProcess(GetCurrentProcess(), code) };
    std::process::abort()
}
