//! Sixteen bytes of elements, which one instruction moves.

use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut, Range};
use core::{array, fmt, slice};

/// As many elements as fill 16 bytes, aligned so that `read` and `write` at an address are one access.
///
/// ```ignore
/// unsafe fn double<T: Number>(values: Global<T>, index: usize) {
///     let place = values.cast::<Vector<T>>().add(index);
///     unsafe { place.write(place.read().map(|x| x.plus(x))) };
/// }
/// ```
///
/// An element has 1, 2, 4, 8 or 16 bytes, and any other size is an error when the code is built. A vector dereferences
/// to a slice of [`LEN`](Self::LEN) elements, so it has indices, `iter` and the other methods of a slice. Like an array,
/// it stays in registers if every index is a constant once loops are unrolled.
///
/// The address of a vector must be a multiple of 16, as the start of every CUDA allocation is.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Vector<T> {
    /// All `LEN` elements are initialized. An array's length cannot depend on `T`.
    bytes: MaybeUninit<[u32; 4]>,
    /// Unlike a `PhantomData`, this shows `T`'s layout to the checks of `ptxgen build --host`.
    elements: [T; 0],
}

impl<T: Copy> Vector<T> {
    /// The number of elements.
    pub const LEN: usize = {
        assert!(
            matches!(size_of::<T>(), 1 | 2 | 4 | 8 | 16),
            "an element of a `Vector` has 1, 2, 4, 8 or 16 bytes"
        );
        16 / size_of::<T>()
    };

    /// Makes each element from its index, in order.
    #[inline(always)]
    pub fn from_fn(mut element: impl FnMut(usize) -> T) -> Self {
        let mut vector = Self {
            bytes: MaybeUninit::uninit(),
            elements: [],
        };
        for index in 0..Self::LEN {
            let first = (&raw mut vector).cast::<T>();
            // SAFETY: the vector has the room and the alignment for `LEN` elements.
            unsafe { first.add(index).write(element(index)) };
        }
        vector
    }

    /// A vector with this value in every element.
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self::from_fn(|_| value)
    }

    /// The vector of an array of 16 bytes. Any other length is an error when the code is built.
    #[inline(always)]
    pub fn from_array<const N: usize>(elements: [T; N]) -> Self {
        const { assert!(N == Self::LEN, "the array of a `Vector` has 16 bytes") };
        Self::from_fn(|index| elements[index])
    }

    /// The elements as an array of 16 bytes. Any other length is an error when the code is built.
    #[inline(always)]
    pub fn to_array<const N: usize>(self) -> [T; N] {
        const { assert!(N == Self::LEN, "the array of a `Vector` has 16 bytes") };
        array::from_fn(|index| self[index])
    }

    /// Changes each element, in order, to a value of the same size. For another size, use `to_array().map(…)`.
    #[inline(always)]
    pub fn map<U: Copy>(self, mut change: impl FnMut(T) -> U) -> Vector<U> {
        const {
            assert!(
                size_of::<U>() == size_of::<T>(),
                "`Vector::map` keeps the size of the elements: use `to_array().map(…)` to change it"
            );
        }
        Vector::from_fn(|index| change(self[index]))
    }
}

impl<T: Copy> Deref for Vector<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the vector starts with `LEN` aligned and initialized elements.
        unsafe { slice::from_raw_parts((&raw const *self).cast(), Self::LEN) }
    }
}

impl<T: Copy> DerefMut for Vector<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the vector starts with `LEN` aligned and initialized elements.
        unsafe { slice::from_raw_parts_mut((&raw mut *self).cast(), Self::LEN) }
    }
}

impl<T: Copy, const N: usize> From<[T; N]> for Vector<T> {
    #[inline(always)]
    fn from(elements: [T; N]) -> Self {
        Self::from_array(elements)
    }
}

impl<T: Copy, const N: usize> From<Vector<T>> for [T; N] {
    #[inline(always)]
    fn from(vector: Vector<T>) -> Self {
        vector.to_array()
    }
}

impl<T: Copy + Default> Default for Vector<T> {
    #[inline(always)]
    fn default() -> Self {
        Self::splat(T::default())
    }
}

impl<T: Copy + PartialEq> PartialEq for Vector<T> {
    /// Comparing the slices could call `memcmp`, which needs both in memory.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (0..Self::LEN).all(|index| self[index] == other[index])
    }
}

impl<T: Copy + Eq> Eq for Vector<T> {}

impl<T: Copy + fmt::Debug> fmt::Debug for Vector<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The elements of a [`Vector`], by value.
#[derive(Clone)]
pub struct IntoIter<T: Copy> {
    vector: Vector<T>,
    indices: Range<usize>,
}

impl<T: Copy> Iterator for IntoIter<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        Some(self.vector[self.indices.next()?])
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<T: Copy> DoubleEndedIterator for IntoIter<T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<T> {
        Some(self.vector[self.indices.next_back()?])
    }
}

impl<T: Copy> ExactSizeIterator for IntoIter<T> {}

impl<T: Copy> IntoIterator for Vector<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[inline(always)]
    fn into_iter(self) -> IntoIter<T> {
        IntoIter {
            vector: self,
            indices: 0..Self::LEN,
        }
    }
}

impl<'a, T: Copy> IntoIterator for &'a Vector<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Copy> IntoIterator for &'a mut Vector<T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

#[cfg(test)]
mod tests {
    use super::Vector;

    #[test]
    fn a_vector_acts_like_its_array() {
        let array = [3u16, 1, 4, 1, 5, 9, 2, 6];
        let mut vector = Vector::from(array);
        assert!(vector.into_iter().rev().eq(array.into_iter().rev()));
        assert_eq!(
            vector.map(|x| -(x as i16)).to_array(),
            array.map(|x| -(x as i16))
        );
        vector[7] = 0;
        assert_ne!(vector, Vector::from_array(array));
        assert_eq!(<[u16; 8]>::from(vector), [3, 1, 4, 1, 5, 9, 2, 0]);
        assert_eq!(*Vector::splat(7u128), [7]);
        assert_eq!(*Vector::<u8>::default(), [0; 16]);
    }
}
