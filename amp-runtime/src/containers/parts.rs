//! The views that can be made of an array or view, written once for both kinds of borrow.

macro_rules! parts {
    (
        [$($borrow:tt)+] $kind:literal $View:ident<$a:lifetime>:
        $section:ident, $split_at:ident, $chunks:ident, $project:ident, $view_as:ident, $reinterpret_as:ident
    ) => {
        #[doc = concat!("A ", $kind, " view of the rectangle of this `extent` that starts at `origin`.")]
        ///
        /// # Errors
        /// If the rectangle reaches outside.
        #[inline]
        #[track_caller]
        pub fn $section(
            self: $($borrow)+ Self,
            origin: impl amp_core::Subscript<N>,
            extent: impl Into<amp_core::Extent<N>>,
        ) -> $crate::Result<$View<$a, T, N>> {
            let frame = $View::lend($($borrow)+ self.frame);
            frame.part(frame.shape.section(origin.to_index(), extent.into())).map($View::of)
        }

        #[doc = concat!("Two ", $kind, " views: of what lies before `at` in `dimension`, and of the rest.")]
        ///
        /// # Errors
        /// If there is no such dimension, or it is shorter than `at`.
        #[inline]
        #[track_caller]
        pub fn $split_at(
            self: $($borrow)+ Self,
            dimension: usize,
            at: usize,
        ) -> $crate::Result<($View<$a, T, N>, $View<$a, T, N>)> {
            let parts = $View::lend($($borrow)+ self.frame).split_at(dimension, at)?;
            Ok(parts.map($View::of).into())
        }

        #[doc = concat!("Cuts it into ", $kind, " views that are `len` long in `dimension`. The last may be shorter.")]
        ///
        /// # Errors
        /// If there is no such dimension, or `len` is zero.
        #[track_caller]
        pub fn $chunks(
            self: $($borrow)+ Self,
            dimension: usize,
            len: usize,
        ) -> $crate::Result<Vec<$View<$a, T, N>>> {
            let parts = $View::lend($($borrow)+ self.frame).chunks(dimension, len)?;
            Ok(parts.into_iter().map($View::of).collect())
        }

        #[doc = concat!("A ", $kind, " view of the elements whose first component is `index`. Its rank is one less.")]
        ///
        /// # Errors
        /// If `index` is out of bounds.
        #[inline]
        #[track_caller]
        pub fn $project<const M: usize>(
            self: $($borrow)+ Self,
            index: impl amp_core::Subscript<1>,
        ) -> $crate::Result<$View<$a, T, M>>
        where
            amp_core::Extent<N>: amp_core::reshape::Projection<M>,
        {
            let frame = $View::lend($($borrow)+ self.frame);
            frame.part(frame.shape.project(index.to_index()[0])).map($View::of)
        }

        #[doc = concat!("A ", $kind, " view of the first elements, in row-major order, with another `extent`.")]
        ///
        /// # Errors
        /// If there are too few elements, or gaps between the rows.
        #[inline]
        #[track_caller]
        pub fn $view_as<const M: usize>(
            self: $($borrow)+ Self,
            extent: impl Into<amp_core::Extent<M>>,
        ) -> $crate::Result<$View<$a, T, M>> {
            let frame = $View::lend($($borrow)+ self.frame);
            frame.part(frame.shape.view_as(extent.into())).map($View::of)
        }

        #[doc = concat!("A ", $kind, " view of rank 1 that takes the same bytes for elements of type `U`.")]
        ///
        /// # Errors
        /// If either type has padding or invalid bit patterns, there are gaps between the rows,
        /// bytes would be left over, or the first element is not aligned for `U`.
        #[inline]
        #[track_caller]
        pub fn $reinterpret_as<U: amp_core::Element>(self: $($borrow)+ Self) -> $crate::Result<$View<$a, U, 1>> {
            $crate::error::to_caller($View::lend($($borrow)+ self.frame).reinterpret_as()).map($View::of)
        }
    };
}

pub(super) use parts;
