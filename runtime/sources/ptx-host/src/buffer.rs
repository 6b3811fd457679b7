//! Arrays in a device's memory.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;
use std::{fmt, slice};

use cudarc::driver::{CudaSlice, DevicePtr, result};

use crate::bytes;
use crate::device::{Backend, Device};
use crate::error::{DriverContext, Error, Result};
use crate::memory::{Memory, Region};
use crate::runner::Runner;

/// An array on a device, which is freed when it is dropped.
///
/// Kernels change it behind the host's back, so like a `Cell` it can be written through a shared reference.
pub struct Buffer<T> {
    storage: Storage,
    address: u64,
    length: usize,
    element: PhantomData<fn(T) -> T>,
}

enum Storage {
    Gpu(CudaSlice<u8>),
    Runner(Arc<Runner>),
}

/// A part of a [`Buffer`].
#[derive(Debug)]
pub struct View<'a, T> {
    buffer: &'a Buffer<T>,
    start: usize,
    length: usize,
}

impl Device {
    /// Copies values into a new buffer.
    pub fn upload<T: Copy>(&self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.zero_bytes(values.len())?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// A new buffer of `T::default()`, which is zero for a number.
    pub fn zeros<T: Copy + Default>(&self, length: usize) -> Result<Buffer<T>> {
        self.filled(T::default(), length)
    }

    /// A new buffer with `value` in every element.
    pub fn filled<T: Copy>(&self, value: T, length: usize) -> Result<Buffer<T>> {
        let buffer = self.zero_bytes(length)?;
        if bytes::of_one(&value).iter().any(|&byte| byte != 0) {
            buffer.write(&vec![value; length])?;
        }
        Ok(buffer)
    }

    fn zero_bytes<T>(&self, length: usize) -> Result<Buffer<T>> {
        let Some(size) = length.checked_mul(size_of::<T>()) else {
            let message = format!("a buffer of {length} elements is larger than any memory");
            return Err(Error::Refused(message));
        };
        let (address, storage) = match &self.0 {
            Backend::Gpu(stream) => {
                // An empty buffer needs an address too, since a reference to it cannot be null.
                let slice = stream.alloc_zeros(size.max(1));
                let slice = slice.to(format_args!("allocate {size} bytes"))?;
                let address = slice.device_ptr(stream).0;
                (address, Storage::Gpu(slice))
            }
            Backend::Runner(runner) => (runner.allocate(size)?, Storage::Runner(runner.clone())),
        };
        Ok(Buffer {
            storage,
            address,
            length,
            element: PhantomData,
        })
    }
}

impl<T> Buffer<T> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The address of the first element on the device, for a struct's field or for a library such as cuBLAS.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The address as a kernel's type, for a struct's field. The buffer must outlive the launches that use it.
    #[cfg(feature = "intrinsics")]
    pub fn global(&self) -> ptx::Global<T> {
        self.whole().global()
    }

    /// The elements in a range.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        let start = match range.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.length,
        };
        if start > end || end > self.length {
            return Err(Error::Refused(format!(
                "the range {start}..{end} is not within the buffer's {} elements",
                self.length
            )));
        }
        Ok(View {
            buffer: self,
            start,
            length: end - start,
        })
    }

    fn whole(&self) -> View<'_, T> {
        View {
            buffer: self,
            start: 0,
            length: self.length,
        }
    }
}

impl<T: Copy> Buffer<T> {
    /// Waits for the launches so far, and copies the elements to the host.
    pub fn download(&self) -> Result<Vec<T>> {
        self.whole().download()
    }

    /// Replaces the elements by as many values.
    pub fn write(&self, values: &[T]) -> Result<()> {
        self.whole().write(values)
    }
}

impl<T> View<'_, T> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The address of the view's first element on the device.
    pub fn address(&self) -> u64 {
        self.buffer.address + self.offset() as u64
    }

    /// The address as a kernel's type, for a struct's field. The buffer must outlive the launches that use it.
    #[cfg(feature = "intrinsics")]
    pub fn global(&self) -> ptx::Global<T> {
        ptx::Global::from_bits(self.address())
    }

    fn offset(&self) -> usize {
        self.start * size_of::<T>()
    }
}

impl<T: Copy> View<'_, T> {
    /// Waits for the launches so far, and copies the elements to the host.
    pub fn download(&self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::with_capacity(self.length);
        let size = self.length * size_of::<T>();
        // SAFETY: the vector has room for so many bytes, and they are all set before they are borrowed.
        let into = unsafe {
            values.as_mut_ptr().write_bytes(0, self.length);
            slice::from_raw_parts_mut(values.as_mut_ptr().cast::<u8>(), size)
        };
        match &self.buffer.storage {
            Storage::Gpu(slice) => {
                let (stream, action) = (slice.stream(), "copy from the GPU");
                stream.context().bind_to_thread().to(action)?;
                // SAFETY: the view has so many bytes, and the copy ends before the vector is used.
                unsafe { result::memcpy_dtoh_async(into, self.address(), stream.cu_stream()) }
                    .to(action)?;
                stream.synchronize().to(action)?;
            }
            Storage::Runner(runner) => runner.read(self.buffer.address, self.offset(), into)?,
        }
        // SAFETY: the host wrote valid values, and the caller of a launch promises that its kernel does.
        unsafe { values.set_len(self.length) };
        Ok(values)
    }

    /// Replaces the elements by as many values.
    pub fn write(&self, values: &[T]) -> Result<()> {
        if values.len() != self.length {
            return Err(Error::Refused(format!(
                "cannot write {} values into {} elements: write a slice of the same length",
                values.len(),
                self.length
            )));
        }
        let bytes = bytes::of(values);
        match &self.buffer.storage {
            Storage::Gpu(slice) => {
                let (stream, action) = (slice.stream(), "copy to the GPU");
                stream.context().bind_to_thread().to(action)?;
                // SAFETY: the view has so many bytes, and the copy ends while they are borrowed.
                unsafe { result::memcpy_htod_async(self.address(), bytes, stream.cu_stream()) }
                    .to(action)?;
                stream.synchronize().to(action)
            }
            Storage::Runner(runner) => runner.write(self.buffer.address, self.offset(), bytes),
        }
    }
}

impl<T> Memory<T> for Buffer<T> {
    fn region(&self) -> Region {
        self.whole().region()
    }
}

impl<T> Memory<T> for View<'_, T> {
    fn region(&self) -> Region {
        let backend = match &self.buffer.storage {
            Storage::Gpu(slice) => Backend::Gpu(slice.stream().clone()),
            Storage::Runner(runner) => Backend::Runner(runner.clone()),
        };
        Region {
            address: self.address(),
            length: self.length,
            home: Some(Device(backend)),
        }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Storage::Runner(runner) = &self.storage {
            // A runner that has ended holds no memory.
            let _ = runner.free(self.address);
        }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} elements at {:#x})", self.length, self.address)
    }
}
