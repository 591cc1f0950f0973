//! What one launch hands to its kernel: scalars and memory.
#![expect(unsafe_code, reason = "erases the element type of borrowed slices")]

use std::any::Any;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use smallvec::SmallVec;

use crate::Element;
use crate::container::Strided;
use crate::layout::Layout;

/// The zero-extended bits of each of a kernel's parameters.
pub type Words = SmallVec<u64, 32>;

/// How a capture is borrowed. A kernel need not write everything that it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Through `&`.
    Read,
    /// Through `&mut`.
    Write,
}

/// [`Access`] as a type, so that rustc can choose how a capture is borrowed.
pub trait Mode {
    /// The same as a value.
    const ACCESS: Access;
    /// The stronger of this mode and `M`.
    type Or<M: Mode>: Mode;
}

/// [`Access::Read`] as a type.
#[derive(Debug)]
pub enum Read {}

/// [`Access::Write`] as a type.
#[derive(Debug)]
pub enum Write {}

impl Mode for Read {
    const ACCESS: Access = Access::Read;
    type Or<M: Mode> = M;
}

impl Mode for Write {
    const ACCESS: Access = Access::Write;
    type Or<M: Mode> = Self;
}

/// The values of a kernel's parameters and the memory behind its buffers, in the order in which
/// the IR numbers them.
#[derive(Default)]
pub struct Bindings<'a> {
    words: Words,
    buffers: SmallVec<Binding<'a>, 8>,
    one_thread: bool,
}

/// The memory behind one buffer.
#[derive(Clone, Copy)]
pub struct Binding<'a> {
    /// Where it is.
    pub source: Source<'a>,
    /// Whether it may be written.
    pub access: Access,
    /// For a view, the position of its offset among the words, and its rank. Its extent and its
    /// strides follow the offset.
    pub shape_at: (u32, u32),
}

/// Where a buffer's elements are.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// In borrowed host memory.
    Slice(RawSlice<'a>),
    /// In storage that the runtime manages. The buffer is all of that storage: a view's offset
    /// and strides are parameters.
    Storage(&'a (dyn Any + Send + Sync)),
}

/// A borrowed slice of elements of any type.
#[derive(Clone, Copy, Debug)]
pub struct RawSlice<'a> {
    /// Valid for reads, and for writes if the binding's access is [`Access::Write`].
    pub start: NonNull<u8>,
    /// In elements.
    pub len: usize,
    /// The element type.
    pub codec: &'static Codec,
    /// Where the other elements are, unless each follows the last.
    pub spacing: Option<Spacing>,
    borrow: PhantomData<&'a ()>,
}

/// The axes of another crate's array, whose elements are numbered in row-major order wherever
/// they lie. It is valid for as long as they are borrowed.
#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    /// The length of each axis.
    pub lens: NonNull<[usize]>,
    /// How many elements apart neighbours are along each.
    pub strides: NonNull<[isize]>,
}

// SAFETY: elements are `Send` and `Sync`, and only `unsafe` code follows the pointer.
unsafe impl Sync for RawSlice<'_> {}

impl RawSlice<'_> {
    /// The `len` elements from `start` on.
    ///
    /// # Safety
    ///
    /// They must be borrowed for as long as it is used, unless nothing is read or written through it.
    pub unsafe fn from_parts(start: NonNull<u8>, len: usize, codec: &'static Codec) -> Self {
        Self {
            start,
            len,
            codec,
            spacing: None,
            borrow: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn new<T: Element>(elements: NonNull<[T]>) -> Self {
        let (start, len) = (elements.cast(), elements.len());
        Self {
            start,
            len,
            codec: Codec::of::<T>(),
            spacing: None,
            borrow: PhantomData,
        }
    }
}

/// An element type without its name: how to move it between the host and a device.
#[derive(Debug)]
pub struct Codec {
    /// The layout on the host.
    pub host: std::alloc::Layout,
    /// The layout on a device.
    pub device: Layout,
    /// Encodes as many elements as fill the bytes. The pointer must be to that many valid ones.
    pub encode: unsafe fn(*const u8, &mut [u8]),
    /// Decodes every element in the bytes. The pointer must be aligned, with room for them.
    pub decode: unsafe fn(&[u8], *mut u8),
}

impl Codec {
    /// The codec of `T`.
    #[inline]
    pub const fn of<T: Element>() -> &'static Self {
        &const {
            Self {
                host: std::alloc::Layout::new::<T>(),
                device: T::LAYOUT,
                encode: encode_all::<T>,
                decode: decode_all::<T>,
            }
        }
    }
}

/// # Safety
///
/// See [`Codec::encode`].
unsafe fn encode_all<T: Element>(elements: *const u8, bytes: &mut [u8]) {
    for (k, bytes) in bytes.chunks_exact_mut(T::LAYOUT.size.max(1)).enumerate() {
        // SAFETY: the caller promises an element for each chunk.
        unsafe { &*elements.cast::<T>().add(k) }.encode(bytes);
    }
}

/// # Safety
///
/// See [`Codec::decode`].
unsafe fn decode_all<T: Element>(bytes: &[u8], elements: *mut u8) {
    for (k, bytes) in bytes.chunks_exact(T::LAYOUT.size.max(1)).enumerate() {
        // SAFETY: the caller promises room for an element for each chunk.
        unsafe { elements.cast::<T>().add(k).write(T::decode(bytes)) };
    }
}

/// Values with more scalars than this go in a buffer, to spare the device's argument space.
const MAX_PARAMETER_LEAVES: usize = 32;

/// Whether a captured `T` is passed as one parameter for each scalar inside it.
pub(crate) const fn fits_parameters<T: Element>() -> bool {
    T::LAYOUT.leaves <= MAX_PARAMETER_LEAVES
}

impl<'a> Bindings<'a> {
    /// The value of each parameter.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The memory behind each buffer.
    #[inline]
    pub fn buffers(&self) -> &[Binding<'a>] {
        &self.buffers
    }

    /// Whether the host closure holds a whole `&mut` container, so that only one thread may be
    /// inside it at a time, whatever the analysis proves.
    #[inline]
    pub fn needs_one_thread(&self) -> bool {
        self.one_thread
    }

    /// Makes [`needs_one_thread`](Self::needs_one_thread) true.
    #[inline]
    pub fn demand_one_thread(&mut self) {
        self.one_thread = true;
    }

    /// Binds what [`CaptureType::of_element`](crate::capture::CaptureType::of_element) describes.
    #[inline]
    pub fn push_element<T: Element>(&mut self, value: &'a T) {
        if const { fits_parameters::<T>() } {
            value.push_leaves(&mut self.words);
        } else {
            self.push_raw(RawSlice::new(slice::from_ref(value).into()), Access::Read);
        }
    }

    /// Binds a parameter for each scalar in `value`.
    #[inline]
    pub fn push_scalars(&mut self, value: &impl Element) {
        value.push_leaves(&mut self.words);
    }

    /// Binds a read-only [`CaptureType::Slice`](crate::capture::CaptureType::Slice).
    #[inline]
    pub fn push_slice<T: Element>(&mut self, elements: &'a [T]) {
        self.words.push(elements.len() as u64);
        self.push_raw(RawSlice::new(elements.into()), Access::Read);
    }

    /// Binds a writable [`CaptureType::Slice`](crate::capture::CaptureType::Slice).
    #[inline]
    pub fn push_slice_mut<T: Element>(&mut self, elements: &'a mut [T]) {
        self.words.push(elements.len() as u64);
        self.push_raw(RawSlice::new(elements.into()), Access::Write);
    }

    /// Binds a [`CaptureType::View`](crate::capture::CaptureType::View) of `storage` whose first
    /// element is the one numbered `offset`.
    #[inline]
    pub fn push_view<const N: usize>(
        &mut self,
        storage: &'a (dyn Any + Send + Sync),
        offset: usize,
        shape: Strided<N>,
        access: Access,
    ) {
        let shape_at = (self.words.len() as u32, N as u32);
        offset.push_leaves(&mut self.words);
        shape.extent.push_leaves(&mut self.words);
        shape.strides.push_leaves(&mut self.words);
        self.buffers.push(Binding {
            source: Source::Storage(storage),
            access,
            shape_at,
        });
    }

    /// Binds a [`CaptureType::Foreign`](crate::capture::CaptureType::Foreign) that lies in `elements`.
    #[cfg(feature = "ndarray")]
    pub(crate) fn push_foreign<const N: usize>(
        &mut self,
        elements: RawSlice<'a>,
        [extent, strides]: [[usize; N]; 2],
        access: Access,
    ) {
        (0_usize, extent, strides).push_leaves(&mut self.words);
        self.push_raw(elements, access);
    }

    #[inline]
    fn push_raw(&mut self, elements: RawSlice<'a>, access: Access) {
        self.buffers.push(Binding {
            source: Source::Slice(elements),
            access,
            shape_at: (0, 0),
        });
    }
}
