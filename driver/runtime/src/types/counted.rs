//! `Rc` and `Arc`, and their weak pointers.

use super::pointer::{describe_link, fill_node, node_type};
use crate::build::Claim;
use crate::memory::{Counts, NodeType};
use crate::{
    Builder, Cookbook, Describer, Form, Hold, Kind, Readable, Reader, Recipe, Relational, Shape,
    Value,
};

use std::mem::{ManuallyDrop, MaybeUninit};

macro_rules! counted {
    ($module:ident, $strong:ident, is_sent: $is_sent:expr) => {
        mod $module {
            use super::*;
            use std::$module::{Weak, $strong as Strong};

            fn counted<T: Readable>() -> &'static NodeType {
                const {
                    // SAFETY: whoever calls one of these promises an address from `into_raw` or
                    // `as_ptr` whose block is allocated, and that it owns any count that it gives up.
                    &node_type::<T, Strong<T>>(Some(unsafe {
                        Counts {
                            strong: |at| {
                                ManuallyDrop::new(Weak::<T>::from_raw(at.cast())).strong_count()
                            },
                            retain: |at| Strong::<T>::increment_strong_count(at.cast()),
                            release: |at| Strong::<T>::decrement_strong_count(at.cast()),
                            release_block: |at| {
                                Strong::<MaybeUninit<T>>::decrement_strong_count(at.cast())
                            },
                            release_weak: |at| drop(Weak::<T>::from_raw(at.cast())),
                        }
                    }))
                }
            }

            fn describe<T: Readable>(hold: Hold, describer: &mut Describer) -> Shape {
                describer.traits.has_shared = true;
                describer.traits.lets_go = true;
                describe_link::<T, Strong<T>>(hold, describer)
            }

            /// The builder's own handle on an object's node, which may not be filled yet.
            fn place<T: Relational>(
                value: &Value,
                claim: Claim,
                builder: &mut Builder<'_>,
            ) -> ManuallyDrop<Strong<T>> {
                let allocate = || {
                    Strong::into_raw(Strong::<T>::new_uninit())
                        .cast_mut()
                        .cast()
                };
                // SAFETY: the block, its type and what fills it are all for `T`. The builder's count
                // keeps it alive, and nothing looks at the value until it is filled.
                unsafe {
                    let node_type = counted::<T>();
                    let address = match builder.placed(value, claim, node_type) {
                        Some(address) => address,
                        None => builder.place(value, claim, node_type, allocate, fill_node::<T>),
                    };
                    ManuallyDrop::new(Strong::from_raw(address.cast()))
                }
            }

            impl<T: Readable> Readable for Strong<T> {
                const KIND: Kind = Kind::Link;

                fn describe(describer: &mut Describer) -> Shape {
                    describe::<T>(Hold::Rc, describer)
                }

                #[inline]
                fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                    let address = Strong::as_ptr(self).cast();
                    // SAFETY: the pointer is borrowed for `'a`, and keeps its target alive.
                    unsafe { reader.follow(address, Hold::Rc, counted::<T>(), shape) }
                }
            }

            impl<T: Relational> Relational for Strong<T> {
                fn recipe(book: &mut Cookbook) -> Recipe {
                    Recipe::Counted(book.add_node::<T>())
                }

                fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                    Strong::clone(&place(value, Claim::Shared, builder))
                }
            }

            impl<T: Readable> Readable for Weak<T> {
                const KIND: Kind = Kind::Weak;

                fn describe(describer: &mut Describer) -> Shape {
                    Shape {
                        form: Form::Lone,
                        ..describe::<T>(Hold::Weak, describer)
                    }
                }

                fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                    if self.ptr_eq(&Weak::new()) {
                        return Value::None;
                    }
                    let (address, node_type) = (self.as_ptr().cast(), counted::<T>());
                    if !reader.is_freed(node_type.inside(address)) {
                        let Some(strong) = self.upgrade() else {
                            return reader.dead_weak(address, node_type, shape);
                        };
                        // Another thread, or a model, might drop the last owner during the read.
                        if $is_sent || reader.runs_user_code {
                            // SAFETY: the reference is not used.
                            unsafe { reader.keep(strong) };
                        }
                    }
                    // SAFETY: the target is freed, which `follow` checks, or it stays alive.
                    unsafe { reader.follow(address, Hold::Weak, node_type, shape) }
                }
            }

            impl<T: Relational> Relational for Weak<T> {
                fn recipe(book: &mut Cookbook) -> Recipe {
                    Recipe::Weak(book.add_node::<T>())
                }

                fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                    match *value {
                        Value::None => Weak::new(),
                        _ => Strong::downgrade(&place(value, Claim::None, builder)),
                    }
                }
            }
        }
    };
}

counted!(rc, Rc, is_sent: false);
counted!(sync, Arc, is_sent: true);
