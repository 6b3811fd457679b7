//! What a kernel's pointer can be given.

use std::any::type_name;
use std::marker::PhantomData;

use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice,
};

use crate::device::Device;
use crate::error::{Error, Result};

/// Elements in a device's memory: a [`Buffer`](crate::Buffer), a [`View`](crate::View), [`Null`], or one of cudarc's
/// slices and views.
#[diagnostic::on_unimplemented(
    message = "the kernel needs device memory with elements of `{T}`, and this is `{Self}`",
    note = "`device.upload(&values)` and `device.zeros(length)` make a `Buffer`, and `Memory::cast` regroups its elements"
)]
pub trait Memory<T> {
    #[doc(hidden)]
    fn region(&self) -> Region;

    /// cudarc orders the uses of its own slices by events, so it has to be told of each.
    #[doc(hidden)]
    fn note_read(&self, _stream: &CudaStream) {}

    #[doc(hidden)]
    fn note_write(&mut self, stream: &CudaStream) {
        self.note_read(stream);
    }

    /// Takes the bytes as elements of another type, such as vectors of these elements.
    fn cast<U>(&self) -> Result<Cast<'_, U>>
    where
        Self: Sized,
    {
        let region = self.region();
        let (bytes, size, align) = (
            region.length * size_of::<T>(),
            size_of::<U>(),
            align_of::<U>(),
        );
        let problem = if size == 0 || !bytes.is_multiple_of(size) {
            format!("its {bytes} bytes are no multiple of {size}")
        } else if !region.address.is_multiple_of(align as u64) {
            format!("it does not start at a multiple of {align} bytes")
        } else {
            let length = bytes / size;
            return Ok(Cast(Region { length, ..region }, PhantomData));
        };
        let name = type_name::<U>();
        Err(Error::Refused(format!(
            "cannot take memory as elements of `{name}`: {problem}"
        )))
    }
}

/// Memory that [`Memory::cast`] has given another element type.
pub struct Cast<'a, T>(Region, PhantomData<&'a T>);

impl<T> Memory<T> for Cast<'_, T> {
    fn region(&self) -> Region {
        self.0.clone()
    }
}

/// Where some elements lie.
#[derive(Clone)]
pub struct Region {
    pub(crate) address: u64,
    /// The number of elements.
    pub(crate) length: usize,
    /// The device on which the memory was allocated. A null pointer has none.
    pub(crate) home: Option<Device>,
}

/// A null pointer, which is also `None` for an `Option` of a reference.
#[derive(Debug, Clone, Copy)]
pub struct Null;

impl<T> Memory<T> for Null {
    fn region(&self) -> Region {
        Region {
            address: 0,
            length: 0,
            home: None,
        }
    }
}

impl<T, M: Memory<T> + ?Sized> Memory<T> for &M {
    fn region(&self) -> Region {
        (**self).region()
    }

    fn note_read(&self, stream: &CudaStream) {
        (**self).note_read(stream);
    }
}

impl<T, M: Memory<T> + ?Sized> Memory<T> for &mut M {
    fn region(&self) -> Region {
        (**self).region()
    }

    fn note_read(&self, stream: &CudaStream) {
        (**self).note_read(stream);
    }

    fn note_write(&mut self, stream: &CudaStream) {
        (**self).note_write(stream);
    }
}

fn region_of<T>(slice: &impl DevicePtr<T>) -> Region {
    let stream = DeviceSlice::stream(slice);
    Region {
        address: slice.device_ptr(stream).0,
        length: slice.len(),
        home: Some(Device::on_stream(stream.clone())),
    }
}

impl<T> Memory<T> for CudaSlice<T> {
    fn region(&self) -> Region {
        region_of(self)
    }

    fn note_read(&self, stream: &CudaStream) {
        drop(self.device_ptr(stream));
    }

    fn note_write(&mut self, stream: &CudaStream) {
        drop(self.device_ptr_mut(stream));
    }
}

impl<T> Memory<T> for CudaView<'_, T> {
    fn region(&self) -> Region {
        region_of(self)
    }

    fn note_read(&self, stream: &CudaStream) {
        drop(self.device_ptr(stream));
    }
}

impl<T> Memory<T> for CudaViewMut<'_, T> {
    fn region(&self) -> Region {
        region_of(self)
    }

    fn note_read(&self, stream: &CudaStream) {
        drop(self.device_ptr(stream));
    }

    fn note_write(&mut self, stream: &CudaStream) {
        drop(self.device_ptr_mut(stream));
    }
}
