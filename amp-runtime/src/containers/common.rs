//! The methods and traits that arrays and views share, each written once over their `frame`.

/// What every container has.
macro_rules! readable {
    ($Type:ident $(<$a:lifetime>)?) => {
        impl<$($a,)? T: amp_core::Element, const N: usize> $Type<$($a,)? T, N> {
            /// The length of each dimension.
            #[doc(alias = "get_extent")]
            #[inline]
            pub fn extent(&self) -> amp_core::Extent<N> {
                self.frame.shape.extent
            }

            /// The number of elements.
            #[inline]
            pub fn len(&self) -> usize {
                self.extent().size()
            }

            /// Whether there are no elements.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Waits for queued launches, and copies the elements out in row-major order.
            ///
            /// # Errors
            /// If the transfer fails, or a launch that should have written the elements did.
            #[track_caller]
            pub fn to_vec(&self) -> $crate::Result<Vec<T>> {
                $crate::profile::for_caller("to_vec", || self.frame.to_vec())
            }

            /// Like [`to_vec`](Self::to_vec), into memory that the caller already has.
            ///
            /// # Errors
            /// As `to_vec`, and if `target` has another length.
            #[doc(alias = "copy_to", alias = "copy")]
            #[track_caller]
            pub fn copy_to_slice(&self, target: &mut [T]) -> $crate::Result<()> {
                $crate::copy::<T, N>(self, target)
            }

            /// The elements on the host, first fetching whatever a device has changed.
            ///
            /// # Errors
            /// As [`to_vec`](Self::to_vec), and if there are gaps between the rows.
            #[doc(alias = "data")]
            #[track_caller]
            pub fn as_slice(&self) -> $crate::Result<&[T]> {
                $crate::profile::for_caller("as_slice", || self.frame.as_slice())
            }
        }

        /// Reads one element on the host, first fetching whatever a device has changed.
        ///
        /// # Panics
        /// If the subscript is out of bounds, or where `to_vec` would return an error.
        impl<$($a,)? T: amp_core::Element, I: amp_core::Subscript<N>, const N: usize> std::ops::Index<I>
            for $Type<$($a,)? T, N>
        {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, subscript: I) -> &T {
                self.frame.element(subscript)
            }
        }

        impl<$($a,)? T: amp_core::Element, const N: usize> std::fmt::Debug for $Type<$($a,)? T, N> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($Type)).field("extent", &self.extent()).finish_non_exhaustive()
            }
        }

        impl<$($a,)? T: amp_core::Element, const N: usize> $crate::containers::copy::Framed<T, N> for $Type<$($a,)? T, N> {
            fn frame(&self) -> $crate::containers::copy::End<'_, T, N> {
                $crate::containers::copy::End::Frame(&self.frame)
            }
        }

        impl<$($a,)? T: amp_core::Element, const N: usize> $crate::CopySource<T, N> for $Type<$($a,)? T, N> {}
    };
}

/// What containers have that own their elements or borrow them exclusively.
macro_rules! writable {
    ($Type:ident $(<$a:lifetime>)?) => {
        $crate::containers::common::readable!($Type $(<$a>)?);

        impl<$($a,)? T: amp_core::Element, const N: usize> $Type<$($a,)? T, N> {
            /// A read-only view of all the elements, which shares their cached copies.
            pub fn view(&self) -> ArrayView<'_, T, N> {
                ArrayView::of(self.frame.whole())
            }

            /// A writable view of all the elements, which shares their cached copies.
            pub fn view_mut(&mut self) -> ArrayViewMut<'_, T, N> {
                self.frame.window.expect_changes();
                ArrayViewMut::of(self.frame.whole())
            }

            /// The elements on the host. Copies on devices count as stale afterwards.
            ///
            /// # Errors
            /// As [`as_slice`](Self::as_slice).
            #[doc(alias = "data")]
            #[track_caller]
            pub fn as_mut_slice(&mut self) -> $crate::Result<&mut [T]> {
                $crate::profile::for_caller("as_mut_slice", || self.frame.as_mut_slice())
            }

            $crate::containers::parts::parts!(
                [&] "read-only" ArrayView<'_>: section, split_at, chunks, project, view_as, reinterpret_as
            );
            $crate::containers::parts::parts!(
                [&mut] "writable" ArrayViewMut<'_>:
                section_mut, split_at_mut, chunks_mut, project_mut, view_as_mut, reinterpret_as_mut
            );

            /// Overwrites every element from `source`, which is in row-major order.
            ///
            /// # Errors
            /// If `source` has another length, or the transfer fails.
            #[doc(alias = "copy")]
            #[track_caller]
            pub fn copy_from_slice(&mut self, source: &[T]) -> $crate::Result<()> {
                $crate::copy::<T, N>(source, self)
            }

            /// Declares that the present values no longer matter, so that they are copied nowhere
            /// and the failure of a launch that wrote them is forgotten. Each element has an
            /// unspecified, valid value until it is written; on `reference`, a kernel that reads one fails.
            #[track_caller]
            pub fn discard_data(&mut self) {
                self.frame.window.discard();
            }
        }

        /// Changes one element on the host. Copies on devices count as stale afterwards.
        impl<$($a,)? T: amp_core::Element, I: amp_core::Subscript<N>, const N: usize> std::ops::IndexMut<I>
            for $Type<$($a,)? T, N>
        {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, subscript: I) -> &mut T {
                self.frame.element_mut(subscript)
            }
        }

        impl<$($a,)? T: amp_core::Element, const N: usize> $crate::CopyTarget<T, N> for $Type<$($a,)? T, N> {
            type Pending<'t> = $crate::CompletionFuture where Self: 't;

            fn receive(&mut self, source: $crate::containers::copy::End<'_, T, N>) -> $crate::Result<()> {
                source.copy_to(&mut self.frame, $crate::memory::Timing::Blocking).map(drop)
            }

            fn begin_to_receive(&mut self, source: $crate::containers::copy::End<'_, T, N>) -> $crate::Result<Self::Pending<'_>> {
                source.copy_to(&mut self.frame, $crate::memory::Timing::Queued).map($crate::CompletionFuture::or_ended)
            }
        }
    };
}

pub(super) use {readable, writable};
