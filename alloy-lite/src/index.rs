/// Declares a `u32` index with a type of its own.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $name {
            #[inline(always)]
            $visibility const fn new(index: usize) -> Self {
                debug_assert!(index <= u32::MAX as usize);
                Self(index as u32)
            }

            #[inline(always)]
            $visibility const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
