//! An image that follows a texture's buffer.
//!
//! Kernels write the buffer, so any format can be read and written at once, and copies and
//! coherence are those of an array. The image is filled again when it is next read.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Device, Queue, Ticket};
use crate::cl::{Buffer, ImageShape};
use crate::error::{Result, Stage};
use crate::profile::{Activity, Work};

pub(crate) struct Mirror {
    pub(crate) shape: ImageShape,
    /// By the devices' positions. Each member of a group needs its own.
    states: Mutex<BTreeMap<[usize; 2], State>>,
}

#[derive(Default)]
struct State {
    image: Option<Arc<Buffer>>,
    /// The command that filled it, unless the buffer may have changed since.
    filled_by: Option<(Arc<Queue>, Ticket)>,
}

impl Mirror {
    pub(crate) fn new(shape: ImageShape) -> Self {
        Self {
            shape,
            states: Mutex::default(),
        }
    }

    pub(crate) fn fits(&self, device: &Device) -> bool {
        // Asking about a format opens the device, which is best left until a kernel is being built.
        let has_format = || {
            device
                .context()
                .is_ok_and(|context| context.has_format_of(self.shape).unwrap_or(false))
        };
        device.id.has_images_like(self.shape) && (self.shape.has_required_format() || has_format())
    }

    fn bytes(&self) -> usize {
        let ImageShape { format, size } = self.shape;
        size.iter().product::<usize>() * format.channels * format.channel_bytes
    }

    pub(crate) fn outdate(&mut self) {
        for state in self.states.get_mut().values_mut() {
            state.filled_by = None;
        }
    }

    /// The image, with the contents of `buffer` for later commands of `queue`.
    ///
    /// A kernel that reads the image counts as a reader of the buffer too, so other queues are done
    /// with the old contents by the time that the buffer has been written.
    pub(crate) fn of(&self, buffer: &Buffer, queue: &Arc<Queue>) -> Result<Arc<Buffer>> {
        let mut states = self.states.lock();
        let state = states.entry(queue.device.info.position).or_default();
        let image = match &state.image {
            Some(image) => image,
            None => state.image.insert(
                queue
                    .device
                    .buffer(|context| context.allocate_image(self.shape))?
                    .into(),
            ),
        };
        let is_filled = state.filled_by.as_ref().is_some_and(|(filler, ticket)| {
            if !Arc::ptr_eq(filler, queue) && !filler.is_settled(*ticket) {
                filler.drain();
            }
            filler.failure_of(*ticket..=*ticket).is_none()
        });
        if !is_filled {
            state.filled_by = None;
            let (ticket, _) = queue.submit(Stage::Copying, false, |commands, with_event| {
                queue.profiled(
                    (commands, with_event),
                    || Activity::on_data(Work::Copy, self.bytes(), queue.device),
                    |commands, with_event| {
                        commands.fill_image(buffer, image, self.shape, with_event)
                    },
                )
            })?;
            state.filled_by = Some((Arc::clone(queue), ticket));
        }
        Ok(Arc::clone(image))
    }
}
